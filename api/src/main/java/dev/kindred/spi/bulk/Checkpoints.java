package dev.kindred.spi.bulk;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.ConflictException;
import dev.kindred.Key;
import dev.kindred.Progress;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.SystemKeys;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The checkpoints of bulk work on one backend, whose traits give the options' defaults.
 * Thread-safe.
 */
public final class Checkpoints {
  private final Backend backend;

  public Checkpoints(Backend backend) {
    this.backend = backend;
  }

  /**
   * Takes a name. If its last holder died, this first waits five of its checkpoint intervals.
   *
   * @param definition says what the work is; a checkpoint of another definition is not resumed
   * @param usage what the source and the work count their retries in, which slow the rate
   * @throws ConflictException if another process is running under the name
   */
  public RangeRunner lock(String name, String definition, BulkOptions options, Usage usage) {
    return lock(keyOf(name), definition, options, usage);
  }

  /**
   * As above, with the checkpoint under a named system key of the caller's choice. The methods that
   * take a name do not see such work.
   */
  public RangeRunner lock(Key checkpoint, String definition, BulkOptions options, Usage usage) {
    return new RangeRunner(backend, checkpoint, definition, options, usage).start();
  }

  /** The last checkpoint under each name that has not finished. */
  public SortedMap<String, Progress> unfinished() {
    SortedMap<String, Progress> found = new TreeMap<>();
    new Records(backend, null)
        .pages(Checkpoint.KIND, null)
        .flatMap(List::stream)
        .forEach(each -> found.put(each.key().name(), Checkpoint.fromEntity(each).progress(0)));
    return found;
  }

  /** Every entity recorded as failed under a name, read as the stream is consumed. */
  public Stream<BulkResult.Failure> failures(String name) {
    return new FailureLog(new Records(backend, null), keyOf(name)).pages().flatMap(List::stream);
  }

  /**
   * Deletes the checkpoint and the failures under a name, if its definition passes the test. A
   * process that is running it stops with a {@link ConflictException}.
   */
  public void discard(String name, Predicate<String> definition) {
    Records records = new Records(backend, null);
    Key key = keyOf(name);
    // The checkpoint goes first: without its failures, it would be resumed and reported complete.
    if (records.update(
            key,
            stored ->
                stored == null || definition.test(stored.getString(CheckpointLock.DEFINITION))
                    ? null
                    : stored)
        == null) {
      new FailureLog(records, key).clear();
    }
  }

  private static Key keyOf(String name) {
    return SystemKeys.of(Checkpoint.KIND, name);
  }
}
