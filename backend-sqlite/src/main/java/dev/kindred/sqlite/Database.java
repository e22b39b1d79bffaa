package dev.kindred.sqlite;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.kindred.DeadlineExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.sqlite.SQLiteErrorCode;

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

  /** Queues this process's writers, which SQLite would leave polling. */
  private final Lock writer = new ReentrantLock(true);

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
    try {
      if (!writer.tryLock(call.remaining().toNanos(), NANOSECONDS)) {
        throw new DeadlineExceededException(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoreException("Interrupted while waiting to write to " + file, e);
    }
    try {
      return read(
          call,
          session -> {
            log.shorten(session);
            return transaction(session, "BEGIN IMMEDIATE", work);
          });
    } finally {
      writer.unlock();
    }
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
      if (is(e, SQLiteErrorCode.SQLITE_BUSY)) {
        throw e;
      }
      throw new UncertainCommit(file, e);
    }
    return result;
  }

  private Session connect() throws SQLException {
    if (Files.notExists(file)) {
      throw noStore();
    }
    return new Session(file, false);
  }

  private StoreException noStore() {
    return new StoreException(
        "There is no store at " + file + ". Check the path, or create it with applySchema().");
  }

  private StoreException classify(SQLException e) {
    return is(e, SQLiteErrorCode.SQLITE_BUSY) || is(e, SQLiteErrorCode.SQLITE_PROTOCOL)
        ? new UnavailableException("Another process has locked " + file, e)
        : new StoreException("SQLite cannot use " + file + ": " + e.getMessage(), e);
  }

  private static boolean is(SQLException e, SQLiteErrorCode primary) {
    return (e.getErrorCode() & 0xFF) == primary.code;
  }
}
