package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.StoreException;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the results of one branch in order.
 *
 * <p>Several scans are merged by taking turns. Each holds all results in the same order, and a row
 * brings its whole entity, which can be tested against the others; so every batch goes on from
 * where the last one ended, and the sparsest index sets the pace. A scan keeps its turn for as long
 * as its batches are rich in results.
 */
final class BranchRows {
  static final int MAX_BATCH = 1_000;

  /** A batch is rich if at least one row in so many is a result. */
  private static final int RICH = 8;

  private final Branch branch;
  private final Results.Reading reading;
  private Range scan;
  private int turn = -1;
  private int batchSize;
  private List<Row> rows = List.of();
  private int next;
  private boolean exhausted;

  /** Whether values have lately repeated, without which seeking is slower than reading on. */
  private boolean repeats;

  /** The results found in the current batch, and in all. */
  private int inBatch;

  private long found;

  /** The plan's position up to which scans have read or need not read; null at the start. */
  private byte @Nullable [] after;

  private @Nullable Row current;

  BranchRows(Branch branch, Results.Reading reading) {
    this.branch = branch;
    this.reading = reading;
    this.scan = branch.ranges.get(0);
    this.batchSize = reading.firstBatch;
  }

  /** Reads nothing more up to a position of the plan. Some rows already fetched may still come. */
  void skipTo(byte[] position) {
    if (after == null || reading.compare(position, after) > 0) {
      after = position;
      if (!exhausted && next < rows.size()) {
        // The rest of the batch lies before the position, and was read in vain.
        next = rows.size();
        repeats = true;
        batchSize = reading.seeksCheaply ? reading.firstBatch : batchSize;
      }
    }
  }

  /** Moves to the next result; false at the end. */
  boolean advance() {
    while (next < rows.size() || fetch()) {
      Row row = rows.get(next++);
      if (branch.inOtherScans(scan, row.entity())
          && (row.sole() || verified(row))
          && passes(row.entity())) {
        current = row;
        inBatch++;
        found++;
        return true;
      }
    }
    return false;
  }

  Row row() {
    return requireNonNull(current);
  }

  /** The current row's position in the plan. */
  byte[] position() {
    return branch.toPlan(scan, row().position());
  }

  Branch branch() {
    return branch;
  }

  /** An entity counts at its first entry only, so it appears once, however the pages fall. */
  private boolean verified(Row row) {
    if (next > 1
        && Arrays.equals(rows.get(next - 2).position(), row.position())
        && current != null
        && Arrays.equals(current.position(), row.position())) {
      return false;
    }
    return reading.positions().counts(scan, row);
  }

  private boolean passes(Entity entity) {
    if (branch.conditions.keyTest != null && !branch.admitsKey(entity.key())) {
      return false;
    } else if (branch.predicate == null || branch.predicate.test(entity)) {
      return true;
    }
    reading.countRejected();
    return false;
  }

  private boolean fetch() {
    while (!exhausted) {
      adapt();
      scan = branch.ranges.get(turn % branch.ranges.size());
      Scan batch = nextBatch();
      if (batch == null || batch.isEmpty()) {
        exhausted = true;
        break;
      }
      ScanResult result = reading.source.scan(batch);
      byte[] resume = result.resumeAfter();
      if (resume == null || !batch.includes(resume)) {
        exhausted = resume == null || isPast(batch, resume);
        if (!exhausted) {
          throw new StoreException(
              "The backend's scan of " + scan.kind().kind() + " did not advance");
        }
      } else {
        after = branch.toPlan(scan, resume);
      }
      repeats &= batchSize < reading.largestBatch;
      batchSize = Math.min(batchSize * (batch.isDistinct() ? 8 : 2), reading.largestBatch);
      rows = result.rows();
      next = 0;
      inBatch = 0;
      if (!rows.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Chooses the next batch's scan and size by the yield of the last. */
  private void adapt() {
    if (inBatch == 0 || inBatch * RICH < rows.size()) {
      turn++;
    } else if (found < reading.firstBatch && !reading.everyEntry) {
      // Half as many again as should give the results that are still wanted.
      long enough = (reading.firstBatch - found) * rows.size() * 3 / (2L * inBatch) + 1;
      batchSize = (int) Math.min(Math.max(enough, reading.firstBatch), reading.largestBatch);
    }
  }

  private static boolean isPast(Scan batch, byte[] position) {
    return batch.order().compare(position, batch.isBackward() ? batch.lower() : batch.upper()) >= 0;
  }

  /** The scan from {@link #after}, or null if the whole branch lies before that. */
  private @Nullable Scan nextBatch() {
    byte[] from = null;
    if (after != null) {
      int leadEnd = branch.leadEnd(after);
      int order = reading.compare(Arrays.copyOf(after, leadEnd), branch.lead);
      if (order == 0 && leadEnd < after.length) {
        from = Branch.swap(after, leadEnd, scan.prefix());
      } else if (reading.compare(after, branch.lead) > 0) {
        return null;
      }
    }
    Scan batch = scan.scan().batch(from, batchSize);
    batch = reading.reverse ? batch.backward() : batch;
    batch = reading.keysOnly ? batch.keysOnly() : batch;
    return repeats && reading.distinctHint > 0 ? batch.distinctOn(reading.distinctHint) : batch;
  }
}
