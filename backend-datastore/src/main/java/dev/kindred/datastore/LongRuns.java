package dev.kindred.datastore;

import dev.kindred.datastore.NativeOrder.Place;
import dev.kindred.spi.Range;
import java.util.List;
import java.util.Objects;

/**
 * Remembers sort values that many entries share, so that the next page among them goes straight to
 * its place. Only the number of requests depends on it, so races and collisions do no harm.
 */
final class LongRuns {
  /** A run is long if it has more ties than this. One request makes room for so many. */
  static final int TIES = 8;

  private final int[] hashes = new int[1024];

  /** Notes that many entries share the first {@code depth} columns of a place. */
  void add(Range range, Place place, int depth) {
    int hash = hash(range, place, depth);
    hashes[Math.floorMod(hash, hashes.length)] = hash;
  }

  boolean contains(Range range, Place place, int depth) {
    int hash = hash(range, place, depth);
    return hashes[Math.floorMod(hash, hashes.length)] == hash;
  }

  /**
   * Notes the runs in which a batch ends. Its last row is only read ahead, so the next page starts
   * before it.
   */
  void addAtEnd(Range range, List<Place> batch) {
    int end = batch.size() - 2;
    if (end >= TIES) {
      Place last = batch.get(end);
      for (int depth = 1;
          depth < last.values().size()
              && last.hashOfFirst(depth) == batch.get(end - TIES).hashOfFirst(depth);
          depth++) {
        add(range, last, depth);
      }
    }
  }

  private static int hash(Range range, Place place, int depth) {
    return Objects.hash(
        range.kind(), range.index(), range.ancestor(), range.fixed(), place.hashOfFirst(depth));
  }
}
