package dev.kindred.spanner;

import com.google.cloud.spanner.AbortedException;
import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ReadContext;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.TransactionContext;
import com.google.cloud.spanner.TransactionManager;
import com.google.spanner.v1.TransactionOptions.IsolationLevel;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** Runs native read-write transactions, and tells what became of them. */
final class Transactions {
  /** Stated, because an application's client may default to a weaker level. */
  private static final Options.TransactionOption SERIALIZABLE =
      Options.isolationLevel(IsolationLevel.SERIALIZABLE);

  private final Connection connection;

  Transactions(Connection connection) {
    this.connection = connection;
  }

  /**
   * Commits the writes that the body returns; with none, rolls back and answers applied. An aborted
   * transaction is run again here, since only then does it keep its place in the queue for locks.
   */
  Outcome run(Call call, Function<ReadContext, List<Mutation>> body) {
    try {
      DatabaseClient client = connection.client(call);
      return connection
          .server()
          .inTurn(
              client,
              call,
              () ->
                  Exchange.run(
                      connection, call, exchange -> transact(client, exchange, call, body)));
    } catch (SpannerException e) {
      return Outcome.unwritten(connection.failed(e));
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
  }

  private Outcome transact(
      DatabaseClient client,
      Exchange exchange,
      Call call,
      Function<ReadContext, List<Mutation>> body) {
    Backoff backoff = new Backoff(call, Duration.ofMillis(2));
    TransactionManager manager = client.transactionManager(SERIALIZABLE);
    boolean readFailed = false;
    try {
      for (TransactionContext tx = manager.begin(); ; tx = manager.resetForRetry()) {
        try {
          List<Mutation> writes = body.apply(tx);
          if (writes.isEmpty()) {
            return Outcome.applied();
          }
          tx.buffer(writes);
          return commit(manager, exchange, call);
        } catch (AbortedException e) {
          exchange.aborted();
          long asked = e.getRetryDelayInMillis();
          // A pause takes at least half of the time that its Backoff is given.
          (asked > 0 ? new Backoff(call, Duration.ofMillis(2 * asked)) : backoff)
              .pauseAfter(connection.failed(e));
        } catch (SpannerException e) {
          readFailed = true;
          throw e;
        }
      }
    } finally {
      // Closing waits for the id that the first read was to bring, for ever if that read timed out
      // between two tries. Spanner ends an idle transaction by itself.
      if (!readFailed) {
        close(manager);
      }
    }
  }

  /** Rolls back what is still open. That must not hide what became of a commit. */
  private static void close(TransactionManager manager) {
    try {
      manager.close();
    } catch (IllegalStateException | RejectedExecutionException ignored) {
      // The client was closed meanwhile.
    }
  }

  private Outcome commit(TransactionManager manager, Exchange exchange, Call call) {
    if (call.expired() || Thread.currentThread().isInterrupted()) {
      throw Backoff.timedOut(null);
    }
    try {
      manager.commit();
      return Outcome.applied();
    } catch (AbortedException e) {
      throw e;
    } catch (SpannerException | IllegalStateException | RejectedExecutionException e) {
      StoreException error =
          e instanceof SpannerException answer
              ? connection.failed(answer)
              : new UnavailableException("The Spanner client was closed", e);
      // An interrupt ends the wait, but not the requests that the client has under way.
      return exchange.commitInDoubt() || Thread.currentThread().isInterrupted()
          ? Outcome.unknown(error)
          : Outcome.unwritten(error);
    }
  }
}
