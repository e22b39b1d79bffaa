package dev.kindred;

import java.util.function.Function;

/**
 * Stores values of type {@code J} as values of a type {@code S} that Kindred can map. Register it
 * with {@link MappingProfile#withConverter}, or name its class in {@link Convert}.
 *
 * <pre>{@code
 * Converter<Path, String> paths = Converter.of(String.class, Path::toString, Path::of);
 * }</pre>
 *
 * <p>It never sees null, and must be thread-safe. A range or sort follows the order of the stored
 * values.
 */
public interface Converter<J, S> {
  /** A converter made of two functions. */
  static <J, S> Converter<J, S> of(Class<S> storedType, Function<J, S> save, Function<S, J> load) {
    return new Converter<>() {
      @Override
      public Class<S> storedType() {
        return storedType;
      }

      @Override
      public S save(J value) {
        return save.apply(value);
      }

      @Override
      public J load(S stored) {
        return load.apply(stored);
      }
    };
  }

  /** The class of what is stored. {@code Object} stands for any value that an entity can hold. */
  Class<S> storedType();

  S save(J value);

  /** An exception thrown here is reported as a {@link FieldMismatchException}. */
  J load(S stored);
}
