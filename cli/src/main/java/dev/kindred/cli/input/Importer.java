package dev.kindred.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.cli.exports.DatastoreExport;
import dev.kindred.cli.exports.Download;
import dev.kindred.cli.exports.DynamoExport;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.ImportOptions.Format;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.SystemKeys;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads files, folders and exports of any format that can be imported, as one input. */
public final class Importer implements Closeable {
  private static final String ENTITY_JSON = "{\"__format__\":";
  private static final Map<String, Format> EXTENSIONS =
      Map.of(
          "csv",
          Format.CSV,
          "tsv",
          Format.TSV,
          "tab",
          Format.TSV,
          "json",
          Format.JSON,
          "jsonl",
          Format.JSONL,
          "ndjson",
          Format.JSONL,
          "yaml",
          Format.YAML,
          "yml",
          Format.YAML,
          "ion",
          Format.ION);
  private static final Set<String> WORKBOOKS = Set.of("xls", "xlsx", "ods", "numbers");

  /** A step that reads a file. */
  private interface Step {
    void run() throws IOException;
  }

  private final ImportOptions options;
  private final String namespace;
  private final Sink sink;
  private final Survey survey = new Survey();
  private final @Nullable MappedRows mapped;
  private final List<TextFile> streams = new ArrayList<>();
  private final List<JsonDocuments> json = new ArrayList<>();
  private final List<Step> secondPass = new ArrayList<>();
  private final Set<Path> taken = new HashSet<>();
  private boolean inferred;

  /** A namespace that is not empty overrides the files' own. */
  public Importer(ImportOptions options, String namespace, Sink sink) throws IOException {
    this.options = options;
    this.namespace = namespace;
    this.sink = sink;
    Mapping mapping = options.readMapping();
    this.mapped = mapping == null ? null : new MappedRows(mapping, options, namespace, survey::of);
    if (mapped != null) {
      survey.stated.addAll(mapped.typed());
      leaveOut(requireNonNull(options.mapping));
    }
  }

  /** Keeps a file that lies in a folder from being taken for data. */
  public void leaveOut(Path file) {
    taken.add(file.toAbsolutePath().normalize());
  }

  /** Gives every row to the sink. A name is that of a file, of a folder, or - for the input. */
  public void read(List<String> names, InputStream standardInput) throws IOException {
    List<DynamoExport> exports = new ArrayList<>();
    List<Path> changes = new ArrayList<>();
    for (String name : names) {
      Path path = Path.of(name);
      if (name.equals("-") || !(Files.isDirectory(path) || Files.isRegularFile(path))) {
        streams.add(TextFile.open(name, standardInput, options.encoding));
        add(streams.get(streams.size() - 1));
        continue;
      }
      Download download = Download.at(path);
      for (Path overall : download.datastore()) {
        requireOwnKeys(overall.toString());
        add(null, new DatastoreImport(DatastoreExport.open(overall), options.kind, namespace));
      }
      for (Path summary : download.dynamoDb()) {
        exports.add(DynamoExport.open(summary));
      }
      changes.addAll(download.changes());
      addFiles(download.files(), Files.isDirectory(path));
    }
    DynamoExport.requireListed(changes, exports);
    for (DynamoExport export : DynamoExport.inOrder(exports)) {
      add(export);
    }
    JsonDocuments.requireLastPage(json);
    for (String name : survey.names.isEmpty() ? Set.<String>of() : options.types.keySet()) {
      if (Names.find(name.replaceFirst("\\..*", ""), survey.names) == null) {
        Names.require("--type", name, survey.names);
      }
    }
    for (Step step : secondPass) {
      step.run();
    }
    if (mapped != null && !mapped.unmetNames().isEmpty()) {
      mapped.requireSpelling();
      sink.note(
          "No row has " + String.join(", ", mapped.unmetNames()) + ", which the mapping names.");
    }
    survey.report(sink);
  }

  private void addFiles(List<Path> paths, boolean inFolder) throws IOException {
    for (Path path : paths) {
      TextFile file = TextFile.of(path, options.encoding);
      boolean isNew = taken.add(path.toAbsolutePath().normalize());
      if (!inFolder && !isNew) {
        throw new InvalidInputException(
            path + " is named twice, or also as the mapping or for refused rows");
      } else if (!inFolder
          || (isNew
              && (options.format != null || EXTENSIONS.containsKey(file.extension()))
              && Files.size(path) > 0)) {
        add(file);
      } else if (isNew && Files.size(path) > 0) {
        sink.note("Left out " + path + ", whose extension is of no format that import reads.");
      }
    }
  }

