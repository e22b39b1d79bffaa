package dev.kindred.postgresql;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.ReadOnlyBackend;
import dev.kindred.spi.support.Reads;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import javax.sql.DataSource;

/**
 * A backend in one schema of a PostgreSQL database, whose tables {@link #prepare} creates. Each
 * call is one round trip, and leaves nothing in the session. Thread-safe.
 */
public final class PostgresqlBackend implements Backend {
  /** The SQL schema of a store that names none. */
  public static final String DEFAULT_SCHEMA = "kindred";

  private static final Traits TRAITS =
      Traits.defaults()
          .writeKeys(500)
          .commitKeys(1_000)
          .writeBytes(4 << 20)
          .patches(true)
          .hotSpots(false);

  private final Database database;
  private final Reader reader;
  private final Writer writer;
  private final Runnable onClose;

  /** A backend in the schema {@value #DEFAULT_SCHEMA}. */
  public PostgresqlBackend(DataSource source) {
    this(source, DEFAULT_SCHEMA);
  }

  /**
   * A backend on the application's own pool of pgjdbc connections, which is not touched before the
   * first call, and stays open when this closes.
   */
  public PostgresqlBackend(DataSource source, String schema) {
    this(new Database(source, schema, null), () -> {});
  }

  PostgresqlBackend(Database database, Runnable onClose) {
    this.database = database;
    this.reader = new Reader(database);
    this.writer = new Writer(database);
    this.onClose = onClose;
  }

  /**
   * The script with which {@code applySchema} fills an SQL schema that exists, for a DBA to run.
   */
  public static String ddl(String schema) {
    return Tables.ddl(schema);
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public void prepare(Schema schema, Call call) {
    Reads.retrying(
        call,
        () -> {
          try {
            return database.run(call, connection -> Tables.create(connection, database.schema));
          } catch (SQLException e) {
            throw Errors.translate(e, database.schema);
          }
        });
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    return reader.lookup(keys, call);
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (mutations.stream().noneMatch(Mutation::writes)) {
      return reader.check(mutations, call);
    }
    return mutations.get(0) instanceof Mutation.Update update
        ? writer.patch(update, call)
        : writer.apply(mutations, Writer.Mode.TOGETHER, call).get(0);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return writer.apply(mutations, Writer.Mode.APART, call);
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return writer.apply(mutations, Writer.Mode.REINDEX, call);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return reader.scan(scan, call);
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return OptionalLong.of(reader.count(scan, call));
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return reader.kinds(call);
  }

  /** One connection keeps the snapshot alive until it is closed, and reads use any other. */
  @Override
  public Optional<Backend> snapshot(Call call) {
    Database.Loan keeper = database.borrow(call);
    call.count(2, 0, 0);
    try (Statement sql = keeper.connection.createStatement()) {
      sql.execute(
          "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
              + " SET LOCAL idle_in_transaction_session_timeout = 0");
      try (ResultSet row = sql.executeQuery("SELECT pg_export_snapshot()")) {
        row.next();
        Database past = database.at(row.getString(1));
        return Optional.of(new ReadOnlyBackend(new PostgresqlBackend(past, keeper::close)));
      }
    } catch (SQLException e) {
      keeper.close();
      throw Errors.translate(e, database.schema);
    }
  }

  @Override
  public void dropIndex(Index index, Call call) {
    writer.dropIndex(index, call);
  }

  @Override
  public void close() {
    onClose.run();
  }
}
