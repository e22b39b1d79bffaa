package dev.kindred.cli.input;

import java.io.IOException;

/** One file of an import. All are surveyed before the first is read. */
interface Reading {
  default void survey(Sink sink) throws IOException {}

  void read(Sink sink) throws IOException;
}
