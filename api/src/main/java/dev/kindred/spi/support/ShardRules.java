package dev.kindred.spi.support;

import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.spi.Catalog;
import java.util.List;

/** Finds the declarations of {@link Schema#sharded}, each of which has its count as its name. */
public final class ShardRules {
  private static final KindRule.Type TYPE = KindRule.Type.SHARDS;

  private ShardRules() {}

  public static List<KindRule> in(Schema schema) {
    return schema.rules().stream().filter(rule -> rule.type() == TYPE).toList();
  }

  public static List<KindRule> in(Catalog catalog) {
    return catalog.features().stream()
        .filter(feature -> feature.name().equals(TYPE.toString()))
        .map(
            feature ->
                new KindRule(
                    TYPE, feature.kinds().iterator().next(), feature.settings().getString("name")))
        .toList();
  }
}
