package dev.kindred.internal.query;

import java.util.concurrent.atomic.AtomicLong;

/** Decides how many rows each branch of a plan asks for, from how many results are still wanted. */
final class BatchSizes {
  static final int MOST = 1_000;

  /** The first batch of a query that has no limit. */
  private static final int OPEN_ENDED = 250;

  private final boolean roundTrips;
  private final boolean distinct;
  private final int branches;
  private final long wanted;
  private final int usual;
  private final AtomicLong read = new AtomicLong();
  private long taken;
  private long given;

  /** {@code wanted} is {@link Long#MAX_VALUE} if the caller may take all results. */
  BatchSizes(Plan plan, long wanted, boolean roundTrips) {
    this.roundTrips = roundTrips;
    this.distinct = plan.isDistinct();
    this.branches = plan.branches().size();
    this.wanted = wanted;
    this.usual = wanted == Long.MAX_VALUE ? OPEN_ENDED : (int) Math.max(1, Math.min(wanted, MOST));
  }

  /** Notes rows that have come from the backend. Any thread may call this. */
  void noteRead(int rows) {
    read.addAndGet(rows);
  }

  /** Notes a row that has been looked at. */
  void noteTaken() {
    taken++;
  }

  /** Notes a row that was a result. */
  void noteGiven() {
    given++;
  }

  /** The branches of a wide union start with half of the rows that they may read together. */
  int first() {
    return isRationed() ? (int) Math.min(usual, 3 * (wanted - 1) / (2L * branches) + 1) : usual;
  }

  /** The size that follows a batch with this limit, of which so many rows were results. */
  int next(int limit, int rows, int results) {
    long left = wanted - given;
    long size = 2L * limit;
    if (isRationed() && left > 0) {
      // One row is kept back for each later result. Rows that were no results are not counted.
      long spare = 3 * (wanted - 1) + branches - read.get() - (left - 1);
      size = Math.max(Math.min(left, spare), Math.min(size, taken - given));
    } else if (!distinct && left > 0 && wanted <= MOST && BranchRows.isRich(rows, results)) {
      // At the last batch's yield, this gives the results that are left, and half as many again.
      size = Math.max(usual, left * rows * 3 / (2L * results) + 1);
    }
    // A distinct query seeks past each run of equal values, so long batches would be wasted.
    return (int)
        Math.max(1, Math.min(size, distinct ? Math.min(2 * usual, 100) : Math.max(usual, 500)));
  }

  /**
   * A union reads at most three times the page, and one more row for each branch. Up to three
   * branches can each have a whole page, where that saves round trips.
   */
  private boolean isRationed() {
    return branches > (roundTrips ? 3 : 1) && wanted <= Integer.MAX_VALUE;
  }
}
