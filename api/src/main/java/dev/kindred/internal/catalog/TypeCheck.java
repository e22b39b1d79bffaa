package dev.kindred.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.internal.core.Declarations;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.EntityCheck;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Checks stored entities against the types that a schema adds to indexes which are in use already,
 * and so get no build.
 */
final class TypeCheck {
  private TypeCheck() {}

  /**
   * Adds the types if no entity breaks them. A second pass finds what was written while the first
   * ran.
   */
  static void addTypes(Changes changes, Schema schema) {
    Catalog catalog = changes.read();
    Schema retyped =
        Schema.of(
            schema.indexes().stream()
                .filter(
                    index ->
                        catalog
                            .entry(index)
                            .filter(
                                entry ->
                                    entry.state() == Catalog.State.READY
                                        && !entry
                                            .index()
                                            .types()
                                            .entrySet()
                                            .containsAll(index.types().entrySet()))
                            .isPresent())
                .toList());
    if (!retyped.indexes().isEmpty()) {
      check(changes, retyped);
      changes.settle(
          changes.update(
              now ->
                  Declarations.add(
                      now, retyped, index -> Catalog.State.BUILDING, Catalog.State.BUILDING)));
      check(changes, retyped);
    }
  }

  private static void check(Changes changes, Schema schema) {
    Changes.log("checking the types of " + schema.indexes());
    List<KindName> kinds =
        changes.kinds(
            kind ->
                !kind.namespace().equals(SystemKeys.NAMESPACE)
                    && !schema.types(kind.kind()).isEmpty());
    AtomicReference<@Nullable BulkResult> outcome = new AtomicReference<>();
    while (outcome.get() == null) {
      changes.exclusively(
          "types",
          schema.toString(),
          runner ->
              outcome.set(
                  runner.lastStep(
                      "check types",
                      RangeSource.of(changes.backend, kinds, false, changes.calls),
                      (rows, tally) -> rows.forEach(row -> check(row.value(), schema, tally)))));
    }
    BulkResult result = requireNonNull(outcome.get());
    if (result.failed() > 0) {
      throw new IndexNotReadyException(
          "The check of the types of "
              + schema.indexes()
              + " is "
              + result
              + ". Change or delete those entities, and call applySchema() again.");
    } else if (!result.finished()) {
      throw changes.stopped();
    }
  }

  private static void check(Entity entity, Schema schema, Tally tally) {
    try {
      EntityCheck.checkTypes(entity, schema.types(entity.key().kind()));
    } catch (InvalidInputException e) {
      tally.fail(entity.key(), e);
    }
  }
}
