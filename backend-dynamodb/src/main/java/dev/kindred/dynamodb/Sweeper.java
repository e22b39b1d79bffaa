package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** The administrative work that reads the whole table. */
final class Sweeper {
  /** Entities whose items are held at once. */
  private static final int OWNERS = Table.BATCH_GET;

  private final Table table;
  private final TableScan scan;
  private final Shards shards;
  private final KindRegistry registry;
  private final EntityReader reader;
  private final Workers workers;

  Sweeper(
      Table table,
      TableScan scan,
      Shards shards,
      KindRegistry registry,
      EntityReader reader,
      Workers workers) {
    this.table = table;
    this.scan = scan;
    this.shards = shards;
    this.registry = registry;
    this.reader = reader;
    this.workers = workers;
  }

  /** Entities go on listing the rows of a strong index until they are next written. */
  void dropIndex(Index index, Call call) {
    String prefix = Addresses.indexPrefix(index);
    scan.resume(
        "drop " + index.id(),
        Objects.requireNonNullElse(reader.catalog(call), Catalog.EMPTY),
        Stream.concat(Stream.of(Item.PARTITION, Item.SORT), Gsi.ALL.stream().map(Gsi::partition))
            .toList(),
        call,
        page -> {
          delete(page.stream().filter(item -> isIn(item, prefix)).toList(), call);
          Gsi.ALL.forEach(gsi -> leave(gsi, prefix, page, call));
        });
  }

  /** Takes the items that an index has put into a GSI out of it. */
  private void leave(Gsi gsi, String prefix, List<Item> page, Call call) {
    List<Item> placed =
        page.stream()
            .filter(
                item ->
                    item.has(gsi.partition())
                        && item.require(gsi.partition()).s().startsWith(prefix))
            .toList();
    List<String> attributes = List.of(gsi.partition(), gsi.sort(), gsi.position());
    for (List<Item> part : Parts.of(placed, Table.BATCH_WRITE)) {
      call.pace(part.size());
      workers
          .in(call)
          .forEach(
              part,
              item ->
                  table.update(
                      item.address(),
                      update ->
                          "REMOVE "
                              + update.startsWith(gsi.partition(), prefix).nameAll(attributes),
                      call));
    }
  }

  /** One batch at a time, since the items of a page mostly share a partition key. */
  private void delete(List<Item> items, Call call) {
    for (List<Item> part : Parts.of(items, Table.BATCH_WRITE)) {
      call.pace(part.size());
      table.deleteAll(part, call);
    }
  }

  /** Removes what no entity owns, and registers the kind of each entity. */
  long sweep(Catalog catalog, Call call) {
    AtomicLong removed = new AtomicLong();
    Set<KindName> registered = ConcurrentHashMap.newKeySet();
    scan.resume(
        "sweep",
        catalog,
        List.of(Item.PARTITION, Item.SORT, Item.KEY, Item.VERSION, Item.BARRIER, Item.RESERVATION),
        call,
        page -> {
          registry.addFound(page, registered, call);
          Parts.of(page, OWNERS).forEach(part -> removed.addAndGet(sweep(part, call)));
        });
    return removed.get();
  }

  private long sweep(List<Item> page, Call call) {
    long removed = 0;
    Map<Key, List<Item>> byOwner = new LinkedHashMap<>();
    for (Item item : page) {
      if (isIn(item, Addresses.ROW) || isIn(item, Addresses.CHUNK)) {
        byOwner.computeIfAbsent(item.owner(), key -> new ArrayList<>()).add(item);
      } else if (item.has(Item.RESERVATION)
          && !item.isLive()
          && !item.has(Item.BARRIER)
          && release(item, call)) {
        removed++;
      }
    }
    call.pace(byOwner.size());
    Map<Key, Item> owners = reader.items(List.copyOf(byOwner.keySet()), call);
    byOwner.replaceAll((key, items) -> unowned(items, requireNonNull(owners.get(key))));
    byOwner.values().removeIf(List::isEmpty);
    List<Item> garbage = new ArrayList<>();
    workers
        .in(call)
        .map(
            List.copyOf(byOwner.entrySet()),
            suspects ->
                unowned(
                    suspects.getValue(),
                    table.raiseBarrier(shards.address(suspects.getKey()), call)))
        .forEach(garbage::addAll);
    delete(garbage, call);
    return removed + garbage.size();
  }

  private static List<Item> unowned(List<Item> items, Item entity) {
    if (entity.isLive() && !Nonces.isVersion(entity.version().token())) {
      return List.of(); // A later format may list what it owns in another way.
    }
    Map<String, Listing> listings = Listing.allOf(entity);
    List<Item> chunks = Addresses.chunks(entity);
    return items.stream()
        .filter(
            item -> {
              if (isIn(item, Addresses.CHUNK)) {
                return !chunks.contains(item.address());
              }
              Listing listing = listings.get(RowKey.of(item).entry());
              return listing == null || !listing.token().equals(RowKey.tokenOf(item));
            })
        .toList();
  }

  /** Removes an item that is only a reservation. Its writer, if it still runs, starts again. */
  private boolean release(Item item, Call call) {
    Sender.Request<Item> delete =
        table.deleteItem(
            item.address(), new Expression().isAbsent(Item.VERSION).isAbsent(Item.BARRIER));
    call.count(0, 0, 1);
    return table
        .sender()
        .retrying(
            call,
            (db, settings) -> {
              try {
                return delete.send(db, settings).has(Item.RESERVATION);
              } catch (ConditionalCheckFailedException e) {
                return false;
              }
            });
  }

  private static boolean isIn(Item item, String prefix) {
    return item.require(Item.PARTITION).s().startsWith(prefix);
  }
}
