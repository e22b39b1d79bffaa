package dev.kindred.spi.bulk;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts key ranges into parts: where the backend says, or else where probes find keys. Probes only
 * choose where to cut, so the parts always cover the range.
 *
 * <p>A store can only be asked for the first key after another, so a range has no known end to
 * halve towards. Probes therefore gallop. Say that the ids are 1 to 100, and those up to 5 have
 * been read. They lie in the round stretch 0-7 (a {@link Fork}), so the first probe asks from 8 on.
 * Now 0-15 holds all that is known, so the next asks from 16 on, then 32 and 64. That from 128 on
 * finds nothing. The cuts are 8, 16, 32 and 64, and each part is about as large as all before it.
 */
public final class Splits {
  private static final int MAX_PROBES = 64;

  private Splits() {}

  /** At most so many ascending ranges, of about equal size, that together cover the given one. */
  public static List<KeyRange> split(RangeSource source, KeyRange range, int parts) {
    if (parts <= 1 || !source.splittable()) {
      return List.of(range);
    }
    boolean wholeKind = range.equals(KeyRange.of(range.kind()));
    List<Key> cuts = wholeKind ? source.nativeSplits(range.kind(), parts) : List.of();
    return range.cutAt(cuts.isEmpty() ? new KeySpread(source, range, parts).evenCuts() : cuts);
  }

  /** About how many keys a range holds; exact below 64. */
  public static long estimate(RangeSource source, KeyRange range) {
    return Math.round(new KeySpread(source, range, 2).total());
  }

  /**
   * As {@link #split}, with few probes and uneven parts, for what is left of a range whose keys
   * have been read from {@code first} on.
   */
  static List<KeyRange> splitRest(RangeSource source, KeyRange rest, Key first, int parts) {
    List<Key> cuts = rest.until() == null ? source.nativeSplits(rest.kind(), parts) : List.of();
    cuts = cuts.stream().filter(rest::contains).toList();
    if (cuts.isEmpty()) {
      cuts = gallop(source, rest, first);
    }
    // The last parts are the largest.
    return rest.cutAt(cuts.subList(Math.max(0, cuts.size() - (parts - 1)), cuts.size()));
  }

  /**
   * Keys that cut a range into parts of doubling size, given a key before its start. So n keys take
   * about log2(n) probes, however far apart they lie.
   */
  static List<Key> gallop(RangeSource source, KeyRange range, Key earlier) {
    List<Key> cuts = new ArrayList<>();
    Key known = requireNonNull(range.from());
    while (cuts.size() < MAX_PROBES) {
      Key past = Fork.of(earlier, known).past();
      if (past == null || !range.contains(past)) {
        break;
      }
      List<Key> found = source.keys(range.startingAt(past), 1);
      if (found.isEmpty() || found.get(0).compareTo(known) <= 0) {
        break;
      }
      known = found.get(0);
      cuts.add(known);
    }
    return cuts;
  }
}
