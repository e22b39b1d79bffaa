package dev.kindred.spi;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a scan, and why it stopped.
 *
 * @param resumeAfter null if the range is exhausted; else the position up to which it was read
 * @param skipped see {@link #skippedTo}
 */
@SuppressWarnings("ArrayRecordComponent")
public record ScanResult(List<Row> rows, byte @Nullable [] resumeAfter, boolean skipped) {
  public ScanResult(List<Row> rows, byte @Nullable [] resumeAfter) {
    this(rows, resumeAfter, false);
  }

  /**
   * No rows, as exactly {@link Scan#skip()} of them were passed over, the last at this position. A
   * backend may answer so only if all of those were {@link Row#sole()}.
   */
  public static ScanResult skippedTo(byte[] position) {
    return new ScanResult(List.of(), position, true);
  }

  /** The range holds nothing after these rows. */
  public static ScanResult end(List<Row> rows) {
    return new ScanResult(rows, null);
  }

  /**
   * Stopped by the limit or by the server, perhaps with no rows. The position must have advanced.
   */
  public static ScanResult stoppedAt(List<Row> rows, byte[] position) {
    return new ScanResult(rows, position);
  }

  /** Stopped at the last of the rows, of which there is at least one. */
  public static ScanResult stoppedAfter(List<Row> rows) {
    return stoppedAt(rows, rows.get(rows.size() - 1).position());
  }

  /** Takes rows, which are in the scan's order, until the scan is full or they end. */
  public static ScanResult collect(Iterator<Row> inOrder, Scan scan) {
    List<Row> rows = new ArrayList<>();
    for (long bytes = 0; !scan.isFull(rows.size(), bytes); ) {
      if (!inOrder.hasNext()) {
        return end(rows);
      }
      Row row = inOrder.next();
      rows.add(row);
      bytes += row.bytes();
    }
    return stoppedAfter(rows);
  }
}
