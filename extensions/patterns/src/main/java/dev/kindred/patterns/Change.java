package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import java.util.Optional;

/**
 * Tells that a key has changed, once or several times; see {@link ChangeFeed}.
 *
 * @param entity the entity as it was read for this delivery; empty if it had been deleted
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
