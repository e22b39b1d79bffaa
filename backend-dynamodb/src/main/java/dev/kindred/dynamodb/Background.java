package dev.kindred.dynamodb;

import dev.kindred.spi.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs cleanups after their calls have returned. Thread-safe. */
final class Background implements AutoCloseable {
  private static final int THREADS = 8;
  private static final int BACKLOG = 256;
  private static final Duration CLOSING = Duration.ofSeconds(10);

  private final Workers workers;
  private final Set<CountDownLatch> pending = ConcurrentHashMap.newKeySet();

  /** Lambda freezes a process as soon as its handler returns, so there callers do the work. */
  static Background suiting(Map<String, String> environment) {
    int threads = environment.containsKey("AWS_LAMBDA_FUNCTION_NAME") ? 0 : THREADS;
    return new Background(new Workers("kindred-dynamodb-cleanup", threads, BACKLOG));
  }

  Background(Workers workers) {
    this.workers = workers;
  }

  /** If the backlog is full, the caller does the work itself. */
  void run(Runnable cleanup) {
    CountDownLatch done = new CountDownLatch(1);
    pending.add(done);
    workers.execute(
        () -> {
          try {
            cleanup.run();
          } finally {
            pending.remove(done);
            done.countDown();
          }
        });
  }

  /** Waits for the cleanups begun so far, but no longer than the timeout. */
  void await(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      for (CountDownLatch done : List.copyOf(pending)) {
        if (!done.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
          return;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    await(CLOSING);
    workers.close();
    pending.clear();
  }
}
