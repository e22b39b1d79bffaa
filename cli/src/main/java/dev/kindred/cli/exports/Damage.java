package dev.kindred.cli.exports;

import dev.kindred.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The errors for an export that is not whole. */
final class Damage {
  private Damage() {}

  /** The file, which must be there. */
  static Path require(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(
          "The export lacks its part "
              + file
              + ". Download its whole folder, once the export has ended.");
    }
    return file;
  }

  static InvalidInputException of(Path file, String problem) {
    return new InvalidInputException(
        file + " " + problem + ". The export is damaged or was edited: download it again.");
  }

  static void checkCount(Path file, long stated, long found) {
    if (stated != found) {
      throw of(file, "should account for " + stated + " rows, but there are " + found);
    }
  }
}
