package dev.kindred.dynamodb;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.Catalog;
import java.util.Map;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Lets the benchmarks reach the backend's conversions, which are not public. */
public final class ItemConversions {
  private ItemConversions() {}

  /** The whole item of a put: checked against the limits, with its keys, version and GSI keys. */
  public static Map<String, AttributeValue> item(Entity entity, Catalog catalog) {
    return Draft.of(
            catalog.put(entity),
            Addresses.entity(entity.key(), Addresses.SHARDS),
            null,
            catalog,
            Nonces.next(),
            false)
        .item()
        .attributes();
  }

  /** What a get makes of an item. */
  public static Entity entity(Key key, Map<String, AttributeValue> item) {
    return EntityReader.inline(key, new Item(item)).value();
  }
}
