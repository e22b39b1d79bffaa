package dev.kindred.spi.bulk;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Estimates how the keys of a range are spread. It counts the first few, {@linkplain Splits#gallop
 * gallops} over the rest, and guesses that each part holds as many keys as all before it. Then it
 * looks into the largest guess in the same way, until all guesses are small.
 */
final class KeySpread {
  private static final int SAMPLE = 64;

  /** A range that starts with a key, and how many it is thought to hold. */
  private record Piece(KeyRange range, double size) {
    Key start() {
      return requireNonNull(range.from());
    }
  }

  private final RangeSource source;
  private final int parts;
  private final List<Piece> counted = new ArrayList<>();
  private final List<Piece> guessed = new ArrayList<>();

  /** Goes on until no guess is over a third of one of so many equal parts. */
  KeySpread(RangeSource source, KeyRange range, int parts) {
    this.source = source;
    this.parts = parts;
    lookInto(range);
    for (long left = 12L * parts; left > 0 && !guessed.isEmpty(); left--) {
      Piece largest = Collections.max(guessed, Comparator.comparing(Piece::size));
      if (largest.size <= total() / parts / 3) {
        break;
      }
      guessed.remove(largest);
      double half = lookInto(largest.range) / 2;
      // Keys that start in the middle of a stretch make guesses too low, so one that proves large
      // lifts the one before it.
      guessed.replaceAll(
          piece ->
              largest.start().equals(piece.range.until()) && piece.size < half
                  ? new Piece(piece.range, half)
                  : piece);
    }
  }

  /** The keys at which to cut the range into equal parts. */
  List<Key> evenCuts() {
    double share = total() / parts;
    List<Key> cuts = new ArrayList<>();
    double before = 0;
    for (Piece piece : pieces().sorted(Comparator.comparing(Piece::start)).toList()) {
      if (before > 0
          && before + piece.size / 2 >= share * (cuts.size() + 1)
          && cuts.size() < parts - 1) {
        cuts.add(piece.start());
      }
      before += piece.size;
    }
    return cuts;
  }

  private Stream<Piece> pieces() {
    return Stream.concat(counted.stream(), guessed.stream());
  }

  double total() {
    return pieces().mapToDouble(Piece::size).sum();
  }

  /** Adds the pieces of a range, and returns their total. */
  private double lookInto(KeyRange range) {
    List<Key> sample = source.keys(range, SAMPLE);
    List<Key> seen = sample.subList(0, Math.min(sample.size(), SAMPLE - 1));
    Parts.of(seen, 8)
        .forEach(some -> counted.add(new Piece(range.startingAt(some.get(0)), some.size())));
    double unseen = 0;
    if (sample.size() == SAMPLE) {
      Key middle = sample.get(SAMPLE / 2);
      KeyRange rest = range.startingAt(sample.get(SAMPLE - 1));
      for (KeyRange piece : rest.cutAt(Splits.gallop(source, rest, middle))) {
        Key start = requireNonNull(piece.from());
        Fork fork = Fork.of(middle, start);
        List<Key> before = seen.stream().filter(key -> Fork.of(key, start).equals(fork)).toList();
        long seenAfter =
            seen.stream().skip(SAMPLE / 2).filter(key -> !before.contains(key)).count();
        double size = Math.max(1, (before.size() + unseen) * ratio(fork, sample) - seenAfter);
        guessed.add(new Piece(piece, size));
        unseen += size;
      }
    }
    return seen.size() + unseen;
  }

  /**
   * How many keys lie after a fork's midpoint for each one before it. Names use few code points: of
   * the ten digits, eight lie before the midpoint of their stretch. The sample shows which are in
   * use.
   */
  private static double ratio(Fork fork, List<Key> sample) {
    int point = fork.codePoint().findAny().orElse(0);
    Map<Boolean, Long> sides =
        IntStream.range(1, sample.size())
            .flatMap(
                i ->
                    IntStream.concat(
                        Fork.of(sample.get(i - 1), sample.get(i)).codePoint(),
                        Fork.of(sample.get(i), sample.get(i - 1)).codePoint()))
            .filter(used -> point > 0 && used >> fork.bits() == point >> fork.bits())
            .distinct()
            .boxed()
            .collect(
                Collectors.groupingBy(
                    used -> (used >> (fork.bits() - 1)) % 2 == 1, Collectors.counting()));
    return sides.size() < 2
        ? 1
        : (double) sides.getOrDefault(true, 1L) / sides.getOrDefault(false, 1L);
  }
}
