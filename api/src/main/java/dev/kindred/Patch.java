package dev.kindred;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Changes to some properties of one entity, under conditions; see {@link EntityOperations#patch}.
 * Immutable.
 *
 * <p>Names are those of the entity's own properties, not dotted paths. The conditions are tested
 * before any change. Of two changes to one property the later wins, but additions add up.
 */
public final class Patch {
  private final Key key;
  private final Entity values;
  private final Entity additions;
  private final Entity removals;
  private final Entity conditions;

  private Patch(Key key, Entity values, Entity additions, Entity removals, Entity conditions) {
    this.key = key;
    this.values = values;
    this.additions = additions;
    this.removals = removals;
    this.conditions = conditions;
  }

  /** A patch that changes nothing yet. */
  public static Patch of(Key key) {
    Entity none = Entity.embedded().build();
    return new Patch(key.requireComplete(), none, none, none, none);
  }

  /** Sets an indexable value, of a type that {@link Entity.Builder#set(String, Object)} takes. */
  public Patch set(String name, @Nullable Object value) {
    return set(name, value, false);
  }

  /** Sets a value, and marks it unindexed. */
  public Patch setUnindexed(String name, @Nullable Object value) {
    return set(name, value, true);
  }

  private Patch set(String name, @Nullable Object value, boolean unindexed) {
    return new Patch(
        key,
        values.toBuilder().set(name, value, unindexed).build(),
        without(additions, name),
        without(removals, name),
        conditions);
  }

  /**
   * Adds to a long or a double; an absent or null property counts as 0. Any other value, or a sum
   * past 64 bits, is an {@link InvalidInputException} that changes nothing.
   */
  public Patch add(String name, long amount) {
    if (values.has(name) || removals.has(name)) {
      return set(name, sum(name, values.get(name), amount), values.isUnindexed(name));
    }
    return new Patch(
        key,
        values,
        with(additions, name, sum(name, additions.get(name), amount)),
        removals,
        conditions);
  }

  /** Makes the property absent. */
  public Patch remove(String name) {
    return new Patch(
        key,
        without(values, name),
        without(additions, name),
        with(removals, name, null),
        conditions);
  }

  /**
   * Requires a property to equal a value, of the same type and as a whole. Null stands for a null
   * or an absent property.
   */
  public Patch onlyIf(String name, @Nullable Object value) {
    Entity next = with(conditions, name, value);
    if (conditions.has(name) && !next.equals(conditions)) {
      throw new InvalidInputException(
          "The patch of " + key + " requires two values of " + name + ", so it could never apply");
    }
    return new Patch(key, values, additions, removals, next);
  }

  /** The same changes to another entity. */
  public Patch withKey(Key other) {
    return other.equals(key)
        ? this
        : new Patch(other.requireComplete(), values, additions, removals, conditions);
  }

  public Key key() {
    return key;
  }

  /** The properties to set, as an embedded entity. Their marks replace the stored ones. */
  public Entity values() {
    return values;
  }

  /** The longs to add, as an embedded entity. */
  public Entity additions() {
    return additions;
  }

  /** The properties to remove. */
  public List<String> removals() {
    return removals.names();
  }

  /** The values required, as an embedded entity. */
  public Entity conditions() {
    return conditions;
  }

  /** What the patch makes of an entity; empty if a condition fails. */
  public Optional<Entity> applyTo(Entity entity) {
    for (String name : conditions.names()) {
      if (!with(conditions, name, entity.get(name)).equals(conditions)) {
        return Optional.empty();
      }
    }
    Entity.Builder patched = entity.toBuilder();
    values.names().forEach(name -> patched.set(name, values.get(name), values.isUnindexed(name)));
    additions
        .names()
        .forEach(name -> patched.set(name, sum(name, entity.get(name), additions.getLong(name))));
    removals().forEach(patched::remove);
    return Optional.of(patched.build());
  }

  private Object sum(String name, @Nullable Object value, long amount) {
    if (value instanceof Double number) {
      return number + amount;
    } else if (value != null && !(value instanceof Long)) {
      throw new InvalidInputException(
          "Property "
              + name
              + " of "
              + key
              + " is a "
              + ValueType.of(value)
              + ", so nothing can be added to it");
    }
    try {
      return Math.addExact(value == null ? 0 : (Long) value, amount);
    } catch (ArithmeticException e) {
      throw new InvalidInputException(
          "Adding to property " + name + " of " + key + " would pass the range of a long");
    }
  }

  /** Marks are no part of a condition, so a mark on the property drops all below it. */
  private static Entity with(Entity properties, String name, @Nullable Object value) {
    return properties.toBuilder().setUnindexed(name, value).build();
  }

  private static Entity without(Entity properties, String name) {
    return properties.has(name) ? properties.toBuilder().remove(name).build() : properties;
  }

  /** Names the key and the properties, but no value. */
  @Override
  public String toString() {
    return "Patch of "
        + key
        + ": set "
        + values.names()
        + ", add "
        + additions.names()
        + ", remove "
        + removals()
        + ", only if "
        + conditions.names();
  }
}
