package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Getter;
import dev.kindred.MappingException;
import dev.kindred.Patch;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.Access.PatchStep;
import dev.kindred.spi.support.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a patch of a class's fields into a patch of the properties that they are stored as. */
final class MappedPatch {
  private static final Set<Class<?>> NUMBERS =
      Set.of(Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class);

  private final Shape shape;

  /** The fields that it adds to, and that hold less than a long or a double does. */
  private final List<Slot> narrow = new ArrayList<>();

  private Patch converted;
  private boolean direct;

  MappedPatch(Patch given, ClassMapper<?> mapper, Shape shape) {
    this.shape = shape;
    this.converted = Patch.of(given.key());
    this.direct = shape.isPlain();
    for (PatchStep step : Access.MODEL.stepsOf(given)) {
      String name =
          step.field() instanceof Getter<?, ?> getter ? mapper.path(getter) : (String) step.field();
      Slot slot = slot(name);
      direct &= slot.formerNames.isEmpty();
      if (step.verb() != PatchStep.Verb.ONLY_IF && shape.stamps != null && shape.stamps.has(slot)) {
        throw slot.error("is set by the repository, so a patch cannot change it");
      }
      switch (step.verb()) {
        case SET -> set(slot, value(slot, step.value()));
        case ADD -> add(slot, (Number) requireNonNull(step.value()));
        case REMOVE -> remove(slot);
        case ONLY_IF -> require(slot, step.value());
      }
    }
  }

  Patch converted() {
    return converted;
  }

  /**
   * Whether applying it to the stored entity does what applying it to the object would. A condition
   * that fails there may still hold of a field's default.
   */
  boolean isDirect() {
    return direct;
  }

  /** What refuses a patched entity whose sums do not fit their fields; null if all must fit. */
  @Nullable Consumer<Entity> rangeCheck() {
    return narrow.isEmpty() ? null : this::checkRanges;
  }

  void checkRanges(Entity patched) {
    for (Slot slot : narrow) {
      try {
        slot.codec.loadNullable(patched.get(slot.name), new Loading(false, patched.key()));
      } catch (Misfit e) {
        throw slot.error(
            "of " + patched.key() + " would pass the range of its type. Declare it as a long.");
      }
    }
  }

  private Slot slot(String name) {
    return Stream.of(shape.properties.slots)
        .filter(slot -> slot.name.equals(name) && !slot.isTwin())
        .findAny()
        .orElseThrow(
            () ->
                new MappingException(
                    shape.type.getSimpleName()
                        + " has no property "
                        + name
                        + ". A patch changes whole fields, and not the key or a part of a nested object."));
  }

  private Stream<Slot> withTwin(Slot slot) {
    return Stream.of(shape.properties.slots).filter(each -> each.index == slot.index);
  }

  /** The value as the field would hold it. */
  private @Nullable Object value(Slot slot, @Nullable Object given) {
    Object value = given instanceof Optional<?> optional ? optional.orElse(null) : given;
    Codec codec = slot.codec instanceof OptionalCodec optional ? optional.contents() : slot.codec;
    Class<?> type = JavaType.of(slot.field.getType()).boxed();
    if (value == null) {
      if (shape.refusesNull(slot)) {
        throw slot.error("cannot be null");
      }
      return slot.codec.ofNull();
    }
    try {
      boolean nested =
          codec.storedType() == null
              || codec.storedType() == ValueType.LIST
              || codec.storedType() == ValueType.ENTITY;
      Object stored = nested ? codec.saveNullable(value, new Saving()) : codec.operand(value);
      Loading loading = new Loading(false, converted.key());
      Object loaded = slot.codec.loadNullable(Values.normalize(stored, slot.name), loading);
      if (loading.count() == 0) {
        return nested && type.isInstance(value) ? value : loaded;
      }
    } catch (Misfit e) {
      throw slot.error(e.problem);
    } catch (ClassCastException | IllegalArgumentException ignored) {
      // It is of another type, or holds values of one.
    }
    throw slot.error("cannot hold the " + value.getClass().getSimpleName() + " given");
  }

  private void set(Slot slot, @Nullable Object value) {
    withTwin(slot)
        .forEach(
            each -> {
              Object stored = each.save(value, new Saving());
              converted =
                  each.omitted != null && each.omitted.test(value)
                      ? converted.remove(each.name)
                      : each.marked
                          ? converted.setUnindexed(each.name, stored)
                          : converted.set(each.name, stored);
            });
  }

  private void remove(Slot slot) {
    withTwin(slot).forEach(each -> converted = converted.remove(each.name));
    // The default must be stored, or an index of the field would lose the object.
    direct = false;
  }

  private void add(Slot slot, Number amount) {
    Class<?> type = JavaType.of(slot.field.getType()).boxed();
    if (slot.codec instanceof DecimalCodec) {
      converted =
          converted.add(
              slot.name,
              (Long) requireNonNull(slot.save(new BigDecimal(amount.toString()), new Saving())));
    } else if (slot.codec instanceof ScalarCodec && NUMBERS.contains(type)) {
      converted = converted.add(slot.name, amount.longValue());
      direct &= slot.codec.storedType() == ValueType.LONG;
      if (type != Long.class && type != Double.class) {
        narrow.add(slot);
      }
    } else {
      throw slot.error("is no plain number or @Decimal, so nothing can be added to it");
    }
    direct &= shape.startsAtZero(slot, converted.key());
  }

  private void require(Slot slot, @Nullable Object given) {
    Slot compared =
        withTwin(slot).filter(each -> each.isTwin() == slot.ignoresCase).findAny().orElseThrow();
    Object stored = compared.save(value(slot, given), new Saving());
    converted = converted.onlyIf(compared.name, stored);
    // An absent property meets a condition of null, though its field may have a default.
    direct &= stored != null && (shape.stamps == null || slot != shape.stamps.revision);
  }
}
