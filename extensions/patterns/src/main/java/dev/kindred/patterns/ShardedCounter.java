package dev.kindred.patterns;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.EntityOperations;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An exact count that many writers can change at once, kept as the sum of 1 to 80 entities. It
 * starts with one, and takes more when additions collide. Thread-safe; keep one object for each
 * counter, so that its threads take turns over the shards.
 *
 * <p>A size record says how many shards there may be. Whoever creates a shard reads it in the same
 * transaction, so it covers every shard that exists. Without one there may be the 32 that the first
 * release used.
 */
public final class ShardedCounter {
  /** The shards that a busy counter grows to by itself. Those never written cost no storage. */
  public static final int INITIAL_SHARDS = 32;

  /** As many as one transaction can read, with some keys to spare. */
  public static final int MAX_SHARDS = 80;

  /** The kind that counters keep in the reserved namespace, for naming it in a migration. */
  public static final String SYSTEM_KIND = "CounterShard";

  private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Store store;
  private final String tenant;
  private final String name;
  private final Key size;
  private final AtomicInteger turn = new AtomicInteger(ThreadLocalRandom.current().nextInt());

  /** How many shards this object writes to, and reads at once. Any number gives the right count. */
  private volatile int width = 1;

  private final AtomicLong recheckAt = new AtomicLong(System.nanoTime());

  private ShardedCounter(Store store, String name) {
    this.store = store.system();
    this.tenant = Tenants.of(store);
    this.name = name;
    this.size = SystemKeys.of(tenant, SYSTEM_KIND, "size/" + name);
  }

  /** The counter of that name, which starts at 0 and needs no creating. */
  public static ShardedCounter of(Store store, String name) {
    return new ShardedCounter(store, name);
  }

  /**
   * Atomically adds an amount, which may be negative. Repeating it after an unknown outcome may add
   * twice; to rule that out, add in a transaction with an idempotency key.
   */
  public void add(long amount) {
    store.transact(tx -> add(tx, amount));
  }

  /** Adds an amount if and only if the transaction commits. It takes one or two of its keys. */
  public void add(Transaction tx, long amount) {
    in(tx).addToShard(tx.system(), amount);
  }

  private ShardedCounter in(Transaction tx) {
    String meant = Tenants.in(tx, store, "counter " + name);
    return meant.equals(tenant) ? this : of(store.inNamespace(meant), name);
  }

  private void addToShard(Transaction tx, long amount) {
    long recheck = recheckAt.get();
    if (System.nanoTime() - recheck >= 0
        && recheckAt.compareAndSet(recheck, System.nanoTime() + RECHECK_NANOS)) {
      width = store.get(size).map(ShardedCounter::size).orElse(1);
    }
    int shards = width;
    boolean widens = tx.attempt() > 1 && shards < INITIAL_SHARDS;
    if (widens) {
      // To 4 shards on the second attempt, 16 on the third, and then 32.
      shards = Math.max(shards, Math.min(INITIAL_SHARDS, 1 << Math.min(2 * (tx.attempt() - 1), 6)));
      width = shards;
    }
    Key shard = shard(Math.floorMod(turn.getAndIncrement(), shards));
    Entity before = tx.get(shard).orElse(null);
    if (before == null || widens) {
      cover(tx, shards);
    }
    tx.put(
        record(
            shard,
            exact(
                BigInteger.valueOf(before == null ? 0 : number(before))
                    .add(BigInteger.valueOf(amount)))));
  }

  /** Makes the size record cover at least so many shards. */
  private void cover(Transaction tx, int count) {
    Entity stored = tx.get(size).orElse(null);
    int least = stored == null ? shardsWithoutSize() : size(stored);
    if (stored == null || least < count) {
      int shards = Math.max(least, count);
      // The first release would write past a size below its own 32, so it must refuse one.
      tx.put(
          SystemRecords.builder(size, shards < INITIAL_SHARDS ? 2 : 1)
              .setUnindexed("number", shards)
              .build());
    }
  }

  /** How many shards the first release has used, or may yet use. */
  private int shardsWithoutSize() {
    if (!tenant.isEmpty()) {
      return 0;
    }
    return firstReleaseMayWrite() || !store.getAll(shardKeys(1, INITIAL_SHARDS)).isEmpty()
        ? INITIAL_SHARDS
        : 1;
  }

  private boolean firstReleaseMayWrite() {
    Catalog catalog = store.admin().toolkit().catalog();
    return tenant.isEmpty() && (catalog.revision() == 0 || catalog.era() != Catalog.Era.CURRENT);
  }

