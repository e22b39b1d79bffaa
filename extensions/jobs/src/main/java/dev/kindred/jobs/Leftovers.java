package dev.kindred.jobs;

import dev.kindred.BulkOptions;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.RateLimiter;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Deletes the library's own records of a namespace whose entities have been wiped. */
final class Leftovers {
  private final Store store;
  private final String namespace;
  private final BulkOptions options;
  private final RateLimiter limiter;
  private final Toolkit toolkit;

  Leftovers(Store store, String namespace, BulkOptions options, Usage usage) {
    this.store = store.system();
    this.namespace = namespace;
    this.options = options;
    this.toolkit = this.store.admin().toolkit();
    this.limiter = new RateLimiter(toolkit.traits().rate(options), usage);
  }

  /**
   * Returns false if it was cancelled.
   *
   * @param checkpoint the name of the wipe's own, which stays
   */
  boolean delete(String checkpoint) {
    String prefix = SystemKeys.tenantPrefix(namespace);
    boolean upgraded = toolkit.catalog().era() == Catalog.Era.CURRENT;
    for (KindName kind : toolkit.kinds()) {
      if (!kind.namespace().equals(SystemKeys.NAMESPACE)) {
        continue;
      }
      String owner = SystemKeys.ownerKind(kind).orElse(null);
      if (owner != null && kind.kind().startsWith("Guard:")) {
        delete(KeyRange.of(kind), guard -> isOurs(guard, upgraded), owner);
      } else if (owner != null && kind.kind().startsWith("Unique:")) {
        delete(
            KeyRange.of(kind), claim -> Claims.holder(claim).namespace().equals(namespace), owner);
      } else if (!prefix.isEmpty()) {
        delete(
            tenantRange(kind, prefix),
            record ->
                SystemKeys.tenantOf(record.key()).equals(namespace)
                    && !record.key().root().name().equals(checkpoint),
            null);
      }
    }
    return !options.isCancelled();
  }

  /**
   * The first release's guards do not say whose they are, so all go. That only has a transaction
   * rerun, unless it saw no guard and that release has made one since; an upgrade rules this out.
   */
  private boolean isOurs(Entity guard, boolean upgraded) {
    return guard.has("namespace") ? namespace.equals(guard.get("namespace")) : upgraded;
  }

  /** Where a tenant's records can be: side by side, but anywhere in a kind of child records. */
  private KeyRange tenantRange(KindName kind, String prefix) {
    KeyRange all = KeyRange.of(kind);
    KeyRange named =
        all.startingAt(SystemKeys.of(kind.kind(), prefix))
            .before(SystemKeys.of(kind.kind(), prefix.replaceFirst("~$", "\u007F")));
    List<Key> first = source(kind).keys(all, 1);
    return first.isEmpty() || first.get(0).path().size() == 1 ? named : all;
  }

  /**
   * Deletes the records that pass a test.
   *
   * @param owner the kind that needs them if a live writer has given it entities again
   */
  private void delete(KeyRange range, Predicate<Entity> ours, @Nullable String owner) {
    RangeSource source = source(range.kind());
    for (KeyRange rest = range; rest != null && !options.isCancelled(); ) {
      RangeSource.Batch batch = source.read(rest, limiter.batchSize(options.batchSize()));
      limiter.acquire(batch.rows().size(), options::isCancelled);
      List<Write> deletes =
          batch.rows().stream()
              .filter(row -> ours.test(row.value()))
              .map(
                  row ->
                      owner == null
                          ? Write.delete(row.value().key())
                          : Write.delete(row.value().key()).ifUnchanged(row.version()))
              .toList();
      if (!deletes.isEmpty() && owner != null && isInUse(owner)) {
        return;
      }
      for (WriteResult result : store.write(deletes)) {
        if (result.error() != null && !(result.error() instanceof ConflictException)) {
          throw result.error();
        }
      }
      rest = batch.rest();
    }
  }

  private boolean isInUse(String kind) {
    KindName name = new KindName(namespace, kind);
    return !source(name).keys(KeyRange.of(name), 1).isEmpty();
  }

  private RangeSource source(KindName kind) {
    return toolkit.ranges(() -> List.of(kind), false);
  }
}
