package dev.kindred.datastore;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.datastore.Shapes.Form;
import dev.kindred.datastore.Shapes.Shape;
import dev.kindred.spi.Range;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out which stored {@link Shapes} would make the native query of a range match too much. */
final class Obstacles {
  private final Set<Shape> shapes = new HashSet<>();

  private Obstacles() {}

  /** The shapes that must not be stored, or nothing if the entities must be read in any case. */
  static Optional<Set<Shape>> of(Range range) {
    Obstacles found = new Obstacles();
    boolean possible = Segment.withMerged(range).allMatch(found::canFix) && found.canSort(range);
    return possible ? Optional.of(found.shapes) : Optional.empty();
  }

  private boolean canFix(Range range) {
    Index index = range.index();
    return index == null
        || IntStream.range(0, range.fixed().size())
            .allMatch(i -> canMatch(index, index.properties().get(i), range.fixed().get(i)));
  }

  /** A sort must give each entity once, and its bounds must enclose values of one type. */
  private boolean canSort(Range range) {
    Index index = range.index();
    if (index == null || range.sorts().isEmpty()) {
      return true;
    }
    for (Sort sort : range.sorts()) {
      if (sort.property().contains(".")) {
        return false;
      } else if (!sort.property().equals(Query.KEY)) {
        shapes.add(new Shape(index.kind(), sort.property(), Form.LIST_OR_ENTITY));
      }
    }
    Range.Bound bound =
        range.bounds().lower() != null ? range.bounds().lower() : range.bounds().upper();
    // Only these two types have a least and a greatest value with which to close an open end.
    return bound == null
        || ((bound.value() instanceof Long || bound.value() instanceof Instant)
            && canMatch(index, range.sorts().get(0).property(), bound.value()));
  }

  /** Servers differ on whether null matches an empty list, and 0.0 matches -0.0. */
  private boolean canMatch(Index index, String property, @Nullable Object value) {
    if (value == null || value instanceof Double) {
      return false;
    } else if (index.types().containsKey(property)
        || value instanceof Boolean
        || value instanceof Key) {
      return true;
    } else if (value instanceof String || value instanceof Long) {
      shapes.add(
          new Shape(index.kind(), property, value instanceof String ? Form.BYTES : Form.TIMESTAMP));
      return true;
    }
    return false;
  }
}
