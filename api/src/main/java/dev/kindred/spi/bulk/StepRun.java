package dev.kindred.spi.bulk;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.BatchSize;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.RateLimiter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One run of one step: workers handle its ranges, while the calling thread reports progress.
 *
 * <p>A worker that has read a batch passes the rest of its range to an idle one, so reads overlap
 * with writes. Where neighbouring keys make no hot spot, it also reads batches for the idle workers
 * in the same request. A range that proves long is split, which takes probes, until each worker has
 * its own: one reader would limit the pace, and writes to neighbouring keys would all meet the same
 * server.
 */
final class StepRun {
  private static final int ATTEMPTS = 3;
  private static final int FAILURES_SHOWN = 100;
  private static final int BATCHES_IN_A_READ = 8;

  /** Passes before a split: about as many as its probes may take, so that they pay off. */
  private static final int PATIENCE = 16;

  private final Ranges ranges;
  private final RangeSource source;
  private final RangeWork work;
  private final BulkOptions options;
  private final int workers;
  private final int batchesInARead;
  private final RateLimiter limiter;
  private final FailureLog failures;
  private final Executor threads;
  private final AtomicLong newFailures = new AtomicLong();
  private final AtomicReference<@Nullable Throwable> error = new AtomicReference<>();
  private final AtomicBoolean splitting = new AtomicBoolean();
  private volatile boolean interrupted;

  // Guarded by this.
  private int running;

  StepRun(
      Ranges ranges,
      RangeSource source,
      RangeWork work,
      BulkOptions options,
      Traits traits,
      RateLimiter limiter,
      FailureLog failures,
      Executor threads) {
    this.ranges = ranges;
    this.source = source;
    this.work = work;
    this.options = options;
    this.workers = traits.workers(options);
    // A source that cannot be split gets its parallelism from large reads alone.
    this.batchesInARead =
        source.splittable() && traits.hotSpots() ? 1 : Math.min(workers, BATCHES_IN_A_READ);
    this.limiter = limiter;
    this.failures = failures;
    this.threads = threads;
  }

