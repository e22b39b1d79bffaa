package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Sort;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.ValueList;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Merges the branches of a plan into its results, before any offset and limit. Not thread-safe. */
final class Results {
  /** The most requests that one union has in flight. */
  private static final int SIDE_BY_SIDE = 32;

  /** An offset worth a request of its own, which reads only keys. */
  private static final int LONG_OFFSET = 100;

  /** A branch's next result. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Head(BranchRows rows, byte[] position) {}

  private final Plan plan;
  private final Reading reading;
  private final BatchSizes sizes;
  private final @Nullable Projection projection;
  private final List<BranchRows> branches = new ArrayList<>(1);
  private final PriorityQueue<Head> heads;

  /** The branches that have no head: all at first, and then the one that gave the last result. */
  private List<BranchRows> headless = branches;

  private BranchRows current;

  /** In a union or a distinct query, the position up to which results were given. */
  private byte @Nullable [] given;

  /** The results past a position, or all with null, of which the caller expects to take so many. */
  Results(Reading reading, byte @Nullable [] after, long wanted) {
    this.plan = reading.plan();
    this.reading = reading;
    this.sizes = new BatchSizes(plan, wanted, reading.helpers() != null);
    this.projection = plan.query().projection().map(Projection::new).orElse(null);
    this.heads =
        new PriorityQueue<>(
            plan.branches().size(), (a, b) -> reading.compare(a.position, b.position));
    this.given = after;
    RowFilter filter = new RowFilter(plan);
    for (Branch branch : plan.branches()) {
      BranchRows rows = new BranchRows(branch, reading, sizes, filter);
      branches.add(rows);
      if (after != null) {
        rows.skipTo(after);
      }
    }
    this.current = branches.get(0);
    Executor helpers = reading.helpers();
    if (helpers != null && branches.size() > 1) {
      new Parallel(helpers).forEach(branches, SIDE_BY_SIDE, rows -> rows.fetch(null));
    }
  }

  /** The results past the query's offset, of which the caller expects to take so many. */
  static Results pastOffset(Reading reading, long wanted) {
    long offset = reading.plan().query().offset();
    if (offset >= LONG_OFFSET && !reading.isKeysOnly() && reading.plan().isOneRange()) {
      Results keys = new Results(reading.onlyKeys(), null, offset);
      return keys.skip(offset) ? new Results(reading, keys.position(), wanted) : keys;
    }
    Results results =
        new Results(reading, null, wanted + Math.min(offset, Long.MAX_VALUE - wanted));
    results.skip(offset);
    return results;
  }

  /**
   * The results within the query's offset and limit. Nothing is read before the first is asked for.
   */
  static <T> Stream<T> stream(Reading reading, Function<Results, T> item) {
    long limit = reading.plan().query().limit();
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<T>(
            Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL) {
          private @Nullable Results results;
          private long left = limit;

          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            if (left == 0) {
              return false;
            }
            results =
                results == null
                    ? pastOffset(reading, limit > BatchSizes.MOST ? Long.MAX_VALUE : limit)
                    : results;
            if (!results.advance()) {
              return false;
            }
            left--;
            action.accept(item.apply(results));
            return true;
          }
        },
        false);
  }

  /** Moves to the next result; false at the end. */
  boolean advance() {
    boolean found = isPlain() ? current.advance() : advanceToLeastHead();
    sizes.noteGiven();
    return found;
  }

  /** Whether the results are those of one branch, as they come. */
  private boolean isPlain() {
    return branches.size() == 1 && !plan.isDistinct();
  }

  private boolean advanceToLeastHead() {
    while (true) {
      for (BranchRows rows : headless) {
        if (given != null) {
          rows.skipTo(given);
        }
        if (rows.advance()) {
          heads.add(new Head(rows, rows.position()));
        }
      }
      Head head = heads.poll();
      if (head == null) {
        return false;
      }
      current = head.rows;
      headless = List.of(current);
      if (isNew(head.position)) {
        Ordering order = plan.ordering();
        given =
            plan.isDistinct()
                ? OrderedBytes.pastValues(head.position, 0, order.sorts(), order.distinct())
                : head.position;
        return true;
      }
    }
  }

  /**
   * Skips the first results, which the backend may do for a single range; false if they ran out.
   */
  private boolean skip(long count) {
    boolean skipped =
        count > 0 && isPlain() && plan.isOneRange() && current.fetch(new Scan.Skip(count)) != null;
    for (long i = 0; i < count && !skipped; i++) {
      if (!advance()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Passes on a property's numbers in the first results, for as long as the backend gives them
   * without rows.
   */
  void takeNumbers(String property, Consumer<Number> action) {
    Scan.Numbers shortcut = new Scan.Numbers(property);
    for (List<Number> numbers; (numbers = current.fetch(shortcut)) != null; ) {
      numbers.forEach(action);
    }
  }

  Row row() {
    return current.row();
  }

  /** The position from which to resume after the current result. */
  byte[] position() {
    return isPlain() ? current.position() : requireNonNull(given);
  }

  /** The current result, projected as the query asks. */
  Entity entity() {
    Entity whole = row().entity();
    if (projection == null) {
      return whole;
    }
    return plan.isDistinct()
        ? projection.distinct(
            whole.key(), plan.ordering(), current.branch.conditions, current.position())
        : projection.select(whole);
  }

  private boolean isNew(byte[] position) {
    if (given != null && reading.compare(position, given) <= 0) {
      return false;
    }
    // Only a list can give an entity another position in another branch.
    return plan.isDistinct()
        || !sortsByList(row().entity())
        || plan.branches().stream()
            .noneMatch(
                other -> other != current.branch && other.returnsBefore(row().entity(), position));
  }

  private boolean sortsByList(Entity entity) {
    for (Sort sort : plan.ordering().sorts()) {
      if (Values.indexed(entity, sort.property()) instanceof ValueList) {
        return true;
      }
    }
    return false;
  }
}
