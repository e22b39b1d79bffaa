package dev.kindred.cache;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has the store refuse the writers of a cached kind that lack the cache. A kind is served from
 * Redis only once the catalog has its feature, and no writer can still be under an older catalog.
 * The features go only while the cache is suspended, so what is known holds for a whole epoch.
 */
final class KindFeatures {
  static final String NAME = "cache";

  private static final System.Logger LOG = System.getLogger(CachingBackend.class.getName());
  private static final String SETTLED = "settled";

  private enum State {
    /** Some writers may not know of the feature yet. */
    SETTLING,
    SETTLED,
    /** The feature would shut out the first release's processes, so it waits for the upgrade. */
    NOT_UPGRADED
  }

  /** A kind's state. Unless it is settled, the catalog is read again at {@code until}. */
  private record Standing(String epoch, State state, long until) {
    boolean holds(String inEpoch) {
      return epoch.equals(inEpoch) && (state == State.SETTLED || System.nanoTime() - until < 0);
    }
  }

  private final SystemRecords records;
  private final boolean fenced;
  private final String wayOut;
  private final Map<String, Standing> standings = new ConcurrentHashMap<>();
  private final ReentrantLock turn = new ReentrantLock();

  /** The URL, which holds no secret, goes into the error that a refused writer gets. */
  KindFeatures(Backend store, String url) {
    this.records = new SystemRecords(store);
    this.fenced = store.traits().fenced();
    this.wayOut =
        "It is cached in Redis, whose gets would miss the write. If it is cached no longer, call CachingBackend.stopCaching. Else open the store through the cache, as "
            + url;
  }

  /** The keys that may be served in an epoch. One reader asks the store, and none waits for it. */
  List<Key> servable(List<Key> keys, String epoch, Call call) {
    if (keys.stream().allMatch(key -> isServable(key.kind(), epoch))) {
      return keys;
    }
    Set<String> due =
        keys.stream()
            .map(Key::kind)
            .filter(kind -> known(kind, epoch) == null)
            .collect(Collectors.toSet());
    if (!due.isEmpty() && turn.tryLock()) {
      try {
        due.removeIf(kind -> known(kind, epoch) != null);
        // Unmetered: this is done once for the whole fleet, and is no cost of the get.
        advance(due, epoch, Call.within(call.remaining().dividedBy(2)));
      } finally {
        turn.unlock();
      }
    }
    return keys.stream().filter(key -> isServable(key.kind(), epoch)).toList();
  }

  private boolean isServable(String kind, String epoch) {
    Standing known = known(kind, epoch);
    return known != null && known.state != State.SETTLING;
  }

  private @Nullable Standing known(String kind, String epoch) {
    Standing standing = standings.get(kind);
    return standing != null && standing.holds(epoch) ? standing : null;
  }

  /** Adds the missing features to the catalog, and marks as settled those whose wait is over. */
  private void advance(Set<String> kinds, String epoch, Call call) {
    Catalog catalog =
        change(
            known -> {
              Catalog next = known;
              for (String kind : kinds) {
                Standing last = standings.get(kind);
                boolean waited =
                    last != null && last.epoch.equals(epoch) && last.state == State.SETTLING;
                Feature feature = find(known, kind);
                if (feature == null && known.era() != Catalog.Era.RELEASED) {
                  next = next.withFeature(feature(kind, fenced || known.revision() == 0));
                } else if (feature != null && waited) {
                  next = next.withFeature(feature(kind, true));
                }
              }
              return next;
            },
            call);
    Duration leases = catalog.lease().plus(catalog.commitTimeout());
    long until = System.nanoTime() + leases.plus(leases.dividedBy(50)).toNanos();
    for (String kind : kinds) {
      Feature feature = find(catalog, kind);
      State state =
          feature == null
              ? State.NOT_UPGRADED
              : feature.settings().getBoolean(SETTLED) ? State.SETTLED : State.SETTLING;
      if (state == State.SETTLING) {
        LOG.log(
            System.Logger.Level.INFO,
            "Gets of {0} bypass the cache for {1} s, until every writer knows of it",
            kind,
            leases.toSeconds());
      }
      standings.put(kind, new Standing(epoch, state, until));
    }
  }

  /** Adds the features to a new store, as settled: it has no writer yet to wait for. */
  void prepare(Set<String> kinds, Call call) {
    change(
        known -> {
          Catalog next = known;
          for (String kind : known.revision() == 0 ? kinds : Set.<String>of()) {
            next = next.withFeature(feature(kind, true));
          }
          return next;
        },
        call);
  }

  /** Removes features. The cache must stay suspended for as long as the call may take. */
  void remove(Set<String> kinds, Call call) {
    change(
        known -> {
          Catalog next = known;
          for (String kind : kinds) {
            next = next.withoutFeature(NAME, kind);
          }
          return next;
        },
        call);
  }

  /**
   * Changes the catalog. It creates none in a store of the first release, as that would shut the
   * release out.
   */
  private Catalog change(UnaryOperator<Catalog> change, Call call) {
    Entity stored =
        records.update(
            SystemKeys.CATALOG,
            known ->
                known == null && records.firstEra(call) == Catalog.Era.RELEASED
                    ? null
                    : Catalog.changeFeatures(known, change),
            call);
    return stored == null ? Catalog.EMPTY : Catalog.fromEntity(stored);
  }

  private static @Nullable Feature find(Catalog catalog, String kind) {
    return catalog.features().stream()
        .filter(feature -> feature.name().equals(NAME) && feature.id().equals(kind))
        .findAny()
        .orElse(null);
  }

  private Feature feature(String kind, boolean settled) {
    return new Feature(
        NAME,
        kind,
        Set.of(kind),
        false,
        false,
        wayOut,
        Entity.embedded().set(SETTLED, settled).build());
  }
}
