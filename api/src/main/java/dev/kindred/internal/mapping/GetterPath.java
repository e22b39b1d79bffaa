package dev.kindred.internal.mapping;

import dev.kindred.Getter;
import org.jspecify.annotations.Nullable;

/** Names a field of the objects that another field holds. */
public record GetterPath<T, V extends @Nullable Object>(Getter<T, ?> outer, Getter<?, V> inner)
    implements Getter<T, V> {
  @Override
  public V get(T object) {
    throw new UnsupportedOperationException("A path names a field, and does not read it");
  }
}
