package dev.kindred.spi;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.spi.support.Text;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The index entries of one entity, held as its indexed values and encoded when they are first read.
 * Datastore needs only their number, and memory only {@linkplain EntryChanges those that changed}.
 * Immutable.
 */
final class IndexEntries extends AbstractList<IndexEntry> implements RandomAccess {
  private static final byte[] NONE = {};

  private final KindIndexes kind;
  private final Key key;
  private final @Nullable Object[] values;
  private final int size;
  private volatile @Nullable List<IndexEntry> encoded;

  IndexEntries(KindIndexes kind, Key key, @Nullable Object[] values) {
    this.kind = kind;
    this.key = key;
    this.values = values;
    this.size = kind.count(key, values);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public IndexEntry get(int at) {
    List<IndexEntry> all = encoded;
    return (all != null ? all : encodeAll()).get(at);
  }

  List<IndexEntry> encodeAll() {
    List<IndexEntry> all = outside(null);
    encoded = all;
    return all;
  }

  /** Those in the indexes in which another state of the entity, if any, may have other entries. */
  List<IndexEntry> outside(@Nullable IndexEntries other) {
    Encoder encoder = null;
    for (int i = 0; i < kind.places.length; i++) {
      if (other == null || !hasSameValues(i, other)) {
        encoder = encoder == null ? new Encoder() : encoder;
        encoder.add(kind.indexes.get(i), kind.places[i]);
      }
    }
    return encoder == null ? List.of() : encoder.entries;
  }

  IndexEntries without(Index index) {
    return new IndexEntries(kind.without(index), key, values);
  }

  boolean hasSameKey(IndexEntries other) {
    return key.equals(other.key);
  }

  private boolean hasSameValues(int index, IndexEntries other) {
    int twin = other.kind.find(kind, index);
    if (twin < 0) {
      return false;
    }
    int[] mine = kind.places[index];
    int[] theirs = other.kind.places[twin];
    for (int i = 0; i < mine.length; i++) {
      if (!Objects.equals(values[mine[i]], other.values[theirs[i]])) {
        return false;
      }
    }
    return true;
  }

  private final class Encoder {
    private final List<IndexEntry> entries = new ArrayList<>();
    private final OrderedBytes out = new OrderedBytes();
    private final byte[] path = out.writePath(key).toByteArray();
    private final List<byte[]> partitions = new ArrayList<>(1);
    private final List<byte[]> positions = new ArrayList<>(1);

    void add(Index index, int[] places) {
      @Nullable Object[] own = new Object[places.length];
      long count = 1;
      for (int i = 0; i < own.length; i++) {
        own[i] = values[places[i]];
        count = Combinations.times(count, own[i]);
      }
      if (count == 0) {
        return;
      }
      int fixed = index.equalities().size();
      partitions.clear();
      positions.clear();
      Combinations.expand(own, 0, fixed, List.of(), out.truncate(0), NONE, partitions);
      Combinations.expand(own, fixed, own.length, index.sorts(), out.truncate(0), path, positions);
      for (int i = 0; i < partitions.size(); i++) {
        for (int j = 0; j < positions.size(); j++) {
          add(index, partitions.get(i), positions.get(j), positions.size() == 1);
        }
      }
    }

    private void add(Index index, byte[] partition, byte[] position, boolean sole) {
      // Each value's tag and terminator do not count.
      if (partition.length + position.length - path.length - 2 * index.properties().size()
          > Limits.INDEX_ENTRY_BYTES) {
        throw new LimitExceededException(
            Text.format(
                "An entry of %s in %s takes more than %,d bytes. Index fewer or shorter values.",
                key, index, Limits.INDEX_ENTRY_BYTES));
      } else if (!index.hasAncestor()) {
        entries.add(new IndexEntry(index, partition, position, sole));
        return;
      }
      for (Key ancestor : key.path()) {
        out.truncate(0).write(ancestor, false).writeRaw(partition, 0, partition.length);
        entries.add(new IndexEntry(index, out.toByteArray(), position, sole));
      }
    }
  }
}
