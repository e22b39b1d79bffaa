package dev.kindred.postgresql;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Text;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads keys and ranges. Each request sees one moment. Thread-safe. */
final class Reader {
  private final Database database;

  Reader(Database database) {
    this.database = database;
  }

  Lookup lookup(List<Key> keys, Call call) {
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    call.count(0, keys.size(), 0);
    return database.read(
        call,
        "lookup(?, true)",
        row -> {
          while (row.next()) {
            Key key = keys.get(row.getInt(1) - 1);
            Entity entity = Layout.entity(row.getString(3), key);
            found.put(key, new Versioned<>(entity, Version.of(row.getString(2))));
          }
          return Lookup.of(found);
        },
        ids(keys));
  }

  /** Tests checks that come with no write. One read sees one instant, so they need no locks. */
  Outcome check(List<Mutation> checks, Call call) {
    Map<Integer, Version> versions = new HashMap<>();
    try {
      return database.read(
          call,
          "lookup(?, false)",
          row -> {
            while (row.next()) {
              versions.put(row.getInt(1) - 1, Version.of(row.getString(2)));
            }
            return IntStream.range(0, checks.size())
                    .allMatch(i -> checks.get(i).allows(versions.get(i)))
                ? Outcome.applied()
                : Outcome.conflict();
          },
          ids(checks.stream().map(Mutation::key).toList()));
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
  }

  /** The keys as one argument. */
  private static Object ids(List<Key> keys) {
    return keys.stream().map(Layout::id).toArray(byte[][]::new);
  }

  ScanResult scan(Scan scan, Call call) {
    byte[] prefix = Layout.prefix(scan.range());
    ScanResult result =
        database.read(
            call,
            scan.range().index() == null
                ? "scan_keys(?, ?, ?, ?, ?)"
                : "scan_index(?, ?, ?, ?, ?, " + scan.isBackward() + ")",
            rows -> read(rows, prefix.length, scan),
            Layout.join(prefix, scan.lower()),
            Layout.join(prefix, scan.upper()),
            scan.limit(),
            scan.bytes(),
            !scan.isKeysOnly());
    call.count(0, result.rows().size(), 0);
    return result;
  }

  /** The server has stopped where the scan is full, counting bytes as this does. */
  private static ScanResult read(ResultSet row, int prefix, Scan scan) throws SQLException {
    List<Row> rows = new ArrayList<>();
    long bytes = 0;
    while (row.next()) {
      byte[] place = row.getBytes(1);
      byte[] position = Arrays.copyOfRange(place, prefix, place.length);
      Key key = scan.range().keyAt(position);
      boolean sole = row.getBoolean(2);
      if (sole && scan.isKeysOnly()) {
        rows.add(new Row(Entity.builder(key).build(), Version.ABSENT, position, true));
      } else {
        String json = row.getString(4);
        rows.add(new Row(Layout.entity(json, key), Version.of(row.getString(3)), position, sole));
        bytes += Text.utf8Length(json);
      }
    }
    return scan.isFull(rows.size(), bytes) ? ScanResult.stoppedAfter(rows) : ScanResult.end(rows);
  }

  long count(Scan scan, Call call) {
    byte[] prefix = Layout.prefix(scan.range());
    return database.read(
        call,
        "count_range(?, ?, ?)",
        row -> row.next() ? row.getLong(1) : 0,
        Layout.join(prefix, scan.lower()),
        Layout.join(prefix, scan.upper()),
        scan.range().index() != null);
  }

  Set<KindName> kinds(Call call) {
    return database.read(
        call,
        "kinds()",
        row -> {
          Set<KindName> kinds = new HashSet<>();
          while (row.next()) {
            kinds.add(KindName.of(Layout.key(row.getBytes(1))));
          }
          return kinds;
        });
  }
}
