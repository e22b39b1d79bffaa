package dev.kindred.sqlite;

import static java.util.Objects.requireNonNull;

import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries that are in each of several ranges. Their positions differ only in their
 * prefixes, so SQL can walk one range and look each entry up in the others.
 */
final class Merges {
  /** The least that a scan walks. SQLite passes over so many entries in the time of a few rows. */
  private static final int STRIDE = 128;

  private Merges() {}

  /** Walks a stretch of the range that is sparsest there, so that a rare value sets the pace. */
  static ScanResult scan(Session session, Scan scan) throws SQLException {
    List<Range> ranges = new ArrayList<>(scan.range().merged());
    ranges.add(scan.range());
    long stride = Math.max(STRIDE, 4L * scan.limit());
    Range sparsest = null;
    byte[] last = null;
    for (int i = 0; i < ranges.size() && (i == 0 || last != null); i++) {
      byte[] reached =
          move(
              Scans.nth(session, sameStretch(scan, ranges.get(i)), stride),
              ranges.get(i),
              scan.range());
      if (last == null || reached == null || scan.order().compare(reached, last) > 0) {
        sparsest = ranges.get(i);
        last = reached;
      }
    }
    ranges.remove(requireNonNull(sparsest));
    ScanResult result = Scans.read(select(session, scan, sparsest, ranges, last), scan);
    return result.resumeAfter() == null && last != null
        ? ScanResult.stoppedAt(result.rows(), last)
        : result;
  }

  private static ResultSet select(
      Session session, Scan scan, Range walked, List<Range> others, byte @Nullable [] last)
      throws SQLException {
    int suffix = walked.prefix().length + 1;
    List<Object> arguments = new ArrayList<>(List.of(scan.range().prefix(), suffix));
    StringBuilder sql =
        new StringBuilder(
                "SELECT CAST(? || substr(position, ?) AS BLOB), sole, version, body FROM entries")
            .append(Scans.joinBodies(scan))
            .append(Scans.INDEX_RANGE);
    arguments.addAll(
        List.of(Scans.boundsThrough(sameStretch(scan, walked), move(last, scan.range(), walked))));
    for (Range other : others) {
      sql.append(
              " AND EXISTS (SELECT 1 FROM entries AS other WHERE other.namespace = entries.namespace AND other.index_id = ? AND other.part = ?")
          .append(" AND other.position = CAST(? || substr(entries.position, ?) AS BLOB))");
      arguments.addAll(
          List.of(requireNonNull(other.index()).id(), other.partition(), other.prefix(), suffix));
    }
    return session.query(
        sql + (scan.isBackward() ? " ORDER BY position DESC" : " ORDER BY position"),
        arguments.toArray());
  }

  /** The scan of one of the ranges that starts where the given scan does. */
  private static Scan sameStretch(Scan scan, Range range) {
    Scan same = range.scan().batch(move(scan.after(), scan.range(), range), 1);
    return scan.isBackward() ? same.backward() : same;
  }

  /** A position of one range as that of another. */
  private static byte @Nullable [] move(byte @Nullable [] position, Range from, Range to) {
    return position == null
        ? null
        : new OrderedBytes()
            .writeRaw(to.prefix(), 0, to.prefix().length)
            .writeRaw(position, from.prefix().length, position.length)
            .toByteArray();
  }
}
