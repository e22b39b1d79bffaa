package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Version;
import dev.kindred.spi.support.Values;

/**
 * An entity found by a scan.
 *
 * @param position the entry's {@link IndexEntry#position()}, or in key order {@link
 *     OrderedBytes#path}
 * @param sole false is always safe: the Store then checks the row against the entity's values, and
 *     drops it if it does not match. True skips that check. It is allowed only if this very version
 *     of the entity is known to have the entry, and the entry is {@link IndexEntry#sole()}; in key
 *     order, if the key is in the range.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Row(Entity entity, Version version, byte[] position, boolean sole) {
  /** Roughly how much memory the entity's values take, for {@link Scan#isFull}. */
  public int bytes() {
    return Values.weight(entity);
  }
}
