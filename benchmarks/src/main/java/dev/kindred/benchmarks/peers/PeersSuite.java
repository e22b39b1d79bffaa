package dev.kindred.benchmarks.peers;

import com.scalar.db.api.DistributedTransactionManager;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Single calls on SQLite, beside ScalarDB on SQLite and beside Xodus. All sync each write. */
public final class PeersSuite implements Suite {
  private static final double TWICE = 2;
  private static final int ORDERS = 5_000;
  private static final int CALLS = 800;
  private static final WallClock CLOCK = new WallClock(6, 7);

  /** One call, given two orders of different customers. */
  private interface Call {
    void on(Orders side, Order one, Order other) throws Exception;
  }

  private record Case(String name, int threads, Call call) {}

  /** With a new total, since SQLite writes nothing for a row that is unchanged. */
  private static final Call PUT =
      (side, one, other) -> side.put(one.plus(ThreadLocalRandom.current().nextInt(1, 1_000_000)));

  private static final List<Case> CASES =
      List.of(
          new Case("get", 1, (side, one, other) -> side.get(one)),
          new Case("put", 1, PUT),
          new Case("page of 20", 1, (side, one, other) -> side.page(one.customer())),
          new Case("two-key transaction", 1, Orders::transfer),
          new Case("put, 16 writers", 16, PUT));

  private final List<Order> orders = IntStream.range(0, ORDERS).mapToObj(Order::sample).toList();

  private record Side(String name, Orders orders) {}

  @Override
  public void run(Results results) throws Exception {
    try (TempFolder folder = new TempFolder();
        Store store = Store.open("sqlite:" + folder.file("kindred"), Schema.of());
        DistributedTransactionManager consensus = scalarDb(ScalarDb.CONSENSUS_COMMIT, folder);
        DistributedTransactionManager jdbc = scalarDb(ScalarDb.JDBC, folder);
        XodusOrders xodus = new XodusOrders(folder.file("xodus"))) {
      store.applySchema();
      List<Side> sides =
          List.of(
              new Side("Kindred", new KindredOrders(store)),
              new Side(ScalarDb.CONSENSUS_COMMIT.toString(), new ScalarDbOrders(consensus)),
              new Side(ScalarDb.JDBC.toString(), new ScalarDbOrders(jdbc)),
              new Side("Xodus", xodus));
      for (Side side : sides) {
        for (Order order : orders) {
          side.orders().put(order);
        }
        repeat(new Case("check", 1, this::check), side).run();
      }
      for (Case each : CASES) {
        if (Selection.wants(each.name())) {
          time(results, each, sides);
        }
      }
    }
  }

  private static DistributedTransactionManager scalarDb(ScalarDb setup, TempFolder folder)
      throws Exception {
    return setup.open(folder.path(), ScalarDbOrders.TABLE, ScalarDbOrders.COLUMNS);
  }

  /** Checks each kind of call, and leaves the orders as they were. */
  private void check(Orders side, Order one, Order other) throws Exception {
    side.transfer(one, other);
    expect(one.plus(-1), side.get(one));
    expect(other.plus(1), side.get(other));
    side.put(one);
    side.put(other);
    int first = orders.indexOf(one) / Order.FOR_EACH_CUSTOMER * Order.FOR_EACH_CUSTOMER;
    expect(orders.subList(first, first + Orders.PAGE), side.page(one.customer()));
  }

  private void time(Results results, Case each, List<Side> sides) throws Exception {
    List<Double> millis = CLOCK.millis(sides.stream().map(side -> repeat(each, side)).toList());
    for (int peer = 1; peer < sides.size(); peer++) {
      results.lowerIsBetter(
          "SQLite, " + each.name(),
          sides.get(peer).name(),
          millis.get(0) * 1000 / CALLS,
          millis.get(peer) * 1000 / CALLS,
          "us",
          TWICE);
    }
  }

  /** Each thread has random orders of its own, so no side has to repeat a write. */
  private WallClock.Work repeat(Case each, Side side) {
    return WallClock.inParallel(
        each.threads(),
        thread -> {
          for (int i = 0; i < CALLS / each.threads(); i++) {
            int one =
                thread
                    + each.threads() * ThreadLocalRandom.current().nextInt(ORDERS / each.threads());
            each.call().on(side.orders(), orders.get(one), orders.get((one + ORDERS / 2) % ORDERS));
          }
        });
  }

  private static void expect(Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new IllegalStateException("Expected " + expected + " but found " + found);
    }
  }
}
