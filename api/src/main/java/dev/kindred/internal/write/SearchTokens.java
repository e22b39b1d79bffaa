package dev.kindred.internal.write;

import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.internal.core.Rules;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.support.SearchRule;
import dev.kindred.spi.support.SearchRule.Tokenizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * Gives each entity that is stored the tokens that the catalog's {@linkplain SearchRule search
 * rules} ask for.
 */
public final class SearchTokens {
  private SearchTokens() {}

  /** Loaded when a rule is first met. */
  private static final class Provided {
    static final Optional<Tokenizer> TOKENIZER =
        ServiceLoader.load(Tokenizer.class, Tokenizer.class.getClassLoader())
            .findFirst()
            .or(() -> ServiceLoader.load(Tokenizer.class).findFirst());
  }

  static boolean areKept(Key key, Catalog catalog) {
    return !Rules.names(KindRule.Type.SEARCH, key, catalog).isEmpty();
  }

  /**
   * The entity as it is to be stored. Rules for one property add up, so that one can replace
   * another in a live store.
   */
  public static Entity addedTo(Entity entity, Catalog catalog) {
    List<String> names = Rules.names(KindRule.Type.SEARCH, entity.key(), catalog);
    if (names.isEmpty()) {
      return entity;
    }
    Map<String, SearchRule> rules = new LinkedHashMap<>();
    for (String name : names) {
      SearchRule rule = SearchRule.parse(entity.key().kind(), name);
      rules.merge(
          rule.property(),
          rule,
          (one, other) ->
              new SearchRule(
                  one.kind(),
                  one.property(),
                  Stream.concat(one.over().stream(), other.over().stream()).toList()));
    }
    Entity result = entity;
    for (SearchRule rule : rules.values()) {
      try {
        result = Provided.TOKENIZER.orElseThrow(() -> lacking(rule)).apply(rule, result);
      } catch (NoClassDefFoundError e) {
        throw lacking(rule);
      }
    }
    return result;
  }

  private static FeatureRequiredException lacking(SearchRule rule) {
    return new FeatureRequiredException(
        KindRule.Type.SEARCH.toString(),
        "This process may not store "
            + rule.kind()
            + ", because the store keeps "
            + rule
            + ". Add kindred-patterns and org.apache.lucene:lucene-analysis-common to its class path.");
  }
}
