package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.InvalidInputException;
import dev.kindred.cli.input.JsonTree;
import dev.kindred.spi.support.Text;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The file that takes refused rows, one JSON object on each line. It is created with the first row.
 */
final class Rejects implements Closeable {
  private final Path file;
  private @Nullable Writer out;
  private long count;

  /** Rows are added to those that the file has. */
  Rejects(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(file + " is a folder, not a file");
    } else if (!Files.isDirectory(requireNonNull(file.toAbsolutePath().getParent()))) {
      throw new NoSuchFileException(String.valueOf(file.getParent()));
    }
    this.file = file;
  }

  /** Writes a row, after the members that say where it was. */
  void add(Map<String, Object> place, String problem, @Nullable Object row) {
    Map<String, @Nullable Object> line = new LinkedHashMap<>(new TreeMap<>(place));
    line.put("problem", Wording.ofCommands(problem));
    line.put("row", row);
    try {
      if (out == null) {
        out =
            Files.newBufferedWriter(
                file, UTF_8, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
      // Half of a surrogate pair cannot be encoded, and may be why the row was refused.
      out.write(new String(JsonTree.text(line).getBytes(UTF_8), UTF_8) + "\n");
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    count++;
  }

  /** Ends an import that took no row, if that is because its rows were refused. */
  void failIfAny() {
    if (count > 0) {
      throw new InvalidInputException("Every row was refused, so nothing was imported.");
    }
  }

  /** What to tell the user, or null if nothing was refused. */
  @Nullable String summary() {
    return count == 0
        ? null
        : Text.format("Refused %,d %s: see %s.", count, count == 1 ? "row" : "rows", file);
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }
}
