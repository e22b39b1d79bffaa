package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.ValueList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings the values of entities into the processor's cache. Those of a store in memory lie all over
 * the heap. Mapping would wait for each in turn, where these short loops wait for many at once.
 * Without them a page of 20 out of 100,000 takes half as long again.
 */
final class Prefetch {
  /** So many entities stay in the cache until they are mapped. */
  static final int ENTITIES = 32;

  private Prefetch() {}

  /** Returns a count of no meaning. Keep it, or the compiler drops the reads. */
  static int of(List<Entity> entities) {
    int seen = 0;
    for (int i = 0; i < entities.size(); i++) {
      seen += entities.get(i).size() + entities.get(i).key().byteSize();
    }
    for (int i = 0; i < entities.size(); i++) {
      Entity entity = entities.get(i);
      seen += entity.key().hasName() ? entity.key().name().hashCode() : 0;
      for (int j = 0; j < entity.size(); j++) {
        seen += withContents(EntityLayout.valueAt(entity, j));
      }
    }
    return seen;
  }

  private static int withContents(@Nullable Object value) {
    int seen = 0;
    if (value instanceof ValueList list) {
      for (int i = 0; i < list.size(); i++) {
        seen += list.get(i) instanceof String ? 1 : 0;
      }
    } else if (value instanceof Entity embedded) {
      for (int i = 0; i < embedded.size(); i++) {
        seen += EntityLayout.valueAt(embedded, i) instanceof String ? 1 : 0;
      }
    }
    return seen;
  }
}
