package dev.kindred.patterns.internal;

import dev.kindred.Entity;
import dev.kindred.patterns.KeywordSearch;
import dev.kindred.spi.support.SearchRule;

/** Keeps search rules with the default analyzer. */
public final class DefaultTokenizer implements SearchRule.Tokenizer {
  public DefaultTokenizer() {}

  @Override
  public Entity apply(SearchRule rule, Entity entity) {
    return KeywordSearch.on(rule.kind(), rule.property())
        .withTokens(entity, rule.over().toArray(String[]::new));
  }
}
