package dev.kindred.cache;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Leases;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A tier on the heap. A lease is an entry without a value. Locks are kept outside the cache, so
 * that nothing evicts them. Keys share them by hash, which at worst keeps a loaded value from being
 * cached.
 */
final class LocalTier implements Tier {
  private static final int STRIPES = 4096;
  private static final int ENTRY_OVERHEAD_BYTES = 256;

  /** How long after its deadline a commit may still land. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  /** Compared by identity. Its age counts from before the load, which bounds its staleness. */
  private static final class Entry {
    final byte @Nullable [] value;
    final long leasedAt;

    Entry(byte @Nullable [] value, long leasedAt) {
      this.value = value;
      this.leasedAt = leasedAt;
    }
  }

  private final Predicate<String> kinds;
  private final long lifetimeNanos;
  private final LongSupplier ticker;
  private final long origin;
  private final ConcurrentMap<Key, Entry> entries;
  private final AtomicIntegerArray writers = new AtomicIntegerArray(STRIPES);
  private final AtomicLongArray unsettledUntil = new AtomicLongArray(STRIPES);

  private final LongPredicate ranSince;
  private volatile long clearedAt = Leases.start();

  /**
   * The predicate says whether the process has run without a break since a {@link Leases#start}.
   */
  LocalTier(
      Predicate<String> kinds,
      Duration lifetime,
      long bytes,
      LongSupplier ticker,
      LongPredicate ranSince) {
    this.ranSince = ranSince;
    this.kinds = kinds;
    this.lifetimeNanos = lifetime.toNanos();
    this.ticker = ticker;
    this.origin = ticker.getAsLong();
    this.entries =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(ticker::getAsLong)
            .expireAfterWrite(lifetime)
            .maximumWeight(bytes)
            .weigher(LocalTier::weight)
            .build()
            .asMap();
  }

  private static int weight(Key key, Entry entry) {
    return ENTRY_OVERHEAD_BYTES + key.byteSize() + (entry.value == null ? 0 : entry.value.length);
  }

  @Override
  public Probe read(List<Key> keys, Call call) {
    // The ticker stands still in a snapshot of the process, whose entries may be of any age.
    if (!ranSince.test(clearedAt)) {
      long start = Leases.start();
      entries.clear();
      clearedAt = start;
    }
    long now = now();
    Map<Key, byte[]> hits = new HashMap<>();
    Map<Key, Entry> leases = new HashMap<>();
    for (Key key : keys) {
      Entry entry = entries.get(key);
      if (entry == null || now - entry.leasedAt >= lifetimeNanos) {
        entry = new Entry(null, now);
        entries.put(key, entry);
      }
      // The lease is in place before this test, so a writer that the test misses removes it.
      if (entry.value != null) {
        hits.put(key, entry.value);
      } else if (writers.get(stripe(key)) == 0 && unsettledUntil.get(stripe(key)) <= now) {
        leases.put(key, entry);
      }
    }
    return new Probe(
        hits,
        leases.keySet(),
        values ->
            leases.forEach(
                (key, lease) -> {
                  if (values.containsKey(key)) {
                    entries.replace(key, lease, new Entry(values.get(key), lease.leasedAt));
                  }
                }));
  }

  @Override
  public boolean guards(String kind) {
    return kinds.test(kind);
  }

  @Override
  public Lock lock(List<Key> keys, Call call) {
    long settled = now() + call.remaining().plus(GRACE).toNanos();
    for (Key key : keys) {
      writers.incrementAndGet(stripe(key));
      entries.remove(key);
    }
    return new Lock(
        call,
        effect -> {
          for (Key key : keys) {
            if (effect == Effect.UNKNOWN) {
              unsettledUntil.accumulateAndGet(stripe(key), settled, Math::max);
            }
            entries.remove(key);
            writers.decrementAndGet(stripe(key));
          }
        });
  }

  @Override
  public void clear(Call call) {
    entries.clear();
  }

  @Override
  public void close() {
    entries.clear();
  }

  private long now() {
    return ticker.getAsLong() - origin;
  }

  private static int stripe(Key key) {
    return Math.floorMod(key.hashCode(), STRIPES);
  }
}
