package dev.kindred.datastore;

import com.google.datastore.v1.ArrayValue;
import com.google.datastore.v1.Key.PathElement;
import com.google.datastore.v1.PartitionId;
import com.google.datastore.v1.Value;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.NullValue;
import com.google.protobuf.Timestamp;
import com.google.protobuf.WireFormat;
import com.google.type.LatLng;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the records of a managed export, each an {@code EntityProto} of App Engine's older API. An
 * entity comes out as it would from the database itself. For tools; not thread-safe.
 */
public final class ExportedEntities {
  // The meanings that give a plain value its type.
  private static final int TIMESTAMP = 7;
  private static final int BLOB = 14;
  private static final int SHORT_BLOB = 16;
  private static final int EMBEDDED = 19;
  private static final int USER = 20;
  private static final int EMPTY_LIST = 24;

  private static final int MAX_DEPTH = 100;
  private static final Map<Integer, String> USER_FIELDS =
      Map.of(
          9,
          "email",
          10,
          "auth_domain",
          19,
          "user_id",
          21,
          "federated_identity",
          22,
          "federated_provider");

  /**
   * One value of a property; a list has one for each element.
   *
   * @param stashed where it belongs among the indexed values although it lies among the others, or
   *     -1
   * @param computed whether the service made it for its indexes
   */
  private record Property(
      String name,
      Value.Builder value,
      boolean multiple,
      boolean emptyList,
      int stashed,
      boolean computed) {}

  private final Map<String, EntityDecoder> decoders = new HashMap<>();

  /**
   * The entity of one record.
   *
   * @throws InvalidInputException if the record is not an entity that Kindred can hold
   */
  public Entity decode(byte[] record) {
    try {
      com.google.datastore.v1.Entity entity = entity(CodedInputStream.newInstance(record), 0);
      PartitionId home = entity.getKey().getPartitionId();
      return decoders
          .computeIfAbsent(
              home.getProjectId() + "/" + home.getDatabaseId(),
              unused -> new EntityDecoder(new Database(home.getProjectId(), home.getDatabaseId())))
          .entity(entity);
    } catch (IOException e) {
      throw new InvalidInputException("the record is not a Datastore entity: " + e.getMessage(), e);
    }
  }

  /** The tag of the next field, or 0 at the end of the message or group. */
  private static int next(CodedInputStream in) throws IOException {
    int tag = in.readTag();
    return WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_END_GROUP ? 0 : tag;
  }

  private static com.google.datastore.v1.Entity entity(CodedInputStream in, int depth)
      throws IOException {
    if (depth > MAX_DEPTH) {
      throw new IOException("it is nested too deeply");
    }
    var entity = com.google.datastore.v1.Entity.newBuilder();
    List<Property> all = new ArrayList<>();
    List<Property> unindexed = new ArrayList<>();
    for (int tag; (tag = next(in)) != 0; ) {
      switch (tag >>> 3) {
        case 13 -> entity.setKey(key(in.readBytes().newCodedInput()));
        case 14 -> all.add(property(in.readBytes().newCodedInput(), depth));
        case 15 -> unindexed.add(property(in.readBytes().newCodedInput(), depth));
        default -> in.skipField(tag);
      }
    }
    for (Property property : unindexed) {
      property.value.setExcludeFromIndexes(property.stashed < 0);
      all.add(property.stashed < 0 ? all.size() : Math.min(property.stashed, all.size()), property);
    }
    all.removeIf(Property::computed);

    Map<String, ArrayValue.Builder> lists = new HashMap<>();
    for (Property property : all) {
      Text.checkName("property name", property.name);
      if (property.emptyList) {
        lists.putIfAbsent(property.name, ArrayValue.newBuilder());
      } else if (property.multiple) {
        lists
            .computeIfAbsent(property.name, unused -> ArrayValue.newBuilder())
            .addValues(property.value);
      } else {
        entity.putProperties(property.name, property.value.build());
      }
    }
    lists.forEach(
        (name, list) -> entity.putProperties(name, Value.newBuilder().setArrayValue(list).build()));
    return entity.build();
  }

  private static Property property(CodedInputStream in, int depth) throws IOException {
    int meaning = 0;
    int stashed = -1;
    String name = "";
    boolean multiple = false;
    boolean computed = false;
    boolean compressed = false;
    Value.Builder value = Value.newBuilder().setNullValue(NullValue.NULL_VALUE);
    for (int tag; (tag = next(in)) != 0; ) {
      switch (tag >>> 3) {
        case 1 -> meaning = in.readInt32();
        case 2 -> compressed = in.readString().equals("ZLIB");
        case 3 -> name = in.readStringRequireUtf8();
        case 4 -> multiple = in.readBool();
        case 5 -> value(in.readBytes().newCodedInput(), value);
        case 6 -> stashed = in.readInt32();
        case 7 -> computed = in.readBool();
        default -> in.skipField(tag);
      }
    }
    give(value, compressed ? EntityDecoder.COMPRESSED : meaning, depth);
    return new Property(name, value, multiple, meaning == EMPTY_LIST, stashed, computed);
  }

