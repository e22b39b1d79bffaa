package dev.kindred.internal.query;

import dev.kindred.Key;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks rows against their entities' values. An entity with a list comes once for each element in
 * the range, so its positions are worked out once and remembered. Not thread-safe.
 */
final class KnownPositions {
  /** Bounds the memory of one call. */
  private static final int MAX_POSITIONS = 50_000;

  /** So few positions are as quick to work out again. */
  private static final int FEW = 4;

  /**
   * Ranges compare by identity. A version's token is kept, as its hint may hold the whole entity.
   */
  private record Seen(Range scan, Key key, String version) {}

  private final boolean everyEntry;
  private final Map<Seen, List<byte[]>> known = new HashMap<>();
  private int held;

  /** Unless {@code everyEntry}, an entity counts only at its first position. */
  KnownPositions(boolean everyEntry) {
    this.everyEntry = everyEntry;
  }

  /** Whether the row's entity counts at the row's position. */
  boolean counts(Range scan, Row row) {
    return Collections.binarySearch(counting(scan, row), row.position(), Arrays::compareUnsigned)
        >= 0;
  }

  private List<byte[]> counting(Range scan, Row row) {
    Seen seen = new Seen(scan, row.entity().key(), row.version().token());
    List<byte[]> positions = known.get(seen);
    if (positions == null) {
      positions = scan.positions(row.entity());
      boolean many = positions.size() > FEW;
      if (!everyEntry && positions.size() > 1) {
        positions = List.of(positions.get(0));
      }
      if (many) {
        if (held + positions.size() > MAX_POSITIONS) {
          known.clear();
          held = 0;
        }
        known.put(seen, positions);
        held += positions.size();
      }
    }
    return positions;
  }
}
