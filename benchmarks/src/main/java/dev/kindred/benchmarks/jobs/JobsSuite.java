package dev.kindred.benchmarks.jobs;

import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;

/**
 * Copy and delete jobs with the default options, beside a cursor loop. Both stores are on one
 * PostgreSQL server, 50 ms away. The parts are {@code postgresql} and {@code heap}.
 */
public final class JobsSuite implements Suite {
  private static final int COUNT = 40_000;
  private static final double TARGET = 4;

  @Override
  public void run(Results results) throws Exception {
    if (Selection.wants("postgresql")) {
      try (FarServer server = new FarServer()) {
        compare(server, results);
      }
    }
    if (Selection.wants("heap")) {
      results.lowerIsBetter(
          "SQLite, heap for 1,000,000",
          "the limit",
          FlatMemory.peakMegabytes(),
          FlatMemory.HEAP_MEGABYTES,
          "MB",
          1);
    }
  }

  private static void compare(FarServer server, Results results) {
    try (Store source = open(server.far("source"));
        Store target = open(server.far("target"));
        Store nearTarget = open(server.near("target"))) {
      Orders.fill(source, COUNT);
      // Compiles the code, and opens the connections.
      copy(source, target);
      delete(target);

      Laps copies = new Laps();
      Laps deletes = new Laps();
      for (boolean ours : Laps.TURNS) {
        copies.time(
            ours, ours ? () -> copy(source, target) : () -> Orders.copyByCursor(source, target));
        Orders.check(nearTarget, COUNT);
        deletes.time(ours, ours ? () -> delete(target) : () -> Orders.deleteByCursor(target));
        Orders.check(nearTarget, 0);
      }
      results.add(
          "copy 40,000, PostgreSQL at 50 ms", "cursor and putAll", copies.medians(), TARGET);
      results.add(
          "delete 40,000, PostgreSQL at 50 ms", "cursor and deleteAll", deletes.medians(), TARGET);
    }
  }

  static Store open(String url) {
    Store store = Store.open(url, Schema.of());
    store.applySchema();
    return store;
  }

  static void copy(Store source, Store target) {
    Jobs.on(source).run(Job.copy("copy", Orders.ALL, target)).requireComplete();
  }

  static void delete(Store store) {
    Jobs.on(store).run(Job.delete("delete", Orders.ALL)).requireComplete();
  }
}
