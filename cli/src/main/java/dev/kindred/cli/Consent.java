package dev.kindred.cli;

import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The question before a destructive step. */
final class Consent {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask before deleting or replacing anything.")
  boolean given;

  /**
   * Says what is about to happen, and returns only if the user agrees. A null consequence needs no
   * question. With {@code --yes} the supplier is not called, as it may read a whole store.
   */
  void ask(Terminal terminal, Supplier<@Nullable String> consequence) throws IOException {
    String what = given ? null : consequence.get();
    if (what != null) {
      ask(terminal, what, "--yes");
    }
  }

  /** Asks a question that, without a terminal, only the named option answers. */
  static void ask(Terminal terminal, String what, String option) throws IOException {
    terminal.say(what);
    if (!terminal.interactive()) {
      throw new Exit.With(
          Exit.NOT_CONFIRMED,
          "Nothing was changed. There is no terminal to ask on: pass " + option + " to go ahead.");
    }
    terminal.err().print("Go ahead? [y/N] ");
    terminal.err().flush();
    // Byte by byte, so that the answer to a later question stays unread.
    StringBuilder answer = new StringBuilder();
    for (int c = terminal.in().read(); c >= 0 && c != '\n'; c = terminal.in().read()) {
      answer.append((char) c);
    }
    if (!answer.toString().strip().matches("(?i)y|yes")) {
      throw new Exit.With(Exit.NOT_CONFIRMED, "Nothing was changed.");
    }
  }
}
