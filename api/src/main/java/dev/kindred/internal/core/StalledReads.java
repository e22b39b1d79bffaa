package dev.kindred.internal.core;

import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Gives up on a read that takes far longer than reads have lately, and sends it again with twice
 * the time. One stalled request or silent connection then costs a fraction of a second, and not the
 * call's whole deadline.
 */
public final class StalledReads extends ForwardingBackend {
  private static final long LEAST = TimeUnit.MILLISECONDS.toNanos(250);

  /**
   * What a large read is given, and any until enough have been timed: the first also pay for
   * connecting.
   */
  private static final long MOST = TimeUnit.SECONDS.toNanos(8);

  /** A native count may be of any size, so it has all of its call's time instead. */
  private static final long UNBOUNDED = TimeUnit.DAYS.toNanos(365);

  private static final int SAMPLES = 64;
  private static final int SMALL = 128;

  /**
   * The running mean of the time that one sort of read takes, and of its distance from that mean.
   * Threads race on it harmlessly.
   */
  private static final class Timing {
    private final long most;
    private final boolean alike;
    private volatile long mean;
    private volatile long deviation;
    private final AtomicInteger samples = new AtomicInteger();

    /**
     * @param alike whether its reads are of much the same size. If not, one that is given up may
     *     only be large, and gets the most time next.
     */
    Timing(long most, boolean alike) {
      this.most = most;
      this.alike = alike;
    }

    /**
     * How long to wait for a read. However the times are spread, at most one read in 16 is eight
     * deviations slower than the mean.
     */
    long patience() {
      return samples.get() < SAMPLES ? most : Math.max(LEAST, 2 * mean + 8 * deviation);
    }

    long after(long patience) {
      return Math.max(2 * patience, alike ? 0 : most);
    }

    void add(long nanos) {
      int weight = samples.get() < SAMPLES ? samples.incrementAndGet() : SAMPLES;
      long before = mean;
      long spread = deviation;
      mean = before + (nanos - before) / weight;
      deviation = spread + (Math.abs(nanos - before) - spread) / weight;
    }
  }

  private final Timing lookups = new Timing(MOST, true);
  private final Timing scans = new Timing(MOST, true);
  private final Timing keys = new Timing(MOST, false);
  private final Timing counts = new Timing(UNBOUNDED, false);

  public StalledReads(Backend backend) {
    super(backend);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    return read(
        keys.size() <= SMALL / 8 ? lookups : new Timing(MOST, true),
        call,
        attempt -> delegate().lookup(keys, consistency, attempt));
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return read(
        scan.limit() <= SMALL ? scans : scan.isKeysOnly() ? keys : new Timing(MOST, true),
        call,
        attempt -> delegate().scan(scan, attempt));
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return read(counts, call, attempt -> delegate().count(scan, attempt));
  }

  private static <T> T read(Timing timing, Call call, Function<Call, T> request) {
    for (long patience = timing.patience(); ; patience = timing.after(patience)) {
      long start = System.nanoTime();
      try {
        T answer = request.apply(call.endingBy(start + patience));
        // A backend that cannot count says so without a request.
        if (!OptionalLong.empty().equals(answer)) {
          timing.add(System.nanoTime() - start);
        }
        return answer;
      } catch (UnavailableException e) {
        // A backend may give its request only part of the time. A quicker failure is no stall, and
        // needs a backoff.
        if (System.nanoTime() - start < patience / 4
            || call.expired()
            || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        call.countRetry();
      }
    }
  }
}
