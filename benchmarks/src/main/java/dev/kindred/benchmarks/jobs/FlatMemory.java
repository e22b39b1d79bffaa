package dev.kindred.benchmarks.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Store;
import dev.kindred.benchmarks.Processes;
import dev.kindred.benchmarks.TempFolder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Path;
import java.util.List;

/** Copies and deletes a million entities on SQLite, in a JVM whose heap is limited. */
public final class FlatMemory {
  static final int HEAP_MEGABYTES = 256;
  private static final int COUNT = 1_000_000;

  private FlatMemory() {}

  /** Runs that JVM, and returns the most heap that it used, garbage included, in megabytes. */
  static double peakMegabytes() throws IOException, InterruptedException {
    try (TempFolder folder = new TempFolder()) {
      Process jvm =
          Processes.java(
                  List.of("-Xmx" + HEAP_MEGABYTES + "m", "-XX:+UseSerialGC"),
                  FlatMemory.class,
                  folder.path().toString())
              .start();
      String bytes = new String(jvm.getInputStream().readAllBytes(), UTF_8).strip();
      if (jvm.waitFor() != 0) {
        throw new IllegalStateException("The jobs failed in " + HEAP_MEGABYTES + " MB of heap");
      }
      return Double.parseDouble(bytes) / (1 << 20);
    }
  }

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    try (Store source = JobsSuite.open("sqlite:" + folder.resolve("a.db"));
        Store target = JobsSuite.open("sqlite:" + folder.resolve("b.db"))) {
      Orders.fill(source, COUNT);
      JobsSuite.copy(source, target);
      Orders.check(target, COUNT);
      JobsSuite.delete(target);
      Orders.check(target, 0);
    }
    System.out.println(
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(MemoryPoolMXBean::getPeakUsage)
            .mapToLong(peak -> peak.getUsed())
            .sum());
  }
}
