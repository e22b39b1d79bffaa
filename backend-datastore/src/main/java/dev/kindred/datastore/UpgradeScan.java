package dev.kindred.datastore;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records the {@link Shapes} and the {@link Headroom} of what the first release stored, one indexed
 * kind after another. It stores its place after each batch, and goes on from there unless the
 * catalog has changed.
 */
record UpgradeScan(Backend backend, Shapes shapes, Headroom headroom, Catalog catalog, Call call) {
  private static final Key PROGRESS = SystemKeys.of("Local.KindredUpgrade", "shapes");
  private static final long FORMAT = 1;

  private static final Comparator<KindName> ORDER =
      Comparator.comparing(KindName::namespace).thenComparing(KindName::kind);

  /**
   * Only an upgrade passes a current catalog while the stored one is not, and it does so once no
   * older writer is left. A scan before that would prove nothing.
   */
  void runIfDue() {
    SystemRecords records = new SystemRecords(backend);
    if (catalog.era() != Catalog.Era.CURRENT
        || Catalog.fromLookup(Reads.get(backend, SystemKeys.CATALOG, call)).era()
            == Catalog.Era.CURRENT) {
      return;
    }
    KindName reached = new KindName("", "");
    byte[] after = null;
    Entity saved = records.get(PROGRESS, call);
    if (saved != null
        && SystemRecords.readable(saved, FORMAT).getLong("revision") == catalog.revision()) {
      reached = new KindName(saved.getString("namespace"), saved.getString("kind"));
      after = saved.get("after") instanceof Blob position ? position.toByteArray() : null;
    }
    for (KindName kind : backend.kinds(call).stream().filter(this::isKept).sorted(ORDER).toList()) {
      if (catalog.indexes(kind).isEmpty()) {
        noteUnread(kind);
      } else if (ORDER.compare(kind, reached) > 0) {
        scan(kind, null);
      } else if (kind.equals(reached) && after != null) {
        scan(kind, after);
      }
    }
    write(Mutation.delete(PROGRESS));
  }

  /** Other clients keep no records, so none of a shared kind would stay true. */
  private boolean isKept(KindName kind) {
    return !catalog.shared().contains(kind.kind());
  }

  /** A kind without an index is not worth reading, so it is taken to hold large entities. */
  private void noteUnread(KindName kind) {
    if (!kind.namespace().equals(SystemKeys.NAMESPACE)) {
      headroom.noteLarge(kind, call);
    }
  }

  private void scan(KindName kind, byte @Nullable [] start) {
    byte[] after = start;
    do {
      Scan scan = Range.ofKeys(kind).scan().batch(after, Pager.LARGEST_BATCH);
      ScanResult batch = Reads.retrying(call, () -> backend.scan(scan, call));
      List<Entity> entities = batch.rows().stream().map(Row::entity).toList();
      shapes.record(entities, catalog, call);
      if (entities.stream().anyMatch(entity -> SizeLimits.size(entity) > Headroom.LARGE_BYTES)) {
        headroom.noteLarge(kind, call);
      }
      after = batch.resumeAfter();
      save(kind, after);
      call.pace(batch.rows().size());
    } while (after != null);
  }

  /** Without a position, the kind is done. */
  private void save(KindName kind, byte @Nullable [] after) {
    write(
        Catalog.EMPTY.put(
            SystemRecords.builder(PROGRESS, FORMAT)
                .setUnindexed("revision", catalog.revision())
                .setUnindexed("namespace", kind.namespace())
                .setUnindexed("kind", kind.kind())
                .setUnindexed("after", after)
                .build()));
  }

  private void write(Mutation mutation) {
    new SystemRecords(backend).writeAll(List.of(mutation), Catalog.EMPTY, () -> call);
  }
}
