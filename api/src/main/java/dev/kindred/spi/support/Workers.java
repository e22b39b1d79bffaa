package dev.kindred.spi.support;

import dev.kindred.spi.Call;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Daemon threads that start when needed, and end when idle or closed. A task for which there is no
 * room, or that comes after {@link #close}, runs in the caller's thread. Thread-safe.
 */
public final class Workers implements Executor {
  private final Set<Thread> threads =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  private final ThreadPoolExecutor pool;
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * Threads of the given name.
   *
   * @param most the most threads; with 0, callers do all the work
   * @param backlog the most tasks that wait for a thread
   */
  public Workers(String name, int most, int backlog) {
    pool =
        new ThreadPoolExecutor(
            backlog == 0 ? 0 : most,
            Math.max(1, most),
            1,
            TimeUnit.MINUTES,
            backlog == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(backlog),
            task -> {
              Thread thread = new Thread(task, name);
              thread.setDaemon(true);
              threads.add(thread);
              return thread;
            },
            (task, full) -> task.run());
    pool.allowCoreThreadTimeOut(true);
    if (most == 0) {
      pool.shutdown();
    }
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  /** Parallel work on these threads. */
  public Parallel parallel() {
    return new Parallel(this);
  }

  /** Parallel work for a call: on the threads of the store that made it, or else on these. */
  public Parallel in(Call call) {
    return new Parallel(call.helpers().orElse(this));
  }

  public boolean isClosed() {
    return closed.get();
  }

  /**
   * Drops the backlog, interrupts the threads and waits for them. Returns whether this call was the
   * one to close.
   */
  public boolean close() {
    if (closed.getAndSet(true)) {
      return false;
    }
    pool.shutdownNow();
    join(threads);
    return true;
  }

  /** Waits a few seconds at most for threads, other than this one, that have been told to end. */
  public static void join(Set<Thread> threads) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
    try {
      for (Thread thread : threads.toArray(new Thread[0])) {
        if (thread != Thread.currentThread()) {
          TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
