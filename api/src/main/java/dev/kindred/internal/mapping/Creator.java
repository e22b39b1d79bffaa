package dev.kindred.internal.mapping;

import dev.kindred.MappingException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the objects of one class: some fields through a constructor, and the others after it. */
final class Creator {
  /** Stands for a field that gets its default. */
  static final Object UNSET = new Object();

  /**
   * One parameter of the constructor.
   *
   * @param slot null if its field is not stored
   * @param hasDefault whether Kotlin can fill it in
   * @param builderDefault the method that Lombok makes of a {@code @Builder.Default}
   */
  private record Argument(
      @Nullable Slot slot,
      @Nullable Object zero,
      boolean hasDefault,
      @Nullable MethodHandle builderDefault) {}

  private final Class<?> type;
  private final MethodHandle constructor;
  private final Argument[] arguments;
  private final Slot[] others;

  /** By slot, whether Kotlin forbids null. */
  private final boolean[] notNull;

  /** Kotlin's constructor that also takes one bit for each argument to fill in, and a marker. */
  private final @Nullable MethodHandle withDefaults;

  /** The pairs of arguments that would be swapped if their order was guessed wrongly. */
  private final List<int[]> doubtful = new ArrayList<>();

  Creator(Class<?> type, List<Field> fields, List<Slot> slots) {
    KotlinClass kotlin = KotlinClass.of(type);
    Constructors.Choice choice = Constructors.choose(type, fields, kotlin);
    List<Field> bound = choice.fields();
    Set<String> defaulted =
        kotlin == null || kotlin.parameters() == null || kotlin.parameters().size() != bound.size()
            ? Set.of()
            : kotlin.parameters().stream()
                .filter(KotlinClass.Parameter::hasDefault)
                .map(KotlinClass.Parameter::name)
                .collect(Collectors.toSet());
    this.type = type;
    this.constructor =
        (kotlin == null ? Optional.<MethodHandle>empty() : Members.singleton(type))
            .orElseGet(() -> Members.constructor(choice.constructor()));
    this.arguments =
        bound.stream()
            .map(
                field ->
                    new Argument(
                        slots.stream()
                            .filter(slot -> slot.field.equals(field))
                            .findAny()
                            .orElse(null),
                        Members.zero(field.getType()),
                        defaulted.contains(field.getName()),
                        Members.supplier(type, "$default$" + field.getName()).orElse(null)))
            .toArray(Argument[]::new);
    this.others = slots.stream().filter(slot -> !bound.contains(slot.field)).toArray(Slot[]::new);
    this.notNull = new boolean[slots.size()];
    for (Slot slot : slots) {
      KotlinClass owner =
          slot.field.getDeclaringClass() == type
              ? kotlin
              : KotlinClass.of(slot.field.getDeclaringClass());
      notNull[slot.index] = owner != null && owner.notNull().contains(slot.field.getName());
    }
    this.withDefaults = defaulted.isEmpty() ? null : withDefaults(type, bound);
    for (int i = 0; choice.guessed() && i < bound.size(); i++) {
      for (int j = 0; j < i; j++) {
        if (bound.get(i).getType() == bound.get(j).getType()) {
          doubtful.add(new int[] {i, j});
        }
      }
    }
  }

  private static MethodHandle withDefaults(Class<?> type, List<Field> bound) {
    return Stream.of(type.getDeclaredConstructors())
        .filter(each -> each.isSynthetic() && each.getParameterCount() == withMasks(bound.size()))
        .filter(each -> each.getParameterTypes()[bound.size()] == int.class)
        .filter(
            each ->
                IntStream.range(0, bound.size())
                    .allMatch(i -> each.getParameterTypes()[i] == bound.get(i).getType()))
        .findAny()
        .map(Members::constructor)
        .orElseThrow(() -> new Misfit("cannot reach the default values of " + type.getName()));
  }

  private static int withMasks(int arguments) {
    return arguments + (arguments + Integer.SIZE - 1) / Integer.SIZE + 1;
  }

