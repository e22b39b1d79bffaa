package dev.kindred.spi.bulk;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The smallest round stretch of keys that holds two given ones.
 *
 * <pre>
 * Keys                      Stretch                Key just past it
 * 9 and 13                  8 to 15                16
 * "ab1" and "ab3x"          "ab0..." to "ab3..."   "ab4"
 * A(5)/B(1) and A(5)/C(1)   all under A(5)         A(6)
 * </pre>
 *
 * Ids are compared bit by bit. So are names, in the first code point in which they differ. One key
 * thus lies before the midpoint of the stretch, and the other after it.
 *
 * @param element the later key, up to the element in which they differ; null if the stretch is all
 * @param shared how many code points of the element's name the whole stretch shares
 * @param bits how many low bits of the id, or of the next code point, vary within the stretch
 */
record Fork(@Nullable Key element, int shared, int bits) {
  private static final int WHOLE_CODE_POINT = 21;

  /** Sorts before nearly every name. Probes are hints, so the few names before it do no harm. */
  private static final String LEAST = "\u0001";

  static Fork of(Key earlier, Key later) {
    Key ancestor = null;
    Iterator<Key> others = later.path().iterator();
    for (Key from : earlier.path()) {
      Key to = others.hasNext() ? others.next() : null;
      if (to == null || !from.kind().equals(to.kind())) {
        break;
      } else if (!from.equals(to)) {
        return to.hasId() ? ofIds(from, to) : ofNames(from, to);
      }
      ancestor = to;
    }
    return under(ancestor);
  }

  private static Fork ofIds(Key from, Key to) {
    return new Fork(to, 0, from.hasId() ? bitLength(from.id() ^ to.id()) : Long.SIZE);
  }

  private static Fork ofNames(Key from, Key to) {
    int[] a = codePoints(from);
    int[] b = codePoints(to);
    int at = Arrays.mismatch(a, b);
    boolean oneHasEnded = at == Math.min(a.length, b.length);
    return new Fork(to, at, oneHasEnded ? WHOLE_CODE_POINT : bitLength(a[at] ^ b[at]));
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
      return element.hasId() ? pastId(element) : pastName(element);
    } catch (InvalidInputException reservedOrTooLong) {
      return under(element.parent().orElse(null)).past();
    }
  }

  /** Past the last id come the names, and no id is 0. */
  private Key pastId(Key numbered) {
    long last = bits == Long.SIZE ? Long.MAX_VALUE : numbered.id() | ((1L << bits) - 1);
    return last == Long.MAX_VALUE
        ? numbered.withName(LEAST)
        : numbered.withId(last == -1 ? 1 : last + 1);
  }

  /** Counts up like an odometer. Past the last name comes the next kind. */
  private Key pastName(Key named) {
    if (bits == 0) {
      return named.withName(named.name() + LEAST);
    }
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
