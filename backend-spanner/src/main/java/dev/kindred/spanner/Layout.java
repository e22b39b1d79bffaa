package dev.kindred.spanner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.StructReader;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.spi.OrderedBytes;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The tables, and how keys and index entries are spelled in them. A stored format: number 1. */
final class Layout {
  static final String ENTITIES = "Entities";
  static final String ENTRIES = "IndexEntries";
  static final String BY_ENTRY = "IndexEntriesByEntry";
  static final String BY_ENTRY_DESC = "IndexEntriesByEntryDesc";

  /** Spanner reads an index only forwards, so backward scans need this one. */
  static final String DESCENDING_DDL =
      "CREATE INDEX IF NOT EXISTS IndexEntriesByEntryDesc ON IndexEntries (Entry DESC, Path DESC) STORING (Sole)";

  static final List<String> DDL =
      List.of(
          """
          CREATE TABLE IF NOT EXISTS Entities (
            Kind STRING(MAX) NOT NULL,
            Namespace STRING(MAX) NOT NULL,
            Path BYTES(MAX) NOT NULL,
            Version TIMESTAMP NOT NULL OPTIONS (allow_commit_timestamp = true),
            EntryCount INT64 NOT NULL,
            Body JSON,
            PackedBody BYTES(MAX)
          ) PRIMARY KEY (Kind, Namespace, Path)\
          """,
          """
          CREATE TABLE IF NOT EXISTS IndexEntries (
            Kind STRING(MAX) NOT NULL,
            Namespace STRING(MAX) NOT NULL,
            Path BYTES(MAX) NOT NULL,
            Entry BYTES(MAX) NOT NULL,
            Sole BOOL NOT NULL
          ) PRIMARY KEY (Kind, Namespace, Path, Entry),
            INTERLEAVE IN PARENT Entities ON DELETE CASCADE\
          """,
          "CREATE INDEX IF NOT EXISTS IndexEntriesByEntry ON IndexEntries (Entry, Path) STORING (Sole)");

  /** The longest path of a key that can be written: each element adds up to three marks. */
  static final int PATH_BYTES = Limits.KEY_BYTES + 3 * Limits.KEY_DEPTH;

  private static final byte FORMAT = 1;
  private static final int PLAIN_KIND_BYTES = 256;
  private static final int PLAIN_PARTITION_BYTES = 64;
  private static final byte HASHED = (byte) 0xFF;

  private Layout() {}

  /** Whether a store with these indexes is to have the descending native index. */
  static boolean readsBackwards(Stream<Index> indexes) {
    return indexes.anyMatch(Index::isReversible);
  }

  /** What the Kind column holds. A long kind is hashed into a name that no kind can have. */
  static String kind(String kind) {
    return kind.length() * 3 <= PLAIN_KIND_BYTES || kind.getBytes(UTF_8).length <= PLAIN_KIND_BYTES
        ? kind
        : "__" + Hashing.sha256().hashString(kind, UTF_8) + "__";
  }

  /**
   * Whether the key can hold an entity. Spanner would refuse even to look for a much longer one.
   */
  static boolean fits(Key key) {
    return key.byteSize() <= Limits.KEY_BYTES;
  }

  /** The primary key of an entity's row, which is also the prefix of its entries' rows. */
  static com.google.cloud.spanner.Key rowKey(Key key) {
    return com.google.cloud.spanner.Key.of(
        kind(key.kind()), key.namespace(), ByteArray.copyFrom(OrderedBytes.path(key)));
  }

  static KeySet keySet(List<Key> keys) {
    KeySet.Builder set = KeySet.newBuilder();
    keys.forEach(key -> set.addKey(rowKey(key)));
    return set.build();
  }

  /** The key of a row that starts with Namespace and Path. */
  static Key key(StructReader row) {
    return OrderedBytes.key(row.getString(0), row.getBytes(1).toByteArray());
  }

  /** The bytes with which every Entry of an index starts. */
  static byte[] indexPrefix(Index index) {
    return ByteBuffer.allocate(9)
        .put(FORMAT)
        .putLong(HexFormat.fromHexDigitsToLong(index.id()))
        .array();
  }

  /**
   * The bytes with which every Entry of one shard of one partition starts; the sort values follow.
   * Hashing a long partition keeps the whole key within Spanner's 8 KiB.
   */
  static byte[] bucket(Index index, String namespace, byte[] partition, int shard) {
    byte[] scope = Bytes.concat((namespace + '\0').getBytes(UTF_8), partition);
    boolean plain = scope.length <= PLAIN_PARTITION_BYTES;
    byte[] stored = plain ? scope : Hashing.sha256().hashBytes(scope).asBytes();
    byte[] prefix = indexPrefix(index);
    return ByteBuffer.allocate(prefix.length + 2 + stored.length)
        .put(prefix)
        .put((byte) shard)
        .put(plain ? (byte) scope.length : HASHED)
        .put(stored)
        .array();
  }
}
