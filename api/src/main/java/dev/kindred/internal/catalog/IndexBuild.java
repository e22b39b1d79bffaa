package dev.kindred.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.BulkResult;
import dev.kindred.Index;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.bulk.RangeSource;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Builds the unfinished indexes of one kind that the schema declares.
 *
 * <p>Once every writer maintains them, a first pass adds the entries of what was stored before. A
 * second checks every entity again, and repairs what a write that outlived its deadline left out.
 * Under a fenced catalog no such write can land, so there is no second pass.
 */
record IndexBuild(AdminContext admin) {
  /** Deletes the checkpoint of a build of the index, which must not outlive its entries. */
  static void forget(Backend backend, Index index) {
    new Checkpoints(backend).discard(name(index.kind()), ids -> ids.contains(index.id()));
  }

  private static String name(String kind) {
    return "build:" + (kind.length() <= 100 ? kind : UUID.nameUUIDFromBytes(kind.getBytes(UTF_8)));
  }

  /** Returns when the indexes are ready, or when the catalog must be looked at again. */
  void build(String kind) {
    List<Index> indexes = unfinished(admin.read(), kind);
    admin.exclusively(
        name(kind),
        indexes.stream().map(Index::id).sorted().collect(Collectors.joining(" ")),
        runner -> {
          Catalog seen = admin.read();
          if (!indexes.isEmpty() && unfinished(seen, kind).equals(indexes)) {
            admin.settle(seen);
            RangeSource source =
                RangeSource.of(
                    admin.scope.withExpired().backend(),
                    admin.kinds(each -> each.kind().equals(kind) && !seen.indexes(each).isEmpty()),
                    false,
                    admin.calls);
            pass(runner, "fill " + kind, new Reindexer(admin, source, indexes), indexes);
            if (!seen.fenced()) {
              pass(runner, "verify " + kind, new Reindexer(admin, source), indexes);
            }
            admin.updateQuietly(
                now -> {
                  runner.save(); // Fails if an index was dropped, and perhaps added again.
                  return AdminContext.move(now, indexes, State.BUILDING, State.READY);
                });
          }
          runner.finish();
        });
  }

  private List<Index> unfinished(Catalog catalog, String kind) {
    return AdminContext.inState(catalog, admin.scope.schema().indexes(), State.BUILDING).stream()
        .filter(index -> index.kind().equals(kind))
        .toList();
  }

  private void pass(RangeRunner runner, String label, Reindexer work, List<Index> indexes) {
    AdminContext.log(label + " for " + indexes);
    BulkResult result = runner.step(label, work.source(), work);
    admin.requireBuilt(indexes, result);
  }
}
