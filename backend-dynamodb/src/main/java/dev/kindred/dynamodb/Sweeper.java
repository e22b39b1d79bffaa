package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** The administrative work that reads the whole table. */
final class Sweeper {
  private final Table table;
  private final TableScan scan;
  private final EntityReader reader;
  private final Workers workers;

  Sweeper(Table table, EntityReader reader, Workers workers) {
    this.table = table;
    this.scan = new TableScan(table, workers);
    this.reader = reader;
    this.workers = workers;
  }

  Set<KindName> kinds(Call call) {
    Set<KindName> kinds = ConcurrentHashMap.newKeySet();
    Expression live = new Expression().startsWith(Item.PARTITION, Addresses.ENTITY);
    scan.read(
        live,
        List.of(Item.PARTITION),
        call,
        page ->
            page.forEach(item -> kinds.add(Addresses.kindOf(item.require(Item.PARTITION).s()))));
    return kinds;
  }

  /** Entities go on listing the rows of a strong index until they are next written. */
  void dropIndex(Index index, Call call) {
    String prefix = Addresses.indexPrefix(index);
    if (!index.isEventual()) {
      scan.read(
          new Expression().startsWith(Item.PARTITION, prefix),
          List.of(Item.PARTITION, Item.SORT),
          call,
          page -> table.deleteAll(page, call));
      return;
    }
    List<String> attributes =
        Stream.concat(Stream.of(Item.PARTITION, Item.SORT), Gsi.ALL.stream().map(Gsi::partition))
            .toList();
    scan.read(
        new Expression().startsWith(Item.PARTITION, Addresses.ENTITY),
        attributes,
        call,
        page -> {
          for (Gsi gsi : Gsi.ALL) {
            workers
                .in(call)
                .forEach(
                    page.stream()
                        .filter(
                            item ->
                                item.has(gsi.partition())
                                    && item.require(gsi.partition()).s().startsWith(prefix))
                        .toList(),
                    item ->
                        table.update(
                            item.address(),
                            update ->
                                "REMOVE "
                                    + update
                                        .startsWith(gsi.partition(), prefix)
                                        .nameAll(
                                            List.of(gsi.partition(), gsi.sort(), gsi.position())),
                            call));
          }
        });
  }

  long sweep(Call call) {
    AtomicLong removed = new AtomicLong();
    scan.read(
        new Expression().isAbsent(Item.VERSION).isAbsent(Item.FENCE),
        List.of(Item.PARTITION, Item.SORT, Item.KEY, Item.RESERVATION),
        call,
        page -> removed.addAndGet(sweep(page, call)));
    return removed.get();
  }

  private long sweep(List<Item> page, Call call) {
    long removed = 0;
    Map<Key, List<Item>> byOwner = new LinkedHashMap<>();
    for (Item item : page) {
      if (isIn(item, Addresses.ROW) || isIn(item, Addresses.CHUNK)) {
        byOwner.computeIfAbsent(item.owner(), key -> new ArrayList<>()).add(item);
      } else if (isIn(item, Addresses.ENTITY)
          && item.has(Item.RESERVATION)
          && release(item, call)) {
        removed++;
      }
    }
    Map<Key, Item> owners = reader.items(List.copyOf(byOwner.keySet()), call);
    byOwner.replaceAll((key, items) -> unowned(items, requireNonNull(owners.get(key))));
    byOwner.values().removeIf(List::isEmpty);
    List<Item> garbage = new ArrayList<>();
    workers
        .in(call)
        .map(
            List.copyOf(byOwner.entrySet()),
            suspects -> unowned(suspects.getValue(), fence(suspects.getKey(), call)))
        .forEach(garbage::addAll);
    table.deleteAll(garbage, call);
    return removed + garbage.size();
  }

  /**
   * Makes the commit of every writer that has staged something for the key fail its condition, and
   * returns the item as it then is. What that does not own, no later item will.
   */
  private Item fence(Key key, Call call) {
    return table.update(
        Addresses.entity(key),
        update -> "ADD " + update.name(Item.FENCE) + " " + update.value(createN("1")),
        call);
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
            item.address(), new Expression().isAbsent(Item.VERSION).isAbsent(Item.FENCE));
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
