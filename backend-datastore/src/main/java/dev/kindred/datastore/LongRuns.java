package dev.kindred.datastore;

import dev.kindred.spi.Scan;
import java.util.Arrays;
import java.util.Objects;

/**
 * Remembers sort values that many entries share, so that the next page among them goes straight to
 * its place. Only the number of requests depends on it, so races and collisions do no harm.
 */
final class LongRuns {
  private final int[] hashes = new int[1024];

  /** Notes that many entries share the first {@code depth} columns of a place. */
  void add(Scan scan, byte[][] place, int depth) {
    int hash = hash(scan, place, depth);
    hashes[Math.floorMod(hash, hashes.length)] = hash;
  }

  boolean contains(Scan scan, byte[][] place, int depth) {
    int hash = hash(scan, place, depth);
    return hashes[Math.floorMod(hash, hashes.length)] == hash;
  }

  private static int hash(Scan scan, byte[][] place, int depth) {
    return Objects.hash(
        scan.range().kind(),
        scan.range().index(),
        scan.range().ancestor(),
        scan.range().fixed(),
        Arrays.deepHashCode(Arrays.copyOf(place, depth)));
  }
}
