package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * One entry of one entity in one index, in {@link OrderedBytes}. Do not change the arrays.
 *
 * <p>A backend keeps the entries of each (namespace, {@link Index#id()}, partition) in the unsigned
 * order of their positions. No partition of an index is a prefix of another, nor is any position of
 * a partition, but for the key at its end.
 *
 * @param partition the ancestor, if the index has one, then the values of the equality part; up to
 *     about 7,000 bytes, and only ever matched whole, so a backend may store its hash
 * @param position the values of the sort part (up to about 4,200 bytes), then the key's path
 * @param sole whether the entity has no other entry in this partition
 */
@SuppressWarnings("ArrayRecordComponent")
public record IndexEntry(Index index, byte[] partition, byte[] position, boolean sole) {
  /**
   * The entries that {@link Catalog#put} gives an entity in one index, or the error that it raises.
   */
  public static List<IndexEntry> of(Index index, Entity entity) {
    return new KindIndexes(List.of(index)).put(entity).entries();
  }

  /** Which of the index's shards holds the entries of a key. The same in every release. */
  public static int shard(Index index, Key key) {
    if (index.shardCount() == 1) {
      return 0;
    }
    CRC32 crc = new CRC32();
    crc.update(OrderedBytes.path(key));
    return (int) ((((crc.getValue() * 0x9E3779B1L) & 0xFFFFFFFFL) * index.shardCount()) >>> 32);
  }

  /** Whether this is the same entry of the same index. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof IndexEntry entry
        && Arrays.equals(position, entry.position)
        && Arrays.equals(partition, entry.partition)
        && index.id().equals(entry.index.id());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(partition) * 31 + Arrays.hashCode(position);
  }
}
