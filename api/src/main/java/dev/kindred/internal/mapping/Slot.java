package dev.kindred.internal.mapping;

import dev.kindred.IgnoreCase;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.MappingProfile.Role;
import dev.kindred.Revision;
import dev.kindred.ValueType;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One field of a mapped class; or its twin, which is a second property that is derived from the
 * field whenever that is saved.
 */
final class Slot {
  /** Ends the name of the twin that holds a text without its case. */
  static final String FOLDED = "_folded";

  /** Ends the name of the twin that holds the order of a map's keys. */
  private static final String ORDER = "_order";

  final Field field;
  final Role role;

  /** The position among the fields of the class. */
  final int index;

  final String name;
  final List<String> formerNames;
  final Codec codec;
  final boolean indexed;

  /** Whether the property carries the unindexed mark, which covers all below it. */
  final boolean marked;

  final @Nullable Predicate<@Nullable Object> omitted;

  /** The default of a primitive, or else null. */
  final @Nullable Object zero;

  final boolean ignoresCase;

  /** Whether a sorted set or map fits the field. */
  final boolean mayBeSorted;

  /** Makes the value of a twin from that of its field. */
  private final @Nullable Function<Object, @Nullable Object> derive;

  private final MethodHandle getter;
  private final @Nullable MethodHandle setter;

  /** {@code inherited} is whether the field is indexable unless it says otherwise. */
  Slot(Field field, JavaType type, Role role, int index, boolean inherited, Codecs codecs) {
    MappingProfile profile = codecs.profile;
    Optional<Boolean> declared =
        field.isAnnotationPresent(Revision.class) ? Optional.of(false) : profile.indexed(field);
    this.field = field;
    this.role = role;
    this.index = index;
    this.name = profile.propertyName(field);
    this.formerNames = profile.formerNames(field);
    this.indexed = declared.orElse(inherited);
    this.omitted = profile.omitted(field).orElse(null);
    this.zero = Members.zero(field.getType());
    this.ignoresCase = field.isAnnotationPresent(IgnoreCase.class);
    this.mayBeSorted =
        field.getType().isAssignableFrom(TreeSet.class)
            || field.getType().isAssignableFrom(TreeMap.class);
    this.derive = null;
    try {
      this.codec = codecs.of(field, type, indexed);
      this.getter = Members.getter(field);
      this.setter = field.getDeclaringClass().isRecord() ? null : Members.setter(field);
    } catch (Misfit e) {
      throw error(field, e);
    }
    this.marked =
        !indexed
            && ((declared.isPresent() && profile.marksCoverAllBelow()) || !codec.nestsIndexed());
  }

  private Slot(
      Slot source,
      String suffix,
      Codec codec,
      boolean marked,
      @Nullable Predicate<@Nullable Object> omitted,
      Function<Object, @Nullable Object> derive) {
    this.field = source.field;
    this.role = source.role;
    this.index = source.index;
    this.name = source.name + suffix;
    this.formerNames = source.formerNames.stream().map(former -> former + suffix).toList();
    this.codec = codec;
    this.indexed = !marked;
    this.marked = marked;
    this.omitted = omitted;
    this.zero = null;
    this.ignoresCase = source.ignoresCase;
    this.mayBeSorted = false;
    this.derive = derive;
    this.getter = source.getter;
    this.setter = null;
  }

  /** The one slot that passes a test, or null. */
  static @Nullable Slot only(List<Slot> slots, Predicate<Slot> test, String what) {
    List<Slot> found = slots.stream().filter(test).toList();
    if (found.size() > 1) {
      throw found.get(1).error("is the second with " + what + "; a class takes one");
    }
    return found.isEmpty() ? null : found.get(0);
  }

  /** This slot, and its twin if it needs one. */
  Stream<Slot> withTwin() {
    if (ignoresCase) {
      Codec text = codec.storedType() == ValueType.LIST ? codec.contents() : codec;
      if (role != Role.PROPERTY || text == null || text.storedType() != ValueType.STRING) {
        throw error("is marked @IgnoreCase, so it must be a property that is stored as text");
      }
      return Stream.of(
          this,
          new Slot(this, FOLDED, codec, marked, omitted, value -> fold(save(value, new Saving()))));
    } else if (field.getType() == LinkedHashMap.class && codec instanceof MapCodec map) {
      return Stream.of(
          this,
          new Slot(
              this,
              ORDER,
              ScalarCodec.ANY,
              true,
              Objects::isNull,
              value -> map.order((Map<?, ?>) value)));
    }
    return Stream.of(this);
  }

  boolean isTwin() {
    return derive != null;
  }

  /** A text, or each in a list, in the one form that all its spellings in any case share. */
  static @Nullable Object fold(@Nullable Object stored) {
    if (stored instanceof String text) {
      // Upper case takes ß to SS. Lower case spells a sigma by its place in the word.
      String lower =
          text.toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
      return Normalizer.normalize(lower.replace('ς', 'σ'), Normalizer.Form.NFC);
    }
    return stored instanceof List<?> list ? list.stream().map(Slot::fold).toList() : stored;
  }

  @Nullable Object get(Object owner) {
    return Members.get(getter, owner);
  }

  /** Sets the field, unless it is a record's. */
  void set(Object owner, @Nullable Object value) {
    if (setter != null) {
      Members.set(setter, owner, value);
    }
  }

  /** The stored form of one of this field's values. */
  @Nullable Object save(@Nullable Object value, Saving saving) {
    try {
      return derive == null || value == null
          ? codec.saveNullable(value, saving)
          : derive.apply(value);
    } catch (Misfit e) {
      throw error(field, e);
    }
  }

  /** See {@link Codec#keep}. */
  @Nullable Object keep(@Nullable Object saved, @Nullable Object stored) {
    try {
      return codec.keep(saved, stored);
    } catch (Misfit e) {
      throw error(field, e);
    }
  }

  MappingException error(String problem) {
    return error(field, new Misfit(problem));
  }

  private static MappingException error(Field field, Misfit misfit) {
    return new MappingException(
        "Field "
            + field.getDeclaringClass().getSimpleName()
            + "."
            + field.getName()
            + " "
            + misfit.problem,
        misfit.getCause());
  }
}
