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

  static void apply(AdminContext admin) {
    bringUp(admin, admin.scope.schema(), new IndexBuild(admin)::build);
  }

  static void adopt(AdminContext admin, Schema schema) {
    if (schema.indexes().stream().anyMatch(Index::isUnique)) {
      throw new InvalidInputException(
          "A unique index cannot be adopted, as its values must be checked. Build it with applySchema().");
    }
    if (!admin.backend.traits().indexesNatively()) {
      throw new InvalidInputException(
          "This backend has no native indexes to adopt, so queries would miss entities. Build them with applySchema().");
    }
    admin.recordUnscanned(schema.indexes().stream().map(Index::kind).toList());
    bringUp(
        admin,
        schema,
        kind -> {
          Catalog seen = admin.read();
          admin.settle(seen);
          admin.updateQuietly(
              now ->
                  now.revision() == seen.revision()
                      ? AdminContext.move(now, schema.indexes(), State.BUILDING, State.READY)
                      : now);
        });
  }

  private static void bringUp(AdminContext admin, Schema schema, Consumer<String> buildKind) {
    admin.prepare(schema);
    TypeCheck.addTypes(admin, schema);
    TypeCheck.checkExpiries(admin, schema);
    while (true) {
      Catalog seen =
          admin.update(
              now -> Declarations.add(now, schema, index -> State.BUILDING, State.BUILDING));
      List<Index> dropping = AdminContext.inState(seen, schema.indexes(), State.DROPPING);
      List<Index> building = AdminContext.inState(seen, schema.indexes(), State.BUILDING);
      if (!dropping.isEmpty()) {
        // Their entries are partly gone, so they are removed and then added anew.
        dropping.forEach(index -> SchemaDrop.remove(admin, index));
      } else if (AdminContext.hasUnreadyKinds(seen, schema)) {
        admin.settle(seen);
        if (!new SearchFill(admin).run(seen, schema)) {
          continue;
        }
        admin.updateQuietly(
            now ->
                now.revision() == seen.revision()
                    ? AdminContext.moveKinds(now, schema, State.READY)
                    : now);
      } else if (!building.isEmpty()) {
        buildKind.accept(building.get(0).kind());
      } else if (!TallyBuild.unfinished(schema.rules(), seen).isEmpty()) {
        new TallyBuild(admin).advance(schema.rules(), seen);
      } else {
        return;
      }
    }
  }
}