  /** Whether a field cannot take a stored null, and gets its default instead. */
  boolean refusesNull(Slot slot) {
    return slot.zero != null || notNull[slot.index];
  }

  /** The object with the given value, or {@link #UNSET}, for each slot. */
  Object make(@Nullable Object[] values, Loading loading) {
    @Nullable Object[] given = new Object[arguments.length];
    boolean complete = true;
    for (int i = 0; i < given.length; i++) {
      Slot slot = arguments[i].slot;
      given[i] = slot == null ? UNSET : values[slot.index];
      complete &= given[i] != UNSET;
    }
    Object object = complete ? Members.construct(constructor, given) : fillIn(given, loading);
    for (int i = 0; i < doubtful.size(); i++) {
      checkOrder(object, given, doubtful.get(i)[0], doubtful.get(i)[1]);
    }
    for (Slot slot : others) {
      Object value = values[slot.index];
      if (value != UNSET) {
        slot.set(object, slot.mayBeSorted ? sortedAs(slot.get(object), value) : value);
      } else if (slot.get(object) == null) {
        slot.set(object, slot.codec.ofNull());
      }
    }
    return object;
  }

  /** Calls the constructor with a default in place of each unset argument. */
  private Object fillIn(@Nullable Object[] given, Loading loading) {
    int[] masks = new int[withMasks(given.length) - given.length - 1];
    for (int i = 0; i < given.length; i++) {
      if (given[i] == UNSET && arguments[i].hasDefault) {
        masks[i / Integer.SIZE] |= 1 << (i % Integer.SIZE);
        given[i] = arguments[i].zero;
      } else if (given[i] == UNSET) {
        given[i] = absent(arguments[i], loading);
      }
    }
    if (withDefaults == null) {
      return Members.construct(constructor, given);
    }
    @Nullable Object[] all = Arrays.copyOf(given, withMasks(given.length));
    for (int i = 0; i < masks.length; i++) {
      all[given.length + i] = masks[i];
    }
    return Members.construct(withDefaults, all);
  }

  private @Nullable Object absent(Argument argument, Loading loading) {
    if (argument.builderDefault != null) {
      return Members.construct(argument.builderDefault, new Object[0]);
    } else if (argument.zero != null || argument.slot == null) {
      return argument.zero;
    }
    Object empty = argument.slot.codec.ofAbsent();
    if (empty == null && notNull[argument.slot.index]) {
      loading.add(
          argument.slot.name,
          new Misfit("has no value, but its field has no default and cannot be null"));
    }
    return empty;
  }

  /** Refuses a constructor that put an argument into the field of another. */
  private void checkOrder(Object object, @Nullable Object[] given, int i, int j) {
    Slot first = arguments[i].slot;
    Slot second = arguments[j].slot;
    if (first == null || second == null) {
      return;
    }
    Object a = first.get(object);
    if (Objects.equals(a, given[i])) {
      return;
    }
    Object b = second.get(object);
    if (!Objects.equals(b, given[j])
        && (Objects.equals(a, given[j]) || Objects.equals(b, given[i]))) {
      throw new MappingException(
          "The constructor of "
              + type.getSimpleName()
              + " does not take "
              + second.field.getName()
              + " and "
              + first.field.getName()
              + " in the order of the fields. Reorder them, or compile with -parameters");
    }
  }

  /** A loaded set or map, in the order of the one that its field was initialized with. */
  @SuppressWarnings("unchecked")
  private static @Nullable Object sortedAs(@Nullable Object initial, @Nullable Object loaded) {
    if (initial instanceof SortedSet<?> set && loaded instanceof Collection<?> elements) {
      Set<Object> sorted = new TreeSet<>((Comparator<Object>) set.comparator());
      sorted.addAll(elements);
      return sorted;
    } else if (initial instanceof SortedMap<?, ?> map && loaded instanceof Map<?, ?> entries) {
      Map<Object, Object> sorted = new TreeMap<>((Comparator<Object>) map.comparator());
      sorted.putAll(entries);
      return sorted;
    }
    return loaded;
  }
}
