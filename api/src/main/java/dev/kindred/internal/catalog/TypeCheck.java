package dev.kindred.internal.catalog;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.internal.core.Declarations;
import dev.kindred.internal.core.Rules;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.EntityCheck;
import dev.kindred.spi.support.Expiry;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * Checks stored entities against the types that a schema adds to indexes which are in use already,
 * and so get no build; and against an expiry that it adds.
 */
final class TypeCheck {
  private TypeCheck() {}

  /**
   * Adds the types if no entity breaks them. A second pass finds what was written while the first
   * ran.
   */
  static void addTypes(AdminContext admin, Schema schema) {
    Catalog catalog = admin.read();
    Schema retyped =
        Schema.of(
            schema.indexes().stream()
                .filter(
                    index ->
                        catalog.isReady(index)
                            && !catalog
                                .entry(index)
                                .orElseThrow()
                                .index()
                                .types()
                                .entrySet()
                                .containsAll(index.types().entrySet()))
                .toList());
    if (!retyped.indexes().isEmpty()) {
      checkTypes(admin, retyped);
      admin.settle(
          admin.update(
              now ->
                  Declarations.add(
                      now, retyped, index -> Catalog.State.BUILDING, Catalog.State.BUILDING)));
      checkTypes(admin, retyped);
    }
  }

  /**
   * Refuses a new expiry under which stored entities would never end, and could not be rewritten.
   */
  static void checkExpiries(AdminContext admin, Schema schema) {
    for (KindRule rule : schema.rules()) {
      if (rule.type() == KindRule.Type.EXPIRY && !Rules.of(admin.read()).containsKey(rule)) {
        check(
            admin,
            rule,
            admin.kindsNamed(rule.kind()),
            new Expiry(rule.name(), Instant.MAX)::check);
      }
    }
  }

  private static void checkTypes(AdminContext admin, Schema schema) {
    check(
        admin,
        schema.indexes(),
        admin.kinds(
            kind ->
                !kind.namespace().equals(SystemKeys.NAMESPACE)
                    && !schema.types(kind.kind()).isEmpty()),
        entity -> EntityCheck.checkTypes(entity, schema.types(entity.key().kind())));
  }

  private static void check(
      AdminContext admin, Object declared, List<KindName> kinds, Consumer<Entity> test) {
    AdminContext.log("checking the types of " + declared);
    RangeSource source = RangeSource.of(admin.backend, kinds, false, admin.calls);
    RangeWork work = (rows, tally) -> rows.forEach(row -> check(row.value(), test, tally));
    Consumer<RangeRunner> pass =
        runner ->
            admin.requireComplete(
                "The check of the types of " + declared,
                runner.lastStep("check types", source, work),
                "");
    while (!admin.exclusively("types", declared.toString(), pass)) {
      // Another process is checking too, and the call has waited for it.
    }
  }

  private static void check(Entity entity, Consumer<Entity> test, Tally tally) {
    try {
      test.accept(entity);
    } catch (InvalidInputException e) {
      tally.fail(entity.key(), e);
    }
  }
}
