package dev.kindred.spi;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The positions from {@code lower} up to but not including {@code upper}. */
@SuppressWarnings("ArrayRecordComponent")
record ByteRange(byte[] lower, byte[] upper) {
  /** The positions after a prefix whose first value is in the range. */
  static ByteRange ofValues(byte[] prefix, boolean descending, Range.Bounds range) {
    Range.Bound first = descending ? range.upper() : range.lower();
    Range.Bound last = descending ? range.lower() : range.upper();
    if (first == null && last == null) {
      return new ByteRange(prefix, OrderedBytes.pastPrefix(prefix));
    }
    byte[] lower =
        after(prefix)
            .write(requireNonNull(first != null ? first : last).value(), descending)
            .toByteArray();
    byte[] upper =
        last == null || first == null
            ? lower
            : after(prefix).write(last.value(), descending).toByteArray();
    if (first == null) {
      lower = Arrays.copyOf(lower, prefix.length + 1); // where the type's tag starts
    } else if (!first.inclusive()) {
      lower = OrderedBytes.pastPrefix(lower);
    }
    if (last == null) {
      upper = Arrays.copyOf(upper, prefix.length + 1);
      upper[prefix.length]++; // where it ends
    } else if (last.inclusive()) {
      upper = OrderedBytes.pastPrefix(upper);
    }
    return new ByteRange(lower, upper);
  }

  /** The positions after a prefix whose key is under the ancestor and in the range. */
  static ByteRange ofKeys(byte[] prefix, @Nullable Key ancestor, Range.Bounds range) {
    byte[] lower = ancestor == null ? prefix : after(prefix).writePath(ancestor).toByteArray();
    byte[] upper = OrderedBytes.pastPrefix(lower);
    if (range.lower() != null) {
      lower = max(lower, keyBound(prefix, range.lower(), !range.lower().inclusive()));
    }
    if (range.upper() != null) {
      upper = min(upper, keyBound(prefix, range.upper(), range.upper().inclusive()));
    }
    return new ByteRange(lower, upper);
  }

  private static byte[] keyBound(byte[] prefix, Range.Bound bound, boolean past) {
    byte[] position = after(prefix).writePath((Key) bound.value()).toByteArray();
    return past ? OrderedBytes.justAfter(position) : position;
  }

  private static OrderedBytes after(byte[] prefix) {
    return new OrderedBytes().writeRaw(prefix, 0, prefix.length);
  }

  boolean contains(byte[] position) {
    return Arrays.compareUnsigned(lower, position) <= 0
        && Arrays.compareUnsigned(position, upper) < 0;
  }

  static byte[] max(byte[] a, byte[] b) {
    return Arrays.compareUnsigned(a, b) >= 0 ? a : b;
  }

  static byte[] min(byte[] a, byte[] b) {
    return Arrays.compareUnsigned(a, b) <= 0 ? a : b;
  }
}
