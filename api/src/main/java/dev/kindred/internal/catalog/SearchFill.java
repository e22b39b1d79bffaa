package dev.kindred.internal.catalog;

import dev.kindred.BulkResult;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.write.Batch;
import dev.kindred.internal.write.SearchTokens;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.Text;
import java.util.ArrayList;
import java.util.List;

/** Gives search tokens to the entities that were stored before their rule. */
record SearchFill(AdminContext admin) {
  /**
   * Fills the kinds of the schema's unfinished search rules. False if another process is at one of
   * them.
   */
  boolean run(Catalog catalog, Schema schema) {
    return schema.rules().stream()
        .filter(
            rule ->
                rule.type() == KindRule.Type.SEARCH
                    && Rules.of(catalog).get(rule) == Catalog.State.BUILDING)
        .allMatch(rule -> fill(rule, catalog));
  }

  private boolean fill(KindRule rule, Catalog catalog) {
    // A checkpoint holds for one catalog only, as the rule may have been dropped in between.
    return admin.exclusively(
        "search:" + Text.digest(rule.toString()),
        "revision " + catalog.revision(),
        runner -> {
          List<KindName> kinds = admin.kindsNamed(rule.kind());
          BulkResult result =
              runner.step(
                  "tokens of " + rule.kind(),
                  RangeSource.of(admin.backend, kinds, false, admin.calls),
                  (rows, tally) -> rewrite(rows, catalog, tally));
          admin.requireBuilt(rule, result);
          runner.finish();
        });
  }

  /** A conflict is with a writer that has made the tokens itself. */
  private void rewrite(List<Versioned<Entity>> rows, Catalog catalog, Tally tally) {
    List<Write> stale = new ArrayList<>();
    for (Versioned<Entity> row : rows) {
      try {
        // Planned here, so that an entity which passes a limit fails alone.
        if (!catalog.put(SearchTokens.addedTo(row.value(), catalog)).entity().equals(row.value())) {
          stale.add(Write.put(row.value()).ifUnchanged(row.version()));
        }
      } catch (InvalidInputException e) {
        tally.fail(row.value().key(), e);
      }
    }
    for (WriteResult result : Batch.write(admin.scope, stale)) {
      StoreException error = result.error();
      if (error instanceof UnavailableException) {
        throw error;
      } else if (error != null && !(error instanceof ConflictException)) {
        tally.fail(result.key(), error);
      }
    }
  }
}
