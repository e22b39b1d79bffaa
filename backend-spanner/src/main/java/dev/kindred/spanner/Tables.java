package dev.kindred.spanner;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.DatabaseNotFoundException;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.InstanceNotFoundException;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.KeyRange;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.Statement;
import com.google.common.collect.Iterables;
import dev.kindred.Index;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Creates the tables, changes the schema, and clears out dropped indexes. */
final class Tables {
  /** The most entries in one commit of a drop. Each costs up to three mutations. */
  private static final int DROP_BATCH = 2_000;

  /** Their keys make one mutation, which the client repeats in a request of at most 10 MiB. */
  private static final int DROP_BYTES = 4 << 20;

  private static final Duration BACKFILL_WAIT = Duration.ofSeconds(10);
  private static final System.Logger LOG = System.getLogger(Tables.class.getName());

  /** Finds the descending index, also while it is being filled. */
  private static final Statement DESCENDING =
      Statement.of(
          "SELECT 1 FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_NAME = '"
              + Layout.BY_ENTRY_DESC
              + "'");

  /** Fails unless every table, index and column is there. It reads no row. */
  private static final Statement PROBE =
      Statement.of(
          "SELECT e.Version, e.EntryCount, e.Body, e.PackedBody, i.Entry, i.Sole"
              + " FROM IndexEntries@{FORCE_INDEX=IndexEntriesByEntry} AS i"
              + " JOIN Entities AS e USING (Kind, Namespace, Path) LIMIT 0");

  private final Connection connection;
  private final Transactions transactions;

  Tables(Connection connection, Transactions transactions) {
    this.connection = connection;
    this.transactions = transactions;
  }

  /** Sends no DDL if the tables are there, so the right to read them is then enough. */
  void create(Call call) {
    if (exist(call)) {
      return;
    }
    alter(Layout.DDL, () -> exist(call), call);
    if (!exist(call)) {
      throw new StoreException(
          connection.database().getName()
              + " has a table Entities or IndexEntries that is not Kindred's. Use another database.");
    }
  }

  /**
   * Starts the descending index unless it exists. Backward scans are right without it, so a long
   * backfill is not waited for, and a refusal is only logged.
   */
  void addDescendingIndex(Call call) {
    if (findsRow(DESCENDING, call)) {
      return;
    }
    long wait = Math.min(BACKFILL_WAIT.toNanos(), call.remaining().toNanos() / 2);
    try {
      alter(
          List.of(Layout.DESCENDING_DDL),
          () -> findsRow(DESCENDING, call),
          call.endingBy(System.nanoTime() + wait));
      LOG.log(
          System.Logger.Level.INFO, "Spanner builds {0} for backward pages", Layout.BY_ENTRY_DESC);
    } catch (StoreException e) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Backward pages read all that lies before them, until this has run: "
              + Layout.DESCENDING_DDL,
          e);
    }
  }

  private boolean findsRow(Statement query, Call call) {
    return Reads.retrying(
        call, () -> connection.read(call, tx -> tx.executeQuery(query), ResultSet::next));
  }

  private boolean exist(Call call) {
    try {
      findsRow(PROBE, call);
      return true;
    } catch (StoreException e) {
      if (e.getCause() instanceof DatabaseNotFoundException
          || e.getCause() instanceof InstanceNotFoundException) {
        return createDatabase(e, call);
      } else if (Errors.isAboutSchema(e)) {
        return false;
      }
      throw e;
    }
  }

  private boolean createDatabase(StoreException missing, Call call) {
    try {
      if (connection.server().createDatabase(connection, call)) {
        return true;
      }
    } catch (SpannerException e) {
      throw connection.failed(e);
    }
    throw missing;
  }

  /**
   * Runs statements that are safe to repeat. The client looks at a running change only every 20
   * seconds, so {@code done} may tell sooner.
   */
  void alter(List<String> statements, BooleanSupplier done, Call call) {
    Backoff backoff = new Backoff(call);
    while (true) {
      try {
        Exchange.within(connection, call, () -> change(statements, done, call));
        return;
      } catch (SpannerException e) {
        StoreException error = connection.failed(e);
        if (!(error instanceof UnavailableException) && !isConcurrentChange(e)) {
          throw new StoreException(
              "Cannot change the schema of "
                  + connection.database().getName()
                  + ": "
                  + e.getMessage(),
              e);
        }
        backoff.pauseAfter(error);
      }
    }
  }

  private void change(List<String> statements, BooleanSupplier done, Call call) {
    DatabaseId database = connection.database();
    Future<?> change =
        connection
            .spanner()
            .getDatabaseAdminClient()
            .updateDatabaseDdl(
                database.getInstanceId().getInstance(), database.getDatabase(), statements, null);
    for (Backoff poll = new Backoff(call); !change.isDone() && poll.pause(); ) {
      if (!change.isDone() && done.getAsBoolean()) {
        return;
      }
    }
    Errors.await(change, call);
  }

  private static boolean isConcurrentChange(SpannerException e) {
    return e.getErrorCode() == ErrorCode.FAILED_PRECONDITION
        && String.valueOf(e.getMessage()).contains("concurrent");
  }

  /** Deletes the entries a batch at a time, so a call that runs out of time keeps its progress. */
  void dropIndex(Index index, Call call) {
    byte[] prefix = Layout.indexPrefix(index);
    Key end = Key.of(ByteArray.copyFrom(OrderedBytes.pastPrefix(prefix)));
    Key start = Key.of(ByteArray.copyFrom(prefix));
    Backoff backoff = new Backoff(call);
    while (true) {
      KeySet range = KeySet.range(KeyRange.closedOpen(start, end));
      List<Key> batch = Reads.retrying(call, () -> entriesIn(range, call));
      if (batch.isEmpty()) {
        return;
      }
      List<Mutation> deletes =
          batch.stream().map(key -> Mutation.delete(Layout.ENTRIES, key)).toList();
      Outcome outcome = transactions.run(call, tx -> deletes);
      if (outcome.appliedOrThrow()) {
        call.count(0, batch.size(), batch.size());
        start = Key.of(Iterables.getLast(batch.get(batch.size() - 1).getParts()));
      } else {
        backoff.pauseAfter(outcome.cause());
      }
    }
  }

  private List<Key> entriesIn(KeySet range, Call call) {
    return connection.read(
        call,
        tx ->
            tx.readUsingIndex(
                Layout.ENTRIES,
                Layout.BY_ENTRY,
                range,
                List.of("Kind", "Namespace", "Path", "Entry"),
                Options.limit(DROP_BATCH)),
        rows -> {
          List<Key> keys = new ArrayList<>();
          for (long bytes = 0; bytes < DROP_BYTES && rows.next(); ) {
            Key key =
                Key.of(rows.getString(0), rows.getString(1), rows.getBytes(2), rows.getBytes(3));
            keys.add(key);
            bytes +=
                rows.getString(0).length()
                    + rows.getString(1).length()
                    + rows.getBytes(2).length()
                    + rows.getBytes(3).length();
          }
          return keys;
        });
  }
}
