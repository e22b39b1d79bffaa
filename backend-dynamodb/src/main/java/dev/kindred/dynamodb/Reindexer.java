package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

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
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
      Map<String, Item> present = new HashMap<>();
      for (Item row : table.getAll(listed, call)) {
        if (row.has(Item.KEY)) {
          present.put(RowKey.of(row).entry(), row);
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
      Mutation mutation, Item item, Map<String, Item> present, Catalog catalog, Call call) {
    if (!item.isLive() || !mutation.allows(item.version())) {
      return Outcome.conflict();
    }
    Map<String, Boolean> stored = new HashMap<>();
    Listing.allOf(item).forEach((entry, listing) -> stored.put(entry, listing.sole()));
    Map<String, Boolean> wanted = new HashMap<>();
    Map<String, AttributeValue> places = new HashMap<>();
    boolean complete = true;
    for (IndexEntry entry : mutation.entries()) {
      if (entry.index().isEventual()) {
        Gsi.of(entry.index(), catalog).place(entry, mutation.key(), places);
      } else {
        String hash = RowKey.of(entry, mutation.key()).entry();
        wanted.put(hash, entry.sole());
        Item row = present.get(hash);
        complete &= row == null || Carrier.isComplete(row, entry, mutation, item);
      }
    }
    boolean right =
        stored.equals(wanted)
            && present.keySet().containsAll(wanted.keySet())
            && Gsi.ALL.stream().allMatch(gsi -> gsi.samePlace(item, new Item(places)))
            && Objects.equals(mutation.stores(), reader.exactly(mutation.key(), item, call));
    if (right && complete) {
      return Outcome.unchanged();
    }
    // The write keeps the rows that its prior item lists, so that must not list a lost one.
    List<String> kept =
        Listing.allOf(item).values().stream()
            .filter(
                listing ->
                    present.containsKey(listing.entry()) || !wanted.containsKey(listing.entry()))
            .map(Listing::text)
            .toList();
    Item prior = kept.isEmpty() ? item.without(Item.ROWS) : item.with(Item.ROWS, createSs(kept));
    Outcome outcome =
        committer.commit(List.of(mutation), Map.of(mutation.key(), prior), catalog, call);
    // A bare row is a right entry, and live writes make those for as long as a build lasts.
    return right && outcome.status() == Outcome.Status.APPLIED ? Outcome.unchanged() : outcome;
  }
}
