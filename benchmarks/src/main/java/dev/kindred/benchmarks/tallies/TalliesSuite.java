package dev.kindred.benchmarks.tallies;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.benchmarks.Calls;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.dynamodb.EnhancedOrders;
import dev.kindred.benchmarks.orders.Order;
import dev.kindred.benchmarks.orders.OrderBean;
import dev.kindred.spi.support.Parts;
import dev.kindred.testing.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A tally of 100,000 orders beside the peers' counts and sums, and what it adds to a write. */
public final class TalliesSuite implements Suite {
  private static final int ORDERS = 100_000;
  private static final String STATUS = Order.sample(0).status();
  private static final Index PLAIN = Index.on("Order").equalTo("status");
  private static final Query ALL = Query.of("Order").eq("status", STATUS);

  /** Every fifth sample has the same status. */
  private final List<Order> orders =
      LongStream.rangeClosed(1, ORDERS).mapToObj(i -> Order.sample(5 * i)).toList();

  private final long total = orders.stream().mapToLong(Order::total).sum();

  @Override
  public void run(Results results) throws Exception {
    if (Selection.wants("sqlite")) {
      onSqlite(results);
    }
    if (Selection.wants("dynamodb")) {
      onDynamoDb(results);
    }
  }

  private static Store open(String url, Index index) {
    Store store = Store.open(url, Schema.of(index));
    store.applySchema();
    return store;
  }

  private void onSqlite(Results results) throws Exception {
    try (TempFolder folder = new TempFolder();
        Store tallied = open("sqlite:" + folder.file("tallied.db"), PLAIN.tallied("total"));
        Connection sql = DriverManager.getConnection("jdbc:sqlite:" + folder.file("sql.db"))) {
      load(tallied);
      fill(sql);
      try (PreparedStatement sum =
          sql.prepareStatement("SELECT SUM(total) FROM orders WHERE status = ?")) {
        sum.setString(1, STATUS);
        Calls.Call ours = random -> expect(total, tallied.sum(ALL, "total").longValue());
        Calls.Call theirs =
            random -> {
              try (ResultSet row = sum.executeQuery()) {
                return expect(total, row.next() ? row.getLong(1) : 0);
              }
            };
        List<Double> micros = Calls.micros(List.of(ours, theirs));
        results.lowerIsBetter(
            "SQLite: sum of 100,000",
            "SELECT SUM, covering index",
            micros.get(0),
            micros.get(1),
            "us",
            20);
      }
    }
  }

  private void fill(Connection sql) throws SQLException {
    sql.setAutoCommit(false);
    try (Statement ddl = sql.createStatement()) {
      ddl.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total INTEGER)");
      ddl.execute("CREATE INDEX by_status ON orders (status, total)");
    }
    try (PreparedStatement insert = sql.prepareStatement("INSERT INTO orders VALUES (?, ?, ?)")) {
      for (Order order : orders) {
        insert.setLong(1, order.id());
        insert.setString(2, order.status());
        insert.setLong(3, order.total());
        insert.executeUpdate();
      }
    }
    sql.setAutoCommit(true);
  }

  private void onDynamoDb(Results results) {
    int port = TestServers.dynalite().endpoint().getPort();
    Supplier<String> table =
        () -> "dynamodb://" + UUID.randomUUID() + "?endpoint=127.0.0.1:" + port;
    try (Store tallied = open(table.get(), PLAIN.eventual().tallied("total"));
        Store plain = open(table.get(), PLAIN.eventual());
        EnhancedOrders peer = new EnhancedOrders(port)) {
      load(tallied);
      peer.putAll(orders.stream().map(OrderBean::of).toList());
      results.lowerIsBetter(
          "DynamoDB: count of 100,000",
          "Enhanced client",
          units(tallied, store -> expect(ORDERS, store.count(ALL))),
          peer.unitsToCount(STATUS, ORDERS),
          "units",
          100);
      Map<String, Consumer<Store>> writes = new LinkedHashMap<>();
      writes.put(
          "1,000 puts in a batch",
          store ->
              store
                  .repository(Order.class)
                  .replaceAll(
                      LongStream.rangeClosed(1, 1_000)
                          .mapToObj(i -> Order.sample(5 * (ORDERS + i)))
                          .toList()));
      writes.put("put of a new sum", store -> change(store, STATUS));
      writes.put("put into another group", store -> change(store, "other"));
      change(plain, STATUS);
      change(tallied, STATUS);
      writes.forEach(
          (name, write) -> {
            results.figure("DynamoDB: " + name + ", tallied", units(tallied, write), "units");
            results.figure("DynamoDB: " + name + ", plain", units(plain, write), "units");
          });
    }
  }

  private void load(Store store) {
    Parts.of(orders, 5_000).forEach(store.repository(Order.class)::replaceAll);
  }

  private static void change(Store store, String status) {
    store.put(
        Entity.builder(Key.of("Order", 5))
            .set("status", status)
            .set("total", System.nanoTime())
            .build());
  }

  private static double units(Store store, Consumer<Store> work) {
    Usage usage = new Usage();
    work.accept(store.metered(usage));
    return (double) (usage.reads() + usage.writes());
  }

  private static long expect(long expected, long found) {
    if (found != expected) {
      throw new IllegalStateException("Expected " + expected + ", not " + found);
    }
    return found;
  }
}
