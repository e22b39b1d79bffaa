package dev.kindred.sqlite;

import dev.kindred.DeadlineExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Lends out connections to one file, runs SQL transactions, and classifies SQLite's errors. */
class Database {
  interface Work<T> {
    T run(Session session) throws SQLException;
  }

  /** A {@code COMMIT} failed in a way that leaves open whether it reached the disk. */
  static final class UncertainCommit extends StoreException {
    UncertainCommit(Path file, SQLException cause) {
      super("A commit to " + file + " failed: " + cause.getMessage(), cause);
    }
  }

  private final Path file;
  private final BlockingDeque<Session> idle =
      new LinkedBlockingDeque<>(Math.max(8, 2 * Runtime.getRuntime().availableProcessors()));
  private final WriteAheadLog log = new WriteAheadLog();

  private final GroupCommit writers =
      new GroupCommit(this::commit, Duration.ofMillis(50), Duration.ofMillis(1));

  /** What tells the file that was first opened from another under its name. */
  private volatile @Nullable Object identity;

  private volatile boolean closed;

  Database(Path file) {
    this.file = file.toAbsolutePath();
  }

  /** Creates the file and its tables, unless they exist, and says whether it did. */
  boolean create(Call call) {
    Path folder = file.getParent();
    try {
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      try (Session session = new Session(file, true)) {
        session.waitAtMost(call.remaining());
        return Layout.create(session, file);
      }
    } catch (IOException e) {
      throw new StoreException("Cannot create the folder of " + file + ": " + e, e);
    } catch (SQLException e) {
      throw classify(e);
    }
  }

  /** Runs work on a connection of its own, outside any transaction. */
  <T> T read(Call call, Work<T> work) {
    if (closed) {
      throw new StoreException("The backend on " + file + " is closed");
    } else if (call.expired()) {
      throw new DeadlineExceededException(null);
    }
    call.count(1, 0, 0);
    try {
      Session pooled = idle.pollFirst();
      Session session = pooled == null ? connect() : pooled;
      boolean reusable = false;
      try {
        session.waitAtMost(call.remaining());
        if (pooled == null && !Layout.isPresent(session, file)) {
          throw noStore();
        }
        T result = work.run(session);
        reusable = true;
        return result;
      } finally {
        if (!reusable || !idle.offerFirst(session) || (closed && idle.remove(session))) {
          session.close();
        }
      }
    } catch (SQLException e) {
      throw classify(e);
    }
  }

  /** Runs reads that all see one state, beside any writer. */
  <T> T readTogether(Call call, Work<T> work) {
    return read(call, session -> transaction(session, "BEGIN", work));
  }

  /** The file as it is now, for reading until that is closed. */
  Database snapshot(Call call) {
    Database snapshot = new Snapshot(file);
    // A transaction takes its state at its first read.
    snapshot.read(call, session -> session.update("BEGIN") + session.number("PRAGMA user_version"));
    return snapshot;
  }

  /** One connection in one open transaction, on which readers take turns. */
  private static final class Snapshot extends Database {
    Snapshot(Path file) {
      super(file);
    }

    @Override
    synchronized <T> T read(Call call, Work<T> work) {
      return super.read(
          call,
          session -> {
            try {
              return work.run(session);
            } catch (SQLException | RuntimeException | Error e) {
              close(); // The connection is given up, and a new one would see a later state.
              throw e;
            }
          });
    }

    @Override
    <T> T readTogether(Call call, Work<T> work) {
      return read(call, work);
    }
  }

  /** Runs work as the file's only writer, and returns once it is on disk. */
  <T> T write(Call call, Work<T> work) {
    return writers.write(call, work);
  }

  private void commit(Call call, Work<?> work) {
    read(
        call,
        session -> {
          checkSameFile();
          log.shorten(session);
          return transaction(session, "BEGIN IMMEDIATE", work);
        });
  }

  void close() {
    closed = true;
    try {
      for (Session session = idle.poll(); session != null; session = idle.poll()) {
        session.close();
      }
    } catch (SQLException e) {
      throw classify(e);
    }
  }

  private <T> T transaction(Session session, String begin, Work<T> work) throws SQLException {
    session.update(begin);
    T result = work.run(session);
    try {
      session.update("COMMIT");
    } catch (SQLException e) {
      if (is(e, SQLiteErrorCode.SQLITE_BUSY) || isFull(e)) {
        throw e;
      }
      throw new UncertainCommit(file, e);
    }
    return result;
  }

  private Session connect() throws SQLException {
    checkSameFile();
    return new Session(file, false);
  }

  /** SQLite would go on writing to a file that has lost its name, where nobody finds the writes. */
  private void checkSameFile() {
    try {
      Object now = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
      if (identity == null || Objects.equals(identity, now)) {
        identity = now;
        return;
      }
    } catch (NoSuchFileException e) {
      throw noStore();
    } catch (IOException e) {
      throw new StoreException("Cannot use " + file + ": " + e, e);
    }
    throw new StoreException(
        file
            + " was replaced while the store was open. Open the store again. To restore a store that is in use, run sqlite3's .restore or kindred restore.");
  }

  private StoreException noStore() {
    return new StoreException(
        "There is no store at " + file + ". Check the path, or create it with applySchema().");
  }

  /** The log's last page, which makes a commit, was not written then. */
  private static boolean isFull(SQLException e) {
    return is(e, SQLiteErrorCode.SQLITE_FULL)
        || (e instanceof SQLiteException cause
            && List.of(SQLiteErrorCode.SQLITE_IOERR_WRITE, SQLiteErrorCode.SQLITE_IOERR_SHMSIZE)
                .contains(cause.getResultCode()));
  }

  private StoreException classify(SQLException e) {
    if (isFull(e)) {
      return new StoreException(
          "The disk of "
              + file
              + " is full, or refuses more. The write was not made. Free some space, and try again.",
          e);
    }
    return is(e, SQLiteErrorCode.SQLITE_BUSY) || is(e, SQLiteErrorCode.SQLITE_PROTOCOL)
        ? new UnavailableException("Another process has locked " + file, e)
        : new StoreException("SQLite cannot use " + file + ": " + e.getMessage(), e);
  }

  private static boolean is(SQLException e, SQLiteErrorCode primary) {
    return (e.getErrorCode() & 0xFF) == primary.code;
  }
}
