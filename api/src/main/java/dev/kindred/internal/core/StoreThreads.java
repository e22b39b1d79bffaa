package dev.kindred.internal.core;

import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The one executor of a store, and its timer. Threads start when needed, and end when idle or
 * closed. Thread-safe.
 *
 * <p>By default it is a fork-join pool, because that gives a stand-in to a callback that joins
 * another future, which could else starve the call that it waits for.
 */
public final class StoreThreads {
  /** The most asynchronous calls that run at once. */
  public static final int CALLS = 64;

  /**
   * Helpers start only while fewer tasks run, which leaves threads for shared gets and callbacks.
   */
  private static final int BUSY = 72;

  private static final int STAND_INS = 1_024;
  private static final long IDLE_SECONDS = 60;

  private final Set<Thread> own =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  private final ForkJoinPool pool;
  private final Executor executor;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, task -> track(new Thread(task), "kindred-timer"));
  private final AtomicInteger tasks = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Executor helpers = this::help;

  /**
   * The threads that are doing the store's own work, as opposed to the application's. Guarded by
   * itself.
   */
  private final Set<Thread> interruptible = new HashSet<>();

  public StoreThreads(StoreOptions options) {
    int threads = BUSY + (options.concurrentGets() + 1) / 2;
    pool =
        new ForkJoinPool(
            threads,
            owner -> track(new ForkJoinWorkerThread(owner) {}, "kindred"),
            null,
            true,
            0,
            threads + STAND_INS,
            1,
            saturated -> true,
            IDLE_SECONDS,
            TimeUnit.SECONDS);
    executor = options.executor().orElse(pool);
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
  }

  private <T extends Thread> T track(T thread, String name) {
    thread.setName(name);
    thread.setDaemon(true);
    own.add(thread);
    return thread;
  }

  /** Runs a task soon; on this thread, if the executor refuses it. */
  public void execute(Runnable task) {
    Runnable counted = counted(task);
    if (!offer(counted)) {
      counted.run();
    }
  }

  /** As {@link #execute}, for the store's own work, which {@link #close} interrupts. */
  public void background(Runnable task) {
    execute(interruptibly(task));
  }

  /** Takes work that its caller would else do itself, and drops it if the store is busy. */
  public Executor helpers() {
    return helpers;
  }

  public Parallel parallel() {
    return new Parallel(helpers);
  }

  private void help(Runnable task) {
    if (tasks.get() < BUSY && !offer(counted(interruptibly(task)))) {
      tasks.decrementAndGet();
    }
  }

  private boolean offer(Runnable task) {
    try {
      executor.execute(task);
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  private Runnable counted(Runnable task) {
    tasks.incrementAndGet();
    return () -> {
      try {
        task.run();
      } finally {
        tasks.decrementAndGet();
      }
    };
  }

  private Runnable interruptibly(Runnable task) {
    return () -> {
      synchronized (interruptible) {
        interruptible.add(Thread.currentThread());
      }
      try {
        task.run();
      } finally {
        synchronized (interruptible) {
          interruptible.remove(Thread.currentThread());
        }
        if (isClosed()) {
          Thread.interrupted(); // The thread may be the application's, and go on to other work.
        }
      }
    };
  }

  /** Runs a short task after a delay, or never once the store is closed. */
  public Future<?> schedule(Duration delay, Runnable task) {
    try {
      return timer.schedule(task, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  public boolean isClosed() {
    return closed.get();
  }

  /** The error for a call that comes too late. */
  public static StoreException closedError() {
    return new StoreException("The store is closed");
  }

  /**
   * Interrupts the store's own work, runs the action, and ends the threads; a second call does
   * nothing. Tasks that are still queued run first, to fail on the closed store.
   */
  public void close(Runnable action) {
    if (closed.getAndSet(true)) {
      return;
    }
    synchronized (interruptible) {
      interruptible.forEach(Thread::interrupt);
    }
    try {
      action.run();
    } finally {
      timer.shutdownNow();
      pool.shutdown();
      // The pool's threads end together, so one that closes it from a callback cannot wait for
      // them.
      if (!own.contains(Thread.currentThread())) {
        Workers.join(own);
      }
    }
  }
}
