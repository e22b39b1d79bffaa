package dev.kindred.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** One process of an application, with hooks between its cache and the storage. */
final class Node implements AutoCloseable {
  static final String KIND = "Item";
  static final Key KEY = Key.of(KIND, 1);

  final AtomicInteger loads = new AtomicInteger();
  final Set<Consistency> asked = ConcurrentHashMap.newKeySet();
  final Backend belowTheCache;
  final CachingBackend cache;
  final Store store;
  volatile boolean refusesSystemWrites;

  private final AtomicReference<Function<Supplier<Lookup>, Lookup>> nextLoad =
      new AtomicReference<>();
  private final AtomicReference<Function<Supplier<Outcome>, Outcome>> nextWrite =
      new AtomicReference<>();

  Node(Backend storage, CacheOptions options) {
    belowTheCache = new Hooks(storage);
    cache = new CachingBackend(belowTheCache, options);
    store = Store.open(cache, Schema.of());
    store.applySchema();
  }

  static Entity item(Key key, long value) {
    return Entity.builder(key).set("value", value).build();
  }

  static void eventually(BooleanSupplier condition) {
    Call patience = Call.within(Duration.ofSeconds(60));
    while (!condition.getAsBoolean()) {
      assertThat(patience.expired()).as("gave up waiting").isFalse();
      LockSupport.parkNanos(10_000_000);
    }
  }

  void put(long value) {
    store.put(item(KEY, value));
  }

  long get() {
    return store.get(KEY).orElseThrow().getLong("value");
  }

  /** Reads until the cache answers. Every read must give the value. */
  void awaitHit(long value) {
    long hits = cache.stats().hits();
    eventually(
        () -> {
          assertThat(get()).isEqualTo(value);
          return cache.stats().hits() > hits;
        });
  }

  void aroundNextLoad(Function<Supplier<Lookup>, Lookup> hook) {
    nextLoad.set(hook);
  }

  void aroundNextWrite(Function<Supplier<Outcome>, Outcome> hook) {
    nextWrite.set(hook);
  }

  @Override
  public void close() {
    store.close();
  }

  private final class Hooks extends ForwardingBackend {
    Hooks(Backend storage) {
      super(storage);
    }

    @Override
    public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
      Supplier<Lookup> load = () -> super.lookup(keys, consistency, call);
      if (keys.stream().allMatch(SystemKeys::isSystem)) {
        return load.get();
      }
      loads.incrementAndGet();
      asked.add(consistency);
      return once(nextLoad, load);
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      Supplier<Outcome> write = () -> super.commit(mutations, catalog, call);
      if (!mutations.stream().map(Mutation::key).allMatch(SystemKeys::isSystem)) {
        return once(nextWrite, write);
      }
      return refusesSystemWrites
          ? Outcome.refused(new StoreException("No permission"))
          : write.get();
    }

    @Override
    public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
      return mutations.stream().map(one -> commit(List.of(one), catalog, call)).toList();
    }

    @Override
    public void close() {}

    private <T> T once(AtomicReference<Function<Supplier<T>, T>> next, Supplier<T> work) {
      Function<Supplier<T>, T> hook = next.getAndSet(null);
      return hook == null ? work.get() : hook.apply(work);
    }
  }
}
