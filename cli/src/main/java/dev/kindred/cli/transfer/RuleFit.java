package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.patterns.KeywordSearch;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.SearchRule;
import dev.kindred.spi.support.TallyRule;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Finds the expiries, tallies and searches that would refuse a row, before any is written. */
public final class RuleFit {
  private RuleFit() {}

  /** Whether a rule can refuse an entity, as a tally does one with a fraction. */
  public static boolean isChoosy(KindRule rule) {
    return switch (rule.type()) {
      case EXPIRY, TALLY, SEARCH -> true;
      case SHARDS, FEED -> false;
    };
  }

  /** Those of the rules that refuse a row, each with one reason. */
  public static Map<KindRule, String> refusing(Staging rows, Collection<KindRule> rules) {
    Map<KindRule, String> refusing = new LinkedHashMap<>();
    for (KindRule rule : rules.stream().filter(RuleFit::isChoosy).toList()) {
      try {
        rows.all().forEach(batch -> batch.forEach(row -> check(row.entity(), rule)));
      } catch (InvalidInputException e) {
        refusing.put(rule, String.valueOf(e.getMessage()));
      }
    }
    return refusing;
  }

  /** Throws the error that a write of the row would get from the rule, if any. */
  public static void check(Entity row, KindRule rule) {
    if (!row.key().kind().equals(rule.kind()) || SystemKeys.isSystem(row.key())) {
      return;
    }
    if (rule.type() == KindRule.Type.EXPIRY) {
      new Expiry(rule.name(), Instant.MAX).check(row);
    } else if (rule.type() == KindRule.Type.TALLY) {
      TallyRule.parse(rule.kind(), rule.name()).check(row);
    } else if (rule.type() == KindRule.Type.SEARCH) {
      SearchRule search = SearchRule.parse(rule.kind(), rule.name());
      IndexFit.stored(
          KeywordSearch.on(rule.kind(), search.property())
              .withTokens(row, search.over().toArray(String[]::new)),
          Catalog.EMPTY);
    }
  }
}
