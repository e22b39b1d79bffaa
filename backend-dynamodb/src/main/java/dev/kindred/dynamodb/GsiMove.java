package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.Sort;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The move of an item to another partition of a GSI, which a patch can make without reading it. */
record GsiMove(Index index, Gsi gsi, String partition) {
  /** With a position that is not cut, the entry is then sure to be within the limit. */
  private static final int PARTITION_BYTES = Limits.INDEX_ENTRY_BYTES / 2;

  /**
   * The moves that a patch makes; null if they depend on more of the entity than the patch tells.
   */
  static @Nullable List<GsiMove> allOf(Patch patch, Catalog catalog) {
    List<GsiMove> moves = new ArrayList<>();
    for (Index index : catalog.indexes(KindName.of(patch.key()))) {
      if (Mutation.Update.touches(patch, index.properties())) {
        IndexEntry entry = entry(patch, index);
        if (entry == null || entry.partition().length > PARTITION_BYTES) {
          return null;
        }
        moves.add(
            new GsiMove(
                index, Gsi.of(index, catalog), Addresses.indexPartition(entry, patch.key())));
      }
    }
    return moves;
  }

  /**
   * An entry in the new partition, if the patch leaves the sorts alone and sets or requires each
   * equality.
   */
  private static @Nullable IndexEntry entry(Patch patch, Index index) {
    List<String> sorts = index.sorts().stream().map(Sort::property).toList();
    if (Mutation.Update.touches(patch, sorts)
        || index.properties().stream().anyMatch(path -> path.contains("."))) {
      return null;
    }
    Entity.Builder standIn = Entity.builder(patch.key());
    sorts.forEach(sort -> standIn.set(sort, 0));
    for (String name : index.equalities()) {
      boolean changed = Mutation.Update.touches(patch, List.of(name));
      Entity known = changed ? patch.values() : patch.conditions();
      // An absent property meets a condition of null too.
      if (!known.has(name) || (changed ? known.isUnindexed(name) : known.get(name) == null)) {
        return null;
      }
      standIn.set(name, known.get(name));
    }
    try {
      return IndexEntry.of(index, standIn.build()).stream().findFirst().orElse(null);
    } catch (InvalidInputException e) {
      return null; // The error is due only if the entity exists and meets the conditions.
    }
  }

  /**
   * Requires that the item is in this index already, so that its sort key there is right. Returns
   * the assignment that moves it.
   */
  String addTo(Expression all) {
    all.startsWith(gsi.partition(), Addresses.indexPrefix(index)).isAbsent(gsi.position());
    return all.name(gsi.partition()) + " = " + all.value(createS(partition));
  }
}
