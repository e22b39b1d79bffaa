package dev.kindred.sqlite;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.SystemKeys;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The SQL that reads and writes single entities. Thread-safe. */
final class Entities {
  private static final String KEY = " WHERE namespace = ? AND kind = ? AND path = ?";

  /** The catalog as last read. Every query and write reads it, and it seldom changes. */
  private volatile @Nullable Versioned<Entity> catalog;

  @Nullable Versioned<Entity> get(Session session, Key key) throws SQLException {
    boolean isCatalog = key.equals(SystemKeys.CATALOG);
    Versioned<Entity> known = isCatalog ? catalog : null;
    try (ResultSet row = session.query("SELECT version, body FROM entities" + KEY, columns(key))) {
      if (!row.next()) {
        return null;
      }
      Version version = Version.of(Session.text(row, 1));
      if (known == null || !known.version().equals(version)) {
        known = new Versioned<>(EntityCodec.decode(row.getBytes(2)), version);
        if (isCatalog) {
          catalog = known;
        }
      }
      return known;
    }
  }

  /** The row of a stored entity. */
  record Found(long id, Version version, boolean hasEntries) {}

  static @Nullable Found find(Session session, Key key) throws SQLException {
    try (ResultSet row =
        session.query(
            "SELECT id, version, EXISTS (SELECT 1 FROM entries WHERE entity = id) FROM entities"
                + KEY,
            columns(key))) {
      return row.next()
          ? new Found(row.getLong(1), Version.of(Session.text(row, 2)), row.getBoolean(3))
          : null;
    }
  }

  /** Returns the number of entities written, as {@link #delete} does. */
  static int put(Session session, Mutation.Put put, @Nullable Found old) throws SQLException {
    Key key = put.key();
    // Random, so that no version returns after a delete or matches in another file.
    String version = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    byte[] body = EntityCodec.encode(put.entity());
    if (old != null) {
      session.update(
          "UPDATE entities SET version = ?, body = ? WHERE id = ?", version, body, old.id);
      Entries.replace(session, old.id, put, old.hasEntries);
    } else {
      session.update(
          "INSERT INTO entities VALUES (NULL, ?, ?, ?, ?, ?)",
          Scans.with(columns(key), version, body));
      if (!put.entries().isEmpty()) {
        Entries.replace(session, session.number("SELECT last_insert_rowid()"), put, false);
      }
    }
    return 1;
  }

  /** Applies a put, but leaves an entity that is stored already as it is, version included. */
  static int reindex(Session session, Mutation.Put put, @Nullable Found old) throws SQLException {
    String same = "SELECT body = ? FROM entities WHERE id = ?";
    if (old == null || session.number(same, EntityCodec.encode(put.entity()), old.id) == 0) {
      return put(session, put, old);
    }
    return Entries.replace(session, old.id, put, old.hasEntries) ? 1 : 0;
  }

  static int delete(Session session, @Nullable Found old) throws SQLException {
    if (old != null) {
      session.update("DELETE FROM entries WHERE entity = ?", old.id);
      session.update("DELETE FROM entities WHERE id = ?", old.id);
    }
    return 1;
  }

  private static Object[] columns(Key key) {
    return new Object[] {key.namespace(), key.kind(), OrderedBytes.path(key)};
  }
}
