package dev.kindred.internal.catalog;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.internal.core.Declarations;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import java.util.List;
import java.util.function.Consumer;

/**
 * Brings the stored catalog up to a schema. Each round reads the catalog and takes the next step
 * from there, so a crash or another process at any point changes nothing about the outcome.
 */
final class SchemaApplier {
  private SchemaApplier() {}

  static void apply(Changes changes) {
    bringUp(changes, changes.scope.schema(), new IndexBuild(changes)::build);
  }

  static void adopt(Changes changes, Schema schema) {
    if (schema.indexes().stream().anyMatch(Index::isUnique)) {
      throw new InvalidInputException(
          "A unique index cannot be adopted, as its values must be checked. Build it with applySchema().");
    }
    if (!changes.backend.traits().indexesNatively()) {
      throw new InvalidInputException(
          "This backend has no native indexes to adopt, so queries would miss entities. Build them with applySchema().");
    }
    changes.recordUnscanned(schema.indexes().stream().map(Index::kind).toList());
    bringUp(
        changes,
        schema,
        kind -> {
          Catalog seen = changes.read();
          changes.settle(seen);
          changes.updateQuietly(
              now ->
                  now.revision() == seen.revision()
                      ? Changes.move(now, schema.indexes(), State.BUILDING, State.READY)
                      : now);
        });
  }

  private static void bringUp(Changes changes, Schema schema, Consumer<String> buildKind) {
    changes.prepare(schema);
    TypeCheck.addTypes(changes, schema);
    TypeCheck.checkExpiries(changes, schema);
    while (true) {
      Catalog seen =
          changes.update(
              now -> Declarations.add(now, schema, index -> State.BUILDING, State.BUILDING));
      List<Index> dropping = Changes.inState(seen, schema.indexes(), State.DROPPING);
      List<Index> building = Changes.inState(seen, schema.indexes(), State.BUILDING);
      if (!dropping.isEmpty()) {
        // Their entries are partly gone, so they are removed and then added anew.
        dropping.forEach(index -> SchemaDrop.remove(changes, index));
      } else if (Changes.hasUnreadyKinds(seen, schema)) {
        changes.settle(seen);
        if (!new SearchFill(changes).run(seen, schema)) {
          continue;
        }
        changes.updateQuietly(
            now ->
                now.revision() == seen.revision()
                    ? Changes.moveKinds(now, schema, State.READY)
                    : now);
      } else if (!building.isEmpty()) {
        buildKind.accept(building.get(0).kind());
      } else if (!TallyBuild.unfinished(schema.rules(), seen).isEmpty()) {
        new TallyBuild(changes).advance(schema.rules(), seen);
      } else {
        return;
      }
    }
  }
}
