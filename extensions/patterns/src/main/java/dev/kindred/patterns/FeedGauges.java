package dev.kindred.patterns;

import dev.kindred.StoreException;
import dev.kindred.Telemetry;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Reports a feed's status to telemetry when it is time, on another thread than the caller's. */
final class FeedGauges implements Runnable {
  private static final System.Logger LOG = System.getLogger(ChangeFeed.class.getName());
  private static final long PAUSE_SECONDS = 30;

  /** A status reads the whole backlog, so a long one makes the pause longer. */
  private static final long READS_A_SECOND = 100;

  private final ChangeFeed feed;
  private final Telemetry telemetry;

  private final AtomicBoolean running = new AtomicBoolean();
  private volatile long next = System.nanoTime();

  FeedGauges(ChangeFeed feed, Telemetry telemetry) {
    this.feed = feed;
    this.telemetry = telemetry;
  }

  @Override
  public void run() {
    if (System.nanoTime() - next >= 0 && running.compareAndSet(false, true)) {
      Thread thread = new Thread(this::report, "kindred-feed-status");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void report() {
    long seconds = PAUSE_SECONDS;
    try {
      FeedStatus status = feed.status();
      telemetry.feed(status.name(), status.backlog(), status.lag());
      seconds = Math.max(seconds, status.backlog() / READS_A_SECOND);
    } catch (StoreException e) {
      LOG.log(System.Logger.Level.DEBUG, "The status of a feed could not be read", e);
    } finally {
      next = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
      running.set(false);
    }
  }
}