  private void add(TextFile file) throws IOException {
    if (WORKBOOKS.contains(file.extension())) {
      throw new InvalidInputException(
          file.name() + " is a workbook. Save its sheet as CSV, and import that.");
    }
    reading(
        file,
        () -> {
          String start = start(file);
          Format format = options.format != null ? options.format : format(file, start);
          if (start.startsWith(Archive.START) || start.startsWith(ENTITY_JSON)) {
            requireOwnKeys(file.name());
            add(file, rows -> readExport(file, start.startsWith(Archive.START)));
          } else if (format == Format.CSV || format == Format.TSV) {
            inferred = true;
            Layout layout = Layout.find(file, options, format == Format.TSV, sink);
            add(file, new CsvImport(file, options, namespace, layout, survey, mapped));
          } else {
            addDocuments(file, format, file.stem());
          }
        });
  }

  /** Each export's rows replace those of the exports before it. */
  private void add(DynamoExport export) throws IOException {
    if (export.from() != null) {
      secondPass.add(sink::supersede);
    }
    for (DynamoExport.Part part : export.parts()) {
      TextFile file = TextFile.of(part.file(), UTF_8);
      Format format = file.extension().equals("ion") ? Format.ION : Format.JSONL;
      if (Files.size(part.file()) == 0) {
        part.checkCount(0);
      } else {
        reading(file, () -> part.checkCount(addDocuments(file, format, export.tableName()).rows()));
      }
    }
  }

  private DocumentImport addDocuments(TextFile file, Format format, @Nullable String fallbackKind)
      throws IOException {
    Documents documents =
        switch (format) {
          case YAML -> new YamlDocuments(file);
          case ION -> new IonDocuments(file);
          default -> new JsonDocuments(file, options, format == Format.JSONL);
        };
    if (documents instanceof JsonDocuments pages) {
      json.add(pages);
    }
    inferred = true;
    DocumentImport reading =
        new DocumentImport(
            documents, file.origin(), fallbackKind, options, namespace, survey, mapped);
    add(file, reading);
    return reading;
  }

  private void add(@Nullable TextFile file, Reading reading) throws IOException {
    reading.survey(sink);
    secondPass.add(
        file == null ? () -> reading.read(sink) : () -> reading(file, () -> reading.read(sink)));
  }

  private static void reading(TextFile file, Step step) {
    try {
      step.run();
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private void requireOwnKeys(String name) {
    if (!options.key.isEmpty() || !options.types.isEmpty() || mapped != null) {
      throw new InvalidInputException(
          name + " has its own keys and types, so --key, --type and --mapping do not apply");
    }
  }

  /** Whether any file leaves types to be inferred, which may be at odds with what a store holds. */
  public boolean infers() {
    return inferred;
  }

  /** Whether nobody has stated the type of a property. */
  public boolean isInferred(String property) {
    return !survey.isStated(property);
  }

  /** The one column that the keys come from, if its type was inferred. */
  public @Nullable String inferredKey() {
    return survey.keyColumn;
  }

  /** The indexes of the mapping file. */
  public Schema schema() {
    return mapped == null ? Schema.of() : mapped.schema();
  }

  /** An entity from a JSON object, plain or typed. A key given here overrides its own. */
  public static Entity entity(String json, Key key) {
    if (json.startsWith(ENTITY_JSON)) {
      return EntityJson.read(json, key);
    } else if (JsonTree.parse(json, "The entity") instanceof Map<?, ?> members) {
      return new Conversion(new NumberSurvey(), ZoneOffset.UTC, null, key.namespace())
          .fill(Entity.builder(key), members, "");
    }
    throw new InvalidInputException(
        "The entity must be a JSON object, such as '{\"name\": \"Ann\"}'");
  }

  private void readExport(TextFile file, boolean archive) throws IOException {
    Keys keys = new Keys(file.stem(), options.kind, namespace);
    sink.from(file.origin());
    TextFile.Lines rows =
        (line, text) ->
            sink.row(
                line,
                text,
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
    Format named = EXTENSIONS.get(file.extension());
    if (start.startsWith("$ion_1_0")) {
      return Format.ION;
    } else if (named != null) {
      return named;
    } else if (start.startsWith("{") || start.startsWith("[")) {
      return Format.JSON;
    }
    return Pattern.compile("(?m)^(---|scheme:|entities:|- )").matcher(start).find()
        ? Format.YAML
        : Format.CSV;
  }

  @Override
  public void close() throws IOException {
    for (TextFile stream : streams) {
      stream.close();
    }
  }
}
