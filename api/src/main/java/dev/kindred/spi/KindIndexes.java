package dev.kindred.spi;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.spi.support.EntityCheck;
import dev.kindred.spi.support.ValueList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The indexes that the writes of one kind maintain, laid out once for all its puts. Immutable. */
final class KindIndexes {
  static final KindIndexes NONE = new KindIndexes(List.of());

  final List<Index> indexes;

  /** For each index, the places of its properties among the {@link #paths}. */
  final int[][] places;

  /** Each property that any of the indexes has. */
  private final String[] paths;

  private final String[] ids;

  /** The most properties of one index. */
  private final int widest;

  private final Map<String, KindIndexes> narrowed = new ConcurrentHashMap<>();

  KindIndexes(List<Index> indexes) {
    this(
        indexes,
        indexes.stream().flatMap(index -> index.properties().stream()).distinct().toList());
  }

  private KindIndexes(List<Index> indexes, List<String> all) {
    this.indexes = List.copyOf(indexes);
    this.paths = all.toArray(String[]::new);
    this.places =
        indexes.stream()
            .map(index -> index.properties().stream().mapToInt(all::indexOf).toArray())
            .toArray(int[][]::new);
    this.widest = indexes.stream().mapToInt(index -> index.properties().size()).max().orElse(0);
    this.ids = indexes.stream().map(Index::id).map(String::intern).toArray(String[]::new);
  }

  /** Where the index with the same id as one of another catalog stands among these, or -1. */
  int find(KindIndexes others, int index) {
    String id = others.ids[index];
    return index < ids.length && ids[index].equals(id) ? index : Arrays.asList(ids).indexOf(id);
  }

  /** All but one of these, for the same values. */
  KindIndexes without(Index dropped) {
    return narrowed.computeIfAbsent(
        dropped.id(),
        id ->
            new KindIndexes(
                indexes.stream().filter(index -> !index.id().equals(id)).toList(), List.of(paths)));
  }

  /** See {@link Catalog#put}. */
  Mutation.Put put(Entity entity) {
    Entity stored = entity;
    for (String path : paths) {
      stored = Marks.clear(stored, path);
    }
    int bytes = EntityCheck.measure(stored);
    List<IndexEntry> entries = indexes.isEmpty() ? List.of() : entries(stored);
    return new Mutation.Put(stored, entries, null, bytes);
  }

  private IndexEntries entries(Entity entity) {
    @Nullable Object[] values = new Object[paths.length];
    int longest = 0;
    for (int i = 0; i < paths.length; i++) {
      values[i] = Combinations.valuesAt(entity, paths[i]);
      longest = Math.max(longest, mostBytes(values[i]));
    }
    for (int i = 0; i < places.length; i++) {
      if (indexes.get(i).isEventual()) {
        refuseLists(entity, indexes.get(i), places[i], values);
      }
    }
    IndexEntries entries = new IndexEntries(this, entity.key(), values);
    if ((long) longest * widest > Limits.INDEX_ENTRY_BYTES) {
      entries.encodeAll(); // refuses an entry that is too long
    }
    return entries;
  }

  /** The number of entries of an entity with these values, checked against the limit. */
  int count(Key key, @Nullable Object[] values) {
    long size = 0;
    for (int i = 0; i < places.length; i++) {
      long count = indexes.get(i).hasAncestor() ? key.path().size() : 1;
      for (int place : places[i]) {
        count = Combinations.times(count, values[place]);
      }
      size += count;
      if (size > Limits.INDEX_ENTRIES) {
        throw Combinations.exploding(key, indexes.get(i).toString());
      }
    }
    return (int) size;
  }

  /** No less than the value, or any in the list, takes in {@link OrderedBytes}. */
  private static int mostBytes(@Nullable Object value) {
    if (value instanceof String text) {
      return 3 * text.length() + 2;
    } else if (value instanceof ValueList list) {
      int most = 0;
      for (int i = 0; i < list.size(); i++) {
        most = Math.max(most, mostBytes(list.get(i)));
      }
      return most;
    } else if (value instanceof Key key) {
      return 3 * key.byteSize() + key.namespace().length() + 3;
    }
    return value instanceof Blob blob ? 2 * blob.size() + 2 : 17;
  }

  private void refuseLists(Entity entity, Index index, int[] used, @Nullable Object[] values) {
    for (int place : used) {
      if (entity.get(paths[place]) instanceof ValueList
          || (values[place] instanceof ValueList list && !list.isEmpty())) {
        throw new InvalidInputException(
            "Property "
                + paths[place]
                + " of "
                + entity.key()
                + " holds a list, which "
                + index
                + " cannot index. Declare it without eventual().");
      }
    }
  }
}
