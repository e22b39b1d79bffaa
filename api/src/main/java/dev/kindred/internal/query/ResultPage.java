package dev.kindred.internal.query;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.Page;
import dev.kindred.spi.Range;
import dev.kindred.spi.support.CursorToken;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A page, whose cursors are encoded only when asked for.
 *
 * @param ordinal the number of results before the page
 * @param first the position to page back from, or null on the first page
 * @param last the position to page on from, or null on the last page
 */
@SuppressWarnings("ArrayRecordComponent")
record ResultPage(
    Plan plan, List<Entity> items, long ordinal, byte @Nullable [] first, byte @Nullable [] last)
    implements Page<Entity> {

  static Page<Entity> read(
      Plan plan, RowSource source, boolean keysOnly, int size, @Nullable Cursor cursor) {
    CursorToken from = cursor == null ? null : Cursors.open(plan, cursor);
    Page<Entity> before =
        from != null && from.backward() ? backward(plan, source, keysOnly, size, from) : null;
    return before != null
        ? before
        : forward(plan, source, keysOnly, size, from == null || from.backward() ? null : from);
  }

  private static Page<Entity> forward(
      Plan plan, RowSource source, boolean keysOnly, int size, @Nullable CursorToken from) {
    long ordinal = from == null ? 0 : from.ordinal();

    long allowed = plan.query().limit() - ordinal;
    int count = (int) Math.max(0, Math.min(size, allowed));
    long wanted = count + (allowed > count ? 1L : 0L);
    Results results = null;
    if (count > 0) {
      results =
          from == null
              ? Results.pastOffset(plan, source, keysOnly, wanted)
              : new Results(
                  plan,
                  new Results.Reading(plan, source, false, keysOnly, wanted),
                  from.position());
    }
    List<Entity> items = new ArrayList<>(Math.min(count, BranchRows.MAX_BATCH));
    byte[] first = from == null ? null : Cursors.END;
    byte[] last = null;
    if (results != null) {
      while (items.size() < count && results.advance()) {
        first = from != null && items.isEmpty() ? results.position() : first;
        items.add(results.entity());
      }
      if (items.size() == count && allowed > count) {
        byte[] position = results.position();
        last = results.advance() ? position : null;
      }
    }
    return new ResultPage(plan, Collections.unmodifiableList(items), ordinal, first, last);
  }

  /** The page before a cursor, or null if nothing is left there. */
  private static @Nullable Page<Entity> backward(
      Plan plan, RowSource source, boolean keysOnly, int size, CursorToken from) {
    requireReversible(plan);
    // Only the ordinal can tell where the results skipped by an offset begin.
    long allowed = plan.query().offset() > 0 ? from.ordinal() : Long.MAX_VALUE;
    boolean fromEnd = Arrays.equals(from.position(), Cursors.END);
    Results results =
        new Results(
            plan,
            new Results.Reading(plan, source, true, keysOnly, size + 1L),
            fromEnd ? null : from.position());
    long count = Math.min(size, allowed);
    List<Entity> items = new ArrayList<>();
    byte[] first = null;
    byte[] last = null;
    while (items.size() < count && results.advance()) {
      first = results.position();
      last = items.isEmpty() && !fromEnd ? first : last;
      items.add(results.entity());
    }
    if (items.isEmpty()) {
      return null;
    }
    Collections.reverse(items);
    boolean more = items.size() == count && allowed > count && results.advance();
    long ordinal = more ? Math.max(0, from.ordinal() - items.size()) : 0;
    // What followed when the cursor was made may be gone by now.
    boolean followed =
        last != null
            && ordinal + items.size() < plan.query().limit()
            && new Results(plan, new Results.Reading(plan, source, false, true, 1), last).advance();
    return new ResultPage(
        plan,
        Collections.unmodifiableList(items),
        ordinal,
        more ? first : null,
        followed ? last : null);
  }

  private static void requireReversible(Plan plan) {
    if (plan.isDistinct()) {
      throw new InvalidQueryException("A distinct query cannot be paged backwards");
    }
    for (Branch branch : plan.branches()) {
      for (Range scan : branch.ranges) {
        Index index = scan.index();
        if (index == null) {
          throw new InvalidQueryException(
              "Paging backwards needs a reversible index, and this query runs in key order without one. Sort by a property that has one.");
        } else if (!index.isReversible()) {
          throw new InvalidQueryException(
              "Paging backwards needs a reversible index: declare " + index.reversible());
        }
      }
    }
  }

  @Override
  public Optional<Cursor> next() {
    return last == null
        ? Optional.empty()
        : Optional.of(Cursors.create(plan, false, ordinal + items.size(), last));
  }

  @Override
  public Optional<Cursor> previous() {
    requireReversible(plan);
    return first == null
        ? Optional.empty()
        : Optional.of(Cursors.create(plan, true, ordinal, first));
  }

  @Override
  public String toString() {
    return "Page" + items;
  }
}
