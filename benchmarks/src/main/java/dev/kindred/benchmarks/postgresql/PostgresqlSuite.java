package dev.kindred.benchmarks.postgresql;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.peers.ScalarDb;
import dev.kindred.testing.DelayProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Every side on one server that syncs each commit, through one proxy. The variable {@code ROWS}
 * sets the size of the tables, by default 200,000 rows. A part is named like {@code get, 16
 * threads, 2 ms}.
 */
public final class PostgresqlSuite implements Suite {
  private static final int ROWS = Integer.parseInt(System.getenv().getOrDefault("ROWS", "200000"));
  private static final int CUSTOMERS = ROWS / Order.FOR_EACH_CUSTOMER;
  private static final int THREADS = 16;
  private static final int LOAD = 10_000;
  private static final WallClock CLOCK = WallClock.DEFAULT;

  private static final String KINDRED = "Kindred";
  private static final String JDBC = "JDBC";
  private static final String HIBERNATE = "Hibernate";
  private static final String CONSENSUS = ScalarDb.CONSENSUS_COMMIT.toString();
  private static final String SCALAR_JDBC = ScalarDb.JDBC.toString();

  private interface Step {
    void run(Orders side, long id) throws Exception;
  }

  /** The target where both sides make the same round trips. */
  private static final double LEVEL = 0.85;

  /** The target with no delay, where the CPU sets the pace; it is that of SQLite against JDBC. */
  private static final double HALF = 0.5;

  /**
   * @param targets the peers that it is timed against, with the target at 2 ms
   */
  private record Case(String name, Map<String, Double> targets, Step step) {}

  private static final List<Case> CASES =
      List.of(
          new Case("get", Map.of(JDBC, LEVEL), Orders::get),
          new Case("put", Map.of(JDBC, LEVEL), (side, id) -> side.put(moved(id))),
          new Case("page", Map.of(JDBC, LEVEL), (side, id) -> side.page("c" + id % CUSTOMERS)),
          new Case(
              "change one",
              Map.of(HIBERNATE, 1.4, CONSENSUS, LEVEL),
              (side, id) -> side.raise(List.of(id))),
          new Case(
              "change two",
              Map.of(CONSENSUS, 2.0, SCALAR_JDBC, 2.0),
              (side, id) -> side.raise(List.of(id, id + THREADS))));

  private final Map<String, Orders> sides = new LinkedHashMap<>();
  private final AtomicLong lastId = new AtomicLong(ROWS);

  @Override
  public void run(Results results) throws Exception {

    try (TestServer server = TestServers.postgresql().unshared().start();
        DelayProxy link = DelayProxy.tcp(server.endpoint(), Duration.ZERO)) {
      open(server, "127.0.0.1:" + link.port());
      check();
      for (Case each : CASES) {
        for (String side : names(each.targets)) {
          work(side, each, THREADS, 400).run(); // opens the connections, and compiles the code
        }
      }
      for (int millis : List.of(0, 2)) {
        link.delay(Duration.ofMillis(millis));
        for (Case each : CASES) {
          time(results, each, 1, millis);
          if (millis > 0) {
            time(results, each, THREADS, millis);
          }
        }
        timeLoad(results, millis);
      }
    }
  }

