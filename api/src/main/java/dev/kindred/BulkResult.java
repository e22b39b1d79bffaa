package dev.kindred;

import dev.kindred.spi.support.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What bulk work has done, earlier runs of it included. After a crash the counts can miss what was
 * done since the last checkpoint.
 *
 * @param finished whether it reached the end of its input; false if it was cancelled, or stopped at
 *     {@link BulkOptions#maxFailures(long)}
 * @param processed the entities read and handled, failed ones included
 * @param counts what became of them, under names that the work defines, such as {@code deleted}
 * @param failed the number of entities recorded as failed; running the work again retries them
 * @param failures up to 100 of those
 */
public record BulkResult(
    boolean finished,
    long processed,
    Map<String, Long> counts,
    long failed,
    List<Failure> failures) {
  /** An entity that could not be handled. */
  public record Failure(Key key, String reason) {}

  public BulkResult {
    counts = Map.copyOf(counts);
    failures = List.copyOf(failures);
  }

  /** Whether it finished and no entity failed. */
  public boolean isComplete() {
    return finished && failed == 0;
  }

  /** One of the {@link #counts()}, or 0. */
  public long count(String name) {
    return counts.getOrDefault(name, 0L);
  }

  /** Returns this result, or throws a {@link StoreException} if it is incomplete. */
  public BulkResult requireComplete() {
    if (!isComplete()) {
      throw new StoreException("The work is " + this + ". Run it again to resume.");
    }
    return this;
  }

  @Override
  public String toString() {
    StringBuilder out = new StringBuilder(isComplete() ? "complete" : "incomplete");
    out.append(finished ? "" : " (stopped early)").append(Text.format(": %,d read", processed));
    new TreeMap<>(counts)
        .forEach((name, count) -> out.append(Text.format(", %,d %s", count, name)));
    if (!failures.isEmpty()) {
      out.append(
          Text.format(
              ", %,d failed, such as %s (%s)",
              failed, failures.get(0).key(), failures.get(0).reason()));
    }
    return out.toString();
  }
}
