package dev.kindred.datastore;

import static java.util.Objects.requireNonNull;

import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.LookupResponse;
import com.google.datastore.v1.Value;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Versioned;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Text;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns Datastore's messages into entities, whichever client wrote them. Not thread-safe. */
final class EntityDecoder {
  // Meanings under which a value is not what it seems, so that it must not be rewritten without.
  static final int COMPRESSED = 22;
  private static final int VECTOR = 31;

  private final Database database;

  /** Whether the last entity holds something that encoding it again would not give. */
  private boolean inexact;

  EntityDecoder(Database database) {
    this.database = database;
  }

  Map<Key, Versioned<Entity>> found(LookupResponse reply) {
    Map<Key, Versioned<Entity>> found = new HashMap<>(reply.getFoundCount() * 2);
    for (EntityResult result : reply.getFoundList()) {
      Versioned<Entity> entity = result(result);
      found.put(entity.value().key(), entity);
    }
    return found;
  }

  Versioned<Entity> result(EntityResult result) {
    inexact = false;
    Entity entity = entity(result.getEntity());
    Stored stored = new Stored(entity, inexact ? result.getEntity() : null);
    return new Versioned<>(entity, stored.version(result.getVersion()));
  }

  Entity entity(com.google.datastore.v1.Entity encoded) {
    Key key = Database.decode(encoded.getKey());
    return properties(key, OwnTimestamps.reveal(key, encoded));
  }

  /** Whether a value loads only inside a {@linkplain ForeignValues wrapper}. */
  boolean isForeign(Value encoded) {
    try {
      plain(encoded);
      return false;
    } catch (InvalidInputException e) {
      return true;
    }
  }

  private Entity properties(@Nullable Key key, com.google.datastore.v1.Entity encoded) {
    Map<String, Value> properties = encoded.getPropertiesMap();
    String[] names = properties.keySet().toArray(new String[0]);
    Arrays.sort(names);
    boolean[] marks = new boolean[names.length];
    @Nullable Object[] values = new Object[names.length];
    for (int i = 0; i < names.length; i++) {
      // The server has checked all else about a name.
      if (Text.isReserved(names[i])) {
        throw Text.reserved("property name", names[i]);
      }
      Value property = requireNonNull(properties.get(names[i]));
      marks[i] = isUnindexed(property);
      values[i] = value(property);
    }
    return EntityLayout.EMPTY.changed(names, marks).entity(key, values);
  }

  /** A list with mixed flags is indexable, unless it then could not be written back. */
  private boolean isUnindexed(Value encoded) {
    if (!encoded.hasArrayValue() || encoded.getMeaning() == VECTOR) {
      return encoded.getExcludeFromIndexes();
    }
    List<Value> elements = encoded.getArrayValue().getValuesList();
    int excluded = 0;
    for (int i = 0; i < elements.size(); i++) {
      excluded += elements.get(i).getExcludeFromIndexes() ? 1 : 0;
    }
    if (excluded == 0 || excluded == elements.size()) {
      return excluded > 0;
    }
    inexact = true;
    return elements.stream().anyMatch(EntityDecoder::isTooLongToIndex);
  }

  static boolean isTooLongToIndex(Value encoded) {
    return Math.max(encoded.getStringValueBytes().size(), encoded.getBlobValue().size())
        > Limits.INDEXABLE_BYTES;
  }

  private @Nullable Object value(Value encoded) {
    try {
      return plain(encoded);
    } catch (InvalidInputException e) {
      return ForeignValues.wrap(encoded);
    }
  }

  private @Nullable Object plain(Value encoded) {
    if (encoded.getMeaning() == COMPRESSED || encoded.getMeaning() == VECTOR) {
      throw new InvalidInputException("The value depends on its meaning");
    }
    inexact |= encoded.getMeaning() != 0;
    return switch (encoded.getValueTypeCase()) {
      case STRING_VALUE -> encoded.getStringValue();
      case INTEGER_VALUE -> encoded.getIntegerValue();
      case DOUBLE_VALUE -> encoded.getDoubleValue();
      case BOOLEAN_VALUE -> encoded.getBooleanValue();
      case NULL_VALUE -> null;
      case TIMESTAMP_VALUE ->
          Instant.ofEpochSecond(
              encoded.getTimestampValue().getSeconds(), encoded.getTimestampValue().getNanos());
      case BLOB_VALUE -> Blob.of(encoded.getBlobValue().asReadOnlyByteBuffer());
      case KEY_VALUE -> reference(encoded.getKeyValue()).requireComplete();
      case GEO_POINT_VALUE ->
          new GeoPoint(
              encoded.getGeoPointValue().getLatitude(), encoded.getGeoPointValue().getLongitude());
      case ENTITY_VALUE -> embedded(encoded.getEntityValue());
      case ARRAY_VALUE -> list(encoded.getArrayValue().getValuesList());
      case VALUETYPE_NOT_SET -> unknownType(encoded);
    };
  }

  /** A type newer than the client is kept whole; no type at all reads as null. */
  private static @Nullable Object unknownType(Value encoded) {
    if (encoded.getUnknownFields().getSerializedSize() > 0) {
      throw new InvalidInputException("The value has an unknown type");
    }
    return null;
  }

  private Key reference(com.google.datastore.v1.Key encoded) {
    if (!database.owns(encoded)) {
      throw new InvalidInputException("The key points into another database");
    }
    return Database.decode(encoded);
  }

  private Entity embedded(com.google.datastore.v1.Entity encoded) {
    return properties(
        encoded.getKey().getPathCount() == 0 ? null : reference(encoded.getKey()), encoded);
  }

  private List<@Nullable Object> list(List<Value> encoded) {
    @Nullable Object[] elements = new Object[encoded.size()];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = value(encoded.get(i));
    }
    return Arrays.asList(elements);
  }
}
