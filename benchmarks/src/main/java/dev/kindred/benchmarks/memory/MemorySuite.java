package dev.kindred.benchmarks.memory;

import dev.kindred.benchmarks.Jmh;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.ref.Reference;
import java.util.List;
import java.util.stream.Stream;

/**
 * Get, put, a page and read-modify-write on 100,000 orders; then page time and heap at scale. Each
 * of these is a part, named as its method or {@code scale}.
 */
public class MemorySuite implements Suite {
  private static final String SIZE = "100000";
  private static final List<String> FORMS = List.of("entity", "record");

  private static final int MILLION = 1_000_000;
  private static final int MEGABYTE = 1 << 20;

  @Override
  public void run(Results results) throws Exception {
    for (String method : List.of("get", "put", "page", "readModifyWrite")) {
      if (Selection.wants(method)) {
        addOperation(results, method);
      }
    }
    if (Selection.wants("scale")) {
      addScale(results);
    }
  }

  private static void addOperation(Results results, String method) throws Exception {
    boolean transaction = method.equals("readModifyWrite");
    List<String> peers =
        transaction ? List.of("H2", "Nitrite") : List.of("H2", "Nitrite", "CQEngine");
    Jmh.Scores scores =
        Jmh.of(MemoryBenchmark.class)
            .only(method)
            .param(
                "contender", Stream.concat(FORMS.stream(), peers.stream()).toArray(String[]::new))
            .run();
    for (String form : FORMS) {
      for (String peer : peers) {
        results.lowerIsBetter(
            form + " " + (transaction ? "read-modify-write" : method),
            peer,
            scores.nanos(method, form, SIZE),
            scores.nanos(method, peer, SIZE),
            "ns",
            target(method, peer));
      }
    }
  }

  /** A get on CQEngine is a lookup in a hash map, which hands out the stored object. */
  private static double target(String method, String peer) {
    return peer.equals("CQEngine") && method.equals("get") ? 1 : 2;
  }

  private static void addScale(Results results) throws Exception {
    String million = Integer.toString(MILLION);
    Jmh.Scores pages =
        Jmh.of(MemoryBenchmark.class).only("page").param("size", "10000", million).run();

    results.lowerIsBetter(
        "page over 1000000 entities",
        "Kindred over 10000",
        pages.nanos("page", "entity", million),
        pages.nanos("page", "entity", "10000"),
        "ns",
        1 / 3.0);

    Workload<?> loaded = new Workload<>(new KindredEntities(), MILLION);
    try {
      MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
      memory.gc();
      double used = (double) memory.getHeapMemoryUsage().getUsed() / MEGABYTE;
      results.lowerIsBetter("heap for 1000000 entities", "budget", used, 2048, "MB", 1);
    } finally {
      Reference.reachabilityFence(loaded);
    }
  }
}
