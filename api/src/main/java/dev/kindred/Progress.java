package dev.kindred;

import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How far one step of bulk work has come, earlier runs of it included.
 *
 * @param step what is being done, for people to read
 * @param done the entities read and handled, failed ones included
 * @param total an estimate from a sample, never below {@code done}; empty if there is none
 * @param perSecond the recent rate
 */
public record Progress(String step, long done, long failed, OptionalLong total, double perSecond) {
  /** The time that the rest of the estimated total takes at the recent rate. */
  public Optional<Duration> timeLeft() {
    return total.isPresent() && perSecond > 0
        ? Optional.of(
            Duration.ofMillis(Math.round((total.getAsLong() - done) * 1000.0 / perSecond)))
        : Optional.empty();
  }

  /** One line, such as {@code fill Order: 1,200 of about 9,000, 500/s, 0:00:15 left}. */
  @Override
  public String toString() {
    return step
        + (done == 0 && total.isEmpty() ? "" : Text.format(": %,d", done))
        + (total.isPresent() ? Text.format(" of about %,d", total.getAsLong()) : "")
        + (failed > 0 ? Text.format(", %,d failed", failed) : "")
        + (perSecond > 0 ? Text.format(", %,.0f/s", perSecond) : "")
        + timeLeft()
            .map(
                left ->
                    Text.format(
                        ", %d:%02d:%02d left",
                        left.toHours(), left.toMinutesPart(), left.toSecondsPart()))
            .orElse("");
  }
}
