package dev.kindred.spanner;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.KeyRange;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ReadContext;
import com.google.cloud.spanner.ResultSet;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the rows that writes replace or check. In a transaction, that locks them. */
final class OldRows {
  private static final List<String> STATE = List.of("Namespace", "Path", "Version", "EntryCount");
  private static final List<String> ENTRY = List.of("Namespace", "Path", "Entry", "Sole");

  /**
   * For rows that the transaction goes on to write. Two that held shared locks would deadlock, and
   * one would be aborted.
   */
  static final Options.ReadOption FOR_UPDATE = Options.lockHint(Options.RpcLockHint.EXCLUSIVE);

  private final ReadContext tx;
  private final Call call;
  private final Map<Key, OldRow> rows = new HashMap<>();

  OldRows(ReadContext tx, Call call) {
    this.tx = tx;
    this.call = call;
  }

  /** Reads versions and the numbers of entries, in at most one request. */
  OldRows read(List<RowWrite> writes) {
    List<Key> keys = storable(writes);
    if (keys.isEmpty()) {
      return this;
    }
    keys.forEach(key -> rows.put(key, OldRow.ABSENT));
    Options.ReadOption[] lock =
        writes.stream().allMatch(RowWrite::writes)
            ? new Options.ReadOption[] {FOR_UPDATE}
            : new Options.ReadOption[0];
    try (ResultSet found = tx.read(Layout.ENTITIES, Layout.keySet(keys), STATE, lock)) {
      while (found.next()) {
        rows.put(
            Layout.key(found),
            new OldRow(Bodies.version(found.getTimestamp(2)), found.getLong(3), null));
        call.count(0, 1, 0);
      }
    }
    return this;
  }

  /** Also reads the entries themselves, in at most one request. */
  void readEntries(List<RowWrite> writes) {
    Map<Key, Map<ByteArray, Boolean>> entries = new HashMap<>();
    KeySet.Builder ranges = KeySet.newBuilder();
    for (Key key : storable(writes)) {
      ranges.addRange(KeyRange.prefix(Layout.rowKey(key)));
      entries.put(key, new HashMap<>());
    }
    if (entries.isEmpty()) {
      return;
    }
    try (ResultSet found = tx.read(Layout.ENTRIES, ranges.build(), ENTRY)) {
      while (found.next()) {
        entries
            .computeIfAbsent(Layout.key(found), unused -> new HashMap<>())
            .put(found.getBytes(2), found.getBoolean(3));
        call.count(0, 1, 0);
      }
    }
    entries.forEach((key, read) -> rows.put(key, of(key).withEntries(read)));
  }

  OldRow of(Key key) {
    return rows.getOrDefault(key, OldRow.UNREAD);
  }

  /** Whether the write's expected version holds. If it has one, its row must have been read. */
  boolean allow(RowWrite write) {
    return write.mutation().allows(of(write.key()).version());
  }

  private static List<Key> storable(List<RowWrite> writes) {
    return writes.stream().map(RowWrite::key).filter(Layout::fits).toList();
  }
}
