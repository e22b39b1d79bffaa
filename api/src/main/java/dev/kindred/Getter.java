package dev.kindred;

import dev.kindred.internal.mapping.GetterPath;
import java.io.Serializable;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Names a field by a reference to its getter, such as {@code Ticket::status} or {@code
 * Ticket::getStatus}, so that the compiler checks the name. A lambda names nothing, and is refused.
 */
@FunctionalInterface
public interface Getter<T, V extends @Nullable Object> extends Serializable {
  /** Gives the reference its types. Kindred never calls it. */
  @Nullable V get(T object);

  /** A field of a nested object. */
  static <T, N, V extends @Nullable Object> Getter<T, V> path(
      Getter<T, ? extends @Nullable N> outer, Getter<N, V> inner) {
    return new GetterPath<>(outer, inner);
  }

  /** A field of each object in a nested collection. */
  static <T, N, V extends @Nullable Object> Getter<T, V> each(
      Getter<T, ? extends @Nullable Collection<? extends N>> outer, Getter<N, V> inner) {
    return new GetterPath<>(outer, inner);
  }
}
