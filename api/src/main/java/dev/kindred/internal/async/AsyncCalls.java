package dev.kindred.internal.async;

import dev.kindred.DeadlineExceededException;
import dev.kindred.StoreException;
import dev.kindred.internal.core.StoreThreads;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Futures;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Admits, queues and finishes the asynchronous calls of one store. When too many are unfinished,
 * the next caller waits for room.
 */
public final class AsyncCalls {
  private static final int UNFINISHED = 10_000;

  private final StoreThreads threads;
  private final Duration timeout;
  private final Semaphore room = new Semaphore(UNFINISHED);
  private volatile boolean draining;

  /** The calls that this thread is handing to the executor; see {@link #startNext}. */
  private final ThreadLocal<Queue<Runnable>> starting = ThreadLocal.withInitial(ArrayDeque::new);

  // Guarded by this.
  private final Set<Runnable> queue = new LinkedHashSet<>();
  private int running;

  /** Calls on the threads, whose callers by default wait so long for room. */
  public AsyncCalls(StoreThreads threads, Duration timeout) {
    this.threads = threads;
    this.timeout = timeout;
  }

  /**
   * Runs blocking work.
   *
   * @param startWithin how long it may wait for its turn, or null for any time
   * @param context carries the caller's context over
   */
  public <T extends @Nullable Object> CompletableFuture<T> submit(
      Supplier<T> work, @Nullable Duration startWithin, UnaryOperator<Runnable> context) {
    long start = System.nanoTime();
    StoreException refusal = admit(startWithin);
    if (refusal != null) {
      return CompletableFuture.failedFuture(refusal);
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    // Once work has started, only its own outcome says whether anything was written.
    AtomicBoolean started = new AtomicBoolean();
    AtomicReference<@Nullable Future<?>> expiry = new AtomicReference<>();
    Runnable call =
        context.apply(
            () -> {
              Runnable completion = started.getAndSet(true) ? () -> {} : outcome(result, work);
              Future<?> timer = expiry.get();
              if (timer != null) {
                timer.cancel(false);
              }
              startNext();
              completion.run();
            });
    if (startWithin != null) {
      expiry.set(
          threads.schedule(
              startWithin.minusNanos(System.nanoTime() - start),
              () -> {
                if (!started.getAndSet(true)) {
                  dequeue(call);
                  room.release();
                  // Not on the timer, which a callback could block.
                  threads.execute(
                      () -> result.completeExceptionally(new DeadlineExceededException(null)));
                }
              }));
    }
    if (takeTurnOrQueue(call)) {
      threads.execute(call);
    }
    return result;
  }

  /**
   * Starts a call that needs no thread while it waits, and moves its callbacks to the store's
   * threads.
   */
  public <S, T> CompletableFuture<T> follow(
      Supplier<CompletableFuture<S>> start,
      Function<S, T> then,
      @Nullable Duration startWithin,
      UnaryOperator<Runnable> context) {
    StoreException refusal = admit(startWithin);
    if (refusal != null) {
      return CompletableFuture.failedFuture(refusal);
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    try {
      CompletableFuture<S> source = start.get();
      Runnable completion =
          context.apply(() -> outcome(result, () -> then.apply(Futures.join(source))).run());
      var unused = source.whenComplete((value, failure) -> threads.execute(completion));
    } catch (RuntimeException e) {
      room.release();
      result.completeExceptionally(e);
    }
    return result;
  }

  /**
   * Does the work, and returns what completes the future. The call counts as finished before that,
   * since a callback may close the store.
   */
  private <T extends @Nullable Object> Runnable outcome(
      CompletableFuture<T> result, Supplier<T> work) {
    try {
      if (result.isDone()) {
        return () -> {};
      }
      T value = work.get();
      return () -> result.complete(value);
    } catch (Throwable e) {
      return () -> result.completeExceptionally(e);
    } finally {
      room.release();
    }
  }

  private synchronized boolean takeTurnOrQueue(Runnable call) {
    if (running == StoreThreads.CALLS) {
      queue.add(call);
      return false;
    }
    running++;
    return true;
  }

  private synchronized void dequeue(Runnable call) {
    queue.remove(call);
  }

  /**
   * Passes the turn on. A call that the executor refuses runs on this thread and comes back here,
   * so the outermost frame starts all that follow: a long queue would else overflow the stack.
   */
  private void startNext() {
    Runnable next;
    synchronized (this) {
      if (queue.isEmpty()) {
        running--;
        return;
      }
      next = queue.iterator().next();
      queue.remove(next);
    }
    Queue<Runnable> pending = starting.get();
    pending.add(next);
    if (pending.size() == 1) {
      for (; !pending.isEmpty(); pending.remove()) {
        threads.execute(pending.element());
      }
    }
  }

  /** Takes room for a call, or says why there is none. */
  private @Nullable StoreException admit(@Nullable Duration patience) {
    if (draining) {
      return StoreThreads.closedError();
    } else if (!room.tryAcquire() && !await(1, patience == null ? timeout : patience)) {
      return Backoff.timedOut(
          new StoreException(Text.format("%,d asynchronous calls are unfinished", UNFINISHED)));
    } else if (draining) {
      room.release();
      return StoreThreads.closedError();
    }
    return null;
  }

  /** Refuses further calls, and waits up to the timeout for those already made. */
  public void drain() {
    draining = true;
    if (await(UNFINISHED, timeout)) {
      room.release(UNFINISHED);
    }
  }

  /** Takes room. A thread of a fork-join pool is given a stand-in while it waits. */
  private boolean await(int calls, Duration patience) {
    var waiting =
        new ForkJoinPool.ManagedBlocker() {
          boolean acquired;

          @Override
          public boolean isReleasable() {
            acquired = acquired || room.tryAcquire(calls);
            return acquired;
          }

          @Override
          public boolean block() throws InterruptedException {
            acquired =
                room.tryAcquire(
                    calls, TimeUnit.NANOSECONDS.convert(patience), TimeUnit.NANOSECONDS);
            return true;
          }
        };
    try {
      ForkJoinPool.managedBlock(waiting);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return waiting.acquired;
  }
}
