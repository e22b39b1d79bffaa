package dev.kindred.spanner;

import com.google.cloud.ByteArray;
import com.google.cloud.Timestamp;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.KeyRange;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ReadContext;
import com.google.cloud.spanner.ReadOnlyTransaction;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.TimestampBound;
import com.google.common.primitives.Bytes;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.ReplySizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Lookups, scans and counts. Each is one request, and so a snapshot. */
final class Reader {
  static final List<String> ENTITY = List.of("Namespace", "Path", "Version", "Body", "PackedBody");

  private static final List<String> KEY = ENTITY.subList(0, 2);

  private static final int KIND_BATCH = 200;

  private static final long DESCENDING_RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Connection connection;
  private final TimestampBound time;

  /** The {@link System#nanoTime()} from which the descending index is worth trying. */
  private final AtomicLong descendingFrom;

  private final ReplySizes sizes;

  /** A reader whose reads are strong. */
  Reader(Connection connection) {
    this(connection, TimestampBound.strong(), new AtomicLong(System.nanoTime()), new ReplySizes());
  }

  private Reader(
      Connection connection, TimestampBound time, AtomicLong descendingFrom, ReplySizes sizes) {
    this.sizes = sizes;
    this.connection = connection;
    this.time = time;
    this.descendingFrom = descendingFrom;
  }

  /** A reader that stays at the server's present time, which takes one read to learn. */
  Reader frozen(Call call) {
    Timestamp now =
        connection.reading(
            call,
            (client, exchange) -> {
              try (ReadOnlyTransaction tx = client.singleUseReadOnlyTransaction()) {
                tx.readRow(Layout.ENTITIES, Layout.rowKey(SystemKeys.CATALOG), KEY);
                return tx.getReadTimestamp();
              }
            });
    return new Reader(connection, TimestampBound.ofReadTimestamp(now), descendingFrom, sizes);
  }

  private <T> T read(
      Call call, Function<ReadContext, ResultSet> request, Function<ResultSet, T> reader) {
    return read(Long.MAX_VALUE, call, request, reader);
  }

  private <T> T read(
      long mostBytes,
      Call call,
      Function<ReadContext, ResultSet> request,
      Function<ResultSet, T> reader) {
    try {
      return connection.read(time, mostBytes, call, request, reader);
    } catch (StoreException e) {
      if (time.getMode() != TimestampBound.Mode.STRONG
          && Errors.is(e, ErrorCode.FAILED_PRECONDITION)) {
        throw new StoreException(
            "Spanner no longer keeps the snapshot of "
                + time.getReadTimestamp()
                + ". It keeps one for an hour, or for the database's version_retention_period.",
            e.getCause());
      }
      throw e;
    }
  }

  Lookup lookup(List<Key> keys, Call call) {
    List<Key> storable = keys.stream().filter(Layout::fits).toList();
    if (storable.isEmpty()) {
      return Lookup.of(Map.of());
    }
    return read(
        call,
        tx -> tx.read(Layout.ENTITIES, Layout.keySet(storable), ENTITY),
        rows -> Lookup.of(entities(rows, call)));
  }

  /** Reads rows that have the columns of {@link #ENTITY}. */
  static Map<Key, Versioned<Entity>> entities(ResultSet rows, Call call) {
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    while (rows.next()) {
      Key key = Layout.key(rows);
      Entity entity = Bodies.read(Bodies.json(rows, 3, key), key);
      found.put(key, new Versioned<>(entity, Bodies.version(rows.getTimestamp(2))));
    }
    call.count(0, found.size(), 0);
    return found;
  }

  /** Asks for fewer entities than wanted if they are large. */
  ScanResult scan(Scan scan, Call call) {
    String kind = scan.range().kind().kind();
    for (int limit = scan.isKeysOnly() ? scan.limit() : sizes.limit(kind, scan.limit());
        ;
        limit = sizes.limit(kind, limit - 1)) {
      try {
        ScanResult result = scanInDirection(scan.batch(scan.after(), limit), call);
        if (!scan.isKeysOnly()) {
          sizes.received(
              kind, result.rows().size(), result.rows().stream().mapToLong(Row::bytes).sum());
        }
        return result;
      } catch (Exchange.Overflow e) {
        sizes.overflowed(kind, limit);
      }
    }
  }

