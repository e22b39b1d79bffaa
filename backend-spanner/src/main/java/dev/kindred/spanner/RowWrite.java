package dev.kindred.spanner;

import static java.util.Objects.requireNonNull;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.Mutation.WriteBuilder;
import com.google.cloud.spanner.Value;
import com.google.common.base.Utf8;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One mutation as the rows that it writes. */
final class RowWrite {
  /** Spanner's limit on the key of a table or an index. */
  private static final int KEY_BYTES = 8192;

  private final Mutation mutation;
  private final String kind;
  private final ByteArray path;
  private final Bodies.@Nullable Body body;
  private final Map<ByteArray, Boolean> entries = new LinkedHashMap<>();
  private final long bytes;

  RowWrite(Mutation mutation) {
    Key key = mutation.key();
    Entity entity = mutation.stores();
    this.mutation = mutation;
    this.kind = Layout.kind(key.kind());
    this.path = ByteArray.copyFrom(OrderedBytes.path(key));
    this.body = entity == null ? null : Bodies.write(entity);
    int keyBytes = Utf8.encodedLength(kind) + key.namespace().length() + path.length();
    long total = keyBytes + (body == null ? 0L : body.bytes());
    for (IndexEntry entry : mutation.entries()) {
      byte[] stored =
          Bytes.concat(
              Layout.bucket(
                  entry.index(),
                  key.namespace(),
                  entry.partition(),
                  IndexEntry.shard(entry.index(), key)),
              Arrays.copyOf(entry.position(), entry.position().length - path.length()));
      if (keyBytes + stored.length > KEY_BYTES) {
        throw new LimitExceededException(
            "An entry of "
                + key
                + " in "
                + entry.index()
                + " is over Spanner's limit of 8,192 bytes for an index key. Sort by fewer or shorter values.");
      }
      entries.put(ByteArray.copyFrom(stored), entry.sole());
      total += 2L * (keyBytes + stored.length);
    }
    this.bytes = total;
  }

  Mutation mutation() {
    return mutation;
  }

  Key key() {
    return mutation.key();
  }

  /** False for a check, and for the delete of a key too long to hold anything. */
  boolean writes() {
    return mutation.writes() && Layout.fits(mutation.key());
  }

  boolean deletes() {
    return mutation instanceof Mutation.Delete;
  }

  /** The Entry and Sole columns of its entries. */
  Map<ByteArray, Boolean> entries() {
    return entries;
  }

  long bytes() {
    return bytes;
  }

  /** Its entries that are not among the old ones, or differ from them. */
  Set<ByteArray> added(Map<ByteArray, Boolean> old) {
    return Maps.filterEntries(entries, entry -> !entry.getValue().equals(old.get(entry.getKey())))
        .keySet();
  }

  /** The old entries that it lacks. */
  Set<ByteArray> dropped(Map<ByteArray, Boolean> old) {
    return Sets.difference(old.keySet(), entries.keySet());
  }

  com.google.cloud.spanner.Key rowKey() {
    return com.google.cloud.spanner.Key.of(kind, key().namespace(), path);
  }

  /** Not a replace, which would also clear the columns and child tables that a user added. */
  com.google.cloud.spanner.Mutation entityRow() {
    return withBody(upsert(Layout.ENTITIES), requireNonNull(body))
        .set("EntryCount")
        .to(entries.size())
        .build();
  }

  /** Gives an entity's row a new body and version, and leaves its entries as they are. */
  static com.google.cloud.spanner.Mutation bodyRow(Entity entity) {
    Key key = entity.key();
    WriteBuilder row = com.google.cloud.spanner.Mutation.newUpdateBuilder(Layout.ENTITIES);
    return withBody(
            withKey(
                row,
                Layout.kind(key.kind()),
                key.namespace(),
                ByteArray.copyFrom(OrderedBytes.path(key))),
            Bodies.write(entity))
        .build();
  }

  private static WriteBuilder withBody(WriteBuilder row, Bodies.Body body) {
    return row.set("Version")
        .to(Value.COMMIT_TIMESTAMP)
        .set("Body")
        .to(Value.json(body.json()))
        .set("PackedBody")
        .to(body.packed());
  }

  com.google.cloud.spanner.Mutation entryRow(ByteArray entry) {
    return upsert(Layout.ENTRIES).set("Entry").to(entry).set("Sole").to(entries.get(entry)).build();
  }

  com.google.cloud.spanner.Mutation removal(ByteArray entry) {
    return com.google.cloud.spanner.Mutation.delete(
        Layout.ENTRIES, rowKey().toBuilder().append(entry).build());
  }

  private WriteBuilder upsert(String table) {
    return withKey(
        com.google.cloud.spanner.Mutation.newInsertOrUpdateBuilder(table),
        kind,
        key().namespace(),
        path);
  }

  private static WriteBuilder withKey(
      WriteBuilder row, String kind, String namespace, ByteArray path) {
    return row.set("Kind").to(kind).set("Namespace").to(namespace).set("Path").to(path);
  }
}
