package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The property names of an entity, in ascending {@link String#compareTo} order, and their unindexed
 * marks. Code that makes many entities of one shape keeps a layout and skips the builder.
 * Immutable.
 */
public final class EntityLayout {
  public static final EntityLayout EMPTY = new EntityLayout(new String[0], new boolean[0], false);
  public static final EntityLayout EMPTY_MAP =
      new EntityLayout(new String[0], new boolean[0], true);

  private static final int MAX_SHARED_NAMES = 64;

  /** Recent layouts by the hash of their names. Threads race on it harmlessly. */
  private static final @Nullable EntityLayout[] RECENT = new EntityLayout[256];

  private final String[] names;
  private final boolean[] unindexed;

  /** Whether the names are the keys of a map, and so the user's data. */
  private final boolean mapKeys;

  /** Worked out on demand; threads race on it harmlessly. */
  private int byteSize;

  private EntityLayout(String[] names, boolean[] unindexed, boolean mapKeys) {
    this.names = names;
    this.unindexed = unindexed;
    this.mapKeys = mapKeys;
  }

  public static String nameAt(Entity entity, int position) {
    return of(entity).names[position];
  }

  public static @Nullable Object valueAt(Entity entity, int position) {
    return Access.MODEL.valueAt(entity, position);
  }

  public static boolean isUnindexedAt(Entity entity, int position) {
    return of(entity).unindexed[position];
  }

  public String name(int position) {
    return names[position];
  }

  public boolean isUnindexed(int position) {
    return unindexed[position];
  }

  /** Whether another has the same names and marks. */
  public boolean isSameAs(EntityLayout other) {
    return Arrays.equals(names, other.names) && Arrays.equals(unindexed, other.unindexed);
  }

  public EntityLayout withoutMarks() {
    return changed(names, new boolean[names.length]);
  }

  public EntityLayout withoutMark(int position) {
    boolean[] marks = unindexed.clone();
    marks[position] = false;
    return changed(names, marks);
  }

  /**
   * This layout with other sorted names and marks, whose arrays it takes over. Entities of one
   * shape mostly share the result.
   */
  public EntityLayout changed(String[] names, boolean[] unindexed) {
    if (mapKeys || names.length > MAX_SHARED_NAMES) {
      return new EntityLayout(names, unindexed, mapKeys);
    }
    int slot = (Arrays.hashCode(names) * 0x9E3779B1) >>> 24;
    EntityLayout known = RECENT[slot];
    if (known == null
        || !Arrays.equals(known.names, names)
        || !Arrays.equals(known.unindexed, unindexed)) {
      known = new EntityLayout(names, unindexed, false);
      RECENT[slot] = known;
    }
    return known;
  }

  /** What an error calls a property: its name, or {@code *} for the key of a map. */
  public String describe(String name) {
    return mapKeys ? "*" : name;
  }

  /** The layout of an entity. Entities made from one layout give the same instance. */
  public static EntityLayout of(Entity entity) {
    return Access.MODEL.layout(entity);
  }

  /** The layout of the given properties, of which those in {@code unindexed} are marked. */
  public static EntityLayout of(Collection<String> names, Set<String> unindexed) {
    names.forEach(EntityLayout::checkName);
    String[] sorted = new TreeSet<>(names).toArray(String[]::new);
    boolean[] marks = new boolean[sorted.length];
    for (int i = 0; i < sorted.length; i++) {
      marks[i] = unindexed.contains(sorted[i]);
    }
    return EMPTY.changed(sorted, marks);
  }

  public static void checkName(String name) {
    Text.checkName("property name", name);
    if (Text.isReserved(name)) {
      throw Text.reserved("property name", name);
    }
  }

  /** The names, in the order of their positions. */
  public List<String> names() {
    return Collections.unmodifiableList(Arrays.asList(names));
  }

  /** The number of properties. */
  public int size() {
    return names.length;
  }

  /** What the names count against {@link Limits#ENTITY_BYTES}. */
  public int byteSize() {
    int bytes = byteSize;
    if (bytes == 0) {
      long sum = 0;
      for (String name : names) {
        sum += Text.utf8Length(name) + 1;
      }
      bytes = (int) Math.min(sum, Integer.MAX_VALUE);
      byteSize = bytes;
    }
    return bytes;
  }

  /** The position of a property, or a negative number if there is none. */
  public int positionOf(String name) {
    if (names.length > 16) {
      return Arrays.binarySearch(names, name);
    }
    int hash = name.hashCode();
    for (int i = 0; i < names.length; i++) {
      if (names[i].hashCode() == hash && names[i].equals(name)) {
        return i;
      }
    }
    return -1;
  }

  /** An entity with one value for each position, taken as {@link Entity.Builder#set} takes them. */
  public Entity entity(@Nullable Key key, @Nullable Object[] values) {
    if (values.length != names.length) {
      throw new InvalidInputException(
          "The layout has " + names.length + " properties, not " + values.length);
    }
    @Nullable Object[] held = new Object[values.length];
    for (int i = 0; i < held.length; i++) {
      held[i] = Values.normalize(values[i], names[i]);
    }
    return Access.MODEL.entity(key, this, held);
  }
}
