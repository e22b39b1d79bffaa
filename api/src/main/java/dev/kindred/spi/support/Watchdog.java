package dev.kindred.spi.support;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends a call that has no deadline once the store stops answering. While the call runs, a small
 * read is made again and again under the ordinary timeout; if that runs out, the call's thread is
 * interrupted.
 */
public final class Watchdog {
  /** The timeout of a call whose time grows with the data. */
  public static final Duration UNBOUNDED = Duration.ofDays(365);

  private final Duration timeout;
  private final Runnable read;
  private final BiFunction<Duration, Runnable, Future<?>> timer;
  private final Thread caller = Thread.currentThread();

  // Guarded by this.
  private @Nullable Future<?> next;
  private @Nullable UnavailableException outage;
  private boolean ended;

  /**
   * A watchdog for one call on this thread.
   *
   * @param read throws {@link UnavailableException} if the store is silent for the timeout
   * @param timer runs a task that may block, on another thread, after a delay
   */
  public Watchdog(
      Duration timeout, Runnable read, BiFunction<Duration, Runnable, Future<?>> timer) {
    this.timeout = timeout;
    this.read = read;
    this.timer = timer;
  }

  public <T> T run(Supplier<T> work) {
    schedule();
    try {
      return work.get();
    } catch (RuntimeException e) {
      UnavailableException cause = end();
      throw cause == null ? e : cause;
    } finally {
      end();
    }
  }

  private synchronized void schedule() {
    if (!ended) {
      next = timer.apply(timeout.dividedBy(4), this::probe);
    }
  }

  private void probe() {
    try {
      read.run();
    } catch (UnavailableException e) {
      stop(e);
      return;
    } catch (StoreException ignored) {
      // The server has answered, if only that the table is not there yet.
    }
    schedule();
  }

  private synchronized void stop(UnavailableException cause) {
    if (!ended) {
      outage = cause;
      caller.interrupt();
    }
  }

  private synchronized @Nullable UnavailableException end() {
    if (!ended && outage != null) {
      Thread.interrupted();
    }
    if (next != null) {
      next.cancel(false);
    }
    ended = true;
    return outage;
  }
}
