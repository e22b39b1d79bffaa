package dev.kindred.spi.support;

import dev.kindred.DeadlineExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Jittered, exponential pauses between the attempts of one call. Not thread-safe. */
public final class Backoff {
  private static final System.Logger LOG = System.getLogger("dev.kindred.retries");
  private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Call call;
  private long ceiling;

  /** Pauses that start at up to {@code first}, and double up to a second. */
  public Backoff(Call call, Duration first) {
    this.call = call;
    this.ceiling = Math.max(1, first.toNanos());
  }

  /** Pauses that suit a server that throttles or fails. */
  public Backoff(Call call) {
    this(call, Duration.ofMillis(10));
  }

  /**
   * Waits. Returns false at once, instead, if the deadline would pass or the thread is interrupted.
   */
  public boolean pause() {
    long nanos = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
    ceiling = Math.min(ceiling * 2, MAX_NANOS);
    if (nanos >= call.remaining().toNanos()) {
      return false;
    }
    LockSupport.parkNanos(nanos);
    return !Thread.currentThread().isInterrupted();
  }

  /**
   * Waits before a retry after a failure, or throws {@link #timedOut}.
   *
   * @throws StoreException at once if a {@link LinkageError} is behind the failure. Clients report
   *     one like a lost connection, but no wait will mend the class path.
   */
  public void pauseAfter(@Nullable Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof LinkageError) {
        throw new StoreException(
            "A library that the backend needs is missing or of the wrong version: "
                + cause
                + ". Import kindred-bom before other BOMs, and look for that library in mvn dependency:tree.",
            cause);
      }
    }
    call.countRetry();
    LOG.log(
        System.Logger.Level.DEBUG,
        () -> "Retrying after " + (failure == null ? "contention" : failure.getClass().getName()));
    if (!pause()) {
      throw timedOut(failure);
    }
  }

  /** The error for a call that gives up with nothing written. */
  public static UnavailableException timedOut(@Nullable Throwable failure) {
    return Thread.currentThread().isInterrupted()
        ? new UnavailableException("The call was interrupted", failure)
        : new DeadlineExceededException(failure);
  }
}
