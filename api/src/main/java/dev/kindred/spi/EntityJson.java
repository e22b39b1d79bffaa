package dev.kindred.spi;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entity as one line of JSON that people and SQL can read, and that loses nothing. This is a
 * stored format: number {@value #FORMAT}. It needs {@code jackson-core} on the class path.
 *
 * <pre>{@code
 * {"__format__":1,"__key__":"Order:7","__unindexed__":["note"],"note":"fragile","total":1250,
 *  "weight":{"__double__":"1.5"},"address":{"city":"Oslo"},"tags":["a",null]}
 * }</pre>
 *
 * <p>Null, booleans, longs, strings, lists and embedded entities are plain JSON. Any other value is
 * an object whose one member is named by {@link #tag}. No property can have such a name, so none is
 * escaped. The form survives a store that sorts members and respells numbers. A {@linkplain
 * Entity#isPartial() partial} entity, which no store holds, has {@code "__partial__":true}.
 */
public final class EntityJson {
  /** The number of the format that this release writes and reads. */
  public static final int FORMAT = 1;

  /** The member that holds an entity's key, as {@link Key#toString()} writes it. */
  public static final String KEY = "__key__";

  private static final String FORMAT_MEMBER = "__format__";
  private static final String PARTIAL = "__partial__";
  private static final String UNINDEXED = "__unindexed__";
  private static final String DOUBLE = "__double__";
  private static final String BYTES = "__bytes__";
  private static final String TIMESTAMP = "__timestamp__";
  private static final String REFERENCE = "__ref__";
  private static final String GEO_POINT = "__geo__";

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(256).build())
          .build();

  private EntityJson() {}

  /**
   * The member that holds a value of the type as a string, or null if the type is plain JSON. A
   * double is in decimal (or {@code NaN}, {@code Infinity}, {@code -Infinity}), bytes are in
   * Base64, a timestamp is in RFC 3339, and a geo point is {@code latitude,longitude}.
   */
  public static @Nullable String tag(ValueType type) {
    return switch (type) {
      case DOUBLE -> DOUBLE;
      case BYTES -> BYTES;
      case TIMESTAMP -> TIMESTAMP;
      case KEY -> REFERENCE;
      case GEO_POINT -> GEO_POINT;
      case NULL, BOOLEAN, LONG, STRING, LIST, ENTITY -> null;
    };
  }

  /** The entity, with its key if it has one. The text holds no line feed or carriage return. */
  public static String write(Entity entity) {
    StringWriter text = new StringWriter(256);
    try (JsonGenerator out = JSON.createGenerator(text)) {
      out.writeStartObject();
      out.writeNumberField(FORMAT_MEMBER, FORMAT);
      writeMembers(entity, out);
      out.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void writeMembers(Entity entity, JsonGenerator out) throws IOException {
    if (entity.hasKey()) {
      out.writeStringField(KEY, entity.key().toString());
    }
    if (entity.isPartial()) {
      out.writeBooleanField(PARTIAL, true);
    }
    boolean marked = false;
    for (int i = 0; i < entity.size(); i++) {
      if (EntityLayout.isUnindexedAt(entity, i)) {
        if (!marked) {
          out.writeArrayFieldStart(UNINDEXED);
          marked = true;
        }
        out.writeString(EntityLayout.nameAt(entity, i));
      }
    }
    if (marked) {
      out.writeEndArray();
    }
    for (int i = 0; i < entity.size(); i++) {
      out.writeFieldName(EntityLayout.nameAt(entity, i));
      writeValue(EntityLayout.valueAt(entity, i), out);
    }
  }

  private static void writeValue(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof String text) {
      out.writeString(text);
    } else if (value instanceof Long number) {
      out.writeNumber(number);
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (value instanceof List<?> list) {
      out.writeStartArray();
      for (Object element : list) {
        writeValue(element, out);
      }
      out.writeEndArray();
    } else {
      out.writeStartObject();
      if (value instanceof Entity embedded) {
        writeMembers(embedded, out);
      } else {
        out.writeStringField(tag(ValueType.of(value)), tagged(value));
      }
      out.writeEndObject();
    }
  }

  private static String tagged(Object value) {
    if (value instanceof Blob blob) {
      return Base64.getEncoder().encodeToString(blob.toByteArray());
    }
    return value instanceof GeoPoint point
        ? point.latitude() + "," + point.longitude()
        : value.toString();
  }

  /**
   * Reads what {@link #write} wrote.
   *
   * @throws InvalidInputException if the text is anything else, or is in another format
   */
  public static Entity read(String json) {
    return parse(json, null);
  }

  /** As {@link #read(String)}, for a caller that knows the key: the text's own is skipped. */
  public static Entity read(String json, Key key) {
    return parse(json, key);
  }

  private static Entity parse(String json, @Nullable Key key) {
    try (JsonParser in = JSON.createParser(json)) {
      try {
        expect(in.nextToken() == JsonToken.START_OBJECT, "an object", in);
        Entity entity = readMembers(in, in.nextFieldName(), key, true);
        expect(in.nextToken() == null, "nothing after the object", in);
        return entity;
      } catch (IOException e) {
        throw malformed("well-formed JSON of bounded depth", in, e);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Entity readMembers(
      JsonParser in, @Nullable String first, @Nullable Key known, boolean root) throws IOException {
    Key key = known;
    boolean versioned = !root;
    boolean partial = false;
    Set<String> unindexed = Set.of();
    List<String> names = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    for (String name = first; name != null; name = in.nextFieldName()) {
      JsonToken token = in.nextToken();
      if (name.equals(KEY)) {
        expect(token == JsonToken.VALUE_STRING, "a key as a string", in);
        key = known != null ? known : Key.parse(in.getText());
      } else if (name.equals(UNINDEXED)) {
        unindexed = readNames(in);
      } else if (name.equals(PARTIAL)) {
        expect(token == JsonToken.VALUE_TRUE, "true", in);
        partial = true;
      } else if (root && name.equals(FORMAT_MEMBER)) {
        checkFormat(in);
        versioned = true;
      } else {
        names.add(name);
        values.add(readValue(in));
      }
    }
    expect(versioned, "the member " + FORMAT_MEMBER, in);
    Entity.Builder builder = key == null ? Entity.embedded() : Entity.builder(key);
    for (int i = 0; i < names.size(); i++) {
      builder.set(names.get(i), values.get(i), unindexed.contains(names.get(i)));
    }
    Entity entity = builder.build();
    expect(entity.size() == names.size(), "each property once", in);
    return partial ? Access.MODEL.asPartial(entity) : entity;
  }

  private static void checkFormat(JsonParser in) throws IOException {
    expect(in.currentToken().isNumeric(), "a format number", in);
    long format = readLong(in);
    if (format != FORMAT) {
      throw new InvalidInputException(
          Text.format(
              "The entity's JSON is in format %d, but this release reads format %d. Use the release that wrote it, or a later one.",
              format, FORMAT));
    }
  }

  private static Set<String> readNames(JsonParser in) throws IOException {
    Set<String> names = new HashSet<>();
    expect(in.isExpectedStartArrayToken(), "a list of names", in);
    while (in.nextToken() == JsonToken.VALUE_STRING) {
      names.add(in.getText());
    }
    expect(in.currentToken() == JsonToken.END_ARRAY, "a list of names", in);
    return names;
  }

  private static @Nullable Object readValue(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case VALUE_STRING -> in.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readLong(in);
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case START_OBJECT -> readObject(in);
      case START_ARRAY -> {
        List<@Nullable Object> list = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          list.add(readValue(in));
        }
        yield list;
      }
      default -> null;
    };
  }

  /** Spanner may give 10000 back as 1e+4, so the spelling of a number says nothing of its type. */
  private static long readLong(JsonParser in) throws IOException {
    try {
      return in.currentToken() == JsonToken.VALUE_NUMBER_INT && in.getTextLength() < 19
          ? in.getLongValue()
          : in.getDecimalValue().longValueExact();
    } catch (ArithmeticException | NumberFormatException e) {
      throw malformed("a 64-bit integer, or a double as {\"" + DOUBLE + "\":\"1.5\"}", in, e);
    }
  }

  private static Object readObject(JsonParser in) throws IOException {
    String first = in.nextFieldName();
    if (first == null
        || !Text.isReserved(first)
        || List.of(KEY, PARTIAL, UNINDEXED).contains(first)) {
      return readMembers(in, first, null, false);
    }
    expect(in.nextToken() == JsonToken.VALUE_STRING, "a string after a type's tag", in);
    Object value = untag(first, in);
    expect(in.nextToken() == JsonToken.END_OBJECT, "no other member beside a type's tag", in);
    return value;
  }

  private static Object untag(String tag, JsonParser in) throws IOException {
    String text = in.getText();
    try {
      return switch (tag) {
        case DOUBLE -> Double.valueOf(text);
        case BYTES -> Blob.of(Base64.getDecoder().decode(text));
        case TIMESTAMP -> Instant.parse(text);
        case REFERENCE -> Key.parse(text);
        case GEO_POINT -> {
          String[] degrees = text.split(",", -1);
          expect(degrees.length == 2, "latitude,longitude", in);
          yield new GeoPoint(Double.parseDouble(degrees[0]), Double.parseDouble(degrees[1]));
        }
        default -> throw malformed("a type's tag of format " + FORMAT, in, null);
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw malformed("the text of a " + tag, in, e);
    }
  }

  private static void expect(boolean holds, String what, JsonParser in) {
    if (!holds) {
      throw malformed(what, in, null);
    }
  }

  private static InvalidInputException malformed(
      String expected, JsonParser in, @Nullable Exception cause) {
    String path = in.getParsingContext().pathAsPointer().toString();
    return new InvalidInputException(
        "Malformed entity JSON: expected "
            + expected
            + (path.isEmpty() ? "" : " at " + Text.abbreviate(path))
            + ", near character "
            + in.currentLocation().getCharOffset(),
        cause);
  }
}
