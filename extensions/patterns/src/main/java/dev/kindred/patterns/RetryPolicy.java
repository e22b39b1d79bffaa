package dev.kindred.patterns;

import dev.kindred.InvalidInputException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a queue does with a task that fails.
 *
 * @param maxAttempts after so many leases the task becomes a dead letter
 * @param firstBackoff the wait after the first failure, which doubles with each further one. Each
 *     wait is shortened at random, by up to half.
 */
public record RetryPolicy(int maxAttempts, Duration firstBackoff, Duration maxBackoff) {
  /** Twenty attempts, from a second to an hour apart. */
  public static final RetryPolicy DEFAULT =
      new RetryPolicy(20, Duration.ofSeconds(1), Duration.ofHours(1));

  public RetryPolicy {
    if (maxAttempts < 1) {
      throw new InvalidInputException("A task needs at least 1 attempt, not " + maxAttempts);
    }
    TaskRecords.checked("first backoff", firstBackoff);
    TaskRecords.checked("longest backoff", maxBackoff);
  }

  Duration backoff(int attempts) {
    double millis =
        Math.min(
            (double) maxBackoff.toMillis(),
            Math.scalb((double) firstBackoff.toMillis(), attempts - 1));
    return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.5, 1)));
  }
}
