package dev.kindred.system.soak;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What this JVM holds: its heap after a full collection, its threads, and its descriptors. */
record Footprint(long heap, List<String> threads, List<String> descriptors) {
  /**
   * Static daemons that no caller can end: the JDK's, which the SQLite driver starts by running
   * {@code uname}, that of the Spanner client's class, pgjdbc's cleaner and the JDK's timer.
   */
  private static final String ONE_FOR_EACH_JVM =
      "process reaper.*|multiplexed-session-maintainer-0|Cleaner-0|CompletableFutureDelayScheduler";

  static Footprint now() throws IOException {
    System.gc();
    return new Footprint(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
        liveThreads(),
        openDescriptors());
  }

  static List<String> liveThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> !name.matches(ONE_FOR_EACH_JVM))
        .sorted()
        .toList();
  }

  /** All but the jars, which the JVM opens as it loads classes, and the listing's own. */
  static List<String> openDescriptors() throws IOException {
    List<String> targets = new ArrayList<>();
    try (DirectoryStream<Path> links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path link : links) {
        try {
          targets.add(Files.readSymbolicLink(link).toString());
        } catch (NoSuchFileException ignored) {
          // It was closed meanwhile.
        }
      }
    }
    targets.removeIf(target -> target.matches(".*\\.jar|/(proc|sys|dev)/.*"));
    return targets;
  }

  @Override
  public String toString() {
    return "heap %.1f MB, %d threads, %d descriptors"
        .formatted(heap / 1e6, threads.size(), descriptors.size());
  }
}
