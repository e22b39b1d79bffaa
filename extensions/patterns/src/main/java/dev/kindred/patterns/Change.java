package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import java.util.Optional;

/**
 * Tells that a key has changed, once or several times; see {@link ChangeFeed}.
 *
 * @param entity what the key held after that, or later; empty if it held nothing
 * @param number higher with each delivery of the key. A receiver that stores it, and ignores lower
 *     ones, is safe from a handler that has outlived its lease.
 */
public record Change(Key key, Optional<Entity> entity, long number) {
  /** Leaves out the entity's values. */
  @Override
  public String toString() {
    return "Change " + number + " of " + key;
  }
}