  /**
   * The count, with every addition that ended before the call and perhaps some that overlap it.
   * Safe to repeat.
   */
  public long get() {
    return sums(store, List.of(this)).get(0);
  }

  /** The count as of the transaction. It reads every shard, so any other addition is a conflict. */
  public long get(Transaction tx) {
    return sums(tx.system(), List.of(in(tx))).get(0);
  }

  /**
   * The counts of any number of counters by name, in order, each as {@link #get()} gives it, in two
   * round trips at most.
   */
  public static Map<String, Long> getAll(Store store, Collection<String> names) {
    List<ShardedCounter> counters = names.stream().map(name -> of(store, name)).toList();
    List<Long> sums = sums(store.system(), counters);
    Map<String, Long> counts = new LinkedHashMap<>();
    for (int i = 0; i < counters.size(); i++) {
      counts.put(counters.get(i).name, sums.get(i));
    }
    return Collections.unmodifiableMap(counts);
  }

  /** Reads the sizes with the shards that are expected, and then any others that they call for. */
  private static List<Long> sums(EntityOperations from, List<ShardedCounter> counters) {
    Set<Key> expected = new LinkedHashSet<>();
    for (ShardedCounter counter : counters) {
      expected.add(counter.size);
      expected.addAll(counter.shardKeys(0, counter.width));
    }
    Map<Key, Entity> found = new HashMap<>(from.getAll(expected));
    List<List<Key>> shards =
        counters.stream()
            .map(counter -> counter.shardKeys(0, counter.sizeBy(found.get(counter.size))))
            .toList();
    List<Key> others =
        shards.stream().flatMap(List::stream).filter(key -> !expected.contains(key)).toList();
    if (!others.isEmpty()) {
      found.putAll(from.getAll(others));
    }
    return IntStream.range(0, counters.size())
        .mapToObj(i -> counters.get(i).sum(shards.get(i), found))
        .toList();
  }

  private long sum(List<Key> shards, Map<Key, Entity> found) {
    if (found.containsKey(size)) {
      width = shards.size();
    }
    return exact(
        shards.stream()
            .filter(found::containsKey)
            .map(key -> BigInteger.valueOf(number(requireNonNull(found.get(key)))))
            .reduce(BigInteger.ZERO, BigInteger::add));
  }

  /** The number of shards that a read covers; strongly consistent, and safe to repeat. */
  public int shards() {
    return sizeBy(store.get(size).orElse(null));
  }

  private int sizeBy(@Nullable Entity stored) {
    return stored != null ? size(stored) : tenant.isEmpty() ? INITIAL_SHARDS : 1;
  }

  /**
   * Raises the number of shards, atomically; other processes follow within 30 seconds. Safe to
   * repeat.
   */
  public void growTo(int count) {
    if (count > MAX_SHARDS) {
      throw new LimitExceededException(
          "The counter " + name + " can have at most " + MAX_SHARDS + " shards, not " + count);
    }
    store.transact(tx -> cover(tx, Math.max(1, count)));
    recheckAt.set(System.nanoTime());
  }

  /**
   * Atomically removes the counter, which is then 0 again. Repeating it also removes what was added
   * in between.
   */
  public void delete() {
    store.transact(
        tx -> {
          Entity stored = tx.get(size).orElse(null);
          tx.deleteAll(shardKeys(0, sizeBy(stored)));
          // The first release goes on writing to all shards that it has once been told of.
          if (stored != null && (size(stored) <= INITIAL_SHARDS || !firstReleaseMayWrite())) {
            tx.delete(size);
          }
        });
    width = 1;
  }

  private List<Key> shardKeys(int from, int to) {
    return IntStream.range(from, to).mapToObj(this::shard).toList();
  }

  private static int size(Entity record) {
    return (int) SystemRecords.readable(record, 2).getLong("number");
  }

  /** The number leads, so that the shards of one counter lie apart in key order. */
  private Key shard(int number) {
    return SystemKeys.of(tenant, SYSTEM_KIND, number + "/" + name);
  }

  private long exact(BigInteger value) {
    if (value.bitLength() >= Long.SIZE) {
      throw new LimitExceededException("The counter " + name + " does not fit in 64 bits");
    }
    return value.longValue();
  }

  private static Entity record(Key key, long number) {
    return StoredFormat.newRecord(key).setUnindexed("number", number).build();
  }

  private static long number(Entity record) {
    return StoredFormat.readable(record).getLong("number");
  }
}
