package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Rewrites the entities whose rows or GSI keys are not exactly those of their mutations. */
final class Reindexer {
  private final Table table;
  private final EntityReader reader;
  private final Committer committer;
  private final Workers workers;

  Reindexer(Table table, EntityReader reader, Committer committer, Workers workers) {
    this.table = table;
    this.reader = reader;
    this.committer = committer;
    this.workers = workers;
  }

  List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    try {
      Map<Key, Item> items = reader.items(mutations.stream().map(Mutation::key).toList(), call);
      List<Item> listed = new ArrayList<>();
      mutations.forEach(
          mutation ->
              listed.addAll(listedRows(mutation, requireNonNull(items.get(mutation.key())))));
      Set<String> present = new HashSet<>();
      for (Item row : table.getAll(listed, call)) {
        if (row.has(Item.KEY)) {
          present.add(RowKey.of(row).entry());
        }
      }
      return workers
          .in(call)
          .map(
              mutations,
              mutation ->
                  Committer.orFailure(
                      () ->
                          reindex(
                              mutation,
                              requireNonNull(items.get(mutation.key())),
                              present,
                              catalog,
                              call)));
    } catch (StoreException e) {
      return Collections.nCopies(mutations.size(), Outcome.unwritten(e));
    }
  }

  /** The addresses of the rows that the mutation wants and the item lists. */
  private static List<Item> listedRows(Mutation mutation, Item item) {
    Map<String, Listing> listings = Listing.allOf(item);
    List<Item> rows = new ArrayList<>();
    for (IndexEntry entry : mutation.entries()) {
      RowKey row = RowKey.of(entry, mutation.key());
      Listing listing = listings.get(row.entry());
      if (listing != null) {
        rows.add(row.address(listing.token()));
      }
    }
    return rows;
  }

  private Outcome reindex(
      Mutation mutation, Item item, Set<String> present, Catalog catalog, Call call) {
    if (!item.isLive() || !mutation.allows(item.version())) {
      return Outcome.conflict();
    }
    Map<String, Boolean> stored = new HashMap<>();
    Listing.allOf(item).forEach((entry, listing) -> stored.put(entry, listing.sole()));
    Map<String, Boolean> wanted = new HashMap<>();
    Map<String, AttributeValue> places = new HashMap<>();
    for (IndexEntry entry : mutation.entries()) {
      if (entry.index().isEventual()) {
        Gsi.of(entry.index(), catalog).place(entry, mutation.key(), places);
      } else {
        wanted.put(RowKey.of(entry, mutation.key()).entry(), entry.sole());
      }
    }
    if (stored.equals(wanted)
        && present.containsAll(wanted.keySet())
        && Gsi.ALL.stream().allMatch(gsi -> gsi.samePlace(item, new Item(places)))
        && Objects.equals(mutation.stores(), reader.exactly(mutation.key(), item, call))) {
      return Outcome.unchanged();
    }
    boolean rowsLost =
        wanted.keySet().stream()
            .anyMatch(entry -> stored.containsKey(entry) && !present.contains(entry));
    // A write that finds no listings makes every row afresh.
    Item prior = rowsLost ? item.without(Item.ROWS) : item;
    return committer.commit(List.of(mutation), Map.of(mutation.key(), prior), catalog, call);
  }
}
