package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.cli.transfer.Staging.Staged;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.TallyRule;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the expiries and tallies that would refuse a row, before any is written. */
public final class RuleFit {
  private RuleFit() {}

  /** Whether a rule refuses some entities. */
  public static boolean isChoosy(KindRule rule) {
    return checkOf(rule) != null;
  }

  /** Those of the rules that refuse a row, each with one reason. */
  public static Map<KindRule, String> refusing(Staging rows, Collection<KindRule> rules) {
    Map<KindRule, String> refusing = new LinkedHashMap<>();
    for (KindRule rule : rules) {
      Consumer<Entity> check = checkOf(rule);
      try {
        for (List<Staged> batch : check == null ? List.<List<Staged>>of() : rows.all()) {
          batch.stream()
              .map(Staged::entity)
              .filter(
                  row -> row.key().kind().equals(rule.kind()) && !SystemKeys.isSystem(row.key()))
              .forEach(check);
        }
      } catch (InvalidInputException e) {
        refusing.put(rule, String.valueOf(e.getMessage()));
      }
    }
    return refusing;
  }

  private static @Nullable Consumer<Entity> checkOf(KindRule rule) {
    return switch (rule.type()) {
      case EXPIRY -> new Expiry(rule.name(), Instant.MAX)::check;
      case TALLY -> TallyRule.parse(rule.kind(), rule.name())::check;
      default -> null;
    };
  }
}
