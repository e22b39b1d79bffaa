package dev.kindred.cli.exports;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.kindred.InvalidInputException;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An export of a DynamoDB table to S3, as its manifests describe it.
 *
 * @param table the table's ARN
 * @param from when the changes of an incremental export start; null for a full export
 * @param until the moment of a full export, or when the changes end
 */
public record DynamoExport(
    Path summary, String table, @Nullable Instant from, Instant until, List<Part> parts) {
  /** The name of the manifest that is written last. */
  public static final String SUMMARY = "manifest-summary.json";

  /** The name of the manifest that lists the parts. */
  public static final String FILES = "manifest-files.json";

  private static final JsonFactory JSON = new JsonFactory();

  /** A file of items or changes. */
  public record Part(Path file, long count) {
    /** Fails unless the file turned out to have as many rows as the manifest says. */
    public void checkCount(long found) {
      Damage.checkCount(file, count, found);
    }
  }

  /** The members of a manifest's object, as text. */
  private record Fields(Path file, Map<String, String> members) {
    static Fields parse(Path file, String json) throws IOException {
      try (JsonParser in = JSON.createParser(json)) {
        Map<String, String> members = new HashMap<>();
        in.nextToken();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
          in.nextToken();
          members.put(name, in.getText());
          in.skipChildren();
        }
        return new Fields(file, members);
      } catch (JsonProcessingException e) {
        throw Damage.of(file, "is not valid JSON");
      }
    }

    <T> T get(String name, Function<String, T> parse) {
      try {
        if (members.containsKey(name)) {
          return parse.apply(members.get(name));
        }
      } catch (NumberFormatException | DateTimeException ignored) {
        // As good as missing.
      }
      throw Damage.of(file, "has no valid " + name);
    }
  }

  /** Reads the manifests, and checks that every part is there and has its checksum. */
  public static DynamoExport open(Path summary) throws IOException {
    Fields fields = Fields.parse(summary, manifest(summary));
    Path list = Damage.require(summary.resolveSibling(FILES));
    Map<Part, String> checksums = new LinkedHashMap<>();
    for (String line : manifest(list).lines().filter(line -> !line.isBlank()).toList()) {
      Fields part = Fields.parse(list, line);
      checksums.put(
          new Part(
              locate(summary, part.get("dataFileS3Key", key -> key)),
              part.get("itemCount", Long::valueOf)),
          part.get("md5Checksum", text -> text));
    }
    Damage.checkCount(
        summary,
        fields.get("itemCount", Long::valueOf),
        checksums.keySet().stream().mapToLong(Part::count).sum());
    for (Map.Entry<Part, String> part : checksums.entrySet()) {
      checkSum(part.getKey().file, part.getValue());
    }
    boolean incremental = !fields.members.getOrDefault("exportFromTime", "null").equals("null");
    return new DynamoExport(
        summary,
        fields.get("tableArn", arn -> arn),
        incremental ? fields.get("exportFromTime", Instant::parse) : null,
        fields.get(incremental ? "exportToTime" : "exportTime", Instant::parse),
        List.copyOf(checksums.keySet()));
  }

  /** The text of a manifest, checked against its checksum file under either of its two names. */
  private static String manifest(Path file) throws IOException {
    for (String extension : List.of(".md5", ".checksum")) {
      Path sum = Path.of(file.toString().replaceFirst("\\.json$", extension));
      if (Files.exists(sum)) {
        checkSum(file, TextFile.of(sum, null).text().strip());
      }
    }
    return TextFile.of(file, null).text();
  }

  /** A full export has its own data folder. The incremental ones share one, a level higher. */
  private static Path locate(Path summary, String key) {
    Path name = Path.of("data", key.substring(key.lastIndexOf('/') + 1));
    Path own = summary.resolveSibling(name);
    Path shared = summary.resolveSibling("..").resolve(name).normalize();
    boolean isShared = key.contains("AWSDynamoDB/data/");
    return Damage.require(isShared && !Files.exists(own) ? shared : own);
  }

  private static void checkSum(Path file, String stated) throws IOException {
    try (DigestInputStream in =
        new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("MD5"))) {
      in.transferTo(OutputStream.nullOutputStream());
      byte[] sum = in.getMessageDigest().digest();
      if (!stated.equals(Base64.getEncoder().encodeToString(sum))
          && !stated.equalsIgnoreCase(HexFormat.of().formatHex(sum))) {
        throw Damage.of(file, "does not match its checksum");
      }
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The exports by table and then by time, if each goes on from the one before it. */
  public static List<DynamoExport> inOrder(List<DynamoExport> exports) {
    List<DynamoExport> sorted = new ArrayList<>(exports);
    sorted.sort(
        Comparator.comparing(DynamoExport::table)
            .thenComparing(DynamoExport::until)
            .thenComparing(export -> export.from == null));
    for (int i = 1; i < sorted.size(); i++) {
      DynamoExport earlier = sorted.get(i - 1);
      DynamoExport later = sorted.get(i);
      if (!later.table.equals(earlier.table)) {
        continue;
      }
      if (later.from == null) {
        throw new InvalidInputException(
            later.summary
                + " is a full export, which supersedes "
                + earlier.summary
                + ". Name the folders of one full export and of the incremental ones after it.");
      } else if (later.from.isAfter(earlier.until)) {
        throw new InvalidInputException(
            "No export has the changes from "
                + earlier.until
                + " to "
                + later.from
                + ", before "
                + later.summary
                + ". Export that time too.");
      }
    }
    return sorted;
  }

  /** Fails if one of the files is a part of none of the exports. */
  public static void requireListed(List<Path> files, List<DynamoExport> exports) {
    Set<Path> listed =
        exports.stream()
            .flatMap(export -> export.parts.stream())
            .map(part -> part.file.toAbsolutePath().normalize())
            .collect(Collectors.toSet());
    for (Path file : files) {
      if (!listed.contains(file.toAbsolutePath().normalize())) {
        throw new InvalidInputException(
            "No manifest lists "
                + file
                + ". Download the folder of its incremental export too, or name the folders of the exports to import.");
      }
    }
  }

  public String tableName() {
    return table.substring(table.lastIndexOf('/') + 1);
  }
}