  private void open(TestServer server, String through) throws Exception {
    String url = "jdbc:postgresql://%s/postgres?user=postgres&reWriteBatchedInserts=true";
    try (Connection direct = DriverManager.getConnection(url.formatted(server.hostAndPort()));
        Statement sql = direct.createStatement()) {
      sql.execute("ALTER SYSTEM SET shared_buffers = '2GB'");
      sql.execute("ALTER SYSTEM SET max_wal_size = '8GB'");
    }
    server.crashAndRestart();

    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url.formatted(through));
    pool.setMaximumPoolSize(THREADS);
    try (Connection direct = DriverManager.getConnection(url.formatted(server.hostAndPort()));
        Statement sql = direct.createStatement()) {
      sql.execute(
          "CREATE TABLE orders (id bigint PRIMARY KEY, customer text, placed bigint, total bigint,"
              + " note text, version bigint)");
      Orders kindred = KindredOrders.open(through);
      sides.put(KINDRED, kindred);
      sides.put(JDBC, new JdbcOrders(pool));
      sides.put(HIBERNATE, HibernateOrders.open(pool));
      for (ScalarDb kind : ScalarDb.values()) {
        sides.put(kind.toString(), ScalarDbOrders.open(kind, url.formatted(through)));
      }

      fill(sql, "orders", ", version", ", 0");
      fill(sql, "jdbc.orders", "", "");
      fill(sql, "consensus_commit.orders", ", tx_id, tx_state, tx_version", ", 'load', 3, 1");
      for (long done = 0; done < ROWS; done += LOAD) {
        kindred.load(samples(done, Math.min(ROWS, done + LOAD)));
      }
      for (String statement :
          List.of(
              "VACUUM ANALYZE",
              "CHECKPOINT",
              "ALTER SYSTEM SET fsync = on",
              "SELECT pg_reload_conf()")) {
        sql.execute(statement);
      }
    }
    // Else the first syncs would wait for all that the load has left in the system's cache.
    new ProcessBuilder("sync").start().waitFor();
  }

  private static void fill(Statement sql, String table, String columns, String values)
      throws SQLException {
    sql.execute(
        "INSERT INTO %s (id, customer, placed, total, note%s) SELECT %s%s FROM generate_series(1::bigint, %d) id"
            .formatted(table, columns, Order.SAMPLE_SQL.formatted(CUSTOMERS), values, ROWS));
    sql.execute("CREATE INDEX ON " + table + " (customer, placed DESC)");
  }

  /** Each side must give the same answers, and really write. */
  private void check() throws Exception {
    List<Order> page = side(JDBC).page("c1");
    long id = 2;
    for (String name : sides.keySet()) {
      Order changed = moved(id);
      side(name).put(changed);
      side(name).raise(List.of(id, id + 1));
      if (!side(name).get(id).equals(changed.plus(1))
          || (!name.equals(CONSENSUS)
              && !name.equals(SCALAR_JDBC)
              && !side(name).page("c1").equals(page))
          || page.size() != Order.PAGE) {
        throw new IllegalStateException(name + " gave a wrong answer");
      }
      id += 2;
    }
  }

  private void time(Results results, Case each, int threads, int millis) throws Exception {
    int calls = threads > 1 ? 25 : millis > 0 ? 30 : 300;

    report(
        results,
        "%s, %s, %d ms"
            .formatted(each.name, threads > 1 ? threads + " threads" : "1 thread", millis),
        name -> work(name, each, threads, calls),
        threads * calls,
        each.targets,
        millis > 0);
  }

  private void timeLoad(Results results, int millis) throws Exception {
    report(
        results,
        "load, " + millis + " ms",
        name ->
            () -> {
              long after = lastId.getAndAdd(LOAD);
              side(name).load(samples(after, after + LOAD));
            },
        LOAD,
        Map.of(HIBERNATE, 2.0),
        millis > 0);
  }

  private static void report(
      Results results,
      String part,
      Function<String, WallClock.Work> work,
      int operations,
      Map<String, Double> targets,
      boolean delayed)
      throws Exception {
    if (!Selection.wants(part)) {
      return;
    }
    List<String> names = names(targets);
    List<Double> millis = CLOCK.millis(names.stream().map(work).toList());
    for (int i = 1; i < names.size(); i++) {
      results.higherIsBetter(
          part,
          names.get(i),
          operations * 1e3 / millis.get(0),
          operations * 1e3 / millis.get(i),
          "1/s",
          delayed ? requireNonNull(targets.get(names.get(i))) : HALF);
    }
  }

  /** Each thread has random ids of its own, so no side ever has to repeat a transaction. */
  private WallClock.Work work(String name, Case each, int threads, int calls) {
    Orders side = side(name);
    return WallClock.inParallel(
        threads,
        thread -> {
          for (int i = 0; i < calls; i++) {
            long row = ThreadLocalRandom.current().nextLong(ROWS / THREADS - 1);
            each.step.run(side, 1 + thread + row * THREADS);
          }
        });
  }

  private Orders side(String name) {
    return requireNonNull(sides.get(name));
  }

  private static List<String> names(Map<String, Double> targets) {
    return Stream.concat(Stream.of(KINDRED), targets.keySet().stream().sorted()).toList();
  }

  /** An order with another place in the index. */
  private static Order moved(long id) {
    Order order = Order.sample(id, CUSTOMERS);
    long placed = ThreadLocalRandom.current().nextLong(ROWS);
    return new Order(id, order.customer(), placed, order.total(), order.note());
  }

  private static List<Order> samples(long after, long last) {
    return LongStream.rangeClosed(after + 1, last)
        .mapToObj(id -> Order.sample(id, CUSTOMERS))
        .toList();
  }
}
