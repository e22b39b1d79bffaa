package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Cursor;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.IndexRecorder;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.ValueType;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** One query, planned against the store's catalog and ready to be read in any form. */
public final class QueryRun {
  /** The first batch of a query that has no limit. */
  private static final int OPEN_ENDED = 250;

  private final Scope scope;
  private final Query query;
  private final Supplier<Call> steps;
  private final boolean inTransaction;
  private final Plan plan;
  private RowSource source = this::scan;
  private boolean layered;

  /** The catalog in which the plan's indexes were last seen ready. */
  private Catalog catalog = Catalog.EMPTY;

  private QueryRun(Scope scope, Query query, Supplier<Call> steps, boolean inTransaction) {
    this.scope = scope;
    this.query = query;
    this.steps = steps;
    this.inTransaction = inTransaction;
    scope.admitNamespace(query.namespace());
    this.plan = plan().on(scope.backend(), steps, this::slotted);
    scope.classes().admit(query, scope);
  }

  public static QueryRun of(Scope scope, Query query) {
    return new QueryRun(scope, query, scope.steps(), false);
  }

  /** A query that uses strong indexes only, and sees the writes; a null stands for a delete. */
  public static QueryRun inTransaction(
      Scope scope, Query query, Call call, Map<Key, @Nullable Entity> writes) {
    QueryRun run = new QueryRun(scope, query, () -> call, true);
    run.source = run.source.overlaidWith(writes);
    run.layered = true;
    return run;
  }

  /** Whether the entity is a result, whatever the limit and offset. */
  public boolean matches(Entity entity) {
    return plan.branches().stream().anyMatch(branch -> branch.matches(entity));
  }

  private Plan plan() {
    if (inKeyOrder()) {
      Plan unindexed = new Planner(query, property -> null).plan(List.of());
      if (unindexed != null) {
        return unindexed;
      }
    }
    Call call = steps.get();
    catalog = scope.lease().current(call).catalog();
    Plan found = new Planner(query, this::typeOf).plan(readyIndexes());
    if (found != null) {
      return found;
    }
    catalog = scope.lease().refresh(call).catalog();
    Planner planner = new Planner(query, this::typeOf);
    found = planner.plan(readyIndexes());
    return found != null ? found : planWithoutIndex(planner);
  }

  /** Whether the query names no property, so that it may need no catalog. */
  private boolean inKeyOrder() {
    for (Query branch : query.branches()) {
      for (Filter filter : branch.filters()) {
        if (!filter.property().equals(Query.KEY)) {
          return false;
        }
      }
    }
    return true;
  }

  private Plan planWithoutIndex(Planner planner) {
    List<Index> declared = new ArrayList<>(catalog.indexes(kind()));
    scope.schema().indexes().stream()
        .filter(index -> index.kind().equals(query.kind()))
        .forEach(declared::add);
    declared.removeIf(index -> inTransaction && index.isEventual());
    Plan pending = planner.plan(declared);
    if (pending != null) {
      throw notReady(
          pending.indexes().stream().filter(index -> !isReady(index)).findFirst().orElseThrow());
    }
    List<Index> missing = planner.missing(declared);
    IndexRecorder recorder =
        scope
            .options()
            .indexRecorder()
            .orElseThrow(() -> new MissingIndexException(missing.get(0)));
    missing.forEach(recorder::record);
    missing.forEach(index -> declared.add(index.reversible()));
    source = source.withoutIndexes();
    layered = true;
    return requireNonNull(planner.plan(declared));
  }

  private KindName kind() {
    return new KindName(query.namespace(), query.kind());
  }

  private List<Index> readyIndexes() {
    List<Index> ready = catalog.readyIndexes(kind());
    return inTransaction ? ready.stream().filter(index -> !index.isEventual()).toList() : ready;
  }

  private boolean isReady(Index index) {
    return catalog.entry(index).filter(entry -> entry.state() == Catalog.State.READY).isPresent();
  }

  private static IndexNotReadyException notReady(Index index) {
    return new IndexNotReadyException(
        index
            + " is not ready, so the query would miss results. applySchema() builds it, and returns when it is ready.");
  }

  private @Nullable ValueType typeOf(String property) {
    ValueType type = scope.schema().types(query.kind()).get(property);
    return type != null ? type : catalog.types(kind()).get(property);
  }

  private ScanResult scan(Scan scan) {
    return read(scan, call -> scope.backend().scan(scan, call));
  }

  private Range slotted(Range range) {
    Index index = range.index();
    return index == null || !index.isEventual() || layered
        ? range
        : range.inSlot(catalog.entry(index).orElseThrow(() -> notReady(index)).slot());
  }

  /** Reads from an index, and then makes sure that it was not dropped meanwhile. */
  private <T> T read(Scan scan, Function<Call, T> read) {
    Call call = steps.get();
    if (call.expired()) {
      throw new DeadlineExceededException(null);
    }
    T result = Reads.retrying(call, () -> read.apply(call));
    Index index = scan.range().index();
    if (index != null) {
      catalog = scope.lease().latest(call);
      if (!isReady(index)) {
        throw notReady(index);
      }
    }
    return result;
  }

  public QueryPlan explain() {
    return plan.explain();
  }

  public Page<Entity> page(int size, @Nullable Cursor cursor) {
    if (size < 1) {
      throw new InvalidQueryException("A page needs a size of at least 1, not " + size);
    }
    return ResultPage.read(plan, source, wantsKeysOnly(), size, cursor);
  }

  public Stream<Entity> stream() {
    return stream(wantsKeysOnly(), Results::entity);
  }

  public Stream<Versioned<Entity>> streamVersioned() {
    return stream(false, results -> new Versioned<>(results.entity(), results.row().version()));
  }

  public long count() {
    Range range = plan.onlyScan();
    Scan scan = range == null ? null : range.scan();
    if (scan != null && !scan.isEmpty() && !layered && query.limit() == Long.MAX_VALUE) {
      OptionalLong counted = read(scan, call -> scope.backend().count(scan, call));
      if (counted.isPresent()) {
        return Math.max(0, counted.getAsLong() - query.offset());
      }
    }
    return stream(true, Results::row).count();
  }

  public Sum sum(String property) {
    Projection only = new Projection(List.of(property));
    Sum sum = new Sum();
    stream(false, results -> plan.isDistinct() ? results.entity() : results.row().entity())
        .forEach(
            entity -> sum.add((entity.has(property) ? entity : only.select(entity)).get(property)));
    return sum;
  }

  /** A distinct query takes its values from the positions. */
  private boolean wantsKeysOnly() {
    return plan.isDistinct() || query.projection().filter(List::isEmpty).isPresent();
  }

  private <T> Stream<T> stream(boolean keysOnly, Function<Results, T> item) {
    long wanted = query.limit() > BranchRows.MAX_BATCH ? OPEN_ENDED : query.limit();
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<T>(
            Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL) {
          private @Nullable Results results;
          private long left = query.limit();

          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            if (left > 0 && results == null) {
              results = Results.pastOffset(plan, source, keysOnly, wanted);
            }
            if (left == 0 || results == null || !results.advance()) {
              left = 0;
              return false;
            }
            left--;
            action.accept(item.apply(results));
            return true;
          }
        },
        false);
  }
}
