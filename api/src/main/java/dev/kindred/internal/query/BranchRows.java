package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.StoreException;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the results of one branch in order, a batch at a time.
 *
 * <p>Several ranges are merged by taking turns. Each holds all results in the same order, and a row
 * brings its whole entity, which can be tested against the others. So every batch goes on from
 * where the last one ended, and a range keeps its turn for as long as its batches are rich in
 * results.
 */
final class BranchRows {
  final Branch branch;
  private final Reading reading;
  private final BatchSizes sizes;
  private final RowFilter filter;

  private int turn;
  private Range range;
  private int limit;
  private List<Row> rows = List.of();
  private int next;
  private int resultsInBatch;
  private boolean started;
  private boolean exhausted;

  /** The plan's position up to which the ranges have been read; null at the start. */
  private byte @Nullable [] after;

  private @Nullable Row current;

  BranchRows(Branch branch, Reading reading, BatchSizes sizes, RowFilter filter) {
    this.branch = branch;
    this.reading = reading;
    this.sizes = sizes;
    this.filter = filter;
    this.range = branch.ranges.get(0);
    this.limit = sizes.first();
    this.exhausted = branch.conditions.query.matchesNothing();
  }

  /** Whether at least one row in eight was a result. */
  static boolean isRich(int rows, int results) {
    return results > 0 && results * 8 >= rows;
  }

  /** Reads nothing more up to a position of the plan. Some rows already fetched may still come. */
  void skipTo(byte[] position) {
    if (after == null || reading.compare(position, after) > 0) {
      after = position;
      if (!exhausted && next < rows.size()) {
        // The rest of the batch was read in vain. Where a scan costs little, risk less next time.
        next = rows.size();
        limit = reading.helpers() == null ? 1 : limit;
      }
    }
  }

  /** Moves to the next result; false at the end. */
  boolean advance() {
    while (next < rows.size() || !exhausted) {
      if (next == rows.size()) {
        fetch(null);
        continue;
      }
      Row row = rows.get(next++);
      sizes.noteTaken();
      // A backend whose entries lag may hold one of them twice.
      boolean repeated =
          !row.sole()
              && current != null
              && next > 1
              && Arrays.equals(current.position(), row.position());
      if (!repeated && filter.passes(branch, range, row)) {
        current = row;
        resultsInBatch++;
        return true;
      }
    }
    return false;
  }

  Row row() {
    return requireNonNull(current);
  }

  /** The plan's position of the last result. */
  byte[] position() {
    return current == null ? requireNonNull(after) : branch.toPlan(range, current.position());
  }

  /**
   * Reads the next batch. Returns the numbers of the rows that were passed over, if the backend
   * took the shortcut.
   */
  @Nullable List<Number> fetch(Scan.@Nullable Shortcut shortcut) {
    if (started) {
      range =
          branch.ranges.get(
              (isRich(rows.size(), resultsInBatch) ? turn : ++turn) % branch.ranges.size());
      limit = Math.min(sizes.next(limit, rows.size(), resultsInBatch), mostAfterLargeEntities());
    }
    started = true;
    Scan scan = exhausted ? null : nextScan();
    ScanResult result =
        scan == null || scan.isEmpty() ? ScanResult.end(List.of()) : ask(scan, shortcut);
    ScanResult.Passed passed = result.passed();
    byte[] resume = passed != null ? passed.upTo() : result.resumeAfter();
    if (scan != null && resume != null && scan.includes(resume)) {
      after = branch.toPlan(range, resume);
    } else if (scan == null || resume == null || isPast(scan, resume)) {
      exhausted = true;
    } else {
      throw new StoreException("The backend's scan of " + range.kind().kind() + " did not advance");
    }
    rows = result.rows();
    next = 0;
    resultsInBatch = 0;
    sizes.noteRead(rows.size());
    return passed == null ? null : passed.numbers();
  }

  private ScanResult ask(Scan scan, Scan.@Nullable Shortcut shortcut) {
    ScanResult result = reading.source().scan(shortcut == null ? scan : scan.offering(shortcut));
    boolean lostByALayer =
        result.passed() == null && Arrays.equals(result.resumeAfter(), new byte[0]);
    return lostByALayer ? reading.source().scan(scan) : result;
  }

  /** A server may read all the rows that it is asked for, and only then cut them by their bytes. */
  private int mostAfterLargeEntities() {
    long bytes = rows.size() < limit ? rows.stream().mapToLong(Row::bytes).sum() : 0;
    return bytes > reading.bytes() / 2 ? rows.size() + 1 : Integer.MAX_VALUE;
  }

  private static boolean isPast(Scan scan, byte[] position) {
    return scan.order().compare(position, scan.isBackward() ? scan.lower() : scan.upper()) >= 0;
  }

  /** The scan from {@link #after}, or null if the whole branch lies before that. */
  private @Nullable Scan nextScan() {
    byte[] from = null;
    if (after != null) {
      int leadEnd = branch.leadEnd(after);
      if (leadEnd < after.length
          && reading.compare(Arrays.copyOf(after, leadEnd), branch.lead) == 0) {
        from = Branch.swap(after, leadEnd, range.prefix());
      } else if (reading.compare(after, branch.lead) > 0) {
        return null;
      }
    }
    return reading.scan(range).batch(from, limit);
  }
}
