package dev.kindred.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.InvalidInputException;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A file that can be read several times. Standard input and pipes are first copied to one. */
public final class TextFile implements Closeable {
  /** Takes the lines of a file. */
  public interface Lines {
    void accept(long number, String text);
  }

  private final String name;
  private final Path path;
  private final boolean temporary;
  private final @Nullable Charset encoding;

  private TextFile(String name, Path path, boolean temporary, @Nullable Charset encoding) {
    this.name = name;
    this.path = path;
    this.temporary = temporary;
    this.encoding = encoding;
  }

  /** Opens the named file, or standard input for {@code -}. A name in .gz is decompressed. */
  public static TextFile open(String name, InputStream standardInput, @Nullable Charset encoding)
      throws IOException {
    Path path = Path.of(name);
    if (name.equals("-")) {
      return copyOf("standard input", standardInput, encoding);
    } else if (Files.isDirectory(path)) {
      throw new InvalidInputException(name + " is a folder, not a file");
    } else if (Files.isRegularFile(path)) {
      return of(path, encoding);
    }
    try (InputStream pipe = Files.newInputStream(path)) {
      return copyOf(name, pipe, encoding);
    }
  }

  /** A regular file, which needs no closing. */
  public static TextFile of(Path path, @Nullable Charset encoding) {
    return new TextFile(path.toString(), path, false, encoding);
  }

  private static TextFile copyOf(String name, InputStream in, @Nullable Charset encoding)
      throws IOException {
    Path copy = Scratch.file();
    try (OutputStream out = Files.newOutputStream(copy)) {
      in.transferTo(out);
    }
    return new TextFile(name, copy, true, encoding);
  }

  public String name() {
    return name;
  }

  /** The name without folders or extension; null for a stream. */
  public @Nullable String stem() {
    return temporary ? null : baseName().replaceFirst("(?<=.)\\.[^.]*$", "");
  }

  /** The extension in lower case, or the empty string. */
  public String extension() {
    int dot = baseName().lastIndexOf('.');
    return dot < 0 ? "" : baseName().substring(dot + 1).toLowerCase(Locale.ROOT);
  }

  private String baseName() {
    return String.valueOf(Path.of(name).getFileName()).replaceFirst("(?i)\\.gz$", "");
  }

  /** Passes on each line that is not blank. */
  public void eachLine(Lines lines) throws IOException {
    try (RowReader text = read(RowReader.MAX_LINE);
        BufferedReader in = new BufferedReader(text)) {
      long number = 0;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        text.passed(++number);
        if (!line.isBlank()) {
          lines.accept(number, line.strip());
        }
      }
    } catch (EOFException e) {
      throw unreadable(e);
    }
  }

  /** The whole text, which may be as long as one row. */
  public String text() {
    StringWriter text = new StringWriter();
    try (RowReader in = read()) {
      in.transferTo(text);
    } catch (IOException e) {
      throw unreadable(e);
    }
    return text.toString();
  }

  /** Reads from the start. */
  public RowReader read() throws IOException {
    return read(RowReader.MAX_ROW);
  }

  private RowReader read(int most) throws IOException {
    InputStream in = Files.newInputStream(path);
    try {
      InputStream bytes =
          name.toLowerCase(Locale.ROOT).endsWith(".gz") ? new GZIPInputStream(in, 1 << 16) : in;
      return new RowReader(
          encoding == null
              ? new UnicodeReader(bytes)
              : new InputStreamReader(bytes, encoding.newDecoder()),
          most);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** The error for a failure to read this file, in the user's terms. */
  public InvalidInputException unreadable(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CharacterCodingException) {
        return new InvalidInputException(
            name
                + " is not "
                + (encoding == null ? UTF_8 : encoding)
                + " text. Save it as UTF-8, or give import its encoding, such as --encoding windows-1252.",
            failure);
      } else if (cause instanceof EOFException) {
        return new InvalidInputException(
            name + " is cut off: its compressed data ends early", failure);
      }
    }
    return new InvalidInputException(name + ": " + failure.getMessage(), failure);
  }

  /** The error for one line of this file. */
  public InvalidInputException error(long line, String problem) {
    return origin().error(line, problem);
  }

  public Origin origin() {
    return new Origin(name, "line");
  }

  @Override
  public void close() throws IOException {
    if (temporary) {
      Files.deleteIfExists(path);
    }
  }
}
