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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Creates the tables, changes the schema, and clears out dropped indexes. */
final class Tables {
  /** Each costs two mutations; their keys stay far below the size of a commit. */
  private static final int DROP_BATCH = 2_000;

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

  private boolean exist(Call call) {
    try {
      Reads.retrying(
          call, () -> connection.read(call, tx -> tx.executeQuery(PROBE), ResultSet::next));
      return true;
    } catch (StoreException e) {
      if (!(e.getCause() instanceof SpannerException cause)) {
        throw e;
      } else if (cause instanceof DatabaseNotFoundException
          || cause instanceof InstanceNotFoundException) {
        return createDatabase(e, call);
      } else if (cause.getErrorCode() == ErrorCode.INVALID_ARGUMENT
          || cause.getErrorCode() == ErrorCode.FAILED_PRECONDITION
          || cause.getErrorCode() == ErrorCode.NOT_FOUND) {
        return false;
      }
      throw e;
    }
  }

  /** A real database costs money and has settings to choose, so only an emulated one is made. */
  private boolean createDatabase(StoreException missing, Call call) {
    if (!connection.emulated()) {
      throw missing;
    }
    try {
      Emulator.createDatabase(connection, call);
    } catch (SpannerException e) {
      throw connection.failed(e);
    }
    connection.reconnect();
    return true;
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
      if (outcome.status() == Outcome.Status.APPLIED) {
        call.count(0, batch.size(), batch.size());
        start = Key.of(Iterables.getLast(batch.get(batch.size() - 1).getParts()));
      } else if (outcome.status() == Outcome.Status.REFUSED
          && outcome.cause() instanceof StoreException refusal) {
        throw refusal;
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
          while (rows.next()) {
            keys.add(
                Key.of(rows.getString(0), rows.getString(1), rows.getBytes(2), rows.getBytes(3)));
          }
          return keys;
        });
  }
}
