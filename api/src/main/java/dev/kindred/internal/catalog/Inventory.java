package dev.kindred.internal.catalog;

import dev.kindred.Declaration;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.SchemaDiff;
import dev.kindred.ValueType;
import dev.kindred.internal.core.Declarations;
import dev.kindred.internal.core.Rules;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Describes catalogs and entities. */
final class Inventory {
  private Inventory() {}

  static Schema schema(Catalog catalog) {
    List<Declaration> held = new ArrayList<>();
    catalog.entries().stream()
        .filter(entry -> entry.state() != State.DROPPING)
        .forEach(entry -> held.add(entry.index()));
    held.add(Schema.guarded(catalog.guarded().keySet().toArray(String[]::new)));
    held.add(Schema.shared(catalog.shared().toArray(String[]::new)));
    Rules.of(catalog)
        .forEach(
            (rule, state) -> {
              if (state != State.DROPPING && !isStoppedExpiry(rule, catalog)) {
                held.add(rule);
              }
            });
    return Schema.of(held);
  }

  /** An expiry ends no more entities from the moment that its drop begins. */
  private static boolean isStoppedExpiry(KindRule rule, Catalog catalog) {
    Expiry expiry = Rules.expiry(new KindName("", rule.kind()), catalog);
    return rule.type() == KindRule.Type.EXPIRY
        && expiry != null
        && !expiry.last().equals(Instant.MAX);
  }

  static SchemaDiff diff(Catalog catalog, Schema declared) {
    List<Declaration> missing = new ArrayList<>();
    List<Declaration> unfinished = new ArrayList<>();
    List<Declaration> undeclared = new ArrayList<>();
    for (Index index : declared.indexes()) {
      Catalog.Entry entry = catalog.entry(index).orElse(null);
      if (entry == null || !Declarations.merged(entry.index(), index).equals(entry.index())) {
        missing.add(index);
      } else if (entry.state() != State.READY) {
        unfinished.add(index);
      }
    }
    for (String kind : declared.guardedKinds()) {
      State state = catalog.guarded().get(kind);
      if (state != State.READY) {
        (state == null ? missing : unfinished).add(Schema.guarded(kind));
      }
    }
    Map<KindRule, State> rules = Rules.of(catalog);
    for (KindRule rule : declared.rules()) {
      if (rules.get(rule) != State.READY) {
        (rules.containsKey(rule) ? unfinished : missing).add(rule);
      }
    }
    rules.keySet().stream()
        .filter(rule -> !declared.rules().contains(rule))
        .forEach(undeclared::add);
    missing.add(Schema.shared(except(declared.sharedKinds(), catalog.shared())));
    catalog.entries().stream()
        .map(Catalog.Entry::index)
        .filter(index -> !AdminContext.isAmong(index, declared.indexes()))
        .forEach(undeclared::add);
    undeclared.add(Schema.guarded(except(catalog.guarded().keySet(), declared.guardedKinds())));
    undeclared.add(Schema.shared(except(catalog.shared(), declared.sharedKinds())));
    return new SchemaDiff(Schema.of(missing), Schema.of(unfinished), Schema.of(undeclared));
  }

  private static String[] except(Set<String> kinds, Set<String> others) {
    return kinds.stream().filter(kind -> !others.contains(kind)).toArray(String[]::new);
  }

  /** Adds the types of an entity's properties, each under the prefix and its name. */
  static void addProperties(Entity entity, String prefix, Map<String, Set<ValueType>> into) {
    for (String name : entity.names()) {
      Set<ValueType> types =
          into.computeIfAbsent(prefix + name, unused -> EnumSet.noneOf(ValueType.class));
      types.add(ValueType.of(entity.get(name)));
      for (Object element : Values.elements(entity.get(name))) {
        types.add(ValueType.of(element));
        if (element instanceof Entity embedded) {
          addProperties(embedded, prefix + name + ".", into);
        }
      }
    }
  }
}