  private ScanResult scanInDirection(Scan scan, Call call) {
    if (scan.isBackward() && System.nanoTime() - descendingFrom.get() >= 0) {
      try {
        return scan(scan, Layout.BY_ENTRY_DESC, call);
      } catch (StoreException e) {
        if (!Errors.isAboutSchema(e)) {
          throw e;
        }
        // The index is missing or still being filled. The other gives the same rows, more slowly.
        descendingFrom.set(System.nanoTime() + DESCENDING_RETRY_NANOS);
      }
    }
    return scan(scan, Layout.BY_ENTRY, call);
  }

  private ScanResult scan(Scan scan, String nativeIndex, Call call) {
    return read(
        scan.limit() == 1 ? Long.MAX_VALUE : ReplySizes.LARGEST,
        call,
        tx ->
            scan.range().index() == null
                ? tx.read(
                    Layout.ENTITIES,
                    keyRange(scan),
                    scan.isKeysOnly() ? KEY : ENTITY,
                    Options.limit(scan.limit()))
                : tx.executeQuery(ScanSql.rows(scan, nativeIndex)),
        rows -> collect(rows, scan, call));
  }

  private static KeySet keyRange(Scan scan) {
    return KeySet.range(
        KeyRange.closedOpen(
            bound(scan.range().kind(), scan.lower()), bound(scan.range().kind(), scan.upper())));
  }

  /** Cutting a bound just past the longest path leaves it between the same rows. */
  private static com.google.cloud.spanner.Key bound(KindName kind, byte[] path) {
    return com.google.cloud.spanner.Key.of(
        Layout.kind(kind.kind()),
        kind.namespace(),
        ByteArray.copyFrom(Arrays.copyOf(path, Math.min(path.length, Layout.PATH_BYTES + 1))));
  }

  /** Reads the columns of {@link #ENTITY}, which on an index are followed by Sort and Sole. */
  private static ScanResult collect(ResultSet found, Scan scan, Call call) {
    List<Row> rows = new ArrayList<>();
    long chars = 0;
    boolean indexed = scan.range().index() != null;
    while (!scan.isFull(rows.size(), chars) && found.next()) {
      byte[] path = found.getBytes(1).toByteArray();
      Key key = OrderedBytes.key(scan.range().kind().namespace(), path);
      byte[] position = indexed ? Bytes.concat(found.getBytes(5).toByteArray(), path) : path;
      boolean sole = !indexed || found.getBoolean(6);
      if (sole && scan.isKeysOnly()) {
        rows.add(new Row(Entity.builder(key).build(), Version.ABSENT, position, true));
      } else {
        String json = Bodies.json(found, 3, key);
        chars += json.length();
        rows.add(
            new Row(Bodies.read(json, key), Bodies.version(found.getTimestamp(2)), position, sole));
      }
    }
    call.count(0, rows.size(), 0);
    return scan.isFull(rows.size(), chars) ? ScanResult.stoppedAfter(rows) : ScanResult.end(rows);
  }

  long count(Scan scan, Call call) {
    return read(
        call,
        tx -> tx.executeQuery(ScanSql.count(scan)),
        rows -> {
          long count = 0;
          while (rows.next()) {
            count = rows.getLong(0);
          }
          call.count(0, count, 0);
          return count;
        });
  }

  /** Reads a few keys, then skips the rest of the last kind, so a large kind costs one request. */
  Set<KindName> kinds(Call call) {
    Set<KindName> kinds = new HashSet<>();
    KeySet rest = KeySet.all();
    while (true) {
      KeySet range = rest;
      List<KindName> batch = Reads.retrying(call, () -> kindsIn(range, call));
      kinds.addAll(batch);
      if (batch.size() < KIND_BATCH) {
        return kinds;
      }
      KindName last = batch.get(KIND_BATCH - 1);
      rest =
          KeySet.range(
              KeyRange.openClosed(
                  com.google.cloud.spanner.Key.of(Layout.kind(last.kind()), last.namespace()),
                  com.google.cloud.spanner.Key.of()));
    }
  }

  private List<KindName> kindsIn(KeySet range, Call call) {
    return read(
        call,
        tx -> tx.read(Layout.ENTITIES, range, KEY, Options.limit(KIND_BATCH)),
        rows -> {
          List<KindName> kinds = new ArrayList<>();
          while (rows.next()) {
            kinds.add(KindName.of(Layout.key(rows)));
          }
          call.count(0, kinds.size(), 0);
          return kinds;
        });
  }
}
