package dev.kindred.internal.catalog;

import dev.kindred.BulkResult;
import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.internal.write.Batch;
import dev.kindred.internal.write.Reclaimer;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Bulk work that leaves the declarations as they are. */
final class Maintenance {
  private Maintenance() {}

  static BulkResult scrub(Changes changes) {
    Catalog catalog = changes.read();
    RangeSource source =
        RangeSource.of(
            changes.backend,
            changes.kinds(kind -> !catalog.indexes(kind).isEmpty()),
            false,
            changes.calls);
    try (RangeRunner runner = changes.lock("scrub", "")) {
      BulkResult result = runner.step("scrub", source, new Reindexer(changes, source));
      if (!result.finished()) {
        return result;
      }
      Map<String, Long> counts = new HashMap<>(result.counts());
      counts.put("swept", sweep(changes, changes.read()));
      checkTallies(changes, counts);
      // Even after failures, the next scrub is to look at every entity again.
      new Checkpoints(changes.backend).discard("scrub", definition -> true);
      return new BulkResult(true, result.processed(), counts, result.failed(), result.failures());
    }
  }

  private static void checkTallies(Changes changes, Map<String, Long> counts) {
    for (StoredTally tally : StoredTally.of(changes.read())) {
      if (tally.step() == StoredTally.Step.READY) {
        TallyCheck.Finding finding = TallyCheck.of(changes, tally);
        boolean wrong = finding.wrong() && tally.isIn(changes.read());
        counts.merge("recounted", wrong ? 1L : 0L, Long::sum);
        counts.merge("unchecked", wrong ? 0 : finding.busy(), Long::sum);
        if (wrong) {
          new TallyBuild(changes).rebuild(tally);
        }
      }
    }
  }

  static BulkResult deleteReceipts(Changes changes, Duration age) {
    if (age.isNegative()) {
      throw new InvalidInputException("The age of receipts cannot be negative: " + age);
    }
    Instant now = changes.scope.options().clock().instant();
    KindName receipts = new KindName(SystemKeys.NAMESPACE, SystemKeys.RECEIPT);
    try (RangeRunner runner = changes.lock("receipts", age.toString())) {
      return runner.lastStep(
          "delete receipts",
          RangeSource.of(changes.backend, List.of(receipts), false, changes.calls),
          (rows, tally) -> {
            List<Write> old =
                rows.stream()
                    .filter(
                        row ->
                            Duration.between(row.value().getInstant("createdAt"), now)
                                    .compareTo(age)
                                > 0)
                    .map(row -> Write.delete(row.value().key()).ifUnchanged(row.version()))
                    .toList();
            delete(changes, old, tally);
          });
    }
  }

  static BulkResult deleteExpired(Changes changes) {
    String tenant = changes.scope.tenant();
    String name = SystemKeys.tenantPrefix(tenant == null ? "" : tenant) + "expired";
    try (RangeRunner runner = changes.lock(name, "")) {
      return deleteExpired(
          changes,
          changes.scope.lease().read(changes.calls.get()).catalog(),
          kind -> tenant == null || kind.namespace().equals(tenant),
          runner);
    }
  }

  /** Deletes what has expired in some of the catalog's expiring kinds. */
  static BulkResult deleteExpired(
      Changes changes, Catalog catalog, Predicate<KindName> wanted, RangeRunner runner) {
    Scope stored = changes.scope.withExpired();
    List<KindName> kinds =
        changes.kinds(wanted.and(kind -> Reclaimer.expiry(kind, catalog) != null));
    return runner.lastStep(
        "delete expired",
        RangeSource.of(stored.backend(), kinds, false, changes.calls),
        (rows, tally) -> {
          // The expiry may have been dropped since this began.
          Catalog now = stored.lease().forReading(changes.calls.get());
          delete(changes, Reclaimer.deletes(rows, now, stored.options().clock().instant()), tally);
        });
  }

  /** Applies deletes under the versions read. What has changed since is left. */
  private static void delete(Changes changes, List<Write> deletes, Tally tally) {
    for (WriteResult result : Batch.write(changes.scope.asSystem().withExpired(), deletes)) {
      StoreException error = result.error();
      if (error == null) {
        tally.add("deleted", 1);
      } else if (error instanceof CommitUnknownException) {
        tally.fail(result.key(), error);
      } else if (!(error instanceof ConflictException)) {
        throw error;
      }
    }
  }

  static void upgrade(Changes changes) {
    Catalog shut =
        changes.update(
            now -> now.era() == Catalog.Era.RELEASED ? now.withEra(Catalog.Era.UPGRADING) : now);
    if (shut.era() == Catalog.Era.UPGRADING) {
      changes.settle(shut);
      // The era tells the backend that no older writer is left.
      sweep(changes, changes.read().withEra(Catalog.Era.CURRENT));
      changes.update(now -> now.withEra(Catalog.Era.CURRENT));
    }
  }

  private static long sweep(Changes changes, Catalog catalog) {
    changes.report("sweep");
    return changes.watched(call -> changes.backend.sweep(catalog, call));
  }
}
