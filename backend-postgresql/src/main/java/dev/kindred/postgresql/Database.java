package dev.kindred.postgresql;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** Lends connections for the time of a call, and calls the store's functions. Thread-safe. */
final class Database {
  /** How long to wait for the pool before asking why it has no connection. */
  private static final int POOL_WAIT_MILLIS = 250;

  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  interface Reader<T> {
    T read(ResultSet rows) throws SQLException;
  }

  final String schema;
  private final String quoted;
  private final DataSource source;

  /** The name of the exported snapshot that reads see; null for the present. */
  private final @Nullable String snapshot;

  Database(DataSource source, String schema, @Nullable String snapshot) {
    this.source = source;
    this.schema = schema;
    this.quoted = Tables.quoted(schema);
    this.snapshot = snapshot;
  }

  Database at(String snapshot) {
    return new Database(source, schema, snapshot);
  }

  /** Calls a function that only reads, such as {@code lookup(?, ?)}. */
  <T> T read(Call call, String function, Reader<T> reader, Object... arguments) {
    try {
      return run(call, connection -> invoke(connection, function, reader, arguments));
    } catch (SQLException e) {
      if (snapshot != null && Set.of("22023", "42704").contains(Errors.state(e))) {
        throw new StoreException("The snapshot has ended, as the server closed its session", e);
      }
      throw Errors.translate(e, schema);
    }
  }

  /**
   * Calls a function that writes, whose first argument is the milliseconds that are left.
   *
   * @throws StoreException if nothing was sent
   * @throws SQLException if the call was sent, and failed
   */
  <T> T write(Call call, String function, Reader<T> reader, Object... arguments)
      throws SQLException {
    return run(
        call,
        connection -> {
          Object[] all = Stream.concat(Stream.of(millis(call)), Stream.of(arguments)).toArray();
          // A socket's timeout bounds only reads, and a large request can block while it is sent.
          CompletableFuture<Boolean> sent = new CompletableFuture<>();
          BaseConnection raw = connection.unwrap(BaseConnection.class);
          var unused =
              sent.orTimeout(millis(call), TimeUnit.MILLISECONDS).exceptionally(late -> abort(raw));
          try {
            return invoke(connection, function, reader, all);
          } finally {
            if (!sent.complete(true)) {
              abort(raw);
            }
          }
        });
  }

  private static boolean abort(BaseConnection connection) {
    connection.getQueryExecutor().abort();
    return false;
  }

  private <T> T invoke(Connection connection, String function, Reader<T> reader, Object[] arguments)
      throws SQLException {
    String sql = "SELECT * FROM " + quoted + "." + function;
    if (snapshot != null) {
      sql =
          "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT '%s'; %s; COMMIT"
              .formatted(snapshot, sql);
    }
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      boolean hasRows = statement.execute();
      while (!hasRows) {
        hasRows = statement.getMoreResults();
      }
      return reader.read(statement.getResultSet());
    }
  }

  /** Runs work on a connection. What it throws before the work starts is a StoreException. */
  <T> T run(Call call, Work<T> work) throws SQLException {
    try (Loan loan = borrow(call)) {
      call.count(1, 0, 0);
      try {
        return work.run(loan.connection);
      } catch (SQLException e) {
        if (Errors.state(e).equals(Errors.READ_ONLY)) {
          abort(loan.raw); // after a switchover, only a new connection finds the new primary
        }
        throw e;
      }
    }
  }

  Loan borrow(Call call) {
    try {
      Connection connection = connect(call);
      try {
        return new Loan(connection, millis(call));
      } catch (SQLException | RuntimeException e) {
        connection.close();
        throw e;
      }
    } catch (SQLException e) {
      throw Errors.translate(e, schema);
    }
  }

  /** Only HikariCP's pool can be asked to wait no longer than a call has. */
  private Connection connect(Call call) throws SQLException {
    if (source.getClass() != HikariDataSource.class
        || !(((HikariDataSource) source).getHikariPoolMXBean() instanceof HikariPool pool)) {
      return source.getConnection();
    }
    while (true) {
      if (((HikariDataSource) source).isClosed()) {
        throw new StoreException("The pool of connections is closed");
      }
      try {
        return pool.getConnection(Math.min(millis(call), POOL_WAIT_MILLIS));
      } catch (SQLTransientConnectionException e) {
        if (e.getCause() instanceof SQLException cannotConnect) {
          throw cannotConnect;
        } else if (call.expired()) {
          throw e;
        }
      }
    }
  }

  private static int millis(Call call) {
    if (call.expired()) {
      throw Backoff.timedOut(null);
    }
    return (int) Math.min(Integer.MAX_VALUE, call.remaining().toMillis() + 1);
  }

  /** A connection on which each request commits by itself. Closing puts it back as it was. */
  static final class Loan implements AutoCloseable {
    final Connection connection;
    private final BaseConnection raw;
    private final boolean autoCommit;
    private final int timeout;

    private Loan(Connection connection, int millis) throws SQLException {
      this.connection = connection;
      raw = connection.unwrap(BaseConnection.class);
      if (raw.getTransactionState() != TransactionState.IDLE) {
        throw new InvalidInputException(
            "The DataSource gave a connection that is inside a transaction, which the store would"
                + " commit. Give it the pool itself, and no transaction-aware proxy.");
      }
      autoCommit = connection.getAutoCommit();
      timeout = connection.getNetworkTimeout();
      connection.setAutoCommit(true);
      connection.setNetworkTimeout(Runnable::run, millis);
    }

    /** Never fails, as that would hide the outcome of the work. */
    @Override
    public void close() {
      try (connection) {
        if (!raw.isClosed() && raw.getTransactionState() != TransactionState.IDLE) {
          try (Statement rollback = connection.createStatement()) {
            rollback.execute("ROLLBACK");
          }
        }
        // On a broken connection this fails, which tells the pool to drop it.
        connection.setNetworkTimeout(Runnable::run, timeout);
        connection.setAutoCommit(autoCommit);
      } catch (SQLException e) {
        System.getLogger(Database.class.getName())
            .log(System.Logger.Level.DEBUG, "A connection was lost", e);
      }
    }
  }
}
