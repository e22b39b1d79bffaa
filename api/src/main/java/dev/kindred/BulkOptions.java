package dev.kindred;

import dev.kindred.spi.support.Copyable;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How index builds, scrubs and jobs run. Immutable. */
public final class BulkOptions {
  private static final class State extends Copyable<State> {
    int workers;
    // Three of Datastore's replies of 300, and one commit.
    int batchSize = 900;
    long maxFailures = 1_000;
    Duration checkpointInterval = Duration.ofSeconds(1);
    @Nullable Rate rate;
    @Nullable Consumer<Progress> listener;
    BooleanSupplier cancelled = () -> false;
  }

  private final State state;

  private BulkOptions(State state) {
    this.state = state;
  }

  private BulkOptions with(Consumer<State> change) {
    return new BulkOptions(state.with(change));
  }

  public static BulkOptions defaults() {
    return new BulkOptions(new State());
  }

  /**
   * How many batches are worked on at once, up to 128. The default is 16, or 2 on an embedded
   * backend.
   */
  public BulkOptions workers(int workers) {
    return with(copy -> copy.workers = (int) within("number of workers", workers, 128));
  }

  /**
   * The most entities that a worker holds at once (default 900). Batches shrink by themselves for
   * large entities, a low rate or a struggling backend.
   */
  public BulkOptions batchSize(int entities) {
    return with(copy -> copy.batchSize = (int) within("batch size", entities, 10_000));
  }

  /** The rate. The default is {@link Rate#rampUp()}, or no limit on an embedded backend. */
  public BulkOptions rate(Rate rate) {
    return with(copy -> copy.rate = rate);
  }

  /** Stops a run once so many more entities have failed in it (default 1,000). */
  public BulkOptions maxFailures(long entities) {
    return with(copy -> copy.maxFailures = within("failure limit", entities, Long.MAX_VALUE));
  }

  /**
   * How often the checkpoint is stored and progress is reported (default 1 second). After five
   * intervals without a checkpoint, another process may take the work over.
   */
  public BulkOptions checkpointInterval(Duration interval) {
    within(
        "checkpoint interval in milliseconds", TimeUnit.MILLISECONDS.convert(interval), 3_600_000);
    return with(copy -> copy.checkpointInterval = interval);
  }

  /** Reports progress, on the calling thread. Estimating the total costs some reads of keys. */
  public BulkOptions onProgress(Consumer<Progress> listener) {
    return with(copy -> copy.listener = listener);
  }

  /**
   * Adds a condition, polled from any thread, on which the work stops after the batches in flight
   * and stores its checkpoint. Interrupting the calling thread does the same.
   */
  public BulkOptions cancelWhen(BooleanSupplier condition) {
    return with(
        copy -> copy.cancelled = () -> state.cancelled.getAsBoolean() || condition.getAsBoolean());
  }

  /** The number of workers, unless it is left to the backend. */
  public OptionalInt workers() {
    return state.workers > 0 ? OptionalInt.of(state.workers) : OptionalInt.empty();
  }

  /** The rate, unless it is left to the backend. */
  public Optional<Rate> rate() {
    return Optional.ofNullable(state.rate);
  }

  public int batchSize() {
    return state.batchSize;
  }

  public long maxFailures() {
    return state.maxFailures;
  }

  public Duration checkpointInterval() {
    return state.checkpointInterval;
  }

  public Optional<Consumer<Progress>> listener() {
    return Optional.ofNullable(state.listener);
  }

  /** Whether a {@link #cancelWhen} condition holds, or this thread is interrupted. */
  public boolean isCancelled() {
    return Thread.currentThread().isInterrupted() || state.cancelled.getAsBoolean();
  }

  private static long within(String what, long value, long most) {
    if (value < 1 || value > most) {
      throw new InvalidInputException("The " + what + " must be 1 to " + most + ", not " + value);
    }
    return value;
  }
}
