package dev.kindred.benchmarks.postgresql;

import dev.kindred.Id;
import dev.kindred.Unindexed;

/** What every side stores and gives back. */
record Order(@Id long id, String customer, long placed, long total, @Unindexed String note) {
  static final int PAGE = 20;

  /** A customer has so many orders, on average. */
  static final int FOR_EACH_CUSTOMER = 50;

  /** The same as {@link #sample}, for a series named id. It takes the number of customers. */
  static final String SAMPLE_SQL = "id, 'c' || id %% %d, id, id * 100, repeat('n', 100)";

  static Order sample(long id, long customers) {
    return new Order(id, "c" + id % customers, id, id * 100, "n".repeat(100));
  }

  Order plus(long amount) {
    return new Order(id, customer, placed, total + amount, note);
  }
}
