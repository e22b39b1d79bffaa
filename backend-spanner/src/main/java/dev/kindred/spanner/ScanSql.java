package dev.kindred.spanner;

import static java.util.Objects.requireNonNull;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.Statement;
import com.google.common.primitives.Bytes;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Sort;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Scan;
import java.util.Arrays;
import java.util.StringJoiner;

/** The SQL of scans. Names and values are always parameters, never part of the text. */
final class ScanSql {
  /** A bound on positions, cut where the Entry column ends and the Path column starts. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Bound(byte[] sort, byte[] path) {
    /** A bound that lacks some of the sort values is compared with the Entry alone. */
    static Bound of(byte[] position, Index index) {
      int cut = sortLength(position, index);
      return new Bound(
          Arrays.copyOf(position, cut), Arrays.copyOfRange(position, cut, position.length));
    }

    private static int sortLength(byte[] position, Index index) {
      OrderedBytes.Reader in = new OrderedBytes.Reader(position, 0);
      try {
        for (Sort sort : index.sorts()) {
          // With one byte left there is no path, whatever that byte is.
          if (in.offset() >= position.length - 1) {
            return position.length;
          }
          in.skip(sort.descending());
        }
        return in.offset();
      } catch (InvalidInputException partial) {
        return position.length;
      }
    }
  }

  private final Statement.Builder sql = Statement.newBuilder("");
  private final Scan scan;

  private final String nativeIndex;

  private ScanSql(Scan scan, String nativeIndex) {
    this.scan = scan;
    this.nativeIndex = nativeIndex;
  }

  /** The rows of an index scan: the columns of {@link Reader#ENTITY}, then Sort and Sole. */
  static Statement rows(Scan scan, String nativeIndex) {
    ScanSql out = new ScanSql(scan, nativeIndex);
    String order = scan.isBackward() ? " DESC" : "";
    String entries = out.entries(" ORDER BY Entry" + order + ", Path" + order + " LIMIT @limit");
    if (requireNonNull(scan.range().index()).shardCount() > 1) {
      entries =
          "SELECT * FROM ("
              + entries
              + ") ORDER BY Sort"
              + order
              + ", Path"
              + order
              + " LIMIT @limit";
    }
    out.sql.bind("limit").to(scan.limit());
    return out.inKind(
        "SELECT @namespace, i.Path, e.Version, e.Body, e.PackedBody, i.Sort, i.Sole FROM ("
            + entries
            + ") AS i "
            + (scan.isKeysOnly() ? "LEFT JOIN" : "JOIN")
            + "@{FORCE_JOIN_ORDER=TRUE, JOIN_METHOD=APPLY_JOIN} Entities AS e ON "
            + (scan.isKeysOnly() ? "NOT i.Sole AND " : "")
            + "e.Kind = @kind AND e.Namespace = @namespace AND e.Path = i.Path"
            + (" ORDER BY i.Sort" + order + ", i.Path" + order));
  }

  /** The number of entities in the range of any scan. */
  static Statement count(Scan scan) {
    ScanSql out = new ScanSql(scan, Layout.BY_ENTRY);
    if (scan.range().index() != null) {
      return out.sql.append("SELECT COUNT(DISTINCT Path) FROM (" + out.entries("") + ")").build();
    }
    return out.inKind(
        "SELECT COUNT(*) FROM Entities WHERE Kind = @kind AND Namespace = @namespace"
            + (" AND Path >= " + out.bind("low", scan.lower()))
            + (" AND Path < " + out.bind("high", scan.upper())));
  }

  private Statement inKind(String text) {
    sql.bind("kind").to(Layout.kind(scan.range().kind().kind()));
    sql.bind("namespace").to(scan.range().kind().namespace());
    return sql.append(text).build();
  }

  /** The entries in range, one select for each shard, in ranges that Spanner can seek. */
  private String entries(String limit) {
    Index index = requireNonNull(scan.range().index());
    Bound lower = Bound.of(scan.lower(), index);
    Bound upper = Bound.of(scan.upper(), index);
    StringJoiner shards = new StringJoiner(" UNION ALL ");
    for (int shard = 0; shard < index.shardCount(); shard++) {
      byte[] bucket =
          Layout.bucket(index, scan.range().kind().namespace(), scan.range().partition(), shard);
      sql.bind("sortAt").to(bucket.length + 1L);
      shards.add(
          "(SELECT SUBSTR(Entry, @sortAt) AS Sort, Path, Sole"
              + (" FROM IndexEntries@{FORCE_INDEX=" + nativeIndex + "} WHERE ")
              + between(bucket, shard, lower, upper)
              + limit
              + ")");
    }
    return shards.toString();
  }

  private String between(byte[] bucket, int shard, Bound lower, Bound upper) {
    String low = bind("low" + shard, Bytes.concat(bucket, lower.sort));
    if (Arrays.equals(lower.sort, upper.sort)) {
      return "Entry = " + low + " AND " + fromPath(lower) + " AND " + beforePath(upper);
    }
    String high = bind("high" + shard, Bytes.concat(bucket, upper.sort));
    String below = " AND Entry < " + high + ")";
    String ranges =
        lower.path.length == 0
            ? "(Entry >= " + low + below
            : "(Entry = " + low + " AND " + fromPath(lower) + ") OR (Entry > " + low + below;
    return upper.path.length == 0
        ? ranges
        : ranges + " OR (Entry = " + high + " AND " + beforePath(upper) + ")";
  }

  private String fromPath(Bound lower) {
    return "Path >= " + bind("lowPath", lower.path);
  }

  private String beforePath(Bound upper) {
    return "Path < " + bind("highPath", upper.path);
  }

  private String bind(String name, byte[] value) {
    sql.bind(name).to(ByteArray.copyFrom(value));
    return "@" + name;
  }
}
