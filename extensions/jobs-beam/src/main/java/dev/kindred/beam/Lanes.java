package dev.kindred.beam;

import dev.kindred.BulkOptions;
import dev.kindred.InvalidInputException;
import dev.kindred.Rate;
import dev.kindred.Usage;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.RateLimiter;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A store, and how work on it is spread.
 *
 * @param rate that of all lanes together, or null for the backend's default
 */
record Lanes(String url, int count, @Nullable Rate rate) implements Serializable {
  static final int BATCH = BulkOptions.defaults().batchSize();

  Lanes {
    if (count < 1) {
      throw new InvalidInputException("A transform needs at least one lane, not " + count);
    }
  }

  static Lanes on(String url) {
    Stores.check(url);
    return new Lanes(url, 16, null);
  }

  Lanes withCount(int lanes) {
    return new Lanes(url, lanes, rate);
  }

  Lanes withRate(Rate total) {
    return new Lanes(url, count, total);
  }

  /** The pace of one of so many busy lanes. Its ramp starts now, so it is never ahead. */
  RateLimiter limiter(int busy, Traits traits, Usage usage) {
    Rate total = rate != null ? rate : traits.rate(BulkOptions.defaults());
    return new RateLimiter(total.sharedBy(busy), usage);
  }
}
