package dev.kindred.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.StoreException;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteOpenMode;

/** One connection and its prepared statements, for one thread at a time. */
final class Session implements AutoCloseable {
  private final SQLiteConnection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private int busyMillis;

  Session(Path file, boolean create) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setGetGeneratedKeys(false);
    config.setBusyTimeout(0);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.enableFullSync(true);
    config.setJournalSizeLimit(WriteAheadLog.KEPT_BYTES);
    if (!create) {
      config.resetOpenMode(SQLiteOpenMode.CREATE);
    }
    // As a URI, no character of the file's name can be taken for an option.
    connection = (SQLiteConnection) config.createConnection("jdbc:sqlite:" + file.toUri());
    // Transactions are begun in SQL. Otherwise the driver would try one after every statement.
    connection.getConnectionConfig().setAutoCommit(false);
    try {
      checkDriver(connection.libversion());
    } catch (StoreException e) {
      connection.close();
      throw e;
    }
  }

  /** Refuses a release of the driver that has SQLite's bug in starting the log afresh. */
  static void checkDriver(String version) {
    if (Version.parse(version).compareTo(Version.parse("3.51.3")) < 0) {
      throw new StoreException(
          "sqlite-jdbc "
              + version
              + " can corrupt a file that several connections write. Use 3.51.3 or later: declare org.xerial:sqlite-jdbc in your dependencyManagement, or with Spring Boot set the property sqlite-jdbc.version.");
    }
  }

  /**
   * Sets how long a statement waits for another process. SQLite cannot be interrupted meanwhile.
   */
  void waitAtMost(Duration time) throws SQLException {
    int millis = (int) Math.max(0, Math.min(time.toMillis(), 500));
    if (millis != busyMillis) {
      connection.setBusyTimeout(millis);
      busyMillis = millis;
    }
  }

  /** Runs a statement without results, and returns how many rows it changed. */
  int update(String sql, Object... arguments) throws SQLException {
    return bind(sql, arguments).executeUpdate();
  }

  ResultSet query(String sql, Object... arguments) throws SQLException {
    return bind(sql, arguments).executeQuery();
  }

  /** Runs a statement whose result is one number. */
  long number(String sql, Object... arguments) throws SQLException {
    try (ResultSet result = query(sql, arguments)) {
      result.next();
      return result.getLong(1);
    }
  }

  /** A column of text. The driver's {@code getString} makes a direct buffer each time. */
  static String text(ResultSet row, int column) throws SQLException {
    return new String(row.getBytes(column), UTF_8);
  }

  private PreparedStatement bind(String sql, Object[] arguments) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
    return statement;
  }

  /** Closes the connection, which rolls back an open transaction. */
  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
