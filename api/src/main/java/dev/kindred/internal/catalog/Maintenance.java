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
import java.util.Objects;
import java.util.function.Predicate;

/** Bulk work that leaves the declarations as they are. */
final class Maintenance {
  private Maintenance() {}

  static BulkResult scrub(AdminContext admin) {
    Catalog catalog = admin.read();
    RangeSource source =
        RangeSource.of(
            admin.backend,
            admin.kinds(kind -> !catalog.indexes(kind).isEmpty()),
            false,
            admin.calls);
    try (RangeRunner runner = admin.lock("scrub", "")) {
      BulkResult result = runner.step("scrub", source, new Reindexer(admin, source));
      if (!result.finished()) {
        return result;
      }
      Map<String, Long> counts = new HashMap<>(result.counts());
      counts.put("swept", sweep(admin, admin.read()));
      checkTallies(admin, counts);
      // Even after failures, the next scrub is to look at every entity again.
      new Checkpoints(admin.backend).discard("scrub", definition -> true);
      return new BulkResult(true, result.processed(), counts, result.failed(), result.failures());
    }
  }

  private static void checkTallies(AdminContext admin, Map<String, Long> counts) {
    for (StoredTally tally : StoredTally.of(admin.read())) {
      if (tally.step() == StoredTally.Step.READY) {
        TallyCheck.Finding finding = TallyCheck.of(admin, tally);
        boolean wrong = finding.wrong() && tally.isIn(admin.read());
        counts.merge("recounted", wrong ? 1L : 0L, Long::sum);
        counts.merge("unchecked", wrong ? 0 : finding.busy(), Long::sum);
        if (wrong) {
          new TallyBuild(admin).rebuild(tally);
        }
      }
    }
  }

  static BulkResult deleteReceipts(AdminContext admin, Duration age) {
    if (age.isNegative()) {
      throw new InvalidInputException("The age of receipts cannot be negative: " + age);
    }
    Instant now = admin.scope.now();
    KindName receipts = new KindName(SystemKeys.NAMESPACE, SystemKeys.RECEIPT);
    try (RangeRunner runner = admin.lock(ofTenant(admin, "receipts"), age.toString())) {
      return runner.lastStep(
          "delete receipts",
          RangeSource.of(admin.backend, List.of(receipts), false, admin.calls),
          (rows, tally) -> {
            List<Write> old =
                rows.stream()
                    .filter(row -> admin.scope.admits(SystemKeys.tenantOf(row.value().key())))
                    .filter(
                        row ->
                            Duration.between(row.value().getInstant("createdAt"), now)
                                    .compareTo(age)
                                > 0)
                    .map(row -> Write.delete(row.value().key()).ifUnchanged(row.version()))
                    .toList();
            delete(admin, old, tally);
          });
    }
  }

  /** The name of work that each tenant may do for itself. */
  private static String ofTenant(AdminContext admin, String name) {
    return SystemKeys.tenantPrefix(Objects.requireNonNullElse(admin.scope.tenant(), "")) + name;
  }

  static BulkResult deleteExpired(AdminContext admin) {
    String tenant = admin.scope.tenant();
    try (RangeRunner runner = admin.lock(ofTenant(admin, "expired"), "")) {
      return deleteExpired(
          admin,
          admin.scope.lease().read(admin.calls.get()).catalog(),
          kind -> tenant == null || kind.namespace().equals(tenant),
          runner);
    }
  }

  /** Deletes what has expired in some of the catalog's expiring kinds. */
  static BulkResult deleteExpired(
      AdminContext admin, Catalog catalog, Predicate<KindName> wanted, RangeRunner runner) {
    Scope stored = admin.scope.withExpired();
    List<KindName> kinds = admin.kinds(wanted.and(kind -> Reclaimer.expiry(kind, catalog) != null));
    return runner.lastStep(
        "delete expired",
        RangeSource.of(stored.backend(), kinds, false, admin.calls),
        (rows, tally) -> {
          // The expiry may have been dropped since this began.
          Catalog now = stored.lease().forReading(admin.calls.get());
          delete(admin, Reclaimer.deletes(rows, now, stored.now()), tally);
        });
  }

  /** Applies deletes under the versions read. What has changed since is left. */
  private static void delete(AdminContext admin, List<Write> deletes, Tally tally) {
    for (WriteResult result : Batch.write(admin.scope.asSystem().withExpired(), deletes)) {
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

  static void upgrade(AdminContext admin) {
    Catalog shut =
        admin.update(
            now -> now.era() == Catalog.Era.RELEASED ? now.withEra(Catalog.Era.UPGRADING) : now);
    if (shut.era() == Catalog.Era.UPGRADING) {
      admin.settle(shut);
      // The era tells the backend that no older writer is left.
      sweep(admin, admin.read().withEra(Catalog.Era.CURRENT));
      admin.update(now -> now.withEra(Catalog.Era.CURRENT));
    }
  }

  private static long sweep(AdminContext admin, Catalog catalog) {
    admin.report("sweep");
    return admin.watched(call -> admin.backend.sweep(catalog, call));
  }
}
