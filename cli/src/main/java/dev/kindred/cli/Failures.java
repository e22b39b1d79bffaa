package dev.kindred.cli;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.MissingIndexException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Turns errors into messages and exit codes. */
final class Failures {
  private Failures() {}

  static int usage(ParameterException error, Terminal terminal) {
    CommandLine command = error.getCommandLine();
    if (String.valueOf(error.getMessage()).startsWith("Missing required subcommand")) {
      command.usage(terminal.err());
    } else {
      terminal.warn(
          String.valueOf(error.getMessage()).replaceAll(" \\(java\\.[\\w.]+Exception.*", ""));
      CommandLine.UnmatchedArgumentException.printSuggestions(error, terminal.err());
      terminal.warn("See " + command.getCommandSpec().qualifiedName() + " --help.");
    }
    return Exit.BAD_INPUT;
  }

  static int report(Throwable thrown, Main main) {
    Throwable error =
        thrown instanceof UncheckedIOException unchecked
            ? requireNonNull(unchecked.getCause())
            : thrown;
    // A reader such as head has seen enough.
    if (!(error instanceof IOException && "Broken pipe".equals(error.getMessage()))) {
      main.terminal.warn(message(error, main));
    }
    if (main.debug) {
      error.printStackTrace(main.terminal.err());
      main.terminal.err().flush();
    }
    return code(error);
  }

  private static String message(Throwable error, Main main) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof MissingIndexException missing) {
      return "No index serves this query. Add one with\n  "
          + main.commandLine(IndexSpec.command("build", missing.index()))
          + "\nor run query with --scan, which reads the whole kind.";
    } else if (error instanceof NoSuchFileException) {
      return "There is no file or folder " + message;
    } else if (error instanceof AccessDeniedException) {
      return "There is no permission to use " + message;
    } else if (error instanceof OutOfMemoryError) {
      return "Java ran out of memory. Give it more, as in java -Xmx2g -jar kindred.jar.";
    } else if (error instanceof StoreException
        || error instanceof Exit.With
        || error instanceof IOException
        || error instanceof InvalidPathException) {
      return message;
    }
    return "Kindred failed unexpectedly: " + error + "\nPass --debug for a stack trace to report.";
  }

  private static int code(Throwable error) {
    if (error instanceof Exit.With exit) {
      return exit.code;
    } else if (error instanceof MissingIndexException || error instanceof IndexNotReadyException) {
      return Exit.NO_INDEX;
    } else if (error instanceof UnavailableException || error instanceof CommitUnknownException) {
      return Exit.UNAVAILABLE;
    }
    boolean input =
        error instanceof InvalidInputException
            || error instanceof NoSuchFileException
            || error instanceof InvalidPathException;
    return input ? Exit.BAD_INPUT : Exit.FAILED;
  }
}
