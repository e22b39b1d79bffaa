package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.ValueType;
import dev.kindred.spi.support.ValueList;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A collection or an array, stored as a list. */
final class ListCodec extends Codec {
  /** A list cannot hold a list, so an inner one is the only property of an embedded entity. */
  private static final String INNER = "values";

  private final Codec element;
  private final Function<List<@Nullable Object>, Object> collect;
  private final boolean nested;

  /** {@code collect} turns a fresh, mutable list into the field's type. */
  ListCodec(Codec element, Function<List<@Nullable Object>, Object> collect) {
    this.element = element;
    this.collect = collect;
    this.nested = element.storedType() == ValueType.LIST;
  }

  @Override
  Object save(Object value, Saving saving) {
    Object[] given = value instanceof Collection<?> all ? all.toArray() : boxed(value);
    saving.spend(given.length);
    @Nullable Object[] saved = new Object[given.length];
    for (int i = 0; i < saved.length; i++) {
      saved[i] = wrap(element.saveNullable(given[i], saving));
    }
    return Arrays.asList(saved);
  }

  private static Object[] boxed(Object array) {
    Object[] elements = new Object[Array.getLength(array)];
    Arrays.setAll(elements, i -> Array.get(array, i));
    return elements;
  }

  private @Nullable Object wrap(@Nullable Object value) {
    return nested && value != null ? Entity.embedded().set(INNER, value).build() : value;
  }

  private @Nullable Object unwrap(@Nullable Object value) {
    return nested && value instanceof Entity inner && inner.has(INNER) ? inner.get(INNER) : value;
  }

  @Override
  Object load(Object stored, Loading loading) {
    if (!(stored instanceof ValueList list)) {
      throw Misfit.type(stored, ValueType.LIST);
    }
    List<@Nullable Object> loaded = new ArrayList<>(list.size());
    for (int i = 0; i < list.size(); i++) {
      loaded.add(element.loadNullable(unwrap(list.get(i)), loading));
    }
    try {
      return collect.apply(loaded);
    } catch (RuntimeException e) {
      throw new Misfit("holds an element, such as null, that its collection cannot take");
    }
  }

  @Override
  Object ofAbsent() {
    return collect.apply(new ArrayList<>());
  }

  @Override
  ValueType storedType() {
    return ValueType.LIST;
  }

  @Override
  Codec contents() {
    return element;
  }

  @Override
  @Nullable Object keep(@Nullable Object saved, @Nullable Object stored) {
    if (!(saved instanceof ValueList fresh && stored instanceof ValueList old)) {
      return saved;
    }
    Pairing pairing = new Pairing(identities(fresh), identities(old));
    if (!element.hasId()) {
      pairing.pairEdited();
      if (pairing.doubtful().anyMatch(i -> element.dropsFrom(unwrap(old.get(i))))) {
        throw new Misfit(
            "has an element that may have been edited or replaced, and the stored one has properties that its class does not know."
                + " Give the element's class an @Id or an @Extra field, or use replace to drop them");
      }
    }
    List<@Nullable Object> kept = new ArrayList<>(fresh);
    for (int i = 0; i < kept.size(); i++) {
      if (pairing.partnerOf(i) >= 0) {
        kept.set(i, keepElement(fresh.get(i), old.get(pairing.partnerOf(i))));
      }
    }
    return kept.equals(fresh) ? saved : kept;
  }

  @Override
  boolean dropsFrom(@Nullable Object stored) {
    return stored instanceof ValueList list
        && list.stream().map(this::unwrap).anyMatch(element::dropsFrom);
  }

  private List<@Nullable Object> identities(ValueList list) {
    return list.stream().map(value -> element.identity(unwrap(value))).toList();
  }

  private @Nullable Object keepElement(@Nullable Object saved, @Nullable Object stored) {
    return wrap(element.keep(unwrap(saved), unwrap(stored)));
  }

  @Override
  @Nullable Object identity(@Nullable Object stored) {
    return stored instanceof ValueList list ? identities(list) : stored;
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    if (!nested) {
      element.resolve(path, indexed, targets);
    } else if (path.isEmpty()) {
      targets.add(new Target(this, indexed));
    }
  }
}
