package dev.kindred.sqlite;

import static java.nio.ByteBuffer.wrap;
import static java.util.Objects.requireNonNull;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The SQL that keeps index entries. */
final class Entries {
  private record Stored(String index, ByteBuffer partition, ByteBuffer position, boolean sole) {
    Stored(IndexEntry entry) {
      this(entry.index().id(), wrap(entry.partition()), wrap(entry.position()), entry.sole());
    }
  }

  private Entries() {}

  /**
   * Gives the entity in a row the entries of a put, writing only those that differ, and says
   * whether any did. A row that {@code had} none is not searched for them.
   */
  @SuppressWarnings("ByteBufferBackingArray") // each wraps a whole array
  static boolean replace(Session session, long id, Mutation put, boolean had) throws SQLException {
    Set<Stored> missing = new LinkedHashSet<>();
    put.entries().forEach(entry -> missing.add(new Stored(entry)));
    List<Stored> stale = had ? read(session, id) : new ArrayList<>();
    stale.removeIf(missing::remove);
    String namespace = put.key().namespace();
    for (Stored entry : stale) {
      session.update(
          "DELETE FROM entries WHERE index_id = ? AND namespace = ? AND part = ? AND position = ?",
          entry.index,
          namespace,
          entry.partition.array(),
          entry.position.array());
    }
    for (Stored entry : missing) {
      session.update(
          "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)",
          entry.index,
          namespace,
          entry.partition.array(),
          entry.position.array(),
          id,
          entry.sole);
    }
    return !stale.isEmpty() || !missing.isEmpty();
  }

  /** Adds a put's entries if the entity has the expected version, and says whether any was new. */
  static boolean add(Session session, Mutation.Put put) throws SQLException {
    Key key = put.key();
    int added = 0;
    for (IndexEntry entry : put.entries()) {
      added +=
          session.update(
              """
              INSERT OR IGNORE INTO entries SELECT ?, namespace, ?, ?, id, ? FROM entities
              WHERE namespace = ? AND kind = ? AND path = ? AND version = ?""",
              entry.index().id(),
              entry.partition(),
              entry.position(),
              entry.sole(),
              key.namespace(),
              key.kind(),
              OrderedBytes.path(key),
              requireNonNull(put.expected()).token());
    }
    return added > 0;
  }

  /** Whether an entry is sole shows in its neighbours; its column would cost a seek for each. */
  private static List<Stored> read(Session session, long id) throws SQLException {
    List<Stored> entries = new ArrayList<>();
    try (ResultSet row =
        session.query(
            "SELECT index_id, part, position FROM entries WHERE entity = ? ORDER BY 1, namespace, 2",
            id)) {
      while (row.next()) {
        String index = Session.text(row, 1);
        ByteBuffer partition = wrap(row.getBytes(2));
        Stored last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
        boolean sole = true;
        if (last != null && last.index.equals(index) && last.partition.equals(partition)) {
          entries.set(entries.size() - 1, new Stored(index, partition, last.position, false));
          sole = false;
        }
        entries.add(new Stored(index, partition, wrap(row.getBytes(3)), sole));
      }
    }
    return entries;
  }

  /** Deletes some entries of an index, few enough to let other writers in, and says how many. */
  static int deleteSome(Session session, Index index) throws SQLException {
    return session.update(
        """
        DELETE FROM entries WHERE index_id = ?1 AND (namespace, part, position) IN
          (SELECT namespace, part, position FROM entries WHERE index_id = ?1 LIMIT 5000)""",
        index.id());
  }
}
