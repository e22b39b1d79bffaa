package dev.kindred.patterns;

import dev.kindred.InvalidInputException;
import dev.kindred.Rate;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a worker runs.
 *
 * @param idlePoll null to leave the pace to {@link PollTimes}
 */
record WorkerSettings(int threads, Duration lease, @Nullable Duration idlePoll, Rate rate) {
  static final WorkerSettings DEFAULT =
      new WorkerSettings(8, Duration.ofMinutes(1), null, Rate.unlimited());

  WorkerSettings {
    if (threads < 1) {
      throw new InvalidInputException("A worker needs at least 1 thread, not " + threads);
    } else if (TaskRecords.checked("lease", lease).isZero()) {
      throw new InvalidInputException("A worker's lease cannot be zero");
    } else if (idlePoll != null) {
      TaskRecords.checked("pause", idlePoll);
    }
  }

  WorkerSettings threads(int threads) {
    return new WorkerSettings(threads, lease, idlePoll, rate);
  }

  WorkerSettings lease(Duration lease) {
    return new WorkerSettings(threads, lease, idlePoll, rate);
  }

  WorkerSettings idlePoll(Duration idlePoll) {
    return new WorkerSettings(threads, lease, idlePoll, rate);
  }

  WorkerSettings rate(Rate rate) {
    return new WorkerSettings(threads, lease, idlePoll, rate);
  }
}
