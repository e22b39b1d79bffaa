package dev.kindred.internal.mapping;

import dev.kindred.ValueType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores and loads the values of one Java type. */
abstract class Codec {
  /**
   * A place that a dotted path leads to.
   *
   * @param slots the fields on the way there, from the outermost
   */
  record Target(Codec codec, boolean indexed, List<Slot> slots) {
    Target(Codec codec, boolean indexed) {
      this(codec, indexed, List.of());
    }

    Target below(Slot outer) {
      return new Target(codec, indexed, Stream.concat(Stream.of(outer), slots.stream()).toList());
    }

    /** Whether its field is marked {@link dev.kindred.IgnoreCase}. */
    boolean ignoresCase() {
      return !slots.isEmpty() && slots.get(slots.size() - 1).ignoresCase;
    }

    /** Whether it is the property that is stored beside that of a field. */
    boolean isTwin() {
      return !slots.isEmpty() && slots.get(slots.size() - 1).isTwin();
    }
  }

  /** The class of the values that are stored and loaded as they are, if any. They need no call. */
  private final @Nullable Class<?> plain;

  Codec() {
    this(null);
  }

  Codec(@Nullable Class<?> plain) {
    this.plain = plain;
  }

  final boolean isPlain(Object value) {
    return value.getClass() == plain;
  }

  /** The value in a form that an entity takes. */
  abstract @Nullable Object save(Object value, Saving saving);

  /** The Java value of a stored one. Throws {@link Misfit} if there is none. */
  abstract Object load(Object stored, Loading loading);

  /** The type of what is stored, or null if it varies. */
  abstract @Nullable ValueType storedType();

  final @Nullable Object saveNullable(@Nullable Object value, Saving saving) {
    return value == null || isPlain(value) ? value : save(value, saving);
  }

  final @Nullable Object loadNullable(@Nullable Object stored, Loading loading) {
    return stored == null ? ofNull() : isPlain(stored) ? stored : load(stored, loading);
  }

  /** What a stored null loads as. */
  @Nullable Object ofNull() {
    return null;
  }

  /** What a record component without a property gets. */
  @Nullable Object ofAbsent() {
    return ofNull();
  }

  /** The codec of the values that this one contains, or null if it is no container. */
  @Nullable Codec contents() {
    return null;
  }

  /** Whether a nested class has an indexable field. */
  boolean nestsIndexed() {
    Codec contents = contents();
    return contents != null && contents.nestsIndexed();
  }

  /** Whether loading and saving a value could drop properties that a nested class does not know. */
  boolean forgets() {
    Codec contents = contents();
    return contents != null && contents.forgets();
  }

  /** A saved value with what loading dropped of the stored one. Asked only if {@link #forgets}. */
  @Nullable Object keep(@Nullable Object saved, @Nullable Object stored) {
    return saved;
  }

  /** Whether a stored value has anything but nulls that loading would drop. */
  boolean dropsFrom(@Nullable Object stored) {
    return false;
  }

  /**
   * Whether such a value can identify the object that has it. Text and keys can; amounts, times and
   * enums cannot.
   */
  boolean isName() {
    return false;
  }

  /** What tells a stored value from the others in its list, whatever unknown properties it has. */
  @Nullable Object identity(@Nullable Object stored) {
    return stored;
  }

  /** Whether {@link #identity} stays the same when the value is edited. */
  boolean hasId() {
    return false;
  }

  /** Adds the places that a dotted path below this value leads to; the empty path is the value. */
  void resolve(String path, boolean indexed, List<Target> targets) {
    if (path.isEmpty()) {
      targets.add(new Target(this, indexed));
    }
  }

  /** Names the other stored forms that load too, and that saving replaces. */
  List<String> formerForms() {
    return List.of();
  }

  /** Whether stored values sort as the Java values do. */
  boolean ordered() {
    return true;
  }

  /** The stored form of a filter's operand. Throws {@link Misfit} if it has none. */
  Object operand(Object operand) {
    throw new Misfit("holds nested values; filter on a dotted path instead");
  }
}
