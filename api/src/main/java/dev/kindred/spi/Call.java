package dev.kindred.spi;

import dev.kindred.Usage;
import dev.kindred.spi.support.Access;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The deadline of a backend call, in monotonic time, and where to report its cost. Thread-safe. */
public final class Call {
  private static final Duration FOREVER = Duration.ofDays(365);

  private static final long NOT_STARTED = 0;

  private final Duration timeout;
  private final @Nullable Usage usage;
  private final @Nullable Executor helpers;
  private volatile long deadlineNanos;
  private volatile @Nullable IntConsumer pace;

  private Call(Duration timeout, @Nullable Usage usage, @Nullable Executor helpers) {
    this.timeout = timeout;
    this.usage = usage;
    this.helpers = helpers;
  }

  /** A call that must end within the given time. */
  public static Call within(Duration timeout) {
    return within(timeout, null);
  }

  /** A call that must end within the given time, and adds its cost to {@code usage}. */
  public static Call within(Duration timeout, @Nullable Usage usage) {
    return within(timeout, usage, null);
  }

  /** As {@link #within(Duration, Usage)}, with {@link #helpers()}. */
  public static Call within(Duration timeout, @Nullable Usage usage, @Nullable Executor helpers) {
    Call call = new Call(timeout, usage, helpers);
    call.deadlineNanos = call.fromNow();
    return call;
  }

  /**
   * A call whose time starts when its deadline is first asked for. A read from memory never asks,
   * and the clock would be a large part of its cost.
   */
  public static Call withinFirstUse(Duration timeout, @Nullable Usage usage) {
    return new Call(timeout, usage, null);
  }

  /** Odd, and so never {@link #NOT_STARTED}. */
  private long fromNow() {
    return (System.nanoTime() + (timeout.compareTo(FOREVER) > 0 ? FOREVER : timeout).toNanos()) | 1;
  }

  private long deadline() {
    long known = deadlineNanos;
    if (known == NOT_STARTED) {
      known = fromNow();
      deadlineNanos = known;
    }
    return known;
  }

  /** This call, ending no later than the given {@link System#nanoTime()}. */
  public Call endingBy(long nanoTime) {
    if (nanoTime - deadline() >= 0) {
      return this;
    }
    Call shorter = new Call(timeout, usage, helpers);
    shorter.deadlineNanos = nanoTime | 1;
    shorter.pace = pace;
    return shorter;
  }

  /** This call as part of bulk work, whose function carries out {@link #pace}. */
  public Call pacedBy(IntConsumer pace) {
    Call paced = new Call(timeout, usage, helpers);
    paced.deadlineNanos = deadline();
    paced.pace = pace;
    return paced;
  }

  /**
   * For a call whose time grows with the data, after each step of so many entities or billed units:
   * waits as the rate of the bulk work demands, and throws if that work has been cancelled.
   */
  public void pace(int units) {
    IntConsumer known = pace;
    if (known != null) {
      known.accept(units);
    }
  }

  /** The time left; zero or negative once it is up. */
  public Duration remaining() {
    return Duration.ofNanos(deadline() - System.nanoTime());
  }

  public boolean expired() {
    return deadline() - System.nanoTime() <= 0;
  }

  /**
   * The store's threads, for work that the caller would else do itself: a task is dropped if none
   * is free.
   */
  public Optional<Executor> helpers() {
    return Optional.ofNullable(helpers);
  }

  /** Reports requests sent, and the reads and writes that the server bills for them. */
  public void count(long requests, long reads, long writes) {
    if (usage != null) {
      Access.MODEL.count(usage, requests, reads, writes, 0);
    }
  }

  /** Reports a backoff after throttling or a failure. */
  public void countRetry() {
    if (usage != null) {
      Access.MODEL.count(usage, 0, 0, 0, 1);
    }
  }
}
