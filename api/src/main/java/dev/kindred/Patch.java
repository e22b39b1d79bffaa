package dev.kindred;

import static java.util.Objects.requireNonNull;

import dev.kindred.spi.support.Access.PatchStep;
import dev.kindred.spi.support.Access.PatchStep.Verb;
import dev.kindred.spi.support.Values;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes to some properties of one entity, under conditions; see {@link EntityOperations#patch}.
 * Immutable.
 *
 * <p>Names are those of the entity's own properties, not dotted paths. The conditions are tested
 * before any change. Of two changes to one property the later wins, but additions add up.
 *
 * <p>A patch that names a field by its {@link Getter}, or has a value such as an enum that no
 * entity holds, can only be given to {@link Repository#patch}.
 */
public final class Patch {
  private final Key key;
  private final Entity values;
  private final Entity additions;
  private final Entity removals;
  private final Entity conditions;

  /** The calls that built it, for a repository to convert. */
  private final List<PatchStep> steps;

  /** Whether only a repository can make sense of them, so that the other fields are incomplete. */
  private final boolean needsClass;

  private Patch(Key key, Entity values, Entity additions, Entity removals, Entity conditions) {
    this(key, values, additions, removals, conditions, List.of(), false);
  }

  private Patch(
      Key key,
      Entity values,
      Entity additions,
      Entity removals,
      Entity conditions,
      List<PatchStep> steps,
      boolean needsClass) {
    this.steps = steps;
    this.needsClass = needsClass;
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
    return then(Verb.SET, name, value, () -> set(name, value, false));
  }

  /** Sets a field. */
  public <T> Patch set(Getter<T, ?> field, @Nullable Object value) {
    return then(Verb.SET, field, value, null);
  }

  /** Sets a value, and marks it unindexed. */
  public Patch setUnindexed(String name, @Nullable Object value) {
    return then(Verb.SET, name, value, () -> set(name, value, true));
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
    return then(Verb.ADD, name, amount, () -> plus(name, amount));
  }

  /** Adds to a field that is a number. */
  public <T> Patch add(Getter<T, ?> field, long amount) {
    return then(Verb.ADD, field, amount, null);
  }

  /** Adds to a {@link Decimal} field. */
  public <T> Patch add(Getter<T, BigDecimal> field, BigDecimal amount) {
    return then(Verb.ADD, field, amount, null);
  }

  private Patch plus(String name, long amount) {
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
    return then(Verb.REMOVE, name, null, () -> minus(name));
  }

  /** Gives a field its default. */
  public <T> Patch remove(Getter<T, ?> field) {
    return then(Verb.REMOVE, field, null, null);
  }

  private Patch minus(String name) {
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
    return then(Verb.ONLY_IF, name, value, () -> requiring(name, value));
  }

  /** Requires a field to equal a value. */
  public <T> Patch onlyIf(Getter<T, ?> field, @Nullable Object value) {
    return then(Verb.ONLY_IF, field, value, null);
  }

  /** This patch after one more call; {@code plain} makes that call if it needs no class. */
  private Patch then(
      Verb verb, Object field, @Nullable Object value, @Nullable Supplier<Patch> plain) {
    boolean held =
        value instanceof Collection<?> all
            ? all.stream().allMatch(each -> Values.isValue(each) && !(each instanceof Collection))
            : Values.isValue(value);
    boolean applies = plain != null && held && !needsClass;
    Patch next = applies ? requireNonNull(plain).get() : this;
    List<PatchStep> longer =
        Stream.concat(steps.stream(), Stream.of(new PatchStep(verb, field, value))).toList();
    return new Patch(
        key, next.values, next.additions, next.removals, next.conditions, longer, !applies);
  }

  List<PatchStep> steps() {
    return steps;
  }

  private void requirePlain() {
    if (needsClass) {
      throw new InvalidInputException(
          "The patch of "
              + key
              + " names a field by its getter, or has a value that no entity holds. Give it to a repository.");
    }
  }

  private Patch requiring(String name, @Nullable Object value) {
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
        : new Patch(
            other.requireComplete(), values, additions, removals, conditions, steps, needsClass);
  }

  public Key key() {
    return key;
  }

  /** The properties to set, as an embedded entity. Their marks replace the stored ones. */
  public Entity values() {
    requirePlain();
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
    requirePlain();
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
