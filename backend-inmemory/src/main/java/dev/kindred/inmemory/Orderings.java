package dev.kindred.inmemory;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.inmemory.Timeline.Cell;
import dev.kindred.inmemory.Timeline.Revision;
import dev.kindred.inmemory.Timeline.Snapshot;
import dev.kindred.spi.EntryChanges;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Scan;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One tree for each kind and for each partition of an index. A tree points at an entity's cell, so
 * a write that keeps the entity's entries touches no tree. Changes show when the timeline
 * publishes.
 */
final class Orderings {
  /** One state of a kind or partition: the cells of its entities by position. */
  static final class Ordering extends Revision {
    static final Ordering EMPTY = new Ordering(Tree.empty(), 0);

    final Tree<Cell<Stored>> tree;

    /** How many positions belong to an entity that has several. */
    final int shared;

    Ordering(Tree<Cell<Stored>> tree, int shared) {
      this.tree = tree;
      this.shared = shared;
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Partition(String namespace, String index, byte[] values) {
    static Partition of(Key key, IndexEntry entry) {
      return new Partition(key.namespace(), entry.index().id(), entry.partition());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Partition partition
          && Arrays.equals(values, partition.values)
          && index.equals(partition.index)
          && namespace.equals(partition.namespace);
    }

    @Override
    public int hashCode() {
      int hash = namespace.hashCode() * 31 + index.hashCode();
      for (byte b : values) {
        hash = (hash + b) * 0x9E3779B1; // with a factor of 31, nearby numbers would collide
      }
      return hash;
    }
  }

  private final Timeline timeline;
  private final Map<KindName, Cell<Ordering>> kinds = new ConcurrentHashMap<>();
  private final Map<Partition, Cell<Ordering>> partitions = new ConcurrentHashMap<>();

  Orderings(Timeline timeline) {
    this.timeline = timeline;
  }

  /** The ordering that a scan reads. */
  Ordering of(Scan scan, Snapshot snapshot) {
    Index index = scan.range().index();
    Cell<Ordering> cell =
        index == null
            ? kinds.get(scan.range().kind())
            : partitions.get(
                new Partition(
                    scan.range().kind().namespace(), index.id(), scan.range().partition()));
    return orEmpty(cell == null ? null : cell.at(snapshot));
  }

  Set<KindName> kinds(Snapshot snapshot) {
    return kinds.entrySet().stream()
        .filter(kind -> kind.getValue().at(snapshot) != null)
        .map(Map.Entry::getKey)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Ascending, evenly spread paths in a kind: at least so many, or else all. */
  List<byte[]> samplePaths(KindName kind, int wanted) {
    Cell<Ordering> ordering = kinds.get(kind);
    return orEmpty(ordering == null ? null : timeline.read(ordering)).tree.sample(wanted);
  }

  /** Puts an entity's cell in the key order of its kind, or with null takes it out. */
  void placeKey(Key key, @Nullable Cell<Stored> entity) {
    place(kinds, KindName.of(key), OrderedBytes.path(key), true, entity);
  }

  /** Changes the entries of an entity. */
  void change(Key key, Cell<Stored> cell, EntryChanges changes) {
    for (int i = 0; i < changes.removed().size(); i++) {
      place(key, changes.removed().get(i), null);
    }
    for (int i = 0; i < changes.added().size(); i++) {
      place(key, changes.added().get(i), cell);
    }
  }

  private void place(Key key, IndexEntry entry, @Nullable Cell<Stored> entity) {
    place(partitions, Partition.of(key, entry), entry.position(), entry.sole(), entity);
  }

  /** Puts an entity's cell at a position, or with null clears the position. */
  private <K> void place(
      Map<K, Cell<Ordering>> orderings,
      K name,
      byte[] position,
      boolean sole,
      @Nullable Cell<Stored> entity) {
    Cell<Ordering> ordering = Cell.in(orderings, name);
    Ordering old = orEmpty(ordering.newest());
    Tree<Cell<Stored>> tree =
        entity == null ? old.tree.without(position) : old.tree.with(position, entity);
    int shared = old.shared + (sole ? 0 : entity == null ? -1 : 1);
    timeline.set(orderings, name, ordering, tree.isEmpty() ? null : new Ordering(tree, shared));
  }

  private static Ordering orEmpty(@Nullable Ordering ordering) {
    return ordering == null ? Ordering.EMPTY : ordering;
  }
}
