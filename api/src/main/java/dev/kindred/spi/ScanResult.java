package dev.kindred.spi;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a scan, and why it stopped.
 *
 * @param resumeAfter null if the range is exhausted; else the position up to which it was read
 * @param passed null unless the backend took a {@link Scan.Shortcut} that gives no rows
 */
@SuppressWarnings("ArrayRecordComponent")
public record ScanResult(List<Row> rows, byte @Nullable [] resumeAfter, @Nullable Passed passed) {
  /**
   * Rows that were passed over. The result around it has no rows and an empty position, so if a
   * layer rebuilds that without this part, the Store can tell, and asks again for the rows.
   *
   * @param upTo null if the range is exhausted
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Passed(List<Number> numbers, byte @Nullable [] upTo) {}

  public ScanResult(List<Row> rows, byte @Nullable [] resumeAfter) {
    this(rows, resumeAfter, null);
  }

  /**
   * Answers a {@link Scan.Skip}: exactly that many rows were passed over, the last at this
   * position. All of them must have been {@link Row#sole()}.
   */
  public static ScanResult skippedTo(byte[] position) {
    return numbersUpTo(List.of(), position);
  }

  /**
   * Answers {@link Scan.Numbers} with the longs and doubles, in order, that the rows up to a
   * position hold in the property; with null, all rows. All of them must have been {@link
   * Row#sole()}.
   */
  public static ScanResult numbersUpTo(List<Number> numbers, byte @Nullable [] position) {
    return new ScanResult(List.of(), new byte[0], new Passed(numbers, position));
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
