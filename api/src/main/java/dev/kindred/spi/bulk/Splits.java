package dev.kindred.spi.bulk;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts key ranges into parts: where the backend says, or else at midpoints that probes find. Probes
 * only choose where to cut, so the parts always cover the range.
 */
public final class Splits {
  private static final int MAX_PROBES = 64;

  private Splits() {}

  /** At most so many ascending ranges, of about equal size, that together cover the given one. */
  public static List<KeyRange> split(RangeSource source, KeyRange range, int parts) {
    if (parts <= 1 || !source.splittable()) {
      return List.of(range);
    }
    List<Key> cuts =
        range.equals(KeyRange.of(range.kind()))
            ? source.nativeSplits(range.kind(), parts)
            : List.of();
    return cut(range, cuts.isEmpty() ? evenCuts(new KeySpread(source, range, parts), parts) : cuts);
  }

  private static List<Key> evenCuts(KeySpread spread, int parts) {
    double share = spread.total() / parts;
    List<Key> cuts = new ArrayList<>();
    double before = 0;
    for (KeySpread.Piece piece : spread.pieces()) {
      if (before > 0
          && before + piece.size() / 2 >= share * (cuts.size() + 1)
          && cuts.size() < parts - 1) {
        cuts.add(requireNonNull(piece.range().from()));
      }
      before += piece.size();
    }
    return cuts;
  }

  /** About how many keys a range holds; exact below 64. */
  public static long estimate(RangeSource source, KeyRange range) {
    return Math.round(new KeySpread(source, range, 2).total());
  }

  /**
   * As {@link #split}, with few probes and uneven parts, for what is left of a range once the keys
   * from {@code first} to {@code last} have been read.
   */
  static List<KeyRange> splitRest(
      RangeSource source, KeyRange rest, Key first, Key last, int parts) {
    List<Key> cuts = rest.until() == null ? source.nativeSplits(rest.kind(), parts) : List.of();
    cuts = cuts.stream().filter(rest::contains).toList();
    if (cuts.isEmpty()) {
      cuts = midpoints(source, rest, first, last);
    }
    // The last parts are the largest.
    return cut(rest, cuts.subList(Math.max(0, cuts.size() - (parts - 1)), cuts.size()));
  }

  /** The range, cut at ascending keys that lie inside it. */
  static List<KeyRange> cut(KeyRange range, List<Key> cuts) {
    List<KeyRange> parts = new ArrayList<>();
    KeyRange rest = range;
    for (Key cut : cuts) {
      if (rest.contains(cut) && !cut.equals(rest.from())) {
        parts.add(rest.before(cut));
        rest = rest.startingAt(cut);
      }
    }
    parts.add(rest);
    return parts;
  }

  /**
   * Keys that cut the range, past two ascending ones, into parts of doubling size. Each probe asks
   * for the first key past the {@link Fork} of all that is known, and finds one at the midpoint of
   * the next larger fork. So n keys take about log2(n) probes, however far apart they lie.
   */
  static List<Key> midpoints(RangeSource source, KeyRange range, Key anchor, Key last) {
    List<Key> cuts = new ArrayList<>();
    for (Key at = last; cuts.size() < MAX_PROBES; ) {
      Key past = Fork.of(anchor, at).past();
      List<Key> found =
          past == null || !range.contains(past)
              ? List.of()
              : source.keys(range.startingAt(past), 1);
      if (found.isEmpty() || found.get(0).compareTo(at) <= 0) {
        break;
      }
      at = found.get(0);
      cuts.add(at);
    }
    return cuts;
  }
}