  /** Reads a value, with text as bytes until its meaning is known. */
  private static void value(CodedInputStream in, Value.Builder value) throws IOException {
    for (int tag; (tag = next(in)) != 0; ) {
      switch (tag >>> 3) {
        case 1 -> value.setIntegerValue(in.readInt64());
        case 2 -> value.setBooleanValue(in.readBool());
        case 3 -> value.setBlobValue(in.readBytes());
        case 4 -> value.setDoubleValue(in.readDouble());
        case 5 -> value.setGeoPointValue(point(in));
        case 8 -> value.setEntityValue(user(in)).setMeaning(USER);
        case 12 -> value.setKeyValue(key(in));
        default -> throw new IOException("it has a value of an unknown type");
      }
    }
  }

  /** Gives a value the type that its meaning stands for. */
  private static void give(Value.Builder value, int meaning, int depth) throws IOException {
    if (meaning == TIMESTAMP && value.hasIntegerValue()) {
      long micros = value.getIntegerValue();
      value.setTimestampValue(
          Timestamp.newBuilder()
              .setSeconds(Math.floorDiv(micros, 1_000_000))
              .setNanos(Math.floorMod(micros, 1_000_000) * 1_000));
      Values.normalize(
          Instant.ofEpochSecond(value.getTimestampValue().getSeconds()), "of the entity");
    } else if (value.hasBlobValue()) {
      ByteString bytes = value.getBlobValue();
      if (meaning == EMBEDDED) {
        value.setEntityValue(entity(bytes.newCodedInput(), depth + 1));
      } else if (meaning == EntityDecoder.COMPRESSED) {
        value.setMeaning(meaning);
      } else if (meaning != BLOB && meaning != SHORT_BLOB && bytes.isValidUtf8()) {
        value.setStringValue(bytes.toStringUtf8());
      }
    }
  }

  private static LatLng point(CodedInputStream in) throws IOException {
    LatLng.Builder point = LatLng.newBuilder();
    for (int tag; (tag = next(in)) != 0; ) {
      switch (tag >>> 3) {
        case 6 -> point.setLatitude(in.readDouble());
        case 7 -> point.setLongitude(in.readDouble());
        default -> in.skipField(tag);
      }
    }
    return point.build();
  }

  private static com.google.datastore.v1.Entity user(CodedInputStream in) throws IOException {
    var user = com.google.datastore.v1.Entity.newBuilder();
    for (int tag; (tag = next(in)) != 0; ) {
      String name = USER_FIELDS.get(tag >>> 3);
      if (name == null) {
        in.skipField(tag);
      } else {
        user.putProperties(
            name,
            Value.newBuilder().setStringValue(in.readString()).setExcludeFromIndexes(true).build());
      }
    }
    return user.build();
  }

  /** An entity's key has its path in a message, and a key that is a value has it in groups. */
  private static com.google.datastore.v1.Key key(CodedInputStream in) throws IOException {
    var key = com.google.datastore.v1.Key.newBuilder();
    PartitionId.Builder partition = PartitionId.newBuilder();
    for (int tag; (tag = next(in)) != 0; ) {
      switch (tag >>> 3) {
        case 13 -> {
          String app = in.readString();
          partition.setProjectId(app.substring(app.indexOf('~') + 1));
        }
        case 20 -> partition.setNamespaceId(in.readString());
        case 23 -> partition.setDatabaseId(in.readString());
        case 14 -> {
          if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP) {
            key.addPath(element(in));
          } else {
            for (CodedInputStream path = in.readBytes().newCodedInput(); next(path) != 0; ) {
              key.addPath(element(path));
            }
          }
        }
        default -> in.skipField(tag);
      }
    }
    return key.setPartitionId(partition).build();
  }

  private static PathElement element(CodedInputStream in) throws IOException {
    PathElement.Builder element = PathElement.newBuilder();
    for (int tag; (tag = next(in)) != 0; ) {
      switch (tag >>> 3) {
        case 2, 15 -> element.setKind(in.readStringRequireUtf8());
        case 3, 16 -> {
          // The incomplete key of an embedded entity has the id 0.
          long id = in.readInt64();
          if (id != 0) {
            element.setId(id);
          }
        }
        case 4, 17 -> element.setName(in.readStringRequireUtf8());
        default -> in.skipField(tag);
      }
    }
    return element.build();
  }
}
