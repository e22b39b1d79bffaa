package dev.kindred.spi.support;

import java.util.function.Consumer;

/**
 * The fields of an immutable class whose methods return changed copies. They are set only on a
 * fresh copy, which a final field of that class then publishes to other threads.
 */
public abstract class Copyable<S extends Copyable<S>> implements Cloneable {
  protected Copyable() {}

  /** A shallow copy, after the change. */
  @SuppressWarnings("unchecked")
  public final S with(Consumer<S> change) {
    try {
      S copy = (S) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
