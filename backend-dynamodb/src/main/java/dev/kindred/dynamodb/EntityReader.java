package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Workers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.TransactGetItem;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/** Reads entities from their items and chunks. */
final class EntityReader {
  private final Table table;
  private final Shards shards;
  private final HomeRegion home;
  private final Workers workers;

  EntityReader(Table table, Shards shards, HomeRegion home, Workers workers) {
    this.table = table;
    this.shards = shards;
    this.home = home;
    this.workers = workers;
  }

  /** The library's own records, such as the catalog, are always read strongly. */
  Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    boolean strong =
        consistency != Consistency.EVENTUAL || keys.stream().anyMatch(SystemKeys::isSystem);
    return Lookup.of(load(items(keys, strong, call), call));
  }

  /** The stored catalog; null if there is none. */
  @Nullable Catalog catalog(Call call) {
    Versioned<Entity> stored =
        load(items(List.of(SystemKeys.CATALOG), call), call).get(SystemKeys.CATALOG);
    return stored == null ? null : Catalog.fromEntity(stored.value());
  }

  /** Strongly reads the item of each key, which is {@link Item#NONE} if it has none. */
  Map<Key, Item> items(List<Key> keys, Call call) {
    return items(keys, true, call);
  }

  /** A shard count that is not known is read in the same request, in the hope of the usual one. */
  private Map<Key, Item> items(List<Key> keys, boolean strong, Call call) {
    List<String> uncounted = shards.unknown(keys.stream().map(KindName::of));
    List<Item> addresses =
        Stream.concat(
                keys.stream().map(shards::address), uncounted.stream().map(Addresses::shardCount))
            .toList();
    List<Item> items;
    try {
      items = table.getAll(addresses, strong, call);
    } catch (StoreException e) {
      throw TableSetup.explained(e, table, call);
    }
    shards.learn(uncounted, items.subList(keys.size(), items.size()));
    Map<Key, Item> byKey = new HashMap<>();
    List<Key> elsewhere = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      Key key = keys.get(i);
      byKey.put(key, items.get(i));
      if (key.equals(SystemKeys.CATALOG)) {
        home.see(items.get(i));
      } else if (uncounted.contains(key.kind())) {
        if (!shards.address(key).equals(addresses.get(i))) {
          elsewhere.add(key);
        } else if (items.get(i).isLive()) {
          shards.foundAsUsual(KindName.of(key));
        }
      }
    }
    if (!elsewhere.isEmpty()) {
      byKey.putAll(items(elsewhere, strong, call));
    }
    return byKey;
  }

  /** The live entities among the items. One in chunks may come at a later version, or be gone. */
  Map<Key, Versioned<Entity>> load(Map<Key, Item> items, Call call) {
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    List<Key> chunked = new ArrayList<>();
    items.forEach(
        (key, item) -> {
          if (item.has(Item.CHUNKED)) {
            chunked.add(key);
          } else if (item.isLive()) {
            found.put(key, inline(key, item));
          }
        });
    if (!chunked.isEmpty()) {
      for (var entity :
          workers.in(call).map(chunked, key -> latest(key, requireNonNull(items.get(key)), call))) {
        entity.ifPresent(loaded -> found.put(loaded.value().key(), loaded));
      }
    }
    return found;
  }

  /** Chunks go when their entity is replaced, so a missing one means that there is a later item. */
  private Optional<Versioned<Entity>> latest(Key key, Item first, Call call) {
    for (Item item = first; item.isLive(); ) {
      Entity entity = exactly(key, item, call);
      if (entity != null) {
        return Optional.of(new Versioned<>(entity, item.version()));
      }
      Item later = table.get(shards.address(key), call);
      if (later.version().equals(item.version())) {
        throw new StoreException(
            "A chunk of "
                + key
                + " is missing from table "
                + table.name()
                + ". Restore it, or put the entity again.");
      }
      item = later;
    }
    return Optional.empty();
  }

  /** The entity of this very item, or null if its chunks are gone. */
  @Nullable Entity exactly(Key key, Item item, Call call) {
    if (!item.has(Item.CHUNKED)) {
      return inline(key, item).value();
    }
    requireKnownFormat(key, item.version());
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(item.number(Item.CHUNKED)));
    for (Item chunk : table.getAll(Addresses.chunks(item), call)) {
      if (!chunk.has(Item.DATA)) {
        return null;
      }
      bytes.put(chunk.require(Item.DATA).b().asByteArrayUnsafe());
    }
    return EntityCodec.decode(bytes.array());
  }

  /** The entity of a live item that is not chunked. */
  static Versioned<Entity> inline(Key key, Item item) {
    Version version = item.version();
    requireKnownFormat(key, version);
    return new Versioned<>(PropertyCodec.decode(key, item), version);
  }

  private static void requireKnownFormat(Key key, Version version) {
    if (version.isAbsent() || version.token().charAt(0) != Nonces.FORMAT) {
      throw new StoreException(
          key
              + " is stored in a format that this release of Kindred does not know. Upgrade to the release that wrote it.");
    }
  }

  /** Reads the items at one instant, or returns null if DynamoDB finds them too large for that. */
  @Nullable List<Item> atOneInstant(List<Key> keys, Call call) {
    shards.read(keys.stream().map(KindName::of).toList(), call);
    List<TransactGetItem> gets =
        keys.stream()
            .map(
                key ->
                    TransactGetItem.builder()
                        .get(
                            get ->
                                get.tableName(table.name()).key(shards.address(key).attributes()))
                        .build())
            .toList();
    try {
      List<Item> items =
          table
              .sender()
              .retrying(
                  call,
                  (db, settings) ->
                      db.transactGetItems(
                          request -> request.transactItems(gets).overrideConfiguration(settings)))
              .responses()
              .stream()
              .map(response -> response == null ? Item.NONE : new Item(response.item()))
              .toList();
      call.count(0, 2 * items.stream().mapToLong(Capacity::reads).sum(), 0);
      return items;
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException e) {
      if (Failures.isInvalid(e.getCause())
          || e.getCause() instanceof TransactionCanceledException) {
        return null;
      }
      throw e;
    }
  }
}
