package dev.kindred.spi.bulk;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The smallest round stretch of keys that holds two given ones, which its midpoint separates. The
 * ids 9 and 13 fork in the stretch from 8 to 15, whose midpoint is 12. Names fork likewise, at the
 * first code point in which they differ.
 *
 * @param element the later key, up to the element at which they fork; null if they share nothing
 * @param shared how many code points of the element's name the whole stretch shares
 * @param bits how many low bits of the id, or of the next code point, vary within the stretch
 */
record Fork(@Nullable Key element, int shared, int bits) {
  private static final int WHOLE_CODE_POINT = 21;

  /** Sorts before nearly every name. Probes are hints, so the few names before it do no harm. */
  private static final String LEAST = "\u0001";

  static Fork of(Key earlier, Key later) {
    List<Key> path = later.path();
    int depth = Arrays.mismatch(earlier.path().toArray(), path.toArray());
    Key from =
        depth < 0 || depth >= Math.min(earlier.path().size(), path.size())
            ? null
            : earlier.path().get(depth);
    if (from == null || !from.kind().equals(path.get(depth).kind())) {
      return under(depth < 0 ? later : depth == 0 ? null : path.get(depth - 1));
    }
    Key to = path.get(depth);
    if (to.hasId()) {
      return new Fork(to, 0, from.hasId() ? bitLength(from.id() ^ to.id()) : Long.SIZE);
    }
    int[] a = codePoints(from);
    int[] b = codePoints(to);
    int at = Arrays.mismatch(a, b);
    return new Fork(
        to, at, at < Math.min(a.length, b.length) ? bitLength(a[at] ^ b[at]) : WHOLE_CODE_POINT);
  }

  /** The stretch of a key and its descendants. */
  private static Fork under(@Nullable Key key) {
    return new Fork(key, codePoints(key).length, 0);
  }

  /** The element's code point at which two names differ; empty for any other fork. */
  IntStream codePoint() {
    return IntStream.of(codePoints(element)).skip(shared).limit(bits == WHOLE_CODE_POINT ? 0 : 1);
  }

  /** A key just past the stretch, or null if there is none. */
  @Nullable Key past() {
    if (element == null) {
      return null;
    }
    try {
      if (element.hasName()) {
        return bits == 0 ? element.withName(element.name() + LEAST) : pastName(element);
      }
      long last = bits == Long.SIZE ? Long.MAX_VALUE : element.id() | ((1L << bits) - 1);
      return last == Long.MAX_VALUE
          ? element.withName(LEAST)
          : element.withId(last == -1 ? 1 : last + 1);
    } catch (InvalidInputException reservedOrTooLong) {
      return under(element.parent().orElse(null)).past();
    }
  }

  /** Counts up like an odometer. Past the last name comes the next kind. */
  private Key pastName(Key named) {
    int[] points = codePoints(named);
    for (int at = shared; at >= 0; at--) {
      int next = (at == shared ? points[at] | ((1 << bits) - 1) : points[at]) + 1;
      if (next <= Character.MAX_CODE_POINT) {
        points[at] =
            Character.getType(next) == Character.SURROGATE ? Character.MAX_SURROGATE + 1 : next;
        return named.withName(new String(points, 0, at + 1));
      }
    }
    String kind = named.kind() + LEAST;
    return named
        .parent()
        .map(parent -> parent.child(kind, 1))
        .orElseGet(() -> Key.of(kind, 1).inNamespace(named.namespace()));
  }

  private static int[] codePoints(@Nullable Key key) {
    return key == null || key.hasId() ? new int[0] : key.name().codePoints().toArray();
  }

  private static int bitLength(long difference) {
    return Long.SIZE - Long.numberOfLeadingZeros(difference);
  }
}
