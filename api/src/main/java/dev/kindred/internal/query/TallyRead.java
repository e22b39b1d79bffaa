package dev.kindred.internal.query;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.internal.tally.Totals;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.TallyRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a ready tally that hold just the results of a plan, its limit and offset aside.
 *
 * @param catalog the one that holds the tally
 */
record TallyRead(
    Catalog catalog, StoredTally tally, String namespace, Set<List<@Nullable Object>> groups) {
  /** Null if no tally fits, or none that fits sums the property. */
  static @Nullable TallyRead of(Plan plan, @Nullable String summed, Catalog catalog) {
    String namespace = plan.query().namespace();
    for (StoredTally tally :
        StoredTally.keptFor(new KindName(namespace, plan.query().kind()), catalog)) {
      TallyRule rule = tally.rule();
      if (tally.step() == StoredTally.Step.READY
          && (summed == null || rule.sums().contains(summed))
          && fits(plan, rule)) {
        Set<List<@Nullable Object>> groups =
            plan.branches().stream().map(branch -> group(branch, rule)).collect(Collectors.toSet());
        return new TallyRead(catalog, tally, namespace, groups);
      }
    }
    return null;
  }

  /** An order leaves out the entities that lack its properties, so it must be the tally's own. */
  private static boolean fits(Plan plan, TallyRule rule) {
    List<String> sorted = plan.ordering().sorts().stream().map(Sort::property).toList();
    return !plan.isDistinct()
        && new TallyRule(rule.kind(), rule.by(), sorted, rule.sums()).equals(rule)
        && plan.branches().stream().allMatch(branch -> fixesOnly(branch, rule.by()));
  }

  private static boolean fixesOnly(Branch branch, List<String> properties) {
    Conditions conditions = branch.conditions;
    return branch.predicate == null
        && conditions.ancestor == null
        && conditions.rangeProperty == null
        && !conditions.query.matchesNothing()
        && conditions.equalities.stream()
            .map(Filter::property)
            .sorted()
            .toList()
            .equals(properties);
  }

  private static List<@Nullable Object> group(Branch branch, TallyRule rule) {
    List<@Nullable Object> values = new ArrayList<>();
    rule.by()
        .forEach(
            name -> values.add(Objects.requireNonNull(branch.conditions.fixing(name)).operand()));
    return values;
  }

  /** Reads the totals in one lookup; null if the tally was dropped meanwhile. */
  @Nullable Totals read(Scope scope, Call call) {
    List<Key> keys = new ArrayList<>();
    for (List<@Nullable Object> group : groups) {
      for (int shard = 0; shard < StoredTally.SHARDS; shard++) {
        keys.add(tally.record(namespace, group, shard));
      }
    }
    // A fenced catalog changes without waiting for readers, so it is read after the records.
    List<Key> all =
        catalog.fenced()
            ? Stream.concat(keys.stream(), Stream.of(SystemKeys.CATALOG)).toList()
            : keys;
    Map<Key, Versioned<Entity>> found =
        Reads.lookup(scope.backend(), all, Consistency.STRONG, call);
    Versioned<Entity> stored = found.get(SystemKeys.CATALOG);
    Catalog now =
        catalog.isStale(stored == null ? null : stored.value())
            ? scope.lease().read(call).catalog()
            : scope.lease().forReading(call);
    return now.isSameAs(catalog) || tally.isIn(now)
        ? keys.stream().map(key -> Totals.in(found.get(key))).reduce(Totals.ZERO, Totals::plus)
        : null;
  }
}
