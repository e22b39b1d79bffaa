package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Clears unindexed marks from the path of a declared property. */
final class Marks {
  private Marks() {}

  /** The entity with nothing on the dotted path marked. What else a mark covered stays marked. */
  static Entity clear(Entity entity, String path) {
    if (!(path.indexOf('.') < 0 ? entity.isUnindexed(path) : isMarked(entity, path, 0))) {
      return entity;
    }
    Entity cleared =
        entity.isUnindexed(path)
            ? entity.toBuilder().set(path, entity.get(path), false).build()
            : entity;
    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
      String outer = path.substring(0, dot);
      String rest = path.substring(dot + 1);
      Object value = Values.withMarkInside(cleared, outer);
      if (Values.elements(value).stream().anyMatch(Entity.class::isInstance)) {

        Object changed = Values.mapEmbedded(value, embedded -> clear(embedded, rest));
        cleared = cleared.toBuilder().set(outer, changed, false).build();
      }
    }
    return cleared;
  }

  private static boolean isMarked(Entity entity, String path, int from) {
    for (int end = Values.stepEnd(path, from); end >= 0; end = Values.stepEnd(path, end + 1)) {
      int i = Values.positionOf(entity, path, from, end);
      if (i >= 0 && end == path.length()) {
        return EntityLayout.isUnindexedAt(entity, i);
      } else if (i >= 0) {
        List<@Nullable Object> elements = Values.elements(EntityLayout.valueAt(entity, i));
        for (int j = 0; j < elements.size(); j++) {
          if (elements.get(j) instanceof Entity embedded
              && (EntityLayout.isUnindexedAt(entity, i) || isMarked(embedded, path, end + 1))) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
