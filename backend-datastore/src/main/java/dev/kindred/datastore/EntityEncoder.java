package dev.kindred.datastore;

import com.google.datastore.v1.ArrayValue;
import com.google.datastore.v1.Value;
import com.google.protobuf.NullValue;
import com.google.protobuf.Timestamp;
import com.google.protobuf.UnsafeByteOperations;
import com.google.type.LatLng;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Key;
import dev.kindred.spi.support.EntityLayout;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns entities into Datastore's messages, with nothing added. */
final class EntityEncoder {
  private final Database database;

  EntityEncoder(Database database) {
    this.database = database;
  }

  com.google.datastore.v1.Entity entity(Entity entity) {
    return entity(entity, false);
  }

  private com.google.datastore.v1.Entity entity(Entity entity, boolean covered) {
    var encoded = com.google.datastore.v1.Entity.newBuilder();
    if (entity.hasKey()) {
      encoded.setKey(database.encode(entity.key()));
    }
    for (int i = 0; i < entity.size(); i++) {
      encoded.putProperties(
          EntityLayout.nameAt(entity, i),
          value(EntityLayout.valueAt(entity, i), covered || EntityLayout.isUnindexedAt(entity, i)));
    }
    return encoded.build();
  }

  /** Datastore wants the mark on every leaf below a marked property, and never on a list itself. */
  Value value(@Nullable Object value, boolean unindexed) {
    Value.Builder encoded = Value.newBuilder();
    if (value instanceof String text) {
      encoded.setStringValue(text);
    } else if (value instanceof Long number) {
      encoded.setIntegerValue(number);
    } else if (value instanceof Instant instant) {
      encoded.setTimestampValue(
          Timestamp.newBuilder()
              .setSeconds(instant.getEpochSecond())
              .setNanos(instant.getNano())
              .build());
    } else if (value instanceof Double number) {
      encoded.setDoubleValue(number);
    } else if (value instanceof Boolean flag) {
      encoded.setBooleanValue(flag);
    } else if (value == null) {
      encoded.setNullValue(NullValue.NULL_VALUE);
    } else if (value instanceof Key key) {
      encoded.setKeyValue(database.encode(key));
    } else if (value instanceof Blob blob) {
      encoded.setBlobValue(UnsafeByteOperations.unsafeWrap(blob.asByteBuffer()));
    } else if (value instanceof GeoPoint point) {
      encoded.setGeoPointValue(
          LatLng.newBuilder().setLatitude(point.latitude()).setLongitude(point.longitude()));
    } else if (value instanceof Entity embedded) {
      Value foreign = ForeignValues.unwrap(embedded, unindexed, database);
      if (foreign != null) {
        return foreign;
      }
      encoded.setEntityValue(entity(embedded, unindexed));
    } else {
      List<?> list = (List<?>) value;
      ArrayValue.Builder array = ArrayValue.newBuilder();
      for (int i = 0; i < list.size(); i++) {
        array.addValues(value(list.get(i), unindexed));
      }
      return encoded.setArrayValue(array.build()).build();
    }
    return encoded.setExcludeFromIndexes(unindexed).build();
  }
}
