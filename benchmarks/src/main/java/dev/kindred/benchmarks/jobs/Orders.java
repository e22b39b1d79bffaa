package dev.kindred.benchmarks.jobs;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The data of bulk work, and the loops that a user would write in place of a job. */
public final class Orders {
  public static final Query ALL = Query.of("Order");

  /** By default, as many as one write request to PostgreSQL takes. */
  private static final int PAGE = Integer.parseInt(System.getenv().getOrDefault("PAGE", "500"));

  private static final int FILL_BATCH = 10_000;

  private Orders() {}

  /** Stores so many small orders. Their ids are scattered, as generated ones are. */
  public static void fill(Store store, int count) {
    Random ids = new Random(1);
    for (int left = count; left > 0; left -= FILL_BATCH) {
      store.putAll(
          ids.longs(Math.min(left, FILL_BATCH), 1, 1L << 53).mapToObj(Orders::order).toList());
    }
  }

  private static Entity order(long id) {
    return Entity.builder(Key.of("Order", id))
        .set("customer", "c" + id % 1_000)
        .set("total", id % 100_000)
        .setUnindexed("note", "x".repeat(100))
        .build();
  }

  /** Throws unless the store holds exactly what {@link #fill} makes for that count. */
  public static void check(Store store, int count) {
    try (Stream<Entity> orders = store.stream(ALL)) {
      long whole = orders.filter(order -> order.equals(order(order.key().id()))).count();
      if (whole != count || store.count(ALL) != count) {
        throw new IllegalStateException("Found " + whole + " whole orders, not " + count);
      }
    }
  }

  /** Reads a page by cursor, and puts it. */
  public static void copyByCursor(Store from, Store to) {
    eachPage(from, ALL, to::putAll);
  }

  /** Reads a page of keys by cursor, and deletes them. */
  static void deleteByCursor(Store store) {
    eachPage(
        store, ALL.keysOnly(), page -> store.deleteAll(page.stream().map(Entity::key).toList()));
  }

  private static void eachPage(Store store, Query query, Consumer<List<Entity>> action) {
    Cursor cursor = null;
    do {
      Page<Entity> page = store.page(query, PAGE, cursor);
      action.accept(page.items());
      cursor = page.next().orElse(null);
    } while (cursor != null);
  }
}
