package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.LimitExceededException;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.spi.Interleaving;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.ValueList;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Reads the results of a plan in order, before any offset and limit. Not thread-safe. */
final class Results {
  /** How the branches of one call read, and what they have spent of the scan budget. */
  static final class Reading {
    final RowSource source;
    final boolean reverse;
    final boolean keysOnly;
    final boolean everyEntry;

    /**
     * Whether to read little after each seek of a distinct query, as a scan takes no round trip.
     */
    final boolean seeksCheaply;

    /** See {@link Scan#distinctOn}. Any test above the backend would need the rows it skips. */
    final int distinctHint;

    final boolean interleaved;
    final int firstBatch;
    final int largestBatch;
    private final Query query;
    private final Comparator<byte[]> ascending;
    private long rejected;
    private @Nullable KnownPositions positions;

    /** {@code wanted} is the number of results that the caller expects to take. */
    Reading(Plan plan, RowSource source, boolean reverse, boolean keysOnly, long wanted) {
      this.source = source;
      this.reverse = reverse;
      this.keysOnly = keysOnly && plan.trustsOneScan();
      this.everyEntry = plan.isDistinct();
      this.distinctHint =
          everyEntry && !reverse && plan.trustsOneScan() ? plan.ordering().distinct() : 0;
      this.seeksCheaply = everyEntry && plan.embedded();
      int expected = (int) Math.max(1, Math.min(wanted, BranchRows.MAX_BATCH));
      this.firstBatch = seeksCheaply ? 2 : expected;
      // A distinct query seeks past each run of equal values, so longer batches would be wasted.
      this.largestBatch = everyEntry ? Math.min(expected * 2, 100) : Math.max(firstBatch, 500);
      this.query = plan.query();
      this.interleaved = plan.interleaved();
      this.ascending =
          interleaved ? Interleaving.order(0, plan.ordering().sorts()) : Arrays::compareUnsigned;
    }

    int compare(byte[] a, byte[] b) {
      return reverse ? ascending.compare(b, a) : ascending.compare(a, b);
    }

    /** Made on demand, since most rows need no check. */
    KnownPositions positions() {
      if (positions == null) {
        positions = new KnownPositions(everyEntry);
      }
      return positions;
    }

    void countRejected() {
      if (++rejected > query.scanBudget()) {
        throw new LimitExceededException(
            Text.format(
                "The predicate of the query on %s rejected more than its scan budget of %,d entities. Narrow the query with an index, or raise scanBudget(...).",
                query.kind(), query.scanBudget()));
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Head(BranchRows rows, byte[] position) {}

  /** An offset worth a request of its own, which reads only keys. */
  private static final int LONG_OFFSET = 100;

  private final Plan plan;
  private final Reading reading;
  private final @Nullable Projection projection;
  private final List<BranchRows> branches;
  private BranchRows current;

  /** Null until the first call of a union; a single query needs none. */
  private @Nullable PriorityQueue<Head> heads;

  /** In a union or a distinct query, the position up to which results were given. */
  private byte @Nullable [] given;

  Results(Plan plan, Reading reading, byte @Nullable [] after) {
    this.plan = plan;
    this.reading = reading;
    this.projection = plan.query().projection().map(Projection::new).orElse(null);
    this.branches = new ArrayList<>(plan.branches().size());
    for (Branch branch : plan.branches()) {
      branches.add(new BranchRows(branch, reading));
    }
    this.current = branches.get(0);
    this.given = after;
    if (after != null) {
      current.skipTo(after);
    }
  }

  /**
   * The results past the query's offset, of which the caller expects to take so many; null if the
   * offset passes the end.
   */
  static @Nullable Results pastOffset(Plan plan, RowSource source, boolean keysOnly, long wanted) {
    long offset = plan.query().offset();
    if (offset < LONG_OFFSET || keysOnly || !plan.trustsOneScan()) {
      long first = Math.min(offset, BranchRows.MAX_BATCH) + wanted;
      Results results = new Results(plan, new Reading(plan, source, false, keysOnly, first), null);
      return results.skip(offset) ? results : null;
    }
    Results skipped = new Results(plan, new Reading(plan, source, false, true, offset), null);
    return skipped.skip(offset)
        ? new Results(plan, new Reading(plan, source, false, false, wanted), skipped.position())
        : null;
  }

  /** Moves to the next result; false at the end, after which it must not be called again. */
  boolean advance() {
    if (branches.size() == 1) {
      return plan.isDistinct() ? advanceToNewValues() : current.advance();
    }
    PriorityQueue<Head> queue = heads;
    if (queue == null) {
      queue = new PriorityQueue<>((a, b) -> reading.compare(a.position, b.position));
      heads = queue;
      for (BranchRows rows : branches) {
        enqueue(queue, rows);
      }
    } else {
      enqueue(queue, current);
    }
    for (Head head = queue.poll(); head != null; head = queue.poll()) {
      current = head.rows;
      if (isNew(head.position)) {
        given = plan.isDistinct() ? pastDistinctValues(head.position) : head.position;
        return true;
      }
      enqueue(queue, current);
    }
    return false;
  }

  private boolean advanceToNewValues() {
    byte[] position;
    do {
      if (given != null) {
        current.skipTo(given);
      }
      if (!current.advance()) {
        return false;
      }
      position = current.position();
    } while (!isNew(position));
    given = pastDistinctValues(position);
    return true;
  }

  /** Skips results; false if they ran out. */
  private boolean skip(long count) {
    for (long i = 0; i < count; i++) {
      if (!advance()) {
        return false;
      }
    }
    return true;
  }

  Row row() {
    return current.row();
  }

  /** The position from which to resume after the current result. */
  byte[] position() {
    return plan.isDistinct() ? requireNonNull(given) : current.position();
  }

  /** The current result, projected as the query asks. */
  Entity entity() {
    Entity whole = row().entity();

    if (projection == null) {
      return whole;
    }
    return plan.isDistinct()
        ? projection.distinct(
            whole.key(), plan.ordering(), current.branch().conditions, current.position())
        : projection.select(whole);
  }

  private void enqueue(PriorityQueue<Head> queue, BranchRows rows) {
    if (given != null) {
      rows.skipTo(given);
    }
    if (rows.advance()) {
      queue.add(new Head(rows, rows.position()));
    }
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
                other ->
                    other != current.branch() && other.returnsBefore(row().entity(), position));
  }

  private boolean sortsByList(Entity entity) {
    for (Sort sort : plan.ordering().sorts()) {
      if (Values.indexed(entity, sort.property()) instanceof ValueList) {
        return true;
      }
    }
    return false;
  }

  private byte[] pastDistinctValues(byte[] position) {
    Ordering order = plan.ordering();
    return OrderedBytes.pastValues(position, 0, order.sorts(), order.distinct());
  }
}
