package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.support.Workers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads entities from their items and chunks. */
final class EntityReader {
  private final Table table;
  private final Workers workers;

  EntityReader(Table table, Workers workers) {
    this.table = table;
    this.workers = workers;
  }

  Lookup lookup(List<Key> keys, Call call) {
    Map<Item, Key> byAddress = new LinkedHashMap<>();
    keys.forEach(key -> byAddress.put(Addresses.entity(key), key));
    Table.Fetched fetched = table.fetch(List.copyOf(byAddress.keySet()), call);
    Map<Key, Item> items = new HashMap<>();
    fetched
        .found()
        .forEach((address, item) -> items.put(requireNonNull(byAddress.get(address)), item));
    return new Lookup(
        load(items, call),
        fetched.unprocessed().stream()
            .map(address -> requireNonNull(byAddress.get(address)))
            .toList());
  }

  /** Strongly reads the item of each key, which is {@link Item#NONE} if it has none. */
  Map<Key, Item> items(List<Key> keys, Call call) {
    List<Item> items = table.getAll(keys.stream().map(Addresses::entity).toList(), call);
    Map<Key, Item> byKey = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      byKey.put(keys.get(i), items.get(i));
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
      Item later = table.get(Addresses.entity(key), call);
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
}
