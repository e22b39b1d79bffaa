package dev.kindred.internal.mapping;

import dev.kindred.Converter;
import dev.kindred.Key;
import dev.kindred.ValueType;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A type that a user's converter turns into another. */
final class ConvertedCodec extends WrappingCodec {
  /** The classes that a filter may hold in another form, such as an int as a long. */
  private static final Set<Class<?>> WIDENED =
      Set.of(
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          byte[].class);

  private final Class<?> javaClass;
  private final Converter<Object, Object> converter;

  @SuppressWarnings("unchecked")
  ConvertedCodec(Class<?> javaClass, Converter<?, ?> converter, Codec stored) {
    super(stored);
    this.javaClass = javaClass;
    this.converter = (Converter<Object, Object>) converter;
  }

  @Override
  @Nullable Object save(Object value, Saving saving) {
    Object converted;
    try {
      converted = converter.save(value);
    } catch (RuntimeException e) {
      throw refused(e);
    }
    return inner.saveNullable(converted, saving);
  }

  @Override
  Object load(Object value, Loading loading) {
    Object loaded = inner.load(value, loading);
    try {
      return javaClass.cast(converter.load(loaded));
    } catch (RuntimeException e) {
      throw refused(e);
    }
  }

  private static Misfit refused(RuntimeException cause) {
    return new Misfit("was refused by its converter", cause);
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    if (path.isEmpty()) {
      targets.add(new Target(this, indexed));
    } else {
      inner.resolve(path, indexed, targets);
    }
  }

  @Override
  Object operand(Object operand) {
    Object value = operand;
    ScalarCodec plain = ScalarCodec.find(javaClass);
    if (plain != null && WIDENED.contains(javaClass)) {
      value = plain.load(plain.operand(operand));
    }
    if (!javaClass.isInstance(value)) {
      // Read as the stored form, it could be in another unit.
      if (inner.storedType() != ValueType.KEY || !(value instanceof Key)) {
        throw new Misfit("has a converter, so its operand must be a " + javaClass.getSimpleName());
      }
      return value;
    }
    Object saved = save(value, new Saving());
    if (saved == null) {
      throw new Misfit("has a converter that turns the operand into null");
    }
    return saved;
  }
}
