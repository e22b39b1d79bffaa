package dev.kindred;

import static java.util.Objects.requireNonNull;

import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.ValueList;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a store holds: a key, and properties whose values are of the types in {@link ValueType}.
 * Immutable.
 *
 * <pre>{@code
 * Entity order = Entity.builder(Key.of("Order", 7))
 *     .set("status", "open")
 *     .setUnindexed("note", longText)
 *     .build();
 * Entity paid = order.toBuilder().set("status", "paid").build();
 * }</pre>
 *
 * <p>A property can be indexed unless it is marked unindexed, which lets its value be larger. The
 * mark of a list or an embedded entity covers all that is nested in it, so marks further down are
 * dropped. An empty list never has a mark. Two entities are equal when their keys, values and marks
 * are.
 *
 * <p>The typed getters, such as {@link #getString}, throw {@link InvalidInputException} if the
 * property is absent, null or of another type.
 */
public final class Entity {
  /** Deeper than any backend stores; it keeps recursion over values bounded. */
  private static final int MAX_DEPTH = 100;

  private final @Nullable Key key;
  private final EntityLayout layout;
  private final @Nullable Object[] values;
  private final boolean partial;
  private final boolean marked;
  private final byte depth;

  private Entity(
      @Nullable Key key,
      EntityLayout layout,
      @Nullable Object[] values,
      boolean partial,
      boolean marked,
      int depth) {
    this.key = key;
    this.layout = layout;
    this.values = values;
    this.partial = partial;
    this.marked = marked;
    this.depth = (byte) depth;
  }

  /** Takes over an array of normalized values, and brings the marks into their one form. */
  static Entity create(
      @Nullable Key key, EntityLayout layout, @Nullable Object[] values, boolean partial) {
    EntityLayout held = layout;
    boolean marked = false;
    int depth = 0;
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value instanceof ValueList || value instanceof Entity) {
        List<@Nullable Object> elements = Values.elements(value);
        boolean markedBelow = false;
        for (int j = 0; j < elements.size(); j++) {
          if (elements.get(j) instanceof Entity embedded) {
            markedBelow |= embedded.marked;
            depth = Math.max(depth, embedded.depth + 1);
          }
        }
        if (depth > MAX_DEPTH) {
          throw new LimitExceededException(
              "Property "
                  + layout.describe(layout.name(i))
                  + " is nested more than "
                  + Limits.NESTING
                  + " levels deep. Flatten it, or store it as bytes.");
        }
        if (held.isUnindexed(i) && markedBelow) {
          values[i] = Values.mapEmbedded(value, Entity::withoutMarks);
        } else if (held.isUnindexed(i) && elements.isEmpty()) {
          held = held.withoutMark(i);
        }
        marked |= markedBelow;
      }
      marked |= held.isUnindexed(i);
    }

    return new Entity(key, held, values, partial, marked, depth);
  }

  private Entity withoutMarks() {
    if (!marked) {
      return this;
    }
    @Nullable Object[] plain = new Object[values.length];
    for (int i = 0; i < plain.length; i++) {
      plain[i] = Values.mapEmbedded(values[i], Entity::withoutMarks);
    }
    return new Entity(key, layout.withoutMarks(), plain, partial, false, depth);
  }

  /** Starts an entity with the given key. */
  public static Builder builder(Key key) {
    return new Builder(requireNonNull(key, "key"), EntityLayout.EMPTY, new Object[0], false);
  }

  /** Starts an entity without a key, to embed in another. */
  public static Builder embedded() {
    return new Builder(null, EntityLayout.EMPTY, new Object[0], false);
  }

  static Builder embeddedMap() {
    return new Builder(null, EntityLayout.EMPTY_MAP, new Object[0], false);
  }

  /** Starts from this entity's key, values and marks. */
  public Builder toBuilder() {
    return new Builder(key, layout, values, partial);
  }

  /** The same properties under another key. */
  public Entity withKey(Key key) {
    return new Entity(requireNonNull(key, "key"), layout, values, partial, marked, depth);
  }

  Entity asPartial() {
    return new Entity(key, layout, values, true, marked, depth);
  }

  /**
   * Whether this is the result of a projection or a keys-only query. Such an entity cannot be
   * written, as its other properties would be lost.
   */
  public boolean isPartial() {
    return partial;
  }

  /** Whether it has a key, which only an embedded entity can lack. */
  public boolean hasKey() {
    return key != null;
  }

  /** The key; refused unless {@link #hasKey()}. */
  public Key key() {
    if (key == null) {
      throw new InvalidInputException(
          "This embedded entity has no key. Start one that is stored on its own with Entity.builder(key).");
    }
    return key;
  }

  /** Whether the property is present, even if null. */
  public boolean has(String name) {
    return positionOf(name) >= 0;
  }

  /** Whether the property is present and marked unindexed. */
  public boolean isUnindexed(String name) {
    int position = positionOf(name);
    return position >= 0 && layout.isUnindexed(position);
  }

  /** The value, or null if it is null or absent. */
  public @Nullable Object get(String name) {
    int position = positionOf(name);
    return position < 0 ? null : values[position];
  }

  public boolean getBoolean(String name) {
    return typed(name, Boolean.class);
  }

  public long getLong(String name) {
    return typed(name, Long.class);
  }

  public double getDouble(String name) {
    return typed(name, Double.class);
  }

  public String getString(String name) {
    return typed(name, String.class);
  }

  /** A copy of the bytes. */
  public byte[] getBytes(String name) {
    return typed(name, Blob.class).toByteArray();
  }

  public Instant getInstant(String name) {
    return typed(name, Instant.class);
  }

  public Key getKey(String name) {
    return typed(name, Key.class);
  }

  public GeoPoint getGeoPoint(String name) {
    return typed(name, GeoPoint.class);
  }

  public Entity getEntity(String name) {
    return typed(name, Entity.class);
  }

  /** An unmodifiable list, which may hold nulls. */
  @SuppressWarnings("unchecked")
  public List<@Nullable Object> getList(String name) {
    return typed(name, List.class);
  }

  /** An unmodifiable list whose elements, nulls aside, must be of the given class. */
  @SuppressWarnings("unchecked")
  public <T> List<T> getList(String name, Class<T> elementType) {
    for (Object element : getList(name)) {
      if (element != null && !elementType.isInstance(element)) {
        throw mismatch(name, "holds a " + ValueType.of(element), elementType);
      }
    }
    return typed(name, List.class);
  }

  /** The property names in ascending order. */
  public List<String> names() {
    return layout.names();
  }

  EntityLayout layout() {
    return layout;
  }

  /** The number of properties. */
  public int size() {
    return values.length;
  }

  private int positionOf(String name) {
    return layout.positionOf(name);
  }

  @Nullable Object valueAt(int position) {
    return values[position];
  }

  private <T> T typed(String name, Class<T> type) {
    Object value = get(name);
    if (value == null || !type.isInstance(value)) {
      throw mismatch(name, has(name) ? "is " + ValueType.of(value) : "is absent", type);
    }
    return type.cast(value);
  }

  private InvalidInputException mismatch(String name, String found, Class<?> wanted) {
    return new InvalidInputException(
        "Property "
            + name
            + (key == null ? "" : " of " + key)
            + " "
            + found
            + ", not a "
            + wanted.getSimpleName());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Entity entity
            && Objects.equals(key, entity.key)
            && Arrays.equals(values, entity.values)
            && layout.isSameAs(entity.layout));
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(key) * 31 + Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    StringJoiner out = new StringJoiner(", ", (key == null ? "" : key + " ") + "{", "}");
    for (int i = 0; i < values.length; i++) {
      Object value =
          values[i] instanceof String text ? Text.quote(Text.abbreviate(text)) : values[i];
      out.add(layout.name(i) + (layout.isUnindexed(i) ? " (unindexed)=" : "=") + value);
    }
    return out.toString();
  }

  /** Collects properties in any order. Not thread-safe. */
  public static final class Builder {
    private record Change(
        String name, @Nullable Object value, boolean unindexed, boolean removed) {}

    private static final Comparator<Change> BY_NAME = (a, b) -> a.name.compareTo(b.name);

    private final @Nullable Key key;
    private final EntityLayout layout;
    private final @Nullable Object[] values;
    private final boolean partial;

    /** What departs from the layout, in the order given. */
    private final List<Change> changes = new ArrayList<>();

    private Builder(
        @Nullable Key key, EntityLayout layout, @Nullable Object[] values, boolean partial) {
      this.key = key;
      this.layout = layout;
      this.values = values.clone();
      this.partial = partial;
    }

    /**
     * Sets a value. Smaller number types widen to long or double, a {@code byte[]} or collection is
     * copied, and an {@link Instant} is floored to microseconds. A property of the entity that this
     * builder started from keeps its mark; any other is indexable.
     */
    public Builder set(String name, @Nullable Object value) {
      int position = layout.positionOf(name);
      return put(name, value, position >= 0 && layout.isUnindexed(position), position);
    }

    /** Sets a value and marks it unindexed, so that a string or blob may fill the entity. */
    public Builder setUnindexed(String name, @Nullable Object value) {
      return set(name, value, true);
    }

    /** Sets a value, and sets or clears its unindexed mark. */
    public Builder set(String name, @Nullable Object value, boolean unindexed) {
      return put(name, value, unindexed, layout.positionOf(name));
    }

    /** Makes the property absent. */
    public Builder remove(String name) {
      changes.add(new Change(name, null, false, true));
      return this;
    }

    private Builder put(String name, @Nullable Object value, boolean unindexed, int position) {
      if (position < 0) {
        EntityLayout.checkName(name);
      }
      Object held = Values.normalize(value, layout.describe(name));
      if (position >= 0 && layout.isUnindexed(position) == unindexed && changes.isEmpty()) {
        values[position] = held;
      } else {
        changes.add(new Change(name, held, unindexed, false));
      }
      return this;
    }

    public Entity build() {
      if (changes.isEmpty()) {
        return create(key, layout, values.clone(), partial);
      }
      Change[] all = new Change[values.length + changes.size()];
      for (int i = 0; i < all.length; i++) {
        all[i] =
            i < values.length
                ? new Change(layout.name(i), values[i], layout.isUnindexed(i), false)
                : changes.get(i - values.length);
      }
      Arrays.sort(all, BY_NAME); // stable, so the last change to a name stays last
      int size = 0;
      for (int i = 0; i < all.length; i++) {
        if (!all[i].removed && (i + 1 == all.length || !all[i].name.equals(all[i + 1].name))) {
          all[size++] = all[i];
        }
      }
      String[] names = new String[size];
      boolean[] marks = new boolean[size];
      @Nullable Object[] held = new Object[size];
      for (int i = 0; i < size; i++) {
        names[i] = all[i].name;
        marks[i] = all[i].unindexed;
        held[i] = all[i].value;
      }
      return create(key, layout.changed(names, marks), held, partial);
    }
  }
}
