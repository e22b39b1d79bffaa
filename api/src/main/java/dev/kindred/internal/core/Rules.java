package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.Text;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each {@link KindRule} in the catalog as a feature of its type's name. A rule is BUILDING
 * from when it is added until every writer is known to keep it, and again while it is being
 * dropped.
 */
public final class Rules {
  private static final String EXPIRY = KindRule.Type.EXPIRY.toString();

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

  /** Whether any kind expires. */
  public static boolean hasExpiry(Catalog catalog) {
    for (Feature feature : catalog.features()) {
      if (feature.name().equals(EXPIRY)) {
        return true;
      }
    }
    return false;
  }

  /** The expiry of a kind; null if it has none. */
  public static @Nullable Expiry expiry(KindName kind, Catalog catalog) {
    for (Feature feature : catalog.features()) {
      if (feature.name().equals(EXPIRY)
          && feature.kinds().contains(kind.kind())
          && !kind.namespace().equals(SystemKeys.NAMESPACE)) {
        return new Expiry(
            name(feature),
            feature.settings().get("last") instanceof Instant last ? last : Instant.MAX);
      }
    }
    return null;
  }

  /** The catalog in which the expiries among the rules end no entity after an instant. */
  public static Catalog stopExpiring(Catalog catalog, Collection<KindRule> rules, Instant last) {
    Catalog stopped = catalog;
    for (KindRule rule : rules) {
      Entity settings = settings(rule, catalog);
      if (rule.type() == KindRule.Type.EXPIRY && settings != null && !settings.has("last")) {
        stopped = with(stopped, rule, State.BUILDING, settings.toBuilder().set("last", last));
      }
    }
    return stopped;
  }

  /** What the catalog holds of a rule; null if it lacks the rule. */
  private static @Nullable Entity settings(KindRule rule, Catalog catalog) {
    for (Feature feature : catalog.features()) {
      if (feature.name().equals(rule.type().toString()) && feature.id().equals(id(rule))) {
        return feature.settings();
      }
    }
    return null;
  }

  /** The catalog with those of the rules that it lacks. */
  static Catalog add(Catalog catalog, Collection<KindRule> rules, State state) {
    Set<KindRule> held = of(catalog).keySet();
    return put(catalog, rules.stream().filter(rule -> !held.contains(rule)), state);
  }

  /** The catalog with those of the rules that it holds in another state put into this one. */
  public static Catalog move(Catalog catalog, Collection<KindRule> rules, State to) {
    Map<KindRule, State> held = of(catalog);
    return put(catalog, rules.stream().filter(rule -> held.getOrDefault(rule, to) != to), to);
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
      with = with(with, rule, state, Entity.embedded());
    }
    return with;
  }

  /** The catalog with a rule in a state, and with settings of its type's own. */
  public static Catalog with(Catalog catalog, KindRule rule, State state, Entity.Builder settings) {
    return catalog.withFeature(
        new Feature(
            rule.type().toString(),
            id(rule),
            Set.of(rule.kind()),
            false,
            rule.type() == KindRule.Type.EXPIRY,
            "The store keeps " + rule + ", which needs a newer Kindred.",
            settings.set("name", rule.name()).set("state", state.name()).build()));
  }

  private static String id(KindRule rule) {
    return Text.quote(rule.kind()) + " " + rule.name();
  }

  private static String name(Feature feature) {
    return feature.settings().getString("name");
  }
}
