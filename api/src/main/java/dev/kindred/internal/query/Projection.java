package dev.kindred.internal.query;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Values;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the partial entities of one projection. Not thread-safe. */
final class Projection {
  private final List<String> properties;

  /** The layout of the last entity that had every property itself, and the layout of its part. */
  private @Nullable EntityLayout wholeLayout;

  private @Nullable EntityLayout partLayout;
  private int[] positions = {};
  private @Nullable EntityLayout distinctLayout;

  Projection(List<String> properties) {
    this.properties = properties;
  }

  /** Those of the properties that the entity has. */
  Entity select(Entity whole) {
    if (EntityLayout.of(whole) == wholeLayout && partLayout != null) {
      @Nullable Object[] values = new Object[positions.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = EntityLayout.valueAt(whole, positions[i]);
      }
      return Access.MODEL.asPartial(partLayout.entity(whole.key(), values));
    }
    Entity part = build(whole);
    if (properties.stream().allMatch(whole::has)) {
      wholeLayout = EntityLayout.of(whole);
      partLayout = EntityLayout.of(part);
      positions = part.names().stream().mapToInt(EntityLayout.of(whole)::positionOf).toArray();
    }
    return part;
  }

  private Entity build(Entity whole) {
    Entity.Builder part = Entity.builder(whole.key());
    for (String property : properties) {
      if (whole.has(property)) {
        part.set(property, whole.get(property), whole.isUnindexed(property));
      } else if (!Values.at(whole, property).isEmpty()) {
        part.set(property, Values.projected(whole, property));
      }
    }
    return Access.MODEL.asPartial(part.build());
  }

  /** The values that a position holds, and for the other properties those that equalities fix. */
  Entity distinct(Key key, Ordering ordering, Conditions conditions, byte[] position) {
    EntityLayout layout = distinctLayout;
    if (layout == null) {
      layout = EntityLayout.of(properties, Set.of());
      distinctLayout = layout;
    }
    @Nullable Object[] values = new Object[layout.size()];
    for (int i = 0; ordering.distinct() < values.length && i < properties.size(); i++) {
      Filter fixed = conditions.fixing(properties.get(i));
      if (fixed != null) {
        values[layout.positionOf(properties.get(i))] = fixed.operand();
      }
    }
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, 0);
    for (int i = 0; i < ordering.distinct(); i++) {
      Sort sort = ordering.sorts().get(i);
      values[layout.positionOf(sort.property())] = in.read(sort.descending());
    }
    return Access.MODEL.asPartial(layout.entity(key, values));
  }
}
