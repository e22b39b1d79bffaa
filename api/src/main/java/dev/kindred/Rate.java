package dev.kindred;

import java.io.Serializable;
import java.time.Duration;

/**
 * How many entities a second bulk work may handle. Whatever the rate, the work slows down while the
 * backend throttles it. Immutable.
 *
 * @param initial the rate at the start, which grows by half every 5 minutes; may be infinite
 * @param cap the rate past which it does not grow; may be infinite
 */
public record Rate(double initial, double cap) implements Serializable {
  private static final Duration STEP = Duration.ofMinutes(5);

  public Rate {
    if (!(initial > 0 && cap > 0)) {
      throw new InvalidInputException("A rate must be above 0, not " + Math.min(initial, cap));
    }
  }

  /** The 500/50/5 rule: 500 a second, and 50% more every 5 minutes. */
  public static Rate rampUp() {
    return new Rate(500, Double.POSITIVE_INFINITY);
  }

  /** As fast as the backend goes. */
  public static Rate unlimited() {
    return perSecond(Double.POSITIVE_INFINITY);
  }

  /** A constant rate. */
  public static Rate perSecond(double entities) {
    return new Rate(entities, entities);
  }

  /** This rate, never above so many a second. */
  public Rate cappedAt(double entities) {
    return new Rate(initial, Math.min(cap, entities));
  }

  /** This rate divided among so many workers, each of which paces itself. */
  public Rate sharedBy(int workers) {
    return new Rate(initial / workers, cap / workers);
  }

  /** The entities a second after running for so long. */
  public double after(Duration elapsed) {
    return Math.min(cap, initial * Math.pow(1.5, (double) Math.max(0, elapsed.dividedBy(STEP))));
  }

  /** The least time that so many entities take at this rate. */
  public Duration timeFor(long entities) {
    Duration elapsed = Duration.ZERO;
    double left = entities;
    while (after(elapsed) < cap && left > after(elapsed) * STEP.toSeconds()) {
      left -= after(elapsed) * STEP.toSeconds();
      elapsed = elapsed.plus(STEP);
    }
    return elapsed.plusMillis(Math.round(left * 1000 / after(elapsed)));
  }
}
