package dev.kindred.dynamodb;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.IndexEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Collects the rows and chunks that one call has made unownable, and removes them in the background
 * once it is closed. Readers ignore them meanwhile, and whatever this misses is left for the sweep.
 * Thread-safe.
 */
final class Cleanup implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Cleanup.class.getName());
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Rows that an entity listed and its successor does not, by entry. */
  private record Dropped(Key key, Item entity, Map<String, Listing> rows) {}

  private final Table table;
  private final EntityReader reader;
  private final Background background;
  private final Catalog catalog;
  private final Call call;
  private final List<Item> addresses = new ArrayList<>();
  private final List<Dropped> dropped = new ArrayList<>();
  private long units;

  Cleanup(Table table, EntityReader reader, Background background, Catalog catalog, Call call) {
    this.table = table;
    this.reader = reader;
    this.background = background;
    this.catalog = catalog;
    this.call = call;
  }

  /** After drafts that certainly were not applied and never will be. */
  synchronized void abandon(List<Draft> drafts) {
    for (Draft draft : drafts) {
      for (Item staged : draft.staged()) {
        addresses.add(staged.address());
        units += Capacity.writes(staged, Item.NONE);
      }
    }
  }

  /** After a draft has replaced an item. */
  synchronized void replaced(Draft draft, Item old) {
    if (draft.isCheck()) {
      return;
    }
    Map<String, Listing> kept = Listing.allOf(draft.item());
    Map<String, Listing> rows = Listing.allOf(old);
    rows.values().removeIf(listing -> listing.sameRow(kept.get(listing.entry())));
    draft.carried().deletes().forEach(row -> rows.remove(RowKey.of(row).entry()));
    if (!rows.isEmpty()) {
      dropped.add(new Dropped(draft.mutation().key(), old, rows));
    }
    addresses.addAll(Addresses.chunks(old));
    units += rows.size() + (old.has(Item.CHUNKED) ? Capacity.writes(old.number(Item.CHUNKED)) : 0);
  }

  /** The cost is counted at once, since the call will have ended when the requests are sent. */
  @Override
  public synchronized void close() {
    int count = addresses.size() + dropped.stream().mapToInt(each -> each.rows.size()).sum();
    if (count == 0) {
      return;
    }
    call.count((count + Table.BATCH_WRITE - 1) / Table.BATCH_WRITE, 0, units);
    Thread caller = Thread.currentThread();
    // When the backlog is full, or on Lambda, this runs within the call after all, and keeps its
    // deadline.
    background.run(
        () ->
            remove(
                Thread.currentThread().equals(caller)
                    ? Call.within(call.remaining(), null, call.helpers().orElse(null))
                    : Call.within(TIMEOUT, null, Runnable::run)));
  }

  private void remove(Call own) {
    try {
      List<Item> items = new ArrayList<>(addresses);
      dropped.forEach(each -> items.addAll(rows(each, own)));
      table.deleteAll(items, own);
    } catch (RuntimeException e) {
      LOG.log(
          System.Logger.Level.WARNING,
          () -> "Left unused items in table " + table.name() + " for the sweep: " + e.getMessage());
    }
  }

  /** A listing holds only a hash, so the rows' keys are worked out again from the old entity. */
  private List<Item> rows(Dropped old, Call own) {
    Entity entity = reader.exactly(old.key, old.entity, own);
    List<Item> rows = new ArrayList<>();
    for (IndexEntry entry : entity == null ? List.<IndexEntry>of() : entries(entity)) {
      RowKey row = RowKey.of(entry, old.key);
      Listing listing = old.rows.get(row.entry());
      if (listing != null) {
        rows.add(row.address(listing.token()));
      }
    }
    return rows;
  }

  private List<IndexEntry> entries(Entity entity) {
    try {
      return catalog.put(entity).entries();
    } catch (InvalidInputException e) {
      return List.of(); // It does not fit an index that was added since; the sweep finds its rows.
    }
  }
}
