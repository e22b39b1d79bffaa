package dev.kindred.cache;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Refuses to cache kinds that other clients write, whichever process declared them shared. */
final class SharedKinds {
  private static final long RECHECK_NANOS = Duration.ofSeconds(10).toNanos();

  private record Known(Set<String> kinds, long readAt) {}

  private final Backend store;
  private final AtomicReference<@Nullable Known> known = new AtomicReference<>();

  SharedKinds(Backend store) {
    this.store = store;
  }

  static void refuse(Schema schema, CacheOptions options) {
    for (String kind : schema.sharedKinds()) {
      if (options.caches(kind)) {
        throw refusal(kind);
      }
    }
  }

  void refuse(List<Key> keys, Call call) {
    Set<String> shared = current(call);
    for (Key key : keys) {
      if (shared.contains(key.kind())) {
        throw refusal(key.kind());
      }
    }
  }

  void forget() {
    known.set(null);
  }

  /** One caller reads the catalog again when it is due; the others go on with what is known. */
  private Set<String> current(Call call) {
    Known last = known.get();
    long now = Leases.start();
    if (last != null
        && (Leases.holds(last.readAt, RECHECK_NANOS)
            || !known.compareAndSet(last, new Known(last.kinds, now)))) {
      return last.kinds;
    }
    Versioned<Entity> stored = Reads.get(store, SystemKeys.CATALOG, call);
    Set<String> kinds = stored == null ? Set.of() : Catalog.fromEntity(stored.value()).shared();
    known.set(new Known(kinds, now));
    return kinds;
  }

  private static InvalidInputException refusal(String kind) {
    return new InvalidInputException(
        "Kind "
            + kind
            + " cannot be both cached and shared: other clients do not invalidate the cache. Take it out of the CacheOptions.");
  }
}
