package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

import dev.kindred.Entity;
import dev.kindred.spi.support.EntityLayout;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** An {@link EntityLayout} as attributes. Shapes are cached, as most items share a few. */
final class Shape {
  private static final int CACHED = 512;
  private static final int MOST_CACHED_PROPERTIES = 256;

  // Threads race on the slots without harm: a shape's fields are final.
  private static final @Nullable Shape[] WRITTEN = new Shape[CACHED];
  private static final @Nullable Shape[] READ = new Shape[CACHED];

  final EntityLayout layout;

  /** The attribute of the property at each position. */
  final String[] attributes;

  /** The value of {@link Item#UNINDEXED}, if any property is marked. */
  final @Nullable AttributeValue marks;

  private final List<String> marked;

  private Shape(EntityLayout layout, List<String> marked) {
    this.layout = layout;
    this.attributes =
        layout.names().stream()
            .map(name -> name.startsWith("_") ? "_" + name : name)
            .toArray(String[]::new);
    this.marks = marked.isEmpty() ? null : createSs(marked);
    this.marked = marked;
  }

  static Shape of(Entity entity) {
    int hash = 0;
    for (int i = 0; i < entity.size(); i++) {
      hash +=
          EntityLayout.nameAt(entity, i).hashCode()
              + (EntityLayout.isUnindexedAt(entity, i) ? i + 1 : 0);
    }
    Shape known = WRITTEN[hash & (CACHED - 1)];
    if (known != null && known.layout == EntityLayout.of(entity)) {
      return known;
    }
    List<String> marked = entity.names().stream().filter(entity::isUnindexed).toList();
    return known != null
            && known.marked.equals(marked)
            && known.layout.names().equals(entity.names())
        ? known
        : new Shape(EntityLayout.of(entity), marked).cacheIn(WRITTEN, hash);
  }

  /** The shape of the properties among the attributes. */
  static Shape of(Item item) {
    List<String> marked = item.strings(Item.UNINDEXED);
    int hash = marked.size();
    int size = 0;
    for (String attribute : item.attributes().keySet()) {
      if (isProperty(attribute)) {
        hash += attribute.hashCode();
        size++;
      }
    }
    Shape known = READ[hash & (CACHED - 1)];
    if (known != null
        && known.attributes.length == size
        && known.marked.equals(marked)
        && known.isIn(item)) {
      return known;
    }
    List<String> names =
        item.attributes().keySet().stream()
            .filter(Shape::isProperty)
            .map(name -> name.startsWith("_") ? name.substring(1) : name)
            .toList();
    return new Shape(EntityLayout.of(names, Set.copyOf(marked)), marked).cacheIn(READ, hash);
  }

  private boolean isIn(Item item) {
    for (String attribute : attributes) {
      if (!item.has(attribute)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isProperty(String attribute) {
    return attribute.charAt(0) != '_' || attribute.startsWith("__");
  }

  private Shape cacheIn(@Nullable Shape[] cache, int hash) {
    if (attributes.length <= MOST_CACHED_PROPERTIES) {
      cache[hash & (CACHED - 1)] = this;
    }
    return this;
  }
}
