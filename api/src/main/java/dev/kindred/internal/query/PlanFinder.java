package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.IndexRecorder;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.ValueType;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Has a {@link Planner} try the ready indexes of the catalog, reads the catalog again if they do
 * not serve the query, and then says what is missing.
 */
final class PlanFinder {
  private static final System.Logger LOG = System.getLogger("dev.kindred.query");

  private final Scope scope;
  private final Query query;
  private final Supplier<Call> steps;
  private final Predicate<Index> usable;
  private final KindName kind;
  private final boolean interleaves;
  private Catalog catalog = Catalog.EMPTY;

  /** Plans on those indexes that are {@code usable}. */
  PlanFinder(Scope scope, Query query, Supplier<Call> steps, Predicate<Index> usable) {
    this.scope = scope;
    this.query = query;
    this.steps = steps;
    this.usable = usable;
    this.kind = new KindName(query.namespace(), query.kind());
    this.interleaves = scope.backend().traits().interleavesTypes(kind, steps.get());
  }

  Plan plan() {
    Plan plan = namesNoProperty() ? planner().plan(List.of()) : null;
    if (plan == null) {
      Call call = steps.get();
      plan = planUnder(scope.lease().current(call).catalog());
      plan = plan != null ? plan : planUnder(scope.lease().refresh(call).catalog());
      plan = plan != null ? plan : planWithoutIndex();
    }
    if (LOG.isLoggable(System.Logger.Level.DEBUG)) {
      LOG.log(System.Logger.Level.DEBUG, "Plan of " + query + ":\n" + plan.explain().description());
    }
    return plan;
  }

  /** Such a query may need no index, and so no catalog. */
  private boolean namesNoProperty() {
    for (Query branch : query.branches()) {
      for (Filter filter : branch.filters()) {
        if (!filter.property().equals(Query.KEY)) {
          return false;
        }
      }
    }
    return true;
  }

  private @Nullable Plan planUnder(Catalog held) {
    catalog = held;
    List<Index> ready = new ArrayList<>(held.readyIndexes(kind));
    ready.removeIf(usable.negate());
    return planner().plan(ready);
  }

  /** Throws, unless the store records missing indexes. */
  private Plan planWithoutIndex() {
    List<Index> declared = new ArrayList<>(catalog.indexes(kind));
    declared.addAll(scope.schema().indexes(query.kind()));
    declared.removeIf(usable.negate());
    Planner planner = planner();
    Plan pending = planner.plan(declared);
    if (pending != null) {
      throw QueryRun.notReady(
          pending.indexes().stream()
              .filter(index -> !catalog.isReady(index))
              .findFirst()
              .orElseThrow());
    }
    List<Index> missing = planner.missing(declared);
    IndexRecorder recorder =
        scope
            .options()
            .indexRecorder()
            .orElseThrow(() -> new MissingIndexException(missing.get(0)));
    missing.forEach(recorder::record);
    missing.forEach(index -> declared.add(index.reversible()));
    return requireNonNull(planner.plan(declared)).withoutIndexes();
  }

  private Planner planner() {
    return new Planner(query, this::typeOf, this::asStored, interleaves);
  }

  private @Nullable ValueType typeOf(String property) {
    ValueType type = scope.schema().types(query.kind()).get(property);
    return type != null ? type : catalog.types(kind).get(property);
  }

  /** The ranges of one branch, as the backend is asked for them. */
  private List<Range> asStored(List<Range> ranges) {
    List<Range> stored = new ArrayList<>(ranges.size());
    boolean merges = ranges.size() > 1 && scope.backend().traits().mergesRanges();
    for (Range range : ranges) {
      Index index = range.index();
      if (index != null && index.isEventual()) {
        range = range.inSlot(catalog.entry(index).map(Catalog.Entry::slot).orElse(-1));
      }
      stored.add(interleaves ? range.interleaved() : range);
    }
    return merges ? List.of(stored.get(0).mergedWith(stored.subList(1, stored.size()))) : stored;
  }
}
