package dev.kindred.internal.query;

import java.math.BigInteger;
import java.util.DoubleSummaryStatistics;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Adds up longs exactly, and doubles with compensation for rounding. */
public final class Sum {
  private final DoubleSummaryStatistics doubles = new DoubleSummaryStatistics();
  private BigInteger carried = BigInteger.ZERO;
  private long longs;
  private long count;

  /** That of so many longs. */
  static Sum of(BigInteger total, long count) {
    Sum sum = new Sum();
    sum.carried = total;
    sum.count = count;
    return sum;
  }

  /** Adds the value if it is a long or a double. */
  void add(@Nullable Object value) {
    if (value instanceof Long whole) {
      long total = longs + whole;
      if (((longs ^ total) & (whole ^ total)) < 0) {
        carried = carried.add(BigInteger.valueOf(longs));
        total = whole;
      }
      longs = total;
      count++;
    } else if (value instanceof Double real) {
      doubles.accept(real);
      count++;
    }
  }

  public Number total() {
    BigInteger whole = carried.add(BigInteger.valueOf(longs));
    if (doubles.getCount() == 0 && whole.bitLength() < Long.SIZE) {
      return whole.longValue();
    }
    return whole.doubleValue() + doubles.getSum();
  }

  public OptionalDouble average() {
    return count == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(total().doubleValue() / (double) count);
  }
}
