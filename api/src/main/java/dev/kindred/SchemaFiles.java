package dev.kindred;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.internal.schemafile.XmlSchemaReader;
import dev.kindred.internal.schemafile.YamlSchemaReader;
import dev.kindred.internal.schemafile.YamlSchemaWriter;
import dev.kindred.spi.support.NativeIndexes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Schemas as files: Datastore's {@code index.yaml} and {@code datastore-indexes.xml}, and Kindred's
 * own file, which is {@code index.yaml} with optional extra fields.
 *
 * <p>A Datastore entry becomes an index that is all sort part. Reading YAML needs {@code
 * org.yaml:snakeyaml} on the class path; nothing else here needs a dependency. A malformed file
 * raises {@link InvalidInputException} with the line and the cause.
 */
public final class SchemaFiles {
  private SchemaFiles() {}

  /** Reads a file: as XML if its name ends in {@code .xml}, and otherwise as YAML. */
  public static Schema read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (NoSuchFileException e) {
      throw new InvalidInputException("The schema file " + file + " does not exist", e);
    } catch (IOException e) {
      throw new InvalidInputException("Cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  /** As {@link #read(Path)}, from a stream such as a class path resource. The caller closes it. */
  public static Schema read(InputStream in, String fileName) {
    if (fileName.toLowerCase(Locale.ROOT).endsWith(".xml")) {
      return XmlSchemaReader.read(in, fileName);
    }
    try {
      Class.forName("org.yaml.snakeyaml.Yaml", false, SchemaFiles.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new StoreException(
          "Reading " + fileName + " needs a YAML parser. Add the dependency org.yaml:snakeyaml.",
          e);
    }
    return YamlSchemaReader.read(in, fileName);
  }

  /** Reads the text of an {@code index.yaml} or of a Kindred schema file. */
  public static Schema parseYaml(String text) {
    return read(new ByteArrayInputStream(text.getBytes(UTF_8)), "the schema");
  }

  /** Kindred's schema file, which reads back as an equal schema. */
  public static String toYaml(Schema schema) {
    return YamlSchemaWriter.kindred(schema);
  }

  /**
   * The {@code index.yaml} to deploy to Datastore. It leaves out what Datastore has built in, and
   * adds the mirror of each reversible index.
   */
  public static String toIndexYaml(Schema schema) {
    return YamlSchemaWriter.plain(NativeIndexes.of(schema.indexes()));
  }
}
