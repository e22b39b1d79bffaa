package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.cli.files.Scratch;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.KindName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Rows that wait in a temporary SQLite file, which finds repeated keys and sorts on disk. */
public final class Staging implements AutoCloseable {
  private static final int BATCH_ROWS = 4_000;
  private static final int BATCH_BYTES = 8 << 20;

  /** An entity, and the number by which errors refer to its row. */
  public record Staged(long number, Entity entity) {}

  private final Path file;
  private final Connection database;
  private final PreparedStatement insert;
  private final PreparedStatement find;
  private long keyed;
  private long keyless;
  private int heldRows;
  private int heldBytes;

  public Staging() throws IOException {
    file = Scratch.file();
    try {
      database =
          DriverManager.getConnection("jdbc:sqlite:" + file + "?journal_mode=OFF&synchronous=OFF");
      database.setAutoCommit(false);
      execute("CREATE TABLE rows (number INTEGER, key BLOB, body BLOB)");
      insert = database.prepareStatement("INSERT INTO rows VALUES (?, ?, ?)");
      find = database.prepareStatement("SELECT number, body FROM rows WHERE key = ?");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  public void add(long number, Entity entity) {
    boolean complete = entity.key().isComplete();
    byte[] body = EntityCodec.encode(entity);
    try {
      insert.setLong(1, number);
      insert.setBytes(2, complete ? Contents.position(entity.key()) : null);
      insert.setBytes(3, body);
      insert.addBatch();
      keyed += complete ? 1 : 0;
      keyless += complete ? 0 : 1;
      heldBytes += body.length;
      if (++heldRows == BATCH_ROWS || heldBytes > BATCH_BYTES) {
        flush();
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private void flush() throws SQLException {
    insert.executeBatch();
    heldRows = 0;
    heldBytes = 0;
  }

  /** Ends the adding, and reports up to so many rows whose key an earlier row has. */
  public void seal(int most, BiConsumer<Staged, Staged> repeat) {
    String sql =
        "SELECT later.number, later.body, earlier.number, earlier.body"
            + " FROM (SELECT key, min(rowid) AS id FROM rows WHERE key NOT NULL GROUP BY key HAVING count(*) > 1) AS repeated"
            + " CROSS JOIN rows AS earlier ON earlier.rowid = repeated.id"
            + " CROSS JOIN rows AS later ON later.key = repeated.key AND later.rowid > repeated.id"
            + " ORDER BY later.number LIMIT "
            + most;
    try {
      index();
      try (PreparedStatement query = database.prepareStatement(sql);
          ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          repeat.accept(staged(rows, 1), staged(rows, 3));
        }
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Ends the adding, and of the rows of one key keeps the last. */
  public void sealKeepingLast() {
    deleteKeyed(
        "rowid IN (SELECT earlier.rowid FROM rows AS earlier JOIN rows AS later ON later.key = earlier.key AND later.rowid > earlier.rowid)");
  }

  /** Drops each row before the nth whose key a row from the nth on has. It ends the adding. */
  public void supersede(long nth) {
    deleteKeyed("rowid < " + nth + " AND key IN (SELECT key FROM rows WHERE rowid >= " + nth + ")");
  }

  private void deleteKeyed(String condition) {
    try {
      index();
      try (PreparedStatement delete =
          database.prepareStatement("DELETE FROM rows WHERE " + condition)) {
        keyed -= delete.executeUpdate();
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** The nth row that was added, or null if it has been dropped. */
  public @Nullable Entity at(long nth) {
    try (PreparedStatement query =
            database.prepareStatement("SELECT number, body FROM rows WHERE rowid = " + nth);
        ResultSet row = query.executeQuery()) {
      return row.next() ? staged(row, 1).entity() : null;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Drops the nth row that was added, and returns it as {@link #at} does. */
  public @Nullable Entity remove(long nth) {
    Entity row = at(nth);
    if (row != null) {
      try {
        execute("DELETE FROM rows WHERE rowid = " + nth);
      } catch (SQLException e) {
        throw failure(e);
      }
      keyed -= row.key().isComplete() ? 1 : 0;
      keyless -= row.key().isComplete() ? 0 : 1;
    }
    return row;
  }

  private void index() throws SQLException {
    flush();
    execute("CREATE INDEX IF NOT EXISTS by_key ON rows (key)");
    database.commit();
  }

  public long size() {
    return keyed + keyless;
  }

  /** The number of rows whose id is yet to be generated. */
  public long keylessCount() {
    return keyless;
  }

  /** The row with a key, or null if there is none. */
  @Nullable Entity get(Key key) {
    try {
      find.setBytes(1, Contents.position(key));
      try (ResultSet row = find.executeQuery()) {
        return row.next() ? staged(row, 1).entity() : null;
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** The rows, a batch at a time. */
  Iterable<List<Staged>> all() {
    return batches("ORDER BY rowid");
  }

  /** The rows that have keys, in the order of {@link Contents#queries} or as they came. */
  Iterable<List<Staged>> keyed(boolean sorted) {
    return batches("WHERE key NOT NULL ORDER BY " + (sorted ? "key" : "rowid"));
  }

  /** The other rows, as they came. */
  Iterable<List<Staged>> keyless() {
    return batches("WHERE key IS NULL ORDER BY rowid");
  }

  /** The entities of some kinds, one at a time in the order of {@link Contents#queries}. */
  public Iterator<Entity> sorted(Predicate<KindName> kinds) {
    return StreamSupport.stream(keyed(true).spliterator(), false)
        .flatMap(List::stream)
        .map(Staged::entity)
        .filter(entity -> kinds.test(KindName.of(entity.key())))
        .iterator();
  }

  /** The statements are closed with the database. */
  private Iterable<List<Staged>> batches(String clauses) {
    return () -> {
      try {
        PreparedStatement query =
            database.prepareStatement("SELECT number, body FROM rows " + clauses);
        ResultSet rows = query.executeQuery();
        return Stream.generate(() -> batch(rows)).takeWhile(batch -> !batch.isEmpty()).iterator();
      } catch (SQLException e) {
        throw failure(e);
      }
    };
  }

  private List<Staged> batch(ResultSet rows) {
    List<Staged> batch = new ArrayList<>();
    try {
      for (long bytes = 0; batch.size() < BATCH_ROWS && bytes <= BATCH_BYTES && rows.next(); ) {
        byte[] body = rows.getBytes(2);
        batch.add(new Staged(rows.getLong(1), EntityCodec.decode(body)));
        bytes += body.length;
      }
    } catch (SQLException e) {
      throw failure(e);
    }
    return batch;
  }

  private static Staged staged(ResultSet row, int column) throws SQLException {
    return new Staged(row.getLong(column), EntityCodec.decode(row.getBytes(column + 1)));
  }

  private void execute(String sql) throws SQLException {
    try (PreparedStatement statement = database.prepareStatement(sql)) {
      statement.execute();
    }
  }

  private StoreException failure(SQLException e) {
    return new StoreException(
        "Cannot hold the rows in "
            + file
            + ": "
            + e.getMessage()
            + ". For another folder, start java with -Djava.io.tmpdir=FOLDER.",
        e);
  }

  @Override
  public void close() throws IOException {
    try {
      database.close();
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      Files.deleteIfExists(file);
    }
  }
}
