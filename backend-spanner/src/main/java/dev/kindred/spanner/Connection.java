package dev.kindred.spanner;

import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.ReadContext;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.TimestampBound;
import com.google.cloud.spanner.TransactionManager;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The client of one database. The vendor's client waits for its session with no deadline, and never
 * recovers if that session cannot be made; this waits only as long as the call, and starts afresh.
 */
final class Connection implements AutoCloseable {
  private final DatabaseId database;
  private final @Nullable Supplier<Spanner> factory;
  private final Server server;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1,
          task -> newThread(task, "kindred-spanner-timer"),
          new ThreadPoolExecutor.DiscardPolicy());
  private volatile Spanner spanner;
  private volatile @Nullable CompletableFuture<DatabaseClient> session;
  private volatile boolean closed;

  /** The factory is null for a client that belongs to the application. */
  Connection(Spanner spanner, DatabaseId database, @Nullable Supplier<Spanner> factory) {
    this.spanner = spanner;
    this.database = database;
    this.factory = factory;
    this.server = Server.behind(spanner);
    timer.setRemoveOnCancelPolicy(true);
  }

  private Thread newThread(Runnable task, String name) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    threads.removeIf(earlier -> earlier.getState() == Thread.State.TERMINATED);
    threads.add(thread);
    return thread;
  }

  /** Ends the calls that reach their deadline. */
  ScheduledExecutorService timer() {
    return timer;
  }

  DatabaseId database() {
    return database;
  }

  Server server() {
    return server;
  }

  Spanner spanner() {
    requireOpen(null);
    return spanner;
  }

  /** Explains a failure if a close is behind it. A closed client throws whatever its parts do. */
  void requireOpen(@Nullable RuntimeException failure) {
    if (closed || spanner.isClosed()) {
      throw new StoreException(
          "The Spanner backend, or the client that it was given, is closed", failure);
    }
  }

  /** The client, once it has a session. */
  DatabaseClient client(Call call) {
    spanner();
    CompletableFuture<DatabaseClient> current = session;
    return Errors.await(
        current == null || current.isCompletedExceptionally() ? connect() : current, call);
  }

  private synchronized CompletableFuture<DatabaseClient> connect() {
    CompletableFuture<DatabaseClient> current = session;
    if (current == null || current.isCompletedExceptionally()) {
      current =
          CompletableFuture.supplyAsync(
              this::openSession, task -> newThread(task, "kindred-spanner-connect").start());
      session = current;
    }
    return current;
  }

  private DatabaseClient openSession() {
    DatabaseClient client = spanner().getDatabaseClient(database);
    try (TransactionManager unused = client.transactionManager()) {
      return client; // closing the manager waits for the session, and sends nothing
    } catch (SpannerException e) {
      // The client forgets only a failure to find the database.
      if (e.getErrorCode() != ErrorCode.NOT_FOUND) {
        replaceClient();
      }
      throw e;
    }
  }

  private synchronized void replaceClient() {
    if (factory != null && !closed) {
      Spanner broken = spanner;
      spanner = factory.get();
      dispose(broken);
    }
  }

  /**
   * Closes a client, and takes it out of a static map of the vendor's, which would keep its 150 KB
   * for good. An outage can go through many clients.
   */
  private static void dispose(Spanner client) {
    client.close();
    try {
      Field usage =
          Class.forName("com.google.cloud.spanner.MultiplexedSessionDatabaseClient")
              .getDeclaredField("CHANNEL_USAGE");
      usage.setAccessible(true);
      Map<?, ?> clients = (Map<?, ?>) usage.get(null);
      synchronized (clients) {
        clients.remove(client);
      }
    } catch (ReflectiveOperationException | RuntimeException ignored) {
      // Another release of the client: later ones let go by themselves.
    }
  }

  /** Has the next call ask for the session again. */
  void reconnect() {
    session = null;
  }

  /** Runs one strong read or query, outside any transaction. */
  <T> T read(Call call, Function<ReadContext, ResultSet> request, Function<ResultSet, T> reader) {
    return read(TimestampBound.strong(), Long.MAX_VALUE, call, request, reader);
  }

  /** Runs one read or query, outside any transaction: see also {@link Exchange#takeAtMost}. */
  <T> T read(
      TimestampBound time,
      long mostBytes,
      Call call,
      Function<ReadContext, ResultSet> request,
      Function<ResultSet, T> reader) {
    return reading(
        call,
        (client, exchange) -> {
          exchange.takeAtMost(mostBytes);
          try (ResultSet rows = request.apply(client.singleUse(time))) {
            return reader.apply(rows);
          }
        });
  }

  /** Runs work that only reads. */
  <T> T reading(Call call, BiFunction<DatabaseClient, Exchange, T> work) {
    try {
      DatabaseClient client = client(call);
      return Exchange.run(this, call, exchange -> work.apply(client, exchange));
    } catch (SpannerException e) {
      throw failed(e);
    }
  }

  /** Translates an error, and lets go of a session that it shows to be gone. */
  StoreException failed(SpannerException e) {
    if (server.lostTransaction(e)) {
      return new UnavailableException("The server dropped the transaction", e);
    } else if (e.getErrorCode() == ErrorCode.NOT_FOUND) {
      reconnect();
    }
    return Errors.translate(e, database);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      if (factory != null && !spanner.isClosed()) {
        dispose(spanner);
      }
    }
    timer.shutdownNow();
    for (Thread thread : threads) {
      thread.interrupt();
      Uninterruptibles.joinUninterruptibly(thread, 1, TimeUnit.SECONDS);
    }
  }
}
