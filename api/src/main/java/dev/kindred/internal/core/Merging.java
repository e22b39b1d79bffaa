package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Key;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transaction that can put off the read on which a write depends, so that many share one. */
public interface Merging {
  /**
   * Puts what a function makes of the entity under a key, or of null. The function runs when the
   * body reads the key, writes it again or ends.
   *
   * @param draft stands in until then, and has the key
   */
  Key merge(Entity draft, Function<@Nullable Entity, Entity> over);
}
