package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Threads that transfer money between accounts, and note each transfer that was acknowledged. */
final class Bank implements AutoCloseable {
  static final Schema SCHEMA = Schema.of(Index.on("Account").desc("balance"));
  static final int ACCOUNTS = 120;
  static final long OPENING_BALANCE = 1_000;

  private final Map<Key, Long> balances = new ConcurrentHashMap<>();
  private final AtomicLong transfers = new AtomicLong();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<Void>> tellers = new ArrayList<>();
  private volatile boolean open = true;

  /** Opens the accounts, and starts one thread on each store. */
  Bank(List<Store> stores) {
    LongStream.rangeClosed(1, ACCOUNTS)
        .forEach(id -> balances.put(Key.of("Account", id), OPENING_BALANCE));
    for (List<Key> keys : Parts.of(List.copyOf(balances.keySet()), 20)) {
      stores
          .get(0)
          .transact(
              once("open " + keys.get(0)),
              tx -> keys.forEach(key -> tx.put(account(key, OPENING_BALANCE))));
    }
    for (Store store : stores) {
      Random random = new Random(tellers.size());
      tellers.add(CompletableFuture.runAsync(() -> work(store, random), threads));
    }
  }

  private void work(Store store, Random random) {
    while (open) {
      List<Key> pair =
          random
              .longs(1, ACCOUNTS + 1)
              .distinct()
              .limit(2)
              .mapToObj(id -> Key.of("Account", id))
              .toList();
      long amount = random.nextLong(1, 51);
      store.transact(
          once(UUID.randomUUID().toString()),
          tx -> {
            Map<Key, Entity> accounts = tx.getAll(pair);
            tx.put(account(pair.get(0), accounts.get(pair.get(0)).getLong("balance") - amount));
            tx.put(account(pair.get(1), accounts.get(pair.get(1)).getLong("balance") + amount));
          });
      balances.merge(pair.get(0), -amount, Long::sum);
      balances.merge(pair.get(1), amount, Long::sum);
      transfers.incrementAndGet();
      // Leaves the emulators time for the move.
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(150));
    }
  }

  private static TransactionOptions once(String key) {
    return TransactionOptions.defaults().idempotencyKey(key).maxAttempts(100);
  }

  private static Entity account(Key key, long balance) {
    return Entity.builder(key).set("balance", balance).build();
  }

  /** Returns once some more transfers have been made. */
  void awaitTransfers() throws InterruptedException {
    for (long wanted = transfers.get() + 5; transfers.get() < wanted; Thread.sleep(20)) {
      tellers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
    }
  }

  /** Ends the transfers, none of which may have failed, and returns what the accounts must be. */
  List<Entity> clear() {
    open = false;
    tellers.forEach(CompletableFuture::join);
    return new TreeMap<>(balances)
        .entrySet().stream().map(each -> account(each.getKey(), each.getValue())).toList();
  }

  @Override
  public void close() {
    open = false;
    threads.shutdownNow();
  }
}
