package dev.kindred.dynamodb;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import java.util.ArrayList;
import java.util.List;

/** Where each sort of item is stored. The first character of a partition key tells the sort. */
final class Addresses {
  /** Partition keys for each kind in each namespace, unless its schema says otherwise. */
  static final int SHARDS = 8;

  /** The bytes in each chunk but the last. */
  static final int CHUNK_BYTES = 256 * 1024;

  static final String ENTITY = "e#";
  static final String ROW = "i#";
  static final String CHUNK = "c#";
  private static final String LARGE_KIND = "m#";
  private static final String SHARD_COUNT = "s#";
  private static final String PROGRESS = "p#";

  /** The one partition of the {@link KindRegistry}. */
  static final String KINDS = "k#";

  /** The sort key of an item that is alone in its partition. */
  private static final String ONLY = "-";

  /** The longest equality part that a partition key holds as it is. */
  private static final int PARTITION_BYTES = 48;

  private Addresses() {}

  /** The address of an entity whose kind has so many shards. */
  static Item entity(Key key, int shards) {
    return Item.at(
        entityPartition(KindName.of(key), shard(key, shards), shards),
        SortKeys.fit(SortKeys.ofKey(key)));
  }

  /** Two shard counts share no partition, so an entity that is found proves its kind's count. */
  static String entityPartition(KindName kind, int shard, int shards) {
    return ENTITY
        + shard
        + (shards == SHARDS ? "" : "/" + shards)
        + "#"
        + kind.namespace()
        + "#"
        + kind.kind();
  }

  /** Reads back an {@link #entityPartition}. */
  static KindName kindOf(String partition) {
    String[] parts = partition.split("#", 4);
    return new KindName(parts[2], parts[3]);
  }

  /** Follows the root, so that a query with an ancestor reads one partition. */
  static int shard(Key key, int shards) {
    Key root = key.root();
    long mixed = (root.hasName() ? root.name().hashCode() : root.id()) * 0x9E3779B97F4A7C15L;
    long hash = ((mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 32;
    return (int) ((hash * shards) >>> 32);
  }

  /** What all partition keys of an index start with, in the table or in a GSI. */
  static String indexPrefix(Index index) {
    return ROW + index.id() + "#";
  }

  static String indexPartition(Index index, String namespace, int shard, byte[] partition) {
    String values = SortKeys.ofBytes(partition);
    return indexPrefix(index)
        + shard
        + "#"
        + namespace
        + "#"
        + (partition.length > PARTITION_BYTES ? "#" + SortKeys.hash(values) : values);
  }

  static String indexPartition(IndexEntry entry, Key key) {
    return indexPartition(
        entry.index(), key.namespace(), IndexEntry.shard(entry.index(), key), entry.partition());
  }

  /** The chunks of the entity whose item this is, in order; none if it is stored inline. */
  static List<Item> chunks(Item entity) {
    List<Item> chunks = new ArrayList<>();
    for (long at = 0; at < entity.number(Item.CHUNKED); at += CHUNK_BYTES) {
      chunks.add(Item.at(CHUNK + entity.text(Item.VERSION) + "#" + chunks.size(), ONLY));
    }
    return chunks;
  }

  /** The item that tells that a kind has had an entity in chunks. */
  static Item largeKind(String kind) {
    return Item.at(LARGE_KIND + kind, ONLY);
  }

  /** The item that holds the number of a kind's shards. */
  static Item shardCount(String kind) {
    return Item.at(SHARD_COUNT + kind, ONLY);
  }

  /** The item that tells how far one segment of a named scan of the table has come. */
  static Item progress(String scan, int segment) {
    return Item.at(PROGRESS + scan, Integer.toString(segment));
  }
}
