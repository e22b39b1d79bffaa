package dev.kindred.spi.bulk;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.spi.support.BatchSize;
import dev.kindred.spi.support.RateLimiter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One run of one step: workers handle its ranges, while the calling thread reports progress.
 *
 * <p>A worker that has read a batch passes the rest of its range to an idle one, so reads overlap
 * with writes at no cost in requests. A range that proves long is split, which takes probes, until
 * each worker has its own: one reader would limit the pace, and writes to neighbouring keys would
 * all meet the same server.
 */
final class StepRun {
  private static final int ATTEMPTS = 3;
  private static final int FAILURES_SHOWN = 100;

  /** Passes before a split: about as many as its probes may take, so that they pay off. */
  private static final int PATIENCE = 16;

  private final Ranges ranges;
  private final RangeSource source;
  private final RangeWork work;
  private final BulkOptions options;
  private final int workers;
  private final RateLimiter limiter;
  private final FailureLog failures;
  private final Executor threads;
  private final AtomicLong newFailures = new AtomicLong();
  private final AtomicReference<@Nullable Throwable> error = new AtomicReference<>();
  private volatile boolean interrupted;

  // Guarded by this.
  private int running;
  private boolean splitting;

  StepRun(
      Ranges ranges,
      RangeSource source,
      RangeWork work,
      BulkOptions options,
      int workers,
      RateLimiter limiter,
      FailureLog failures,
      Executor threads) {
    this.ranges = ranges;
    this.source = source;
    this.work = work;
    this.options = options;
    this.workers = workers;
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
      // A source that cannot be split gets its parallelism from large batches instead.
      int most = options.batchSize() * (source.splittable() ? 1 : Math.min(workers, 8));
      trail = new Ranges.Trail(new BatchSize(most));
    }
    BatchSize size = trail.size();
    for (int failed = 0; ; ) {
      int limit = limiter.batchSize(size.get());
      limiter.acquire(limit, this::stopped);
      if (stopped()) {
        return false;
      }
      try {
        RangeSource.Batch batch = source.read(slot.range(), limit);
        limiter.refund(limit - batch.rows().size());
        size.observe(batch.rows());
        KeyRange rest = batch.rest();
        if (rest != null
            && source.splittable()
            && !batch.rows().isEmpty()
            && passOn(slot, rest, batch.rows(), trail)) {
          rest = null;
          trail = new Ranges.Trail(size);
        }
        Tally tally = handle(batch.rows());
        newFailures.addAndGet(tally.failures().size());
        ranges.advance(slot, rest, batch.rows().size(), tally);
        if (rest == null) {
          return true;
        }
        failed = 0;
      } catch (UnavailableException e) {
        if (++failed == ATTEMPTS) {
          throw e;
        }
        size.shrink();
      }
    }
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

  /** Leaves a slot only the rows that were read and returns true, if a worker is idle. */
  private boolean passOn(
      Ranges.Slot slot, KeyRange rest, List<Versioned<Entity>> rows, Ranges.Trail trail) {
    Key first = trail.first() != null ? trail.first() : rows.get(0).value().key();
    Key last = rows.get(rows.size() - 1).value().key();
    KeyRange read = slot.range().upTo(last);
    int idle;
    synchronized (this) {
      idle = workers - running;
      if (idle == 0) {
        return false;
      } else if (trail.passes() < PATIENCE || splitting) {
        ranges.divide(
            slot, read, List.of(rest), new Ranges.Trail(trail.size(), first, trail.passes() + 1));
        dispatch();
        return true;
      }
      splitting = true;
    }
    try {
      List<KeyRange> parts = Splits.splitRest(source, rest, first, last, idle + 1);
      ranges.divide(slot, read, parts, new Ranges.Trail(trail.size()));
      dispatch();
      return true;
    } finally {
      synchronized (this) {
        splitting = false;
      }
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
