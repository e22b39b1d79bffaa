package dev.kindred.internal.query;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.support.Text;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides which rows are results, and keeps one call to its scan budget. An entity with a list
 * comes once for each element in the range, so its positions are worked out once and remembered.
 * Not thread-safe.
 */
final class RowFilter {
  /** Bounds the memory of one call. */
  private static final int MAX_POSITIONS = 50_000;

  /** So few positions are as quick to work out again. */
  private static final int FEW = 4;

  /**
   * Ranges compare by identity. A version's token is kept, as its hint may hold the whole entity.
   */
  private record Seen(Range range, Key key, String version) {}

  private final Plan plan;
  private final Map<Seen, List<byte[]>> known = new HashMap<>();
  private int held;
  private long rejected;

  RowFilter(Plan plan) {
    this.plan = plan;
  }

  /** Whether a row from one of a branch's ranges is a result of that branch. */
  boolean passes(Branch branch, Range range, Row row) {
    Entity entity = row.entity();
    if (!branch.inOtherRanges(range, entity)
        || !(row.sole()
            || Collections.binarySearch(
                    counting(range, row), row.position(), Arrays::compareUnsigned)
                >= 0)
        || !branch.admitsKey(entity.key())) {
      return false;
    } else if (branch.predicate == null || branch.predicate.test(entity)) {
      return true;
    } else if (++rejected > plan.query().scanBudget()) {
      throw new LimitExceededException(
          Text.format(
              "The predicate of the query on %s rejected more than its scan budget of %,d entities. Narrow the query with an index, or raise scanBudget(...).",
              plan.query().kind(), plan.query().scanBudget()));
    }
    return false;
  }

  /**
   * The positions at which an entity counts: only its first, so that it appears once, unless the
   * query is distinct.
   */
  private List<byte[]> counting(Range range, Row row) {
    Seen seen = new Seen(range, row.entity().key(), row.version().token());
    List<byte[]> positions = known.get(seen);
    if (positions == null) {
      positions = range.positions(row.entity());
      boolean many = positions.size() > FEW;
      if (!plan.isDistinct() && positions.size() > 1) {
        positions = List.of(positions.get(0));
      }
      if (many) {
        if (held + positions.size() > MAX_POSITIONS) {
          known.clear();
          held = 0;
        }
        known.put(seen, positions);
        held += positions.size();
      }
    }
    return positions;
  }
}
