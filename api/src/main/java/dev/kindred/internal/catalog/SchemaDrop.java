package dev.kindred.internal.catalog;

import dev.kindred.Index;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.internal.core.Rules;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.FeedRecords;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes declarations out of the catalog. Reading stops first, then writing, and only then are the
 * entries removed, with a wait after each: no process ever reads what another no longer maintains.
 */
final class SchemaDrop {
  private SchemaDrop() {}

  static void drop(AdminContext admin, Schema schema) {
    List<Index> indexes = schema.indexes();
    if (!TallyBuild.among(schema.rules(), admin.read()).isEmpty()) {
      new TallyBuild(admin).drop(schema.rules());
    }
    if (admin.backend.traits().indexesNatively()) {
      admin.recordUnscanned(schema.sharedKinds());
    }
    while (true) {
      Catalog unread =
          admin.update(
              now ->
                  withoutShared(
                      AdminContext.moveKinds(
                          Rules.stopExpiring(
                              AdminContext.move(now, indexes, State.READY, State.BUILDING),
                              schema.rules(),
                              admin.scope.now()),
                          schema,
                          State.BUILDING),
                      schema));
      if (AdminContext.inState(unread, indexes, State.BUILDING).isEmpty()
          && !AdminContext.hasUnreadyKinds(unread, schema)) {
        List<Index> dropping = AdminContext.inState(unread, indexes, State.DROPPING);
        if (dropping.isEmpty()) {
          return;
        }
        dropping.forEach(index -> remove(admin, index));
      } else {
        admin.settle(unread);
        if (deleteExpired(admin, unread, schema)) {
          admin.update(now -> now.revision() == unread.revision() ? unwritten(now, schema) : now);
        }
      }
    }
  }

  /** Keeps what has expired from coming back. False if another process is at it. */
  private static boolean deleteExpired(AdminContext admin, Catalog catalog, Schema schema) {
    List<KindRule> ending =
        AdminContext.changingExpiries(catalog).stream().filter(schema.rules()::contains).toList();
    return ending.isEmpty()
        || admin.exclusively(
            "drop:expiry",
            "revision " + catalog.revision(),
            runner ->
                Maintenance.deleteExpired(
                        admin, catalog, kind -> Expiry.of(kind, ending) != null, runner)
                    .requireComplete());
  }

  private static Catalog withoutShared(Catalog catalog, Schema schema) {
    Set<String> shared = new HashSet<>(catalog.shared());
    shared.removeAll(schema.sharedKinds());
    return catalog.withShared(shared);
  }

  private static Catalog unwritten(Catalog catalog, Schema schema) {
    Map<String, State> guarded = new HashMap<>(catalog.guarded());
    guarded.keySet().removeAll(schema.guardedKinds());
    return AdminContext.move(
        Rules.remove(catalog.withGuarded(guarded), AdminContext.plainRules(schema)),
        schema.indexes(),
        State.BUILDING,
        State.DROPPING);
  }

  /** Removes an index that is being dropped, unless another process is at it. */
  static void remove(AdminContext admin, Index index) {
    admin.exclusively(
        "drop:" + index.id(),
        "",
        runner -> {
          Catalog seen = admin.read();
          if (isDropping(seen, index)) {
            admin.settle(seen);
            admin.report("removing the entries of " + index);
            IndexBuild.forget(admin.backend, index);
            if (index.isUnique()) {
              deleteAll(
                  admin,
                  Range.ofKeys(Claims.kind(index.kind()), null, Claims.range(index)),
                  runner);
            }
            // A feed whose index alone is dropped keeps its records, for when that is built again.
            FeedRecords.indexedBy(index)
                .filter(
                    feed ->
                        Rules.of(seen).keySet().stream()
                            .noneMatch(rule -> rule.indexes().contains(index)))
                .stream()
                .flatMap(feed -> Stream.of(feed.noticeKind(), feed.leaseKind()))
                .map(kind -> Range.ofKeys(new KindName(SystemKeys.NAMESPACE, kind)))
                .forEach(records -> deleteAll(admin, records, runner));
            admin.watched(
                call -> {
                  runner.save(); // A process that stalled must not remove a new index's entries.
                  admin.backend.dropIndex(index, call);
                  return index;
                });
            admin.updateQuietly(now -> isDropping(now, index) ? without(now, index) : now);
          }
          runner.finish();
        });
  }

  static void deleteAll(AdminContext admin, Range records, RangeRunner runner) {
    byte[] after = null;
    do {
      Scan scan = records.scan().keysOnly().batch(after, 500);
      Call call = admin.calls.get();
      ScanResult batch = Reads.retrying(call, () -> admin.backend.scan(scan, call));
      runner.save();
      new SystemRecords(admin.backend)
          .writeAll(
              batch.rows().stream().map(row -> Mutation.delete(row.entity().key())).toList(),
              Catalog.EMPTY,
              admin.calls);
      after = batch.resumeAfter();
    } while (after != null);
  }

  private static boolean isDropping(Catalog catalog, Index index) {
    return !AdminContext.inState(catalog, List.of(index), State.DROPPING).isEmpty();
  }

  private static Catalog without(Catalog catalog, Index index) {
    return catalog.withEntries(
        catalog.entries().stream()
            .filter(entry -> !entry.index().id().equals(index.id()))
            .toList());
  }
}
