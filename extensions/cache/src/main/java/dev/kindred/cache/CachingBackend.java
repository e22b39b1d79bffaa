package dev.kindred.cache;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/**
 * A backend that answers gets of some kinds from a cache, absent keys included. Transactions,
 * queries and versioned reads always go to the store. Thread-safe.
 *
 * <p>Writes keep their atomicity and retry safety. A get sees every write that was acknowledged
 * before it, within what the {@link CacheOptions} state. Once a kind is cached in Redis, a process
 * without that cache cannot write it. What other clients write is not seen until the entry's
 * lifetime ends or {@link #invalidateAll} is called.
 *
 * <p>It goes outside a migration's backend. For two tiers, put a local cache outside one on Redis.
 */
public final class CachingBackend extends ForwardingBackend {
  /** No backend issues it, so a write that relied on it would be a conflict. */
  private static final Version FROM_CACHE = Version.of("from a cache");

  private static final byte[] ABSENT = {};
  private static final int MAX_ENTRY_BYTES = 256 << 10;
  private static final int MAX_FILL_BYTES = 4 << 20;

  private final CacheOptions options;
  private final Traits traits;
  private final Tier tier;
  private final Loads loads;
  private final SharedKinds shared;
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();

  /**
   * Takes over the backend, and closes it when it is closed itself. Redis need not be up.
   *
   * @throws InvalidInputException if Redis answers that it cannot hold the cache
   */
  public CachingBackend(Backend backend, CacheOptions options) {
    this(backend, options, "STORE_URL");
  }

  CachingBackend(Backend backend, CacheOptions options, String storeUrl) {
    super(backend);
    this.options = options;
    this.traits =
        options.isShared() ? backend.traits().honouring(KindFeatures.NAME) : backend.traits();
    try {
      this.tier = options.open(backend, storeUrl);
    } catch (RuntimeException e) {
      backend.close();
      throw e;
    }
    this.loads = new Loads(backend);
    this.shared = new SharedKinds(backend);
  }

  /** The hits and misses so far. */
  public CacheStats stats() {
    return new CacheStats(hits.sum(), misses.sum());
  }

  /**
   * Forgets everything, as is needed after writes by other clients. On Redis this holds for all
   * processes: it blocks for one lease, and the cache stays off for a permit. Safe to repeat.
   */
  public void invalidateAll() {
    tier.clear(Call.within(Duration.ofMinutes(1)));
  }

  /**
   * Lets processes without the cache write these kinds again. First take the kinds out of the
   * options of every process, since one that still caches a kind shuts those writers out again. It
   * also does what {@link #invalidateAll} does.
   */
  public void stopCaching(String... kinds) {
    tier.release(CacheOptions.named(kinds), Call.within(Duration.ofMinutes(1)));
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public void prepare(Schema schema, Call call) {
    SharedKinds.refuse(schema, options);
    super.prepare(schema, call);
    shared.forget();
    tier.prepare(options.kinds(), call);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    List<Key> cached =
        consistency != Consistency.STRONG
            ? keys.stream()
                .filter(key -> !SystemKeys.isSystem(key) && options.caches(key.kind()))
                .toList()
            : List.of();
    if (cached.isEmpty()) {
      return super.lookup(keys, consistency, call);
    }
    shared.refuse(cached, call);
    Tier.Probe probe = tier.read(cached, call);
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    List<Key> missing = new ArrayList<>();
    for (Key key : keys) {
      byte[] hit = probe.hits().get(key);
      if (hit == null || !decode(key, hit, found)) {
        missing.add(key);
      }
    }
    int answered = keys.size() - missing.size();
    hits.add(answered);
    misses.add(cached.size() - answered);
    if (missing.isEmpty()) {
      return Lookup.of(found);
    }
    Lookup loaded = loads.load(missing, call);
    fill(probe, loaded);
    found.putAll(loaded.found());
    return new Lookup(found, loaded.deferred());
  }

  /** Returns false for bytes that this release cannot read, which count as a miss. */
  private static boolean decode(Key key, byte[] hit, Map<Key, Versioned<Entity>> found) {
    try {
      if (hit.length > 0) {
        found.put(key, new Versioned<>(EntityCodec.decode(hit), FROM_CACHE));
      }
      return true;
    } catch (StoreException e) {
      return false;
    }
  }

  private static void fill(Tier.Probe probe, Lookup loaded) {
    Set<Key> keys = new HashSet<>(probe.leased());
    loaded.deferred().forEach(keys::remove);
    Map<Key, byte[]> values = new HashMap<>();
    int room = MAX_FILL_BYTES;
    for (Key key : keys) {
      Versioned<Entity> entity = loaded.found().get(key);
      try {
        byte[] value = entity == null ? ABSENT : EntityCodec.encode(entity.value());
        if (value.length <= Math.min(MAX_ENTRY_BYTES, room)) {
          values.put(key, value);
          room -= value.length;
        }
      } catch (InvalidInputException ignored) {
        // Another client stored text that has no UTF-8 form. It is served from the store.
      }
    }
    if (!values.isEmpty()) {
      probe.fill().accept(values);
    }
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return locked(mutations, 1, call, bound -> List.of(super.commit(mutations, catalog, bound)))
        .get(0);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return locked(
        mutations, mutations.size(), call, bound -> super.write(mutations, catalog, bound));
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return locked(
        mutations, mutations.size(), call, bound -> super.reindex(mutations, catalog, bound));
  }

  private List<Outcome> locked(
      List<Mutation> mutations, int answers, Call call, Function<Call, List<Outcome>> write) {
    List<Key> keys =
        mutations.stream()
            .filter(Mutation::writes)
            .map(Mutation::key)
            .filter(key -> !SystemKeys.isSystem(key) && tier.guards(key.kind()))
            .toList();
    if (keys.isEmpty()) {
      return write.apply(call);
    }
    Tier.Lock lock;
    try {
      lock = tier.lock(keys, call);
    } catch (UnavailableException e) {
      return Collections.nCopies(answers, Outcome.notApplied(e));
    }
    List<Outcome> outcomes;
    try {
      outcomes =
          lock.call().expired()
              ? Collections.nCopies(answers, Outcome.notApplied(Backoff.timedOut(null)))
              : write.apply(lock.call());
    } catch (Throwable e) {
      try {
        lock.release().accept(Tier.Effect.UNKNOWN);
      } catch (StoreException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
    try {
      lock.release().accept(effect(outcomes));
      return outcomes;
    } catch (StoreException e) {
      // Neither Redis nor the store could be told, so a reader may still get the old value.
      return outcomes.stream()
          .map(outcome -> outcome.status() == Outcome.Status.APPLIED ? Outcome.unknown(e) : outcome)
          .toList();
    }
  }

  private static Tier.Effect effect(List<Outcome> outcomes) {
    Tier.Effect effect = Tier.Effect.NONE;
    for (Outcome outcome : outcomes) {
      if (outcome.status() == Outcome.Status.UNKNOWN) {
        return Tier.Effect.UNKNOWN;
      } else if (outcome.status() == Outcome.Status.APPLIED) {
        effect = Tier.Effect.WRITTEN;
      }
    }
    return effect;
  }

  @Override
  public void close() {
    try {
      tier.close();
    } finally {
      super.close();
    }
  }
}
