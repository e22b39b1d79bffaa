package dev.kindred.spi.support;

import dev.kindred.Rate;
import dev.kindred.Usage;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Paces threads to a {@link Rate}. While the backend throttles, the pace falls by 30% a second;
 * afterwards it recovers by 5% a second. Retries count as throttling once they are more than a
 * stray few. Thread-safe.
 */
public final class RateLimiter {
  private static final double SECOND = 1e9;

  /** How many seconds of the past make up the pace reached. */
  private static final double WINDOW = 2;

  /** Throttling never slows the work below this many entities a second. */
  private static final double FLOOR = 10;

  /**
   * The most seconds that throttling makes one turn take. A batch that was sized just before the
   * pace fell would otherwise hold all others up for minutes.
   */
  private static final double LONGEST_TURN = 5;

  /** Up to so many recent retries, or this share of the requests, are chance and not throttling. */
  private static final double STRAY_RETRIES = 2;

  private static final double STRAY_SHARE = 0.01;

  private final Rate rate;
  private final Usage usage;
  private final LongSupplier nanoTime;
  private final long start;
  private long nextTurn;
  private long requestsSeen;
  private long retriesSeen;
  private double throttledTo = Double.POSITIVE_INFINITY;
  private long throttledAt;

  // Counts in which the past fades over the window.
  private double recentEntities;
  private double recentRequests;
  private double recentRetries;
  private long recentAt;

  /** A limiter that starts now, and watches the {@link Usage#retries()} for throttling. */
  public RateLimiter(Rate rate, Usage usage) {
    this(rate, usage, System::nanoTime);
  }

  RateLimiter(Rate rate, Usage usage, LongSupplier nanoTime) {
    long now = nanoTime.getAsLong();
    this.rate = rate;
    this.usage = usage;
    this.nanoTime = nanoTime;
    this.start = now;
    this.nextTurn = now;
    this.requestsSeen = usage.requests();
    this.retriesSeen = usage.retries();
    this.throttledAt = now - (long) SECOND;
    this.recentAt = now;
  }

  /** The entities a second allowed now; may be infinite. */
  public synchronized double perSecond() {
    long now = nanoTime.getAsLong();
    double seconds = (now - throttledAt) / SECOND;
    double allowed =
        Math.min(rate.after(Duration.ofNanos(now - start)), throttledTo * Math.pow(1.05, seconds));
    if (observeThrottling(now) && seconds >= 1) {
      // Early on, the counts cover only part of the window.
      double covered = -WINDOW * Math.expm1(-Math.max(1, now - start) / SECOND / WINDOW);
      double reached = recentEntities / covered;
      throttledTo = Math.max(FLOOR, 0.7 * Math.min(allowed, reached));
      throttledAt = now;
      allowed = Math.min(allowed, throttledTo);
    }
    return allowed;
  }

  /** Brings the recent counts up to date, and returns whether new retries show throttling. */
  private boolean observeThrottling(long now) {
    double fade = Math.exp((recentAt - now) / SECOND / WINDOW);
    long requests = usage.requests() - requestsSeen;
    long retries = usage.retries() - retriesSeen;
    requestsSeen += requests;
    retriesSeen += retries;
    recentEntities *= fade;
    recentRequests = recentRequests * fade + requests;
    recentRetries = recentRetries * fade + retries;
    recentAt = now;
    return retries > 0 && recentRetries > Math.max(STRAY_RETRIES, STRAY_SHARE * recentRequests);
  }

  /** A batch size, up to the given one, that takes at most half a second's allowance. */
  public int batchSize(int most) {
    return (int) Math.max(1, Math.min(most, perSecond() / 2));
  }

  /**
   * Waits for the turn of so many entities, or until the condition holds. Those who come next pay
   * for them, so the first caller never waits.
   */
  public void acquire(int entities, BooleanSupplier cancelled) {
    Pauses.sleep(Duration.ofNanos(reserve(entities)), cancelled);
  }

  /** Gives back the part of an acquisition that was not used. */
  public synchronized void refund(int entities) {
    nextTurn -= nanosFor(entities);
    recentEntities = Math.max(0, recentEntities - entities);
  }

  /** Books a turn, and returns the nanoseconds until it comes. */
  synchronized long reserve(int entities) {
    long turn = nanosFor(entities);
    long now = nanoTime.getAsLong();
    long wait = Math.max(0, nextTurn - now);
    nextTurn = now + wait + turn;
    recentEntities += entities;
    return wait;
  }

  private long nanosFor(int entities) {
    double throttled = Math.min(entities * SECOND / perSecond(), LONGEST_TURN * SECOND);
    double steady = entities * SECOND / rate.after(Duration.ofNanos(nanoTime.getAsLong() - start));
    return (long) Math.max(throttled, steady);
  }
}
