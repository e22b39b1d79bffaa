package dev.kindred.sqlite;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.kindred.DeadlineExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.sqlite.Database.Work;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Queues this process's writers, which SQLite would leave polling. Whoever has the turn runs the
 * work of those who wait in its own transaction, so that they share one disk sync.
 */
final class GroupCommit {
  /** Runs work in one SQL transaction, and returns once that is on disk. */
  interface Transactions {
    void run(Call call, Work<?> work);
  }

  private static final class Write<T> {
    final Work<T> work;
    final CompletableFuture<T> outcome = new CompletableFuture<>();

    Write(Work<T> work) {
      this.work = work;
    }

    /** Returns what gives the writer its result, for when that is on disk. */
    Runnable run(Session session) throws SQLException {
      T result = work.run(session);
      return () -> outcome.complete(result);
    }
  }

  private final Transactions transactions;
  private final long longestNanos;
  private final long lingerNanos;
  private final BlockingQueue<Write<?>> waiting = new LinkedBlockingQueue<>();
  private final Lock turn = new ReentrantLock(true);

  /** How many writers the last transaction had or kept waiting. A lone one waits for nobody. */
  private int expected;

  /**
   * A queue with no writers yet.
   *
   * @param longest a transaction takes no more writers once it has lasted this long
   * @param linger the longest wait for the next of the writers that the last transaction had
   */
  GroupCommit(Transactions transactions, Duration longest, Duration linger) {
    this.transactions = transactions;
    this.longestNanos = longest.toNanos();
    this.lingerNanos = linger.toNanos();
  }

  <T> T write(Call call, Work<T> work) {
    Write<T> write = new Write<>(work);
    waiting.add(write);
    try {
      lead(write, call);
    } catch (RuntimeException | Error e) {
      // Work that a transaction has taken has the outcome of that transaction.
      if (waiting.remove(write)) {
        throw e;
      }
    }
    try {
      return write.outcome.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) Objects.requireNonNull(e.getCause());
    }
  }

  private void lead(Write<?> write, Call call) {
    try {
      if (!turn.tryLock(call.remaining().toNanos(), NANOSECONDS)) {
        throw new DeadlineExceededException(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoreException("Interrupted while waiting to write", e);
    }
    try {
      while (!write.outcome.isDone()) {
        commitGroup(call);
      }
    } finally {
      turn.unlock();
    }
  }

  private void commitGroup(Call call) {
    List<Write<?>> group = new ArrayList<>();
    List<Runnable> results = new ArrayList<>();
    try {
      transactions.run(
          call,
          session -> {
            long end = System.nanoTime() + longestNanos;
            for (Write<?> next = waiting.poll(); next != null; next = next(group.size(), end)) {
              group.add(next);
              results.add(next.run(session));
            }
            return results;
          });
    } catch (RuntimeException | Error e) {
      // If one writer's work failed, that of those before it was rolled back, and can be sent
      // again.
      for (Write<?> undone :
          results.size() < group.size() ? group.subList(0, results.size()) : List.<Write<?>>of()) {
        undone.outcome.completeExceptionally(
            new UnavailableException("A write beside this one failed", e));
      }
      group.forEach(write -> write.outcome.completeExceptionally(e));
      if (group.isEmpty()) {
        throw e;
      }
      return;
    }
    expected = group.size() + waiting.size();
    results.forEach(Runnable::run);
  }

  private @Nullable Write<?> next(int taken, long end) {
    try {
      return System.nanoTime() - end > 0
          ? null
          : waiting.poll(taken < expected ? lingerNanos : 0, NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }
}
