package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the user says about a file, where the file itself does not. */
public final class ImportOptions {
  /** The layouts of a file. DynamoDB JSON and dsio's type row are recognised within them. */
  public enum Format {
    CSV,
    TSV,
    JSON,
    JSONL,
    YAML,
    ION
  }

  /** What separates a number's fraction. */
  public enum Decimal {
    POINT,
    COMMA
  }

  /** How to read a date such as 01/02/2024. */
  public enum Dates {
    DMY,
    MDY
  }

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "The kind. Default: the one that the file gives, or else the file's name.")
  @Nullable String kind;

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      split = ",",
      description =
          "The column with each row's id or name; several make a composite name. Default: __key__, or else generated ids.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, tsv, json, jsonl, yaml or ion. Default: by the file's extension.")
  @Nullable Format format;

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description =
          "A column's type: string, int, float, bool, datetime, blob, geo, array, key, embed, epoch_seconds, epoch_millis or serial_date, and :noindex to leave it unindexed. Repeatable.")
  Map<String, String> types = new LinkedHashMap<>();

  @Option(
      names = "--mapping",
      paramLabel = "FILE",
      description =
          "Instead of --kind, --key and --type: a file that gives each row its kind and key, and renames, drops or types its properties.")
  @Nullable Path mapping;

  @Option(
      names = "--columns",
      paramLabel = "NAME",
      split = ",",
      description = "The names of the columns, for a file without a header.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "What separates cells. Default: found from the first rows.")
  @Nullable String delimiter;

  @Option(
      names = "--header-line",
      paramLabel = "N",
      description = "The line that names the columns. Default: found from the first rows.")
  int headerLine;

  @Option(
      names = "--decimal",
      paramLabel = "MARK",
      description = "point or comma, where the numbers leave it open.")
  @Nullable Decimal decimal;

  @Option(
      names = "--dates",
      paramLabel = "ORDER",
      description = "dmy or mdy, where the dates leave it open.")
  @Nullable Dates dates;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The zone of times that have no offset, such as Europe/Oslo. Default: UTC.")
  @Nullable ZoneId zone;

  @Option(
      names = "--missing",
      paramLabel = "TEXT",
      description = "A cell with this text, such as N/A, counts as empty. Repeatable.")
  Set<String> missing = new HashSet<>();

  @Option(
      names = "--rows",
      paramLabel = "MEMBER",
      description = "The member of a JSON object that holds the list of rows.")
  @Nullable String rows;

  @Option(
      names = "--encoding",
      paramLabel = "CHARSET",
      description = "Such as windows-1252. Default: UTF-8, or what a byte-order mark says.")
  @Nullable Charset encoding;

  /** The types given as options, under a file's own spelling of each name. */
  Map<String, Declared> statedTypes(Collection<String> names) {
    Map<String, Declared> stated = new HashMap<>();
    types.forEach(
        (name, type) ->
            stated.put(
                Objects.requireNonNullElse(Names.find(name, names), name),
                Declared.parse(type, name)));
    return stated;
  }

  /** The mapping file, if one was given. */
  @Nullable Mapping readMapping() throws IOException {
    if (mapping == null) {
      return null;
    } else if (kind != null || !key.isEmpty() || !types.isEmpty()) {
      throw new InvalidInputException("Give --mapping, or --kind, --key and --type, but not both");
    }
    return MappingFile.read(TextFile.of(mapping, null));
  }
}
