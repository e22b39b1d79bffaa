package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.cli.output.Printer;
import java.io.BufferedWriter;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Locale;

/**
 * The streams of one run: data goes to {@code out}, and all that is said to the user to {@code
 * err}.
 *
 * @param interactive whether a person is there to answer questions and watch progress
 */
record Terminal(InputStream in, Writer out, PrintWriter err, boolean interactive) {
  static Terminal system() {
    Writer out =
        new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), 1 << 16);
    return new Terminal(
        System.in,
        out,
        new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
        hasTerminal());
  }

  @SuppressWarnings("SystemConsoleNull")
  private static boolean hasTerminal() {
    Console console = System.console();
    try {
      // From Java 22 on there can be a console without a terminal.
      return console != null
          && (Runtime.version().feature() < 22
              || (Boolean) Console.class.getMethod("isTerminal").invoke(console));
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }

  /** A line of data. */
  void print(String line) {
    try {
      out.write(line);
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A message, after the data that was printed before it. */
  void say(String message) {
    flush();
    warn(message);
  }

  void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A message, whatever became of the data. */
  void warn(String message) {
    for (String line : Wording.ofCommands(message).split("\n", -1)) {
      err.println(Printer.harmless(line));
    }
    err.flush();
  }

  /** Such as "1 entity" or "1,200 entities". */
  static String entities(long count) {
    return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "entity" : "entities");
  }
}