  BulkResult run() {
    Checkpoint start = ranges.checkpoint();
    retryFailures();
    if (start.lastKind() == null && options.listener().isPresent() && !stopped()) {
      source.estimate(ranges.kindsLeft()).ifPresent(ranges::setTotal);
    }
    interrupted = Thread.interrupted();
    long startedAt = System.nanoTime();
    dispatch();
    reportUntilIdle(start.processed(), startedAt);
    interrupted |= Thread.interrupted();
    try {
      if (error.get() instanceof RuntimeException e) {
        throw e;
      } else if (error.get() instanceof Error e) {
        throw e;
      }
      return result();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean stopped() {
    return interrupted
        || error.get() != null
        || newFailures.get() >= options.maxFailures()
        || options.isCancelled();
  }

  /** Reads the log whatever the checkpoint counts, as a crash may have come between the two. */
  private void retryFailures() {
    long failed = 0;
    for (Iterator<List<BulkResult.Failure>> pages = failures.pages().iterator();
        pages.hasNext(); ) {
      List<Key> keys = pages.next().stream().map(BulkResult.Failure::key).toList();
      limiter.acquire(keys.size(), this::stopped);
      if (stopped()) {
        ranges.setFailed(failed + keys.size());
        return;
      }
      Tally tally = handle(source.reread(keys));
      List<Key> cured = new ArrayList<>(keys);
      cured.removeAll(tally.failures().keySet());
      failures.remove(cured);
      ranges.count(tally);
      failed += tally.failures().size();
    }
    ranges.setFailed(failed);
  }

  private synchronized void dispatch() {
    for (Ranges.Slot slot; running < workers && (slot = ranges.take()) != null; ) {
      Ranges.Slot taken = slot;
      threads.execute(() -> runWorker(taken));
      running++;
    }
  }

  private void runWorker(Ranges.Slot slot) {
    boolean exhausted = false;
    try {
      exhausted = drain(slot);
    } catch (RuntimeException | Error e) {
      error.compareAndSet(null, e);
    } finally {
      synchronized (this) {
        running--;
        notifyAll();
        if (exhausted) {
          dispatch();
        }
      }
    }
  }

  /** Handles a range batch by batch; false if it was stopped before the end. */
  private boolean drain(Ranges.Slot slot) {
    Ranges.Trail trail = slot.trail();
    if (trail == null) {
      trail = new Ranges.Trail(new BatchSize(options.batchSize() * batchesInARead));
    }
    for (int failed = 0; !stopped(); ) {
      try {
        RangeSource.Batch batch = slot.takeBatch();
        batch = batch != null ? batch : read(slot, trail);
        if (batch == null) {
          break;
        }
        Tally tally = handle(batch.rows());
        newFailures.addAndGet(tally.failures().size());
        ranges.advance(slot, batch.rest(), batch.rows().size(), tally);
        if (batch.rest() == null) {
          return true;
        }
        failed = 0;
      } catch (UnavailableException e) {
        if (++failed == ATTEMPTS) {
          throw e;
        }
        // What is left of the slot may be a single batch by now.
        trail = new Ranges.Trail(trail.size());
        trail.size().shrink();
      }
    }
    return false;
  }

  /** Reads on in a slot, and returns this worker's share; null if the run stopped meanwhile. */
  private RangeSource.@Nullable Batch read(Ranges.Slot slot, Ranges.Trail trail) {
    int limit = trail.size().get();
    if (source.splittable()) {
      limit = Math.min(limit, options.batchSize() * Math.max(1, idle()));
    }
    limit = limiter.batchSize(limit);
    limiter.acquire(limit, this::stopped);
    if (stopped()) {
      return null;
    }
    RangeSource.Batch read = source.read(slot.range(), limit);
    limiter.refund(limit - read.rows().size());
    trail.size().observe(read.rows());
    if (!source.splittable() || read.rows().isEmpty()) {
      return read;
    }
    List<List<Versioned<Entity>>> batches = Parts.of(read.rows(), options.batchSize());
    if (batches.size() == 1 && (read.rest() == null || idle() == 0)) {
      return read;
    }
    passOn(slot, batches, read.rest(), trail);
    dispatch();
    return new RangeSource.Batch(batches.get(0), null);
  }

  private synchronized int idle() {
    return workers - running;
  }

  /** Does the work, and stores its failures before the checkpoint can move past them. */
  private Tally handle(List<Versioned<Entity>> rows) {
    Tally tally = new Tally();
    if (!rows.isEmpty()) {
      work.process(rows, tally);
      failures.add(tally.failures());
    }
    return tally;
  }

  /** Leaves a slot only the first batch, and offers the others and the rest to any worker. */
  private void passOn(
      Ranges.Slot slot,
      List<List<Versioned<Entity>>> batches,
      @Nullable KeyRange rest,
      Ranges.Trail trail) {
    Key first = trail.first() != null ? trail.first() : batches.get(0).get(0).value().key();
    int idle = idle();
    if (rest == null
        || idle == 0
        || trail.passes() < PATIENCE
        || !splitting.compareAndSet(false, true)) {
      ranges.divide(
          slot,
          batches,
          rest == null ? List.of() : List.of(rest),
          new Ranges.Trail(trail.size(), first, trail.passes() + 1));
      return;
    }
    try {
      List<KeyRange> parts = Splits.splitRest(source, rest, first, idle + 1);
      ranges.divide(slot, batches, parts, new Ranges.Trail(trail.size()));
    } finally {
      splitting.set(false);
    }
  }

  /** Takes the count and the time from before the workers began, which may be well ahead by now. */
  private void reportUntilIdle(long processed, long startedAt) {
    long before = processed;
    long since = startedAt;
    double perSecond = 0;
    for (boolean idle = false; !idle; ) {
      idle = awaitIdle();
      Checkpoint now = ranges.checkpoint();
      double lately = (now.processed() - before) * 1e9 / Math.max(1, System.nanoTime() - since);
      perSecond = perSecond == 0 ? lately : 0.7 * perSecond + 0.3 * lately;
      before = now.processed();
      since = System.nanoTime();
      try {
        if (options.listener().isPresent() && error.get() == null) {
          options.listener().get().accept(now.progress(perSecond));
        }
      } catch (RuntimeException | Error e) {
        error.compareAndSet(null, e);
      }
    }
  }

  /** Waits one checkpoint interval, or until no worker runs. */
  private synchronized boolean awaitIdle() {
    long end = System.nanoTime() + options.checkpointInterval().toNanos();
    while (running > 0 && end - System.nanoTime() > 0) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    return running == 0;
  }

  private BulkResult result() {
    List<BulkResult.Failure> shown = new ArrayList<>();
    if (ranges.checkpoint().failed() > 0) {
      long failed = 0;
      for (Iterator<List<BulkResult.Failure>> pages = failures.pages().iterator();
          pages.hasNext(); ) {
        List<BulkResult.Failure> page = pages.next();
        shown.addAll(page.subList(0, Math.min(page.size(), FAILURES_SHOWN - shown.size())));
        failed += page.size();
      }
      ranges.setFailed(failed);
    }
    Checkpoint end = ranges.checkpoint();
    return new BulkResult(ranges.isFinished(), end.processed(), end.counts(), end.failed(), shown);
  }
}
