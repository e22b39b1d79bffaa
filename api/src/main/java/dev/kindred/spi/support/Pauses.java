package dev.kindred.spi.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that can be cancelled. */
public final class Pauses {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private Pauses() {}

  /** Waits, and returns false as soon as the condition holds or the thread is interrupted. */
  public static boolean sleep(Duration time, BooleanSupplier cancelled) {
    long end = System.nanoTime() + time.toNanos();
    while (!Thread.currentThread().isInterrupted() && !cancelled.getAsBoolean()) {
      long left = end - System.nanoTime();
      if (left <= 0) {
        return true;
      }
      LockSupport.parkNanos(Math.min(left, POLL_NANOS));
    }
    return false;
  }
}
