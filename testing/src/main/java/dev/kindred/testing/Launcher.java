package dev.kindred.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Knows how to run one kind of server. */
@FunctionalInterface
interface Launcher {
  /**
   * Returns the command that serves on a loopback port, installing the program first if needed.
   *
   * @param directory a working directory, deleted when the server stops; empty, except after a
   *     crash
   * @throws ServerUnavailableException if the program cannot be had on this machine
   */
  List<String> command(int port, Path directory) throws IOException, InterruptedException;

  /** Whether a server whose port is open can also be used. */
  default boolean isReady(Path directory) throws IOException {
    return true;
  }

  /** Lets the server tidy up before it is killed. */
  default void quit(Process server) throws IOException, InterruptedException {}
}
