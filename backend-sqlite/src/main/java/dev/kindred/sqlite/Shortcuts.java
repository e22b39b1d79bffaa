package dev.kindred.sqlite;

import dev.kindred.Entity;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Answers a scan of an index in SQL, where it offers a shortcut, so that few rows cross into Java.
 */
final class Shortcuts {
  /** The largest entity whose numbers are read without a row, which bounds the bytes of a batch. */
  private static final int SMALL = Scan.BYTES / 512;

  /**
   * Seeks from each value to the next. It knows where a string ends (?7 is its tag and ?8 its last
   * byte) and where a long does (?9 is its tag), so it stops at any other type. The ?6 bytes of the
   * range's prefix come first. It gives null at the end, and one byte for an entry that is not
   * sole.
   */
  private static final String DISTINCT =
      """
      WITH RECURSIVE firsts(found) AS (
        SELECT (SELECT iif(sole, position, x'00') FROM entries
          WHERE namespace = ?1 AND index_id = ?2 AND part = ?3 AND position >= ?4 AND position < ?5
          ORDER BY position LIMIT 1)
        UNION ALL
        SELECT (SELECT iif(sole, position, x'00') FROM entries
          WHERE namespace = ?1 AND index_id = ?2 AND part = ?3 AND position < ?5 AND position > CAST(
            substr(found, 1, ?6 + iif(substr(found, ?6 + 1, 1) = ?7, instr(substr(found, ?6 + 1), ?8), 9))
            || x'FF' AS BLOB)
          ORDER BY position LIMIT 1)
        FROM firsts WHERE substr(found, ?6 + 1, 1) IN (?7, ?9) LIMIT ?10)
      SELECT found FROM firsts""";

  private Shortcuts() {}

  /** Where the shortcut cannot be taken, it reads rows. */
  static ScanResult scan(Database database, Scan scan, Call call) {
    Optional<ScanResult> result = Optional.empty();
    if (scan.shortcut() instanceof Scan.Skip skip) {
      result = database.readTogether(call, session -> skip(session, scan, skip.rows()));
    } else if (scan.shortcut() instanceof Scan.Numbers numbers && !scan.isBackward()) {
      result = database.read(call, session -> numbers(session, scan, numbers.property()));
    } else if (new Scan.Distinct(1).equals(scan.shortcut()) && scan.isKeysOnly()) {
      result = database.read(call, session -> distinct(session, scan));
    }
    return result.orElseGet(() -> database.read(call, session -> Scans.scan(session, scan)));
  }

  private static Optional<ScanResult> skip(Session session, Scan scan, long rows)
      throws SQLException {
    byte[] last = Scans.nth(session, scan, rows);
    String anyList = "SELECT EXISTS (SELECT 1 FROM entries" + Scans.INDEX_RANGE + " AND NOT sole)";
    return last == null || session.number(anyList, Scans.boundsThrough(scan, last)) != 0
        ? Optional.empty()
        : Optional.of(ScanResult.skippedTo(last));
  }

  private static Optional<ScanResult> numbers(Session session, Scan scan, String property)
      throws SQLException {
    byte[] last = Scans.nth(session, scan, Math.min(scan.limit(), Scan.BYTES / SMALL));
    String fit = "sole AND length(body) <= " + SMALL;
    try (ResultSet row =
        session.query(
            "SELECT count(*) FILTER (WHERE NOT ("
                + fit
                + ")), CAST(group_concat(body, '') FILTER (WHERE "
                + fit
                + ") AS BLOB)"
                + " FROM entries CROSS JOIN entities ON id = entity"
                + Scans.INDEX_RANGE,
            Scans.boundsThrough(scan, last))) {
      row.next();
      byte[] bodies = row.getLong(1) == 0 ? row.getBytes(2) : null;
      return Optional.ofNullable(bodies)
          .map(all -> ScanResult.numbersUpTo(EntityCodec.numbers(all, property), last));
    }
  }

  private static Optional<ScanResult> distinct(Session session, Scan scan) throws SQLException {
    Range range = scan.range();
    boolean descending = range.sorts().get(0).descending();
    byte[] text = new OrderedBytes().write("", descending).toByteArray();
    byte[] number = new OrderedBytes().write(0L, descending).toByteArray();
    Object[] arguments =
        Scans.with(
            Scans.bounds(scan),
            range.prefix().length,
            new byte[] {text[0]},
            new byte[] {text[1]},
            new byte[] {number[0]},
            scan.limit());
    List<Row> rows = new ArrayList<>();
    try (ResultSet found = session.query(DISTINCT, arguments)) {
      while (found.next()) {
        byte[] position = found.getBytes(1);
        if (position == null) {
          return Optional.of(ScanResult.end(rows));
        } else if (position.length > 1) {
          rows.add(
              new Row(
                  Entity.builder(range.keyAt(position)).build(), Version.ABSENT, position, true));
        }
      }
    }
    return rows.size() > 1 ? Optional.of(ScanResult.stoppedAfter(rows)) : Optional.empty();
  }
}
