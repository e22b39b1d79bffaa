package dev.kindred.system;

import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.TransactionOptions;
import dev.kindred.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * A process that moves money between accounts until its input ends. It records each transfer in the
 * same commit, repeats one that fails under the same idempotency key, and prints its id once it is
 * acknowledged.
 */
final class Teller {
  static final int ACCOUNTS = 200;
  static final Schema SCHEMA =
      Schema.of(Index.on("Account").desc("balance"), Index.on("Filler").equalTo("group"));
  static final StoreOptions OPTIONS =
      StoreOptions.defaults().catalogLease(Duration.ofSeconds(1), Duration.ofSeconds(2));

  private static final int THREADS = 3;

  private Teller() {}

  /** Takes a store's URL, and the milliseconds that each thread rests between transfers. */
  public static void main(String[] arguments) throws Exception {
    AtomicBoolean open = new AtomicBoolean(true);
    try (Store store = Store.open(arguments[0], SCHEMA, OPTIONS)) {
      Callable<Boolean> work =
          () -> {
            while (open.get()) {
              System.out.println(transfer(store));
              Thread.sleep(Long.parseLong(arguments[1]));
            }
            return true;
          };
      ExecutorService pool = Executors.newFixedThreadPool(THREADS);
      List<Future<Boolean>> threads =
          Stream.generate(() -> pool.submit(work)).limit(THREADS).toList();
      System.in.readAllBytes();
      open.set(false);
      pool.shutdown();
      for (Future<Boolean> thread : threads) {
        thread.get();
      }
    }
  }

  private static String transfer(Store store) {
    String id = UUID.randomUUID().toString();
    List<Key> pair =
        ThreadLocalRandom.current()
            .longs(1, ACCOUNTS + 1)
            .distinct()
            .limit(2)
            .mapToObj(n -> Key.of("Account", n))
            .toList();
    for (int attempt = 1; ; attempt++) {
      try {
        store.transact(
            TransactionOptions.defaults().idempotencyKey(id).maxAttempts(1_000),
            tx -> {
              Map<Key, Entity> accounts = tx.getAll(pair);
              tx.put(plus(accounts.get(pair.get(0)), -1));
              tx.put(plus(accounts.get(pair.get(1)), 1));
              tx.put(
                  Entity.builder(Key.of("Transfer", id))
                      .set("from", pair.get(0))
                      .set("to", pair.get(1))
                      .build());
            });
        return id;
      } catch (UnavailableException | CommitUnknownException e) {
        if (attempt == 5) {
          throw e;
        }
        System.err.println("Repeating a transfer after " + e);
      }
    }
  }

  private static Entity plus(Entity account, long amount) {
    return account.toBuilder().set("balance", account.getLong("balance") + amount).build();
  }
}
