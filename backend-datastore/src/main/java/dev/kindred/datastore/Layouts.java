package dev.kindred.datastore;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.support.EntityLayout;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reuses the layouts of recent entities, whatever order the server lists their properties in. */
final class Layouts {
  /** Wider entities are mostly maps, whose names do not repeat. */
  private static final int WIDEST = 200;

  /** Racy on purpose: the entries are immutable, and a miss only costs time. */
  private static final @Nullable Shape[] RECENT = new Shape[512];

  @SuppressWarnings("ArrayRecordComponent")
  private record Shape(EntityLayout layout, boolean[] marks) {
    /** The values by position, or null if the properties have another shape. */
    @Nullable Object @Nullable [] arrange(
        String[] names, boolean[] given, @Nullable Object[] values) {
      if (names.length != marks.length) {
        return null;
      }
      @Nullable Object[] arranged = new Object[names.length];
      for (int i = 0; i < names.length; i++) {
        int position = layout.positionOf(names[i]);
        if (position < 0 || marks[position] != given[i]) {
          return null;
        }
        arranged[position] = values[i];
      }
      return arranged;
    }
  }

  private Layouts() {}

  /** The entity with the given distinct properties. */
  static Entity entity(
      @Nullable Key key, String[] names, boolean[] marks, @Nullable Object[] values) {
    int hash = 0;
    for (int i = 0; i < names.length; i++) {
      hash += names[i].hashCode() * (marks[i] ? 31 : 1);
    }
    int slot = Math.floorMod(hash ^ (hash >>> 16), RECENT.length);
    for (Shape shape = RECENT[slot]; ; ) {
      if (shape != null) {
        @Nullable Object[] arranged = shape.arrange(names, marks, values);
        if (arranged != null) {
          return shape.layout.entity(key, arranged);
        }
      }
      shape = shapeOf(names, marks);
      if (names.length <= WIDEST) {
        RECENT[slot] = shape;
      }
    }
  }

  private static Shape shapeOf(String[] names, boolean[] marks) {
    Set<String> unindexed = new HashSet<>();
    for (int i = 0; i < names.length; i++) {
      if (marks[i]) {
        unindexed.add(names[i]);
      }
    }
    EntityLayout layout = EntityLayout.of(Arrays.asList(names), unindexed);
    boolean[] byPosition = new boolean[names.length];
    unindexed.forEach(name -> byPosition[layout.positionOf(name)] = true);
    return new Shape(layout, byPosition);
  }
}
