package dev.kindred.sqlite;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Version;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SQL that reads ranges. */
final class Scans {

  private static final String KEY_RANGE =
      " WHERE namespace = ? AND kind = ? AND path >= ? AND path < ?";
  static final String INDEX_RANGE =
      " WHERE entries.namespace = ? AND index_id = ? AND part = ? AND position >= ? AND position < ?";

  private Scans() {}

  static ScanResult scan(Session session, Scan scan) throws SQLException {
    return read(session.query(select(scan), bounds(scan)), scan);
  }

  /** Reads and closes the results, which have the columns position, sole, version and body. */
  static ScanResult read(ResultSet results, Scan scan) throws SQLException {
    List<Row> rows = new ArrayList<>();
    // An entity comes once for each element of an indexed list, and no two share a version.
    Map<String, Entity> decoded = new HashMap<>();
    try (ResultSet row = results) {
      for (long bytes = 0; row.next(); ) {
        if (scan.isFull(rows.size(), bytes)) {
          return ScanResult.stoppedAfter(rows);
        }
        byte[] position = row.getBytes(1);
        boolean sole = row.getBoolean(2);
        if (sole && scan.isKeysOnly()) {
          Entity key = Entity.builder(scan.range().keyAt(position)).build();
          rows.add(new Row(key, Version.ABSENT, position, true));
          continue;
        }
        String version = Session.text(row, 3);
        Entity entity = sole ? null : decoded.get(version);
        if (entity == null) {
          byte[] body = row.getBytes(4);
          bytes += body.length;
          entity = EntityCodec.decode(body);
        }
        if (!sole) {
          decoded.put(version, entity);
        }
        rows.add(new Row(entity, Version.of(version), position, sole));
      }
    }
    return ScanResult.end(rows);
  }

  /** Each form reads one of SQLite's indexes in order, and a body only if the scan needs it. */
  private static String select(Scan scan) {
    String select;
    if (scan.range().index() == null) {
      select =
          scan.isKeysOnly()
              ? "SELECT path, TRUE FROM entities" + KEY_RANGE
              : "SELECT path, TRUE, version, body FROM entities" + KEY_RANGE;
    } else {
      select = "SELECT position, sole, version, body FROM entries" + joinBodies(scan) + INDEX_RANGE;
    }
    return select + order(scan);
  }

  static String joinBodies(Scan scan) {
    return scan.isKeysOnly()
        ? " LEFT JOIN entities ON id = iif(sole, NULL, entity)"
        : " CROSS JOIN entities ON id = entity";
  }

  static String order(Scan scan) {
    return scan.isBackward() ? " ORDER BY 1 DESC" : " ORDER BY 1";
  }

  /**
   * The position of the nth entry, counted from 1, that a scan of an index would read; else null.
   */
  static byte @Nullable [] nth(Session session, Scan scan, long n) throws SQLException {
    try (ResultSet row =
        session.query(
            "SELECT position FROM entries" + INDEX_RANGE + order(scan) + " LIMIT 1 OFFSET ?",
            with(bounds(scan), n - 1))) {
      return row.next() ? row.getBytes(1) : null;
    }
  }

  /**
   * The arguments of {@link #INDEX_RANGE} for a scan that ends with a position, if there is one.
   */
  static Object[] boundsThrough(Scan scan, byte @Nullable [] last) {
    Object[] bounds = bounds(scan);
    if (last != null) {
      bounds[scan.isBackward() ? 3 : 4] = scan.isBackward() ? last : OrderedBytes.justAfter(last);
    }
    return bounds;
  }

  static Object[] with(Object[] arguments, Object... more) {
    Object[] all = Arrays.copyOf(arguments, arguments.length + more.length);
    System.arraycopy(more, 0, all, arguments.length, more.length);
    return all;
  }

  static long count(Session session, Scan scan) throws SQLException {
    return session.number(
        scan.range().index() == null
            ? "SELECT count(*) FROM entities" + KEY_RANGE
            : "SELECT count(*) FILTER (WHERE sole) + count(DISTINCT entity) FILTER (WHERE NOT sole) FROM entries"
                + INDEX_RANGE,
        bounds(scan));
  }

  /** Seeks from each kind to the next, as {@code DISTINCT} would read every key. */
  static Set<KindName> kinds(Session session) throws SQLException {
    Set<KindName> kinds = new HashSet<>();
    for (KindName last = new KindName("", ""); ; kinds.add(last)) {
      try (ResultSet row =
          session.query(
              """
              SELECT namespace, kind FROM entities WHERE namespace = ?1 AND kind > ?2
              UNION ALL SELECT namespace, kind FROM entities WHERE namespace > ?1
              ORDER BY 1, 2 LIMIT 1""",
              last.namespace(),
              last.kind())) {
        if (!row.next()) {
          return kinds;
        }
        last = new KindName(row.getString(1), row.getString(2));
      }
    }
  }

  static Object[] bounds(Scan scan) {
    Index index = scan.range().index();
    String namespace = scan.range().kind().namespace();
    return index == null
        ? new Object[] {namespace, scan.range().kind().kind(), scan.lower(), scan.upper()}
        : new Object[] {
          namespace, index.id(), scan.range().partition(), scan.lower(), scan.upper()
        };
  }
}
