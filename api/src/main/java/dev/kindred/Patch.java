package dev.kindred;

import dev.kindred.spi.support.Access.PatchStep;
import dev.kindred.spi.support.Access.PatchStep.Verb;
import dev.kindred.spi.support.Copyable;
import dev.kindred.spi.support.Values;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes to some properties of one entity, under conditions; see {@link EntityOperations#patch}.
 * Immutable.
 *
 * <pre>{@code
 * boolean done = store.patch(
 *     Patch.of(key).set("status", "paid").add("views", 1).onlyIf("status", "open"));
 * }</pre>
 *
 * <p>Names are those of the entity's own properties, not dotted paths. The conditions are tested
 * before any change. Of two changes to one property the later wins, but additions add up.
 *
 * <p>A patch that names a field by its {@link Getter}, or has a value such as an enum that no
 * entity holds, can only be given to {@link Repository#patch}.
 */
public final class Patch {
  private static final Entity NONE = Entity.embedded().build();

  private static final class State extends Copyable<State> {
    Entity values = NONE;
    Entity additions = NONE;
    Entity removals = NONE;
    Entity conditions = NONE;

    /** The calls that built it, for a repository to convert. */
    List<PatchStep> steps = List.of();

    /**
     * Whether only a repository can make sense of them, so that the other fields are incomplete.
     */
    boolean needsClass;

    /** Drops the earlier changes to a property. */
    void forget(String name) {
      values = without(values, name);
      additions = without(additions, name);
      removals = without(removals, name);
    }
  }

  private final Key key;
  private final State state;

  private Patch(Key key, State state) {
    this.key = key;
    this.state = state;
  }

  /** A patch that changes nothing yet. */
  public static Patch of(Key key) {
    return new Patch(key.requireComplete(), new State());
  }

  /** Sets an indexable value, of a type that {@link Entity.Builder#set(String, Object)} takes. */
  public Patch set(String name, @Nullable Object value) {
    return then(Verb.SET, name, value, copy -> set(copy, name, value, false));
  }

  /** Sets a field. */
  public <T> Patch set(Getter<T, ?> field, @Nullable Object value) {
    return then(Verb.SET, field, value, null);
  }

  /** Sets a value, and marks it unindexed. */
  public Patch setUnindexed(String name, @Nullable Object value) {
    return then(Verb.SET, name, value, copy -> set(copy, name, value, true));
  }

  private static void set(State copy, String name, @Nullable Object value, boolean unindexed) {
    copy.forget(name);
    copy.values = copy.values.toBuilder().set(name, value, unindexed).build();
  }

  /**
   * Adds to a long or a double; an absent or null property counts as 0. Any other value, or a sum
   * past 64 bits, is an {@link InvalidInputException} that changes nothing.
   */
  public Patch add(String name, long amount) {
    return then(Verb.ADD, name, amount, copy -> plus(copy, name, amount));
  }

  /** Adds to a field that is a number. */
  public <T> Patch add(Getter<T, ?> field, long amount) {
    return then(Verb.ADD, field, amount, null);
  }

  /** Adds to a {@link Decimal} field. */
  public <T> Patch add(Getter<T, BigDecimal> field, BigDecimal amount) {
    return then(Verb.ADD, field, amount, null);
  }

  private void plus(State copy, String name, long amount) {
    if (copy.values.has(name) || copy.removals.has(name)) {
      set(copy, name, sum(name, copy.values.get(name), amount), copy.values.isUnindexed(name));
    } else {
      copy.additions = with(copy.additions, name, sum(name, copy.additions.get(name), amount));
    }
  }

  /** Makes the property absent. */
  public Patch remove(String name) {
    return then(
        Verb.REMOVE,
        name,
        null,
        copy -> {
          copy.forget(name);
          copy.removals = with(copy.removals, name, null);
        });
  }

  /** Gives a field its default. */
  public <T> Patch remove(Getter<T, ?> field) {
    return then(Verb.REMOVE, field, null, null);
  }

  /**
   * Requires a property to equal a value, of the same type and as a whole. Null stands for a null
   * or an absent property.
   */
  public Patch onlyIf(String name, @Nullable Object value) {
    return then(Verb.ONLY_IF, name, value, copy -> require(copy, name, value));
  }

  /** Requires a field to equal a value. */
  public <T> Patch onlyIf(Getter<T, ?> field, @Nullable Object value) {
    return then(Verb.ONLY_IF, field, value, null);
  }

  /** This patch after one more call; {@code plain} makes that call if it needs no class. */
  private Patch then(
      Verb verb, Object field, @Nullable Object value, @Nullable Consumer<State> plain) {
    boolean held =
        value instanceof Collection<?> all
            ? all.stream().allMatch(each -> Values.isValue(each) && !(each instanceof Collection))
            : Values.isValue(value);
    PatchStep step = new PatchStep(verb, field, value);
    return new Patch(
        key,
        state.with(
            copy -> {
              copy.steps = Stream.concat(copy.steps.stream(), Stream.of(step)).toList();
              if (plain != null && held && !copy.needsClass) {
                plain.accept(copy);
              } else {
                copy.needsClass = true;
              }
            }));
  }

  List<PatchStep> steps() {
    return state.steps;
  }

  private void requirePlain() {
    if (state.needsClass) {
      throw new InvalidInputException(
          "The patch of "
              + key
              + " names a field by its getter, or has a value that no entity holds. Give it to a repository.");
    }
  }

  private void require(State copy, String name, @Nullable Object value) {
    Entity next = with(copy.conditions, name, value);
    if (copy.conditions.has(name) && !next.equals(copy.conditions)) {
      throw new InvalidInputException(
          "The patch of " + key + " requires two values of " + name + ", so it could never apply");
    }
    copy.conditions = next;
  }

  /** The same changes to another entity. */
  public Patch withKey(Key other) {
    return other.equals(key) ? this : new Patch(other.requireComplete(), state);
  }

  public Key key() {
    return key;
  }

  /** The properties to set, as an embedded entity. Their marks replace the stored ones. */
  public Entity values() {
    requirePlain();
    return state.values;
  }

  /** The longs to add, as an embedded entity. */
  public Entity additions() {
    return state.additions;
  }

  /** The properties to remove. */
  public List<String> removals() {
    return state.removals.names();
  }

  /** The values required, as an embedded entity. */
  public Entity conditions() {
    return state.conditions;
  }

  /** What the patch makes of an entity; empty if a condition fails. */
  public Optional<Entity> applyTo(Entity entity) {
    requirePlain();
    for (String name : state.conditions.names()) {
      if (!with(state.conditions, name, entity.get(name)).equals(state.conditions)) {
        return Optional.empty();
      }
    }
    Entity.Builder patched = entity.toBuilder();
    state
        .values
        .names()
        .forEach(name -> patched.set(name, state.values.get(name), state.values.isUnindexed(name)));
    state
        .additions
        .names()
        .forEach(
            name -> patched.set(name, sum(name, entity.get(name), state.additions.getLong(name))));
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

  /**
   * Stores the value unindexed, which drops the marks inside it: those must play no part in a
   * condition.
   */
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
        + state.values.names()
        + ", add "
        + state.additions.names()
        + ", remove "
        + removals()
        + ", only if "
        + state.conditions.names();
  }
}
