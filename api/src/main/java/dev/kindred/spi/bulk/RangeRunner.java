package dev.kindred.spi.bulk;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.ConflictException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.RateLimiter;
import dev.kindred.spi.support.Workers;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs named work over key ranges in parallel, in one or more steps, with a checkpoint in the
 * reserved namespace. Killed at any moment, it resumes under the same name and misses no entity
 * that was there throughout; a batch may be handled again. Batches of one range are handled side by
 * side, in any order. One process at a time holds a name. Get a runner from {@link
 * Checkpoints#lock}, and use it from one thread.
 */
public final class RangeRunner implements AutoCloseable {
  private final BulkOptions options;
  private final Traits traits;
  private final RateLimiter limiter;
  private final CheckpointLock lock;
  private final FailureLog failures;
  private final Workers threads = new Workers("kindred-bulk", Integer.MAX_VALUE, 0);
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile Supplier<Checkpoint> state;
  private volatile @Nullable ConflictException lost;
  private int steps;

  RangeRunner(
      Backend backend, Key checkpoint, String definition, BulkOptions options, Usage usage) {
    Records records = new Records(backend, usage);
    this.options = options;
    this.traits = backend.traits();
    this.failures = new FailureLog(records, checkpoint);
    this.lock = new CheckpointLock(records, checkpoint, definition, options);
    Checkpoint start = lock.take();
    this.state = () -> start;
    this.limiter = new RateLimiter(traits.rate(options), usage);
  }

  /**
   * Runs the next step, unless an earlier run completed it, and first retries the entities that
   * failed then. Go on to another step only if the result is complete. Counts add up over steps.
   *
   * @throws ConflictException if another process took the name over
   */
  public BulkResult step(String label, RangeSource source, RangeWork work) {
    Checkpoint start = state.get();
    if (steps++ < start.step()) {
      return new BulkResult(true, 0, start.counts(), 0, List.of());
    } else if (steps - 1 > start.step()) {
      throw new IllegalStateException("The step before " + label + " is not complete");
    }
    BulkOptions watched = options.cancelWhen(() -> lost != null);
    Ranges ranges = new Ranges(start, label, source.kinds());
    state = ranges::checkpoint;
    BulkResult result =
        new StepRun(ranges, source, work, watched, traits, limiter, failures, threads).run();
    ConflictException takenOver = lost;
    if (takenOver != null) {
      throw takenOver;
    } else if (result.isComplete()) {
      Checkpoint next = ranges.checkpoint().next();
      state = () -> next;
    }
    return result;
  }

  /** Whether an earlier run has done any of the next step. */
  public boolean resumes() {
    Checkpoint start = state.get();
    return steps < start.step() || start.lastKind() != null;
  }

  /** Runs the last step, and {@linkplain #finish finishes} if the result is complete. */
  public BulkResult lastStep(String label, RangeSource source, RangeWork work) {
    BulkResult result = step(label, source, work);
    if (result.isComplete()) {
      finish();
    }
    return result;
  }

  /**
   * Stores the checkpoint now.
   *
   * @throws ConflictException if another process took the name over
   */
  public void save() {
    lock.save(state.get());
  }

  /** Deletes the checkpoint, so that the next run under the name starts from the beginning. */
  public void finish() {
    release(null);
  }

  /** Unless finished, stores the checkpoint and frees the name. No thread is left. */
  @Override
  public void close() {
    release(state.get());
  }

  private void release(@Nullable Checkpoint checkpoint) {
    if (closed.compareAndSet(false, true)) {
      boolean interrupted = Thread.interrupted();
      try {
        lock.release(checkpoint);
      } finally {
        threads.close();
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  RangeRunner start() {
    threads.execute(this::keepSaving);
    return this;
  }

  private void keepSaving() {
    while (lost == null && Pauses.sleep(options.checkpointInterval(), closed::get)) {
      try {
        save();
      } catch (ConflictException e) {
        lost = e;
      } catch (StoreException ignored) {
        // A missed save costs only repeated work. If the fault lasts, the workers report it.
      }
    }
  }
}
