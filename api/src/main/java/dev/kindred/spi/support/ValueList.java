package dev.kindred.spi.support;

import java.util.AbstractList;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** The immutable list that entities hold. A final class, so that testing for it costs little. */
public final class ValueList extends AbstractList<@Nullable Object> implements RandomAccess {
  private final @Nullable Object[] elements;

  ValueList(@Nullable Object[] elements) {
    this.elements = elements;
  }

  @Override
  public @Nullable Object get(int index) {
    return elements[index];
  }

  @Override
  public int size() {
    return elements.length;
  }
}
