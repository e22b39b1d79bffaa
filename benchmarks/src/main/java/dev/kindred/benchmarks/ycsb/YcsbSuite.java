package dev.kindred.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import com.scalar.db.api.DistributedTransactionManager;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.peers.ScalarDb;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;

/** YCSB's workloads A to F on one thread. The parts are memory and sqlite. */
public final class YcsbSuite implements Suite {
  private static final WallClock CLOCK = new WallClock(3, 7);
  private static final double TWICE = 2;

  @Override
  public void run(Results results) throws Exception {
    if (Selection.wants("memory")) {
      try (Store store = Store.open("mem:", Schema.of());
          Connection h2 = DriverManager.getConnection("jdbc:h2:mem:")) {
        List<Binding> sides = List.of(new KindredBinding(store), new H2Binding(h2));
        report(results, "memory", new Contest(sides, 100_000), 50_000);
      }
    }
    if (Selection.wants("sqlite")) {
      try (TempFolder folder = new TempFolder();
          Store store = Store.open("sqlite:" + folder.file("kindred"), Schema.of());
          DistributedTransactionManager consensus = scalarDb(ScalarDb.CONSENSUS_COMMIT, folder);
          DistributedTransactionManager jdbc = scalarDb(ScalarDb.JDBC, folder)) {
        List<Binding> sides =
            List.of(
                new KindredBinding(store),
                new ScalarDbBinding(consensus),
                new ScalarDbBinding(jdbc));
        report(results, "SQLite", new Contest(sides, 10_000), 1_000);
      }
    }
  }

  private static DistributedTransactionManager scalarDb(ScalarDb setup, TempFolder folder)
      throws Exception {
    return setup.open(folder.path(), Binding.TABLE, ScalarDbBinding.columns());
  }

  private static void report(Results results, String backend, Contest contest, int operations)
      throws Exception {
    for (Workload workload : Workload.values()) {
      // A scan reads 50 records on average.
      int count = workload.scans() ? operations / 10 : operations;
      contest.check(workload, count);
      Map<String, Double> rates = contest.rates(workload, count, CLOCK);
      double ours = requireNonNull(rates.remove(KindredBinding.NAME));
      rates.forEach(
          (peer, theirs) ->
              results.higherIsBetter(
                  backend + ", " + workload, peer, ours, theirs, "ops/s", TWICE));
    }
    contest.checkContents();
  }
}
