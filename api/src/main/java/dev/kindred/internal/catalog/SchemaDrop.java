package dev.kindred.internal.catalog;

import dev.kindred.Index;
import dev.kindred.Schema;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.support.Reads;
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
            Reads.retrying(
                changes.calls.get(),
                () -> {
                  runner.save(); // A process that stalled must not remove a new index's entries.
                  changes.backend.dropIndex(index, changes.longCall());
                  return index;
                });
            changes.updateQuietly(now -> isDropping(now, index) ? without(now, index) : now);
          }
          runner.finish();
        });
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
