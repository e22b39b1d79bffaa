package dev.kindred.cli.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Temporary files. */
public final class Scratch {
  private Scratch() {}

  /** An empty file that only its owner can read, and that is gone when the program ends. */
  public static Path file() throws IOException {
    Path file = Files.createTempFile("kindred", ".tmp");
    file.toFile().deleteOnExit();
    return file;
  }
}
