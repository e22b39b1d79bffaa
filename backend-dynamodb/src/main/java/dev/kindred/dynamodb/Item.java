package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.support.Access;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * A DynamoDB item, or just its key, and the names of the library's own attributes. Those start with
 * one underscore; a property whose name starts with an underscore is stored with another before it.
 */
record Item(Map<String, AttributeValue> attributes) {
  /** What a key that holds nothing reads as. */
  static final Item NONE = new Item(Map.of());

  static final String PARTITION = "_pk";
  static final String SORT = "_sk";

  /** The format number and a nonce. Only the item of a live entity has it. */
  static final String VERSION = "_v";

  /** The versions before the latest patches, latest first. A put leaves none. */
  static final List<String> EARLIER_VERSIONS = List.of("_v1", "_v2", "_v3");

  /** The entity's key as text: in rows, chunks, embedded entities, and if the sort key is cut. */
  static final String KEY = "_key";

  /** The names of the properties that are marked unindexed. */
  static final String UNINDEXED = "_u";

  /** The entity's index rows, each as a {@link Listing}. */
  static final String ROWS = "_rows";

  /** The length of an entity that is stored in chunks. */
  static final String CHUNKED = "_chunked";

  /**
   * How often the key's barrier has been raised: see {@link Table#raiseBarrier}. Every later write
   * keeps it, a delete included.
   */
  static final String BARRIER = "_f";

  /** A nonce on a key whose first chunks are being written. */
  static final String RESERVATION = "_r";

  /** The whole position of a row whose sort key is cut. */
  static final String POSITION = "_at";

  /** On an entity so near a limit that a patch must read it first. */
  static final String NEAR_LIMIT = "_big";

  /** The values that a row carries: see {@link Carrier}. */
  static final String CARRIED = "_c";

  /** The bytes of a chunk. */
  static final String DATA = "_data";

  /** The key of an item. */
  static Item at(String partition, String sort) {
    return new Item(Map.of(PARTITION, createS(partition), SORT, createS(sort)));
  }

  /** This item's key alone. */
  Item address() {
    return at(require(PARTITION).s(), require(SORT).s());
  }

  /** A copy with one more attribute. */
  Item with(String name, AttributeValue value) {
    Map<String, AttributeValue> copy = new HashMap<>(attributes);
    copy.put(name, value);
    return new Item(copy);
  }

  /** A copy that lacks an attribute. */
  Item without(String name) {
    Map<String, AttributeValue> copy = new HashMap<>(attributes);
    copy.remove(name);
    return new Item(copy);
  }

  boolean has(String name) {
    return attributes.containsKey(name);
  }

  AttributeValue require(String name) {
    AttributeValue value = attributes.get(name);
    if (value == null) {
      throw new StoreException("An item of the table lacks its attribute " + name);
    }
    return value;
  }

  @Nullable String text(String name) {
    AttributeValue value = attributes.get(name);
    return value == null ? null : value.s();
  }

  /** The number, or 0 if the attribute is absent. */
  long number(String name) {
    AttributeValue value = attributes.get(name);
    return value == null ? 0 : Long.parseLong(value.n());
  }

  /** The string set, which is empty if the attribute is absent. */
  List<String> strings(String name) {
    AttributeValue value = attributes.get(name);
    return value == null ? List.of() : value.ss();
  }

  boolean isLive() {
    return has(VERSION);
  }

  /** Whether this item proves that the write of a version has been applied. */
  boolean shows(String version) {
    String token = Nonces.token(version);
    return Stream.concat(Stream.of(VERSION), EARLIER_VERSIONS.stream())
        .map(this::text)
        .anyMatch(stored -> stored != null && stored.contains(token));
  }

  /** The entity's version, which carries this item to a later commit. */
  Version version() {
    String token = text(VERSION);
    return token == null ? Version.ABSENT : Access.MODEL.hinted(token, this);
  }

  /** The entity that a row or chunk belongs to. */
  Key owner() {
    return Key.parse(require(KEY).s());
  }

  /** Leaves the values out, as a version's hint may end up in a log. */
  @Override
  public String toString() {
    return "Item" + new TreeSet<>(attributes.keySet());
  }
}
