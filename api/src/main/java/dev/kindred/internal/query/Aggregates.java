package dev.kindred.internal.query;

import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.internal.tally.Totals;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import org.jspecify.annotations.Nullable;

/** Answers a query's count and sums from a tally if one fits, and else from its results. */
public final class Aggregates {
  private final Scope scope;
  private final Query query;
  private final QueryRun results;

  public Aggregates(Scope scope, Query query) {
    this.scope = scope;
    this.results = QueryRun.of(scope, query);
    this.query = results.query();
  }

  public long count() {
    TallyRead tally = tally(null);
    Totals totals = tally == null ? null : tally.read(scope, scope.call());
    return totals == null
        ? results.count()
        : Math.min(query.limit(), Math.max(0, totals.count() - query.offset()));
  }

  public Sum sum(String property) {
    TallyRead tally =
        query.limit() == Long.MAX_VALUE && query.offset() == 0 ? tally(property) : null;
    Totals totals = tally == null ? null : tally.read(scope, scope.call());
    if (tally == null || totals == null) {
      return results.sum(property);
    }
    int position = tally.tally().rule().sums().indexOf(property);
    return Sum.of(totals.sum(position), totals.summands(position));
  }

  /** The query's plan, and the tally that a count would read in its place. */
  public QueryPlan explain() {
    QueryPlan plan = results.explain();
    TallyRead tally = tally(null);
    return tally == null
        ? plan
        : new QueryPlan(
            plan.indexes(), plan.description() + "\nA count reads only " + tally.tally().rule());
  }

  private @Nullable TallyRead tally(@Nullable String summed) {
    Catalog catalog = scope.lease().forReading(scope.call());
    return StoredTally.keptFor(new KindName(query.namespace(), query.kind()), catalog).isEmpty()
        ? null
        : TallyRead.of(
            new PlanFinder(scope, query, scope.steps(), index -> true).plan(), summed, catalog);
  }
}
