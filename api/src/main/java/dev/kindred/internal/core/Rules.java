package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps each {@link KindRule} in the catalog as a feature of its type's name. A rule is BUILDING
 * from when it is added until every writer is known to keep it, and again while it is being
 * dropped.
 */
public final class Rules {
  private Rules() {}

  /** The rules of the types that this process knows, with their states. */
  public static Map<KindRule, State> of(Catalog catalog) {
    Map<KindRule, State> rules = new LinkedHashMap<>();
    for (Feature feature : catalog.features()) {
      for (KindRule.Type type : KindRule.Type.values()) {
        if (feature.name().equals(type.toString())) {
          rules.put(
              new KindRule(type, feature.kinds().iterator().next(), name(feature)),
              State.valueOf(feature.settings().getString("state")));
        }
      }
    }
    return rules;
  }

  /** The names of the rules of a type that a write of the key must keep. */
  public static List<String> names(KindRule.Type type, Key key, Catalog catalog) {
    if (catalog.features().isEmpty() || SystemKeys.isSystem(key)) {
      return List.of();
    }
    return catalog.features().stream()
        .filter(
            feature ->
                feature.kinds().contains(key.kind()) && feature.name().equals(type.toString()))
        .map(Rules::name)
        .toList();
  }

  /** The catalog with those of the rules that it lacks. */
  static Catalog add(Catalog catalog, Collection<KindRule> rules, State state) {
    Set<KindRule> held = of(catalog).keySet();
    return put(catalog, rules.stream().filter(rule -> !held.contains(rule)), state);
  }

  /** The catalog with those of the rules that it holds put into a state. */
  public static Catalog move(Catalog catalog, Collection<KindRule> rules, State to) {
    return put(catalog, of(catalog).keySet().stream().filter(rules::contains), to);
  }

  public static Catalog remove(Catalog catalog, Collection<KindRule> rules) {
    Catalog without = catalog;
    for (KindRule rule : rules) {
      without = without.withoutFeature(rule.type().toString(), id(rule));
    }
    return without;
  }

  private static Catalog put(Catalog catalog, Stream<KindRule> rules, State state) {
    Catalog with = catalog;
    for (KindRule rule : rules.toList()) {
      with =
          with.withFeature(
              new Feature(
                  rule.type().toString(),
                  id(rule),
                  Set.of(rule.kind()),
                  false,
                  false,
                  "The store keeps " + rule + ", which needs a newer Kindred.",
                  Entity.embedded().set("name", rule.name()).set("state", state.name()).build()));
    }
    return with;
  }

  private static String id(KindRule rule) {
    return Text.quote(rule.kind()) + " " + rule.name();
  }

  private static String name(Feature feature) {
    return feature.settings().getString("name");
  }
}
