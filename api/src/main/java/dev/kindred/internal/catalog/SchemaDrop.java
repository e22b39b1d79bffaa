package dev.kindred.internal.catalog;

import dev.kindred.Index;
import dev.kindred.Schema;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes declarations out of the catalog. Reading stops first, then writing, and only then are the
 * entries removed, with a wait after each: no process ever reads what another no longer maintains.
 */
final class SchemaDrop {
  private SchemaDrop() {}

  static void drop(Changes changes, Schema schema) {
    List<Index> indexes = schema.indexes();
    while (true) {
      Catalog unread =
          changes.update(
              now ->
                  withoutShared(
                      Changes.moveGuards(
                          Changes.move(now, indexes, State.READY, State.BUILDING),
                          schema.guardedKinds(),
                          State.BUILDING),
                      schema));
      if (Changes.inState(unread, indexes, State.BUILDING).isEmpty()
          && schema.guardedKinds().stream().noneMatch(unread.guarded()::containsKey)) {
        List<Index> dropping = Changes.inState(unread, indexes, State.DROPPING);
        if (dropping.isEmpty()) {
          return;
        }
        dropping.forEach(index -> remove(changes, index));
      } else {
        changes.settle(unread);
        changes.update(now -> now.revision() == unread.revision() ? unwritten(now, schema) : now);
      }
    }
  }

  private static Catalog withoutShared(Catalog catalog, Schema schema) {
    Set<String> shared = new HashSet<>(catalog.shared());
    shared.removeAll(schema.sharedKinds());
    return catalog.withShared(shared);
  }

  private static Catalog unwritten(Catalog catalog, Schema schema) {
    Map<String, State> guarded = new HashMap<>(catalog.guarded());
    guarded.keySet().removeAll(schema.guardedKinds());
    return Changes.move(
        catalog.withGuarded(guarded), schema.indexes(), State.BUILDING, State.DROPPING);
  }

  /** Removes an index that is being dropped, unless another process is at it. */
  static void remove(Changes changes, Index index) {
    changes.exclusively(
        "drop:" + index.id(),
        "",
        runner -> {
          Catalog seen = changes.read();
          if (isDropping(seen, index)) {
            changes.settle(seen);
            changes.report("removing the entries of " + index);
            IndexBuild.forget(changes.backend, index);
            if (index.isUnique()) {
              deleteClaims(changes, index, runner);
            }
            changes.watched(
                call -> {
                  runner.save(); // A process that stalled must not remove a new index's entries.
                  changes.backend.dropIndex(index, call);
                  return index;
                });
            changes.updateQuietly(now -> isDropping(now, index) ? without(now, index) : now);
          }
          runner.finish();
        });
  }

  private static void deleteClaims(Changes changes, Index index, RangeRunner runner) {
    Scan claims =
        Range.ofKeys(Claims.kind(index.kind()), null, Claims.range(index)).scan().keysOnly();
    byte[] after = null;
    do {
      Scan scan = claims.batch(after, 500);
      Call call = changes.calls.get();
      ScanResult batch = Reads.retrying(call, () -> changes.backend.scan(scan, call));
      runner.save();
      new SystemRecords(changes.backend)
          .writeAll(
              batch.rows().stream().map(row -> Mutation.delete(row.entity().key())).toList(),
              Catalog.EMPTY,
              changes.calls);
      after = batch.resumeAfter();
    } while (after != null);
  }

  private static boolean isDropping(Catalog catalog, Index index) {
    return !Changes.inState(catalog, List.of(index), State.DROPPING).isEmpty();
  }

  private static Catalog without(Catalog catalog, Index index) {
    return catalog.withEntries(
        catalog.entries().stream()
            .filter(entry -> !entry.index().id().equals(index.id()))
            .toList());
  }
}
