package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The catalog under which copies are indexed: the newest that this process has seen. */
final class Catalogs {
  private final RoutedReads reads;
  private final AtomicReference<Catalog> newest = new AtomicReference<>(Catalog.EMPTY);

  Catalogs(Stores stores, Router router) {
    this.reads = new RoutedReads(stores, router, (group, keys) -> {});
  }

  static Catalog read(@Nullable Versioned<Entity> stored) {
    return Catalog.fromLookup(stored);
  }

  /** The catalog that one side holds, whether or not it is the primary. */
  static Catalog read(Stores stores, Side side, Call call) {
    return read(stores.get(side, SystemKeys.CATALOG, call));
  }

  static Catalog parse(@Nullable Entity stored) {
    return stored == null ? Catalog.EMPTY : Catalog.fromEntity(stored);
  }

  Catalog atLeast(long revision, Call call) {
    Catalog known = requireNonNull(newest.get());
    return known.revision() >= Math.max(1, revision) ? known : current(call);
  }

  /** Reads the catalog from its primary. */
  Catalog current(Call call) {
    Catalog read =
        read(
            Reads.retrying(call, () -> reads.lookup(List.of(SystemKeys.CATALOG), call))
                .get(SystemKeys.CATALOG));
    return newest.updateAndGet(known -> known.revision() > read.revision() ? known : read);
  }
}
