package dev.kindred.internal.query;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.Schema;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Scan;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One query, planned and ready to be read as a page, a stream, a count or a sum. The comment of
 * this package follows a page through its classes.
 */
public final class QueryRun {
  private final Scope scope;
  private final Query query;
  private final Supplier<Call> steps;
  private final Plan plan;
  private final Reading reading;

  /** With {@code writes}, the query is part of a transaction. */
  private QueryRun(
      Scope scope, Query given, Supplier<Call> steps, @Nullable Map<Key, @Nullable Entity> writes) {
    this.scope = scope;
    this.query = scope.admit(given);
    this.steps = steps;
    this.plan =
        new PlanFinder(scope, query, steps, index -> writes == null || !index.isEventual()).plan();
    scope.classes().admit(query, scope);
    RowSource source = new BackendRows(scope, steps);
    source = plan.indexed() ? source : source.withoutIndexes();
    source = writes == null ? source : source.overlaidWith(writes);
    this.reading =
        Reading.of(
            plan, source, scope.backend().traits().roundTrips() ? scope.threads().helpers() : null);
  }

  public static QueryRun of(Scope scope, Query query) {
    return new QueryRun(scope, query, scope.steps(), null);
  }

  /** A query that uses strong indexes only, and sees the writes; a null stands for a delete. */
  public static QueryRun inTransaction(
      Scope scope, Query query, Call call, Map<Key, @Nullable Entity> writes) {
    return new QueryRun(scope, query, () -> call, writes);
  }

  /** The indexes that the query needs beyond those of the schema. */
  public static List<Index> missingIndexes(Query query, Schema schema) {
    List<Index> declared = schema.indexes(query.kind());
    Planner planner = new Planner(query, property -> null, ranges -> ranges, false);
    return planner.plan(declared) == null ? planner.missing(declared) : List.of();
  }

  /** The query as the view means it. */
  Query query() {
    return query;
  }

  /** Whether the entity is a result, whatever the limit and offset. */
  public boolean matches(Entity entity) {
    return plan.branches().stream().anyMatch(branch -> branch.matches(entity));
  }

  public QueryPlan explain() {
    return plan.explain();
  }

  public Page<Entity> page(int size, @Nullable Cursor cursor) {
    if (size < 1) {
      throw new InvalidQueryException("A page needs a size of at least 1, not " + size);
    }
    return new Pages(projected(), new Cursors(plan, scope, steps)).read(size, cursor);
  }

  public Stream<Entity> stream() {
    return Results.stream(projected(), Results::entity);
  }

  public Stream<Versioned<Entity>> streamVersioned() {
    return Results.stream(
        reading, results -> new Versioned<>(results.entity(), results.row().version()));
  }

  public long count() {
    if (readsOneRangeToItsEnd()) {
      Scan scan = plan.branches().get(0).ranges.get(0).scan();
      OptionalLong counted = scan.isEmpty() ? OptionalLong.of(0) : reading.source().count(scan);
      if (counted.isPresent()) {
        return Math.max(0, counted.getAsLong() - query.offset());
      }
    }
    return Results.stream(reading.onlyKeys(), Results::row).count();
  }

  public Sum sum(String property) {
    Projection only = new Projection(List.of(property));
    Reading summed = reading.only(List.of(property));
    Sum sum = new Sum();
    Consumer<Entity> add =
        entity -> sum.add((entity.has(property) ? entity : only.select(entity)).get(property));
    if (readsOneRangeToItsEnd() && query.offset() == 0 && !property.contains(".")) {
      Results results = new Results(summed, null, Long.MAX_VALUE);
      results.takeNumbers(property, sum::add);
      while (results.advance()) {
        add.accept(results.row().entity());
      }
    } else {
      Results.stream(
              summed, results -> plan.isDistinct() ? results.entity() : results.row().entity())
          .forEach(add);
    }
    return sum;
  }

  private boolean readsOneRangeToItsEnd() {
    return plan.isOneRange() && !plan.isDistinct() && query.limit() == Long.MAX_VALUE;
  }

  /** A distinct query takes its values from the positions, so it needs no entities either. */
  private Reading projected() {
    return plan.isDistinct()
        ? reading.onlyKeys()
        : query.projection().map(reading::only).orElse(reading);
  }

  /** The error for a query on an index that is being built or dropped. */
  public static IndexNotReadyException notReady(Index index) {
    return new IndexNotReadyException(
        index
            + " is not ready, so the query would miss results. applySchema() builds it, and returns when it is ready.");
  }
}
