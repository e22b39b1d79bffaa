package dev.kindred.spanner;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.KeyRange;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ResultSet;
import com.google.common.primitives.Bytes;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lookups, scans and counts. Each is one strong request, and so a snapshot. */
final class Reader {
  static final List<String> ENTITY = List.of("Namespace", "Path", "Version", "Body", "PackedBody");

  private static final List<String> KEY = ENTITY.subList(0, 2);

  private static final int KIND_BATCH = 200;

  private final Connection connection;

  Reader(Connection connection) {
    this.connection = connection;
  }

  Lookup lookup(List<Key> keys, Call call) {
    List<Key> storable = keys.stream().filter(Layout::fits).toList();
    if (storable.isEmpty()) {
      return Lookup.of(Map.of());
    }
    return connection.read(
        call,
        tx -> tx.read(Layout.ENTITIES, Layout.keySet(storable), ENTITY),
        rows -> {
          Map<Key, Versioned<Entity>> found = new HashMap<>();
          while (rows.next()) {
            Key key = Layout.key(rows);
            Entity entity = Bodies.read(Bodies.json(rows, 3, key), key);
            found.put(key, new Versioned<>(entity, Bodies.version(rows.getTimestamp(2))));
          }
          call.count(0, found.size(), 0);
          return Lookup.of(found);
        });
  }

  ScanResult scan(Scan scan, Call call) {
    return connection.read(
        call,
        tx ->
            scan.range().index() == null
                ? tx.read(
                    Layout.ENTITIES,
                    keyRange(scan),
                    scan.isKeysOnly() ? KEY : ENTITY,
                    Options.limit(scan.limit()))
                : tx.executeQuery(ScanSql.rows(scan)),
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
    return connection.read(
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
    return connection.read(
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
