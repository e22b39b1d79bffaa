package dev.kindred.benchmarks.orders;

import dev.kindred.Id;
import dev.kindred.Unindexed;
import java.time.Instant;
import java.util.List;

/** The ten fields that Kindred and its Datastore and DynamoDB peers store. */
public record Order(
    @Id long id,
    String customer,
    String status,
    Instant placedAt,
    long total,
    int quantity,
    double weight,
    boolean paid,
    List<String> tags,
    @Unindexed String note) {

  /** The same order for the same id. */
  public static Order sample(long id) {
    return new Order(
        id,
        "customer-" + id % 1_000,
        "status-" + id % 5,
        Instant.ofEpochSecond(1_700_000_000 + id, 123_000_000),
        1_000 + id,
        (int) (id % 9),
        id / 8.0,
        id % 2 == 0,
        List.of("gift", "express", "tag-" + id % 20),
        "Leave it with the neighbour at number " + id);
  }
}
