package dev.kindred.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.cli.files.TextFile.Lines;
import dev.kindred.spi.EntityJson;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The stored format of backups and exports, number {@value #FORMAT}: a header with the schema, a
 * line of {@link EntityJson} for each entity, and a trailer with a count and a checksum.
 */
public final class Archive {
  /** How every archive starts. */
  public static final String START = "{\"__archive__\":";

  private static final long FORMAT = 1;
  private static final String END = "{\"__end__\":";
  private static final JsonFactory JSON = new JsonFactory();

  /**
   * What an archive says of itself.
   *
   * @param whole whether it is a backup of a whole store. The first release does not say.
   * @param snapshot whether all its entities are from one moment
   */
  public record Header(Schema schema, boolean whole, boolean snapshot) {}

  private final Writer out;
  private final boolean startedAsSnapshot;
  private final CRC32 checksum = new CRC32();
  private long count;

  /** Starts an archive. Without {@link #finish} it reads as cut off. */
  public Archive(Writer out, Header header) throws IOException {
    this.out = out;
    this.startedAsSnapshot = header.snapshot;
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      json.writeStartObject();
      json.writeNumberField("__archive__", FORMAT);
      json.writeStringField("started", Instant.now().toString());
      json.writeStringField("schema", SchemaFiles.toYaml(header.schema));
      json.writeBooleanField("whole", header.whole);
      json.writeBooleanField("snapshot", header.snapshot);
      json.writeEndObject();
    }
    line(text.toString());
  }

  public void add(Entity entity) throws IOException {
    line(EntityJson.write(entity));
    count++;
  }

  /** Ends the archive, which says so if a snapshot was given up on the way. */
  public void finish(boolean snapshot) throws IOException {
    line(trailer(count, checksum, startedAsSnapshot && !snapshot));
  }

  private void line(String text) throws IOException {
    checksum.update(text.getBytes(UTF_8));
    out.write(text);
    out.write('\n');
  }

  private static String trailer(long count, CRC32 checksum, boolean lapsed) {
    return END
        + count
        + ",\"crc32\":"
        + checksum.getValue()
        + (lapsed ? ",\"snapshot\":false}" : "}");
  }

  /**
   * Passes on the line of each entity, and returns what the archive says of itself.
   *
   * @throws InvalidInputException if the file is not a whole and unchanged archive
   */
  public static Header read(TextFile file, Lines entities) throws IOException {
    return read(file, header -> entities);
  }

  /** As {@link #read(TextFile, Lines)}, for a reader that needs the header before the entities. */
  public static Header read(TextFile file, Function<Header, Lines> entities) throws IOException {
    Reading reading = new Reading(file, entities);
    file.eachLine(reading);
    if (reading.header == null) {
      throw new InvalidInputException(file.name() + " is empty");
    } else if (!reading.ended) {
      throw new InvalidInputException(
          file.name()
              + " is cut off: it lacks the last line, which a finished backup or export has");
    }
    return reading.header;
  }

  private static final class Reading implements Lines {
    final TextFile file;
    final Function<Header, Lines> entities;
    final CRC32 checksum = new CRC32();
    @Nullable Header header;
    long count;
    boolean ended;

    Reading(TextFile file, Function<Header, Lines> entities) {
      this.file = file;
      this.entities = entities;
    }

    @Override
    public void accept(long number, String text) {
      if (ended) {
        throw file.error(number, "there is more after the line that ends the backup");
      } else if (header == null) {
        header = header(number, text);
      } else if (text.startsWith(END) && text.endsWith("}")) {
        if (text.equals(trailer(count, checksum, true))) {
          header = new Header(header.schema, header.whole, false);
        } else if (!text.equals(trailer(count, checksum, false))) {
          throw file.error(
              number,
              "the count or checksum does not match, so the file is damaged or was edited. To load an edited one, delete its first and last line and use import.");
        }
        ended = true;
      } else {
        entities.apply(header).accept(number, text);
        count++;
      }
      checksum.update(text.getBytes(UTF_8));
    }

    private Header header(long number, String text) {
      if (!text.startsWith(START)) {
        throw file.error(
            number,
            "this is not the header of a backup or an export. For other files, use import.");
      } else if (!text.startsWith(START + FORMAT + ",")) {
        throw file.error(
            number,
            "this release reads only format "
                + FORMAT
                + ". Use the one that wrote the file, or a later one.");
      }
      try (JsonParser json = JSON.createParser(text)) {
        json.nextToken();
        Map<String, String> fields = new HashMap<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
          json.nextToken();
          fields.put(name, json.getText());
          json.skipChildren();
        }
        String schema = fields.get("schema");
        if (schema == null) {
          throw file.error(number, "the header has no schema");
        }
        return new Header(
            SchemaFiles.parseYaml(schema),
            Boolean.parseBoolean(fields.get("whole")),
            Boolean.parseBoolean(fields.get("snapshot")));
      } catch (IOException e) {
        throw file.error(number, "the header is cut off or damaged");
      }
    }
  }
}
