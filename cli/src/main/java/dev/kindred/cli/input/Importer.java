package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.ImportOptions.Format;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.SystemKeys;
import java.io.IOException;
import java.io.Reader;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a file of any format that can be imported. */
public final class Importer {
  private static final String ENTITY_JSON = "{\"__format__\":";

  private Importer() {}

  /** Gives every row to the sink. A namespace that is not empty overrides the file's own. */
  public static void read(TextFile file, ImportOptions options, String namespace, Sink sink) {
    try {
      if (Set.of("xls", "xlsx", "ods", "numbers").contains(file.extension())) {
        throw new InvalidInputException(
            file.name() + " is a workbook. Save its sheet as CSV, and import that.");
      }
      String start = start(file);
      Format format = options.format != null ? options.format : format(file, start);
      if (start.startsWith(Archive.START) || start.startsWith(ENTITY_JSON)) {
        readExport(file, options, namespace, sink, start.startsWith(Archive.START));
      } else if (format == Format.CSV || format == Format.TSV) {
        new CsvImport(
                file, options, namespace, Layout.find(file, options, format == Format.TSV, sink))
            .read(sink);
      } else {
        Documents documents =
            format == Format.YAML
                ? new YamlDocuments(file)
                : new JsonDocuments(file, options, format == Format.JSONL);
        DocumentImport.read(documents, file, options, namespace, sink);
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** An entity from a JSON object, plain or typed. A key given here overrides its own. */
  public static Entity entity(String json, Key key) {
    if (json.startsWith(ENTITY_JSON)) {
      return EntityJson.read(json, key);
    } else if (JsonTree.parse(json, "The entity") instanceof Map<?, ?> members) {
      return new Conversion(new NumberSurvey(), ZoneOffset.UTC, null, key.namespace())
          .fill(Entity.builder(key), members, Map.of(), "");
    }
    throw new InvalidInputException(
        "The entity must be a JSON object, such as '{\"name\": \"Ann\"}'");
  }

  /** The types given as options, under the file's own spelling of each name. */
  static Map<String, Declared> statedTypes(ImportOptions options, Collection<String> names) {
    Map<String, Declared> types = new HashMap<>();
    options.types.forEach(
        (name, type) ->
            types.put(Names.require("--type", name, names), Declared.parse(type, name)));
    return types;
  }

  private static void readExport(
      TextFile file, ImportOptions options, String namespace, Sink sink, boolean archive)
      throws IOException {
    if (!options.key.isEmpty() || !options.types.isEmpty()) {
      throw new InvalidInputException(
          file.name() + " has its own keys and types, so --key and --type do not apply");
    }
    Keys keys = new Keys(file, options.kind, namespace);
    TextFile.Lines rows =
        (line, text) ->
            sink.row(
                line,
                () -> {
                  Entity entity = EntityJson.read(text);
                  if (entity.hasKey() && SystemKeys.isSystem(entity.key())) {
                    throw new InvalidInputException(
                        "this is one of Kindred's own records. Use restore for a backup.");
                  }
                  return entity.withKey(
                      entity.hasKey() ? keys.whole(entity.key()) : keys.generated());
                });
    if (archive) {
      Archive.read(file, rows);
    } else {
      file.eachLine(rows);
    }
  }

  private static String start(TextFile file) throws IOException {
    try (Reader text = file.read()) {
      char[] start = new char[512];
      return new String(start, 0, Math.max(0, text.read(start))).stripLeading();
    }
  }

  private static Format format(TextFile file, String start) {
    return switch (file.extension()) {
      case "csv" -> Format.CSV;
      case "tsv", "tab" -> Format.TSV;
      case "json" -> Format.JSON;
      case "jsonl", "ndjson" -> Format.JSONL;
      case "yaml", "yml" -> Format.YAML;
      default -> {
        if (start.startsWith("{") || start.startsWith("[")) {
          yield Format.JSON;
        }
        yield Pattern.compile("(?m)^(---|scheme:|entities:|- )").matcher(start).find()
            ? Format.YAML
            : Format.CSV;
      }
    };
  }
}
