package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Version;
import dev.kindred.spi.support.Values;

/**
 * An entity found by a scan.
 *
 * @param position the entry's {@link IndexEntry#position()}, or in key order {@link
 *     OrderedBytes#path}
 * @param sole true only if the backend vouches that this very version of the entity has the entry,
 *     and that the entry is {@link IndexEntry#sole()}; in key order, that the key is in the range.
 *     Any other row is checked against the entity's values, and dropped if it does not match.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Row(Entity entity, Version version, byte[] position, boolean sole) {
  /** Roughly how much memory the entity's values take, for {@link Scan#isFull}. */
  public int bytes() {
    return Values.weight(entity);
  }
}
