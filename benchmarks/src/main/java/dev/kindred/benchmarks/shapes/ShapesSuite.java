package dev.kindred.benchmarks.shapes;

import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import java.util.List;

/**
 * Each form of query and write through entities: on 100,000 in memory beside H2, and on 10,000 in
 * SQLite beside hand-written JDBC. The parts are {@code mem} and {@code sqlite}, and a case's name
 * may follow, as in {@code benchmarks/run shapes "sqlite: index build"}.
 */
public class ShapesSuite implements Suite {
  @Override
  public void run(Results results) throws Exception {
    measure(results, true);
    measure(results, false);
  }

  private static void measure(Results results, boolean inMemory) throws Exception {
    String part = inMemory ? "mem: " : "sqlite: ";
    String peer = inMemory ? "H2" : "JDBC";
    if (!Selection.mayWant(part)) {
      return;
    }
    try (Pair pair = new Pair(inMemory, inMemory ? 100_000 : 10_000)) {
      List<Case> cases =
          pair.cases().stream().filter(each -> Selection.wants(part + each.name())).toList();
      // Both sides start with their data in the old generation, as in a long-running process.
      System.gc();
      for (Case each : cases) {
        each.check();
        each.micros(); // Code that is compiled for one case alone would flatter it.
      }
      for (Case each : cases) {
        List<Double> micros = each.micros();
        results.lowerIsBetter(
            part + each.name(), peer, micros.get(0), micros.get(1), "us", inMemory ? 2 : 0.5);
      }
      if (Selection.wants(part + "index build")) {
        results.add(part + "index build", peer, pair.buildIndex(), inMemory ? 2 : 0.1);
      }
    }
  }
}
