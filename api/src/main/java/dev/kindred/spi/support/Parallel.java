package dev.kindred.spi.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the items of a list side by side. The caller works too, and never waits for a helper that
 * has not started, so the executor may be full, or drop its tasks.
 */
public record Parallel(Executor helpers) {
  /**
   * Runs the action on each item, on this thread and up to {@code parallelism - 1} others. After a
   * failure no further item starts; the failure is thrown once those running have ended.
   */
  public <T> void forEach(List<T> items, int parallelism, Consumer<T> action) {
    run(items.size(), parallelism, i -> action.accept(items.get(i)));
  }

  /** As above, on all items at once. */
  public <T> void forEach(List<T> items, Consumer<T> action) {
    forEach(items, items.size(), action);
  }

  /** As {@link #forEach(List, Consumer)}, and returns the results in the order of the items. */
  public <T, R> List<R> map(List<T> items, Function<T, R> function) {
    List<R> results = new ArrayList<>(Collections.nCopies(items.size(), null));
    run(items.size(), items.size(), i -> results.set(i, function.apply(items.get(i))));
    return results;
  }

  private void run(int count, int parallelism, IntConsumer action) {
    if (count == 1) {
      action.accept(0);
      return;
    }
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Semaphore ended = new Semaphore(0);
    Runnable drain =
        () -> {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            try {
              if (failure.get() == null) {
                action.accept(i);
              }
            } catch (RuntimeException | Error e) {
              failure.compareAndSet(null, e);
            } finally {
              ended.release();
            }
          }
        };
    for (int i = 1; i < Math.min(parallelism, count); i++) {
      helpers.execute(drain);
    }
    drain.run();
    ended.acquireUninterruptibly(count);
    Throwable thrown = failure.get();
    if (thrown instanceof Error error) {
      throw error;
    } else if (thrown != null) {
      throw (RuntimeException) thrown;
    }
  }
}
