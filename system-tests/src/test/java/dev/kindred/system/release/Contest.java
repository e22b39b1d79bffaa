package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.ShardedCounter;
import dev.kindred.patterns.Task;
import dev.kindred.patterns.TaskQueue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * Two processes keep in step, and in each round compete for a receipt, a guard, a unique value and
 * a task. It runs in a {@link Sample}'s store, and uses only the released user API.
 */
final class Contest {
  static final int ROUNDS = 12;
  static final Key HOTEL = Key.of("Hotel", 2);

  private Contest() {}

  static void play(Store store, String player, IntConsumer atRound) {
    TaskQueue queue = TaskQueue.of(store, "contest");
    for (int next = 1; next <= ROUNDS; next++) {
      int round = next;
      meet(store, player, round);
      atRound.accept(round);
      long paid =
          store.transactAndGet(
              TransactionOptions.defaults().idempotencyKey("payment-" + round),
              tx -> {
                ShardedCounter.of(store, "paid").add(tx, 1);
                queue.enqueue(tx, NewTask.empty());
                return (long) round;
              });
      assertThat(paid).isEqualTo(round);
      store.transact(
          tx -> {
            if (tx.count(Query.of("Booking").ancestor(HOTEL)) < round) {
              tx.put(Entity.builder(HOTEL.incompleteChild("Booking")).set("round", round).build());
            }
          });
      try {
        store.put(
            Entity.builder(Key.of("User", player + round)).set("email", email(round)).build());
      } catch (DuplicateValueException lost) {
        // The other player has it, as the audit checks.
      }
      store.put(Entity.builder(Key.of("Score", player + round)).set("round", round).build());
      for (Task task : queue.lease(5, Duration.ofHours(1))) {
        store.transact(
            tx -> {
              queue.acknowledge(tx, List.of(task));
              ShardedCounter.of(store, "handled").add(tx, 1);
            });
      }
    }
  }

  /** Each prize went to exactly one player, and no write of either is lost. */
  static void audit(Store store) {
    assertThat(ShardedCounter.of(store, "paid").get()).isEqualTo(ROUNDS);
    assertThat(ShardedCounter.of(store, "handled").get()).isEqualTo(ROUNDS);
    assertThat(TaskQueue.of(store, "contest").size()).isZero();
    assertThat(store.count(Query.of("Booking").ancestor(HOTEL))).isEqualTo(ROUNDS);
    assertThat(store.count(Query.of("Score"))).isEqualTo(2 * ROUNDS);
    for (int round = 1; round <= ROUNDS; round++) {
      assertThat(store.count(Query.of("User").eq("email", email(round)))).isEqualTo(1);
    }
  }

  private static void meet(Store store, String player, int round) {
    Key line = Key.of("Round", round);
    store.put(Entity.builder(line.child("Player", player)).build());
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
    while (store.count(Query.of("Player").ancestor(line)) < 2) {
      assertThat(deadline - System.nanoTime())
          .as("time for the other player to reach round %d", round)
          .isPositive();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }

  private static String email(int round) {
    return "winner" + round + "@example.com";
  }
}
