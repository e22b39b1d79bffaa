package dev.kindred.internal.mapping;

import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.spi.support.Text;

/**
 * How far the saving of one object has come. Objects that share children are written out once for
 * each path to them, so a small graph can make an entity that would not fit in memory.
 */
final class Saving {
  private int depth;
  private long bytes;

  /** Starts on a nested object. */
  void enter() {
    if (depth++ > Limits.NESTING) {
      throw new Misfit("is nested more than " + Limits.NESTING + " levels deep, or holds itself");
    }
  }

  void leave() {
    depth--;
  }

  /** Counts bytes that the entity is sure to take. */
  void spend(int least) {
    bytes += least;
    if (bytes > Limits.ENTITY_BYTES) {
      throw new LimitExceededException(
          Text.format(
              "The object takes more than %,d bytes, with each nested object stored wherever it is"
                  + " referred to. Store shared objects under keys of their own.",
              Limits.ENTITY_BYTES));
    }
  }
}
