package dev.kindred.sqlite;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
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

  /** Whether the key has the version that the mutation expects. */
  static boolean allows(Session session, Mutation mutation) throws SQLException {
    if (mutation.expected() == null) {
      return true;
    }
    try (ResultSet row =
        session.query("SELECT version FROM entities" + KEY, columns(mutation.key()))) {
      return mutation.allows(row.next() ? Version.of(Session.text(row, 1)) : null);
    }
  }

  /** Returns the number of entities written, as {@link #delete} does. */
  static int put(Session session, Mutation.Put put) throws SQLException {
    Key key = put.key();
    long id =
        session.number(
            """
            INSERT INTO entities (namespace, kind, path, version, body) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET version = excluded.version, body = excluded.body RETURNING id""",
            key.namespace(),
            key.kind(),
            OrderedBytes.path(key),
            // Random, so that no version returns after a delete or matches in another file.
            Long.toHexString(ThreadLocalRandom.current().nextLong()),
            EntityCodec.encode(put.entity()));
    Entries.replace(session, id, put);
    return 1;
  }

  /** Applies a put, but leaves an entity that is stored already as it is, version included. */
  static Outcome reindex(Session session, Mutation.Put put) throws SQLException {
    byte[] body = EntityCodec.encode(put.entity());
    Long id = null;
    try (ResultSet row =
        session.query("SELECT version, body, id FROM entities" + KEY, columns(put.key()))) {
      boolean found = row.next();
      if (!put.allows(found ? Version.of(Session.text(row, 1)) : null)) {
        return Outcome.conflict();
      } else if (found && Arrays.equals(body, row.getBytes(2))) {
        id = row.getLong(3);
      }
    }
    if (id == null) {
      put(session, put);
      return Outcome.applied();
    }
    return Entries.replace(session, id, put) ? Outcome.applied() : Outcome.unchanged();
  }

  static int delete(Session session, Key key) throws SQLException {
    session.update(
        "DELETE FROM entries WHERE entity = (SELECT id FROM entities" + KEY + ")", columns(key));
    session.update("DELETE FROM entities" + KEY, columns(key));
    return 1;
  }

  private static Object[] columns(Key key) {
    return new Object[] {key.namespace(), key.kind(), OrderedBytes.path(key)};
  }
}
