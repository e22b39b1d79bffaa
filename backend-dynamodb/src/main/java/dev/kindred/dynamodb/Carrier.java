package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createM;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Keeps the rows of carrying indexes. A row that carries values is believed without reading its
 * entity, so it is written only in the transaction that stores the entity, and must be gone or bare
 * before any write that would make it untrue. A bare row is always safe, and stands in wherever a
 * transaction has no room.
 */
final class Carrier {
  /** With more rows than this, or a row of more bytes, an entity's rows are bare. */
  private static final int MOST_ROWS = 30;

  private static final int MOST_BYTES = 8_192;

  /**
   * What a draft does to such rows, beyond staging bare ones.
   *
   * @param puts rows to store in its transaction
   * @param deletes rows to remove in its transaction
   * @param bared rows to replace with bare ones before its commit, and to leave so if that fails
   */
  record Changes(List<Item> puts, List<Item> deletes, List<Item> bared) {
    static final Changes NONE = new Changes(List.of(), List.of(), List.of());

    int actions() {
      return puts.size() + deletes.size();
    }
  }

  private final boolean rebuilding;

  /**
   * An ordinary write cannot tell whether every process knows of an index that is being built, and
   * leaves its rows bare.
   *
   * @param rebuilding whether the writes are those of a build or a scrub, which has made sure
   */
  Carrier(boolean rebuilding) {
    this.rebuilding = rebuilding;
  }

  static List<Index> indexes(Key key, Catalog catalog) {
    return catalog.indexes(KindName.of(key)).stream().filter(Index::isCarrying).toList();
  }

  /** The drafts with their changes to carrying rows, within so many further actions and bytes. */
  List<Draft> plan(List<Draft> drafts, int actions, long bytes, Catalog catalog) {
    List<Draft> planned = new ArrayList<>();
    int actionsLeft = actions;
    long bytesLeft = bytes;
    for (Draft draft : drafts) {
      if (draft.isCheck() || indexes(draft.mutation().key(), catalog).isEmpty()) {
        planned.add(draft);
        continue;
      }
      Changes changes = changes(draft, catalog);
      long size =
          Stream.concat(changes.puts.stream(), changes.deletes.stream())
              .mapToLong(Capacity::size)
              .sum();
      if (changes.actions() <= actionsLeft && size <= bytesLeft) {
        actionsLeft -= changes.actions();
        bytesLeft -= size;
        planned.add(draft.carrying(new Changes(changes.puts, changes.deletes, List.of())));
      } else {
        planned.add(draft.carrying(new Changes(List.of(), List.of(), changes.bared)));
      }
    }
    return planned;
  }

  /** Both ways to keep the rows true: by the puts and deletes, or else by baring. */
  private Changes changes(Draft draft, Catalog catalog) {
    Map<Item, Item> old = priorRows(draft, catalog);
    List<Item> puts = new ArrayList<>();
    List<Item> bared = new ArrayList<>();
    Entity entity = draft.mutation().stores();
    if (entity != null) {
      List<IndexEntry> entries = carrying(draft.mutation().entries());
      Map<String, Listing> listings = Listing.allOf(draft.item());
      for (IndexEntry entry : entries) {
        Item full =
            row(
                entity,
                entry,
                requireNonNull(listings.get(RowKey.of(entry, entity.key()).entry())));
        Item before = old.remove(full.address());
        boolean staysTrue = full.equals(before) && entry.sole() && !draft.item().has(Item.CHUNKED);
        boolean carries =
            mayCarry(full, entry, entries, draft.item())
                && (rebuilding || catalog.isReady(entry.index()));
        if (before != null && !staysTrue) {
          bared.add(full.without(Item.CARRIED));
          puts.add(carries ? full : full.without(Item.CARRIED));
        } else if (carries && (before == null || rebuilding)) {
          puts.add(full);
        }
      }
    }
    old.values().forEach(row -> bared.add(row.without(Item.CARRIED)));
    return new Changes(puts, List.copyOf(old.keySet()), bared);
  }

  /** The rows of the replaced item that may carry values, as they are if they do, by address. */
  private static Map<Item, Item> priorRows(Draft draft, Catalog catalog) {
    Map<Item, Item> rows = new HashMap<>();
    Item prior = draft.prior();
    if (prior == null || !prior.has(Item.ROWS) || prior.has(Item.CHUNKED)) {
      return rows;
    }
    Key key = draft.mutation().key();
    Map<String, Listing> listings = Listing.allOf(prior);
    for (Index index : indexes(key, catalog)) {
      try {
        Entity entity = EntityReader.inline(key, prior).value();
        for (IndexEntry entry : IndexEntry.of(index, entity)) {
          Listing listing = listings.get(RowKey.of(entry, key).entry());
          if (listing != null && listing.sole()) {
            Item row = row(entity, entry, listing);
            rows.put(row.address(), row);
          }
        }
      } catch (StoreException e) {
        // It has never fitted the index, or was edited outside Kindred. A put must still mend it.
      }
    }
    return rows;
  }

  /** Whether a stored row is as a build or a scrub would leave it. */
  static boolean isComplete(Item stored, IndexEntry entry, Mutation put, Item item) {
    if (!entry.index().isCarrying()) {
      return true;
    }
    Item full =
        row(requireNonNull(put.stores()), entry, new Listing("", RowKey.tokenOf(stored), true));
    return stored.has(Item.CARRIED)
        ? values(stored, put.key()).equals(values(full, put.key()))
        : !mayCarry(full, entry, carrying(put.entries()), item);
  }

  private static boolean mayCarry(Item row, IndexEntry entry, List<IndexEntry> all, Item entity) {
    return entry.sole()
        && !entity.has(Item.CHUNKED)
        && all.size() <= MOST_ROWS
        && Capacity.size(row) <= MOST_BYTES;
  }

  private static List<IndexEntry> carrying(List<IndexEntry> entries) {
    return entries.stream().filter(entry -> entry.index().isCarrying()).toList();
  }

  private static Item row(Entity entity, IndexEntry entry, Listing listing) {
    Entity.Builder carried = Entity.embedded();
    for (String name : entity.names()) {
      if (isCarried(name, entry.index())) {
        carried.set(name, entity.get(name), entity.isUnindexed(name));
      }
    }
    return RowKey.of(entry, entity.key())
        .row(listing.token(), createS(entity.key().toString()), entry.position())
        .with(Item.CARRIED, createM(PropertyCodec.encode(carried.build())));
  }

  /** Whether the index's rows hold a top-level property, for itself or for a path into it. */
  static boolean isCarried(String property, Index index) {
    return paths(index).stream().anyMatch(path -> (path + ".").startsWith(property + "."));
  }

  static List<String> paths(Index index) {
    return Stream.concat(index.properties().stream(), index.carried().stream()).toList();
  }

  /** The part of its entity that a row carries. */
  static Entity values(Item row, Key key) {
    return PropertyCodec.decode(key, new Item(row.require(Item.CARRIED).m()));
  }
}
