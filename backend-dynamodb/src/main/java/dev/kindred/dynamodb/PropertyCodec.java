package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createB;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createBool;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createL;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createM;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createNul;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import dev.kindred.spi.support.EntityLayout;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * Properties as attributes. A value whose type DynamoDB lacks is a string that starts with a tilde
 * and a letter. Doubles are among those: DynamoDB's numbers lose NaN, -0.0 and the extremes.
 */
final class PropertyCodec {
  private static final AttributeValue NULL = createNul(true);
  private static final AttributeValue TRUE = createBool(true);
  private static final AttributeValue FALSE = createBool(false);

  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("'~t'uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private PropertyCodec() {}

  /** A new map of the entity's properties and marks, with room for the library's attributes. */
  static Map<String, AttributeValue> encode(Entity entity) {
    Map<String, AttributeValue> attributes = new HashMap<>((entity.size() + 8) * 4 / 3);
    List<String> marked = new ArrayList<>();
    for (int i = 0; i < entity.size(); i++) {
      String name = EntityLayout.nameAt(entity, i);
      attributes.put(attribute(name), encodeValue(EntityLayout.valueAt(entity, i)));
      if (EntityLayout.isUnindexedAt(entity, i)) {
        marked.add(name);
      }
    }
    if (!marked.isEmpty()) {
      attributes.put(Item.UNINDEXED, createSs(marked));
    }
    return attributes;
  }

  /** The attribute that holds a property. */
  static String attribute(String property) {
    return property.startsWith("_") ? "_" + property : property;
  }

  static AttributeValue encodeValue(@Nullable Object value) {
    if (value == null) {
      return NULL;
    }
    return switch (ValueType.of(value)) {
      case NULL -> NULL;
      case STRING -> createS(((String) value).startsWith("~") ? "~s" + value : (String) value);
      case LONG -> createN(value.toString());
      case BOOLEAN -> (Boolean) value ? TRUE : FALSE;
      case DOUBLE -> createS("~d" + value);
      case TIMESTAMP -> createS(TIMESTAMP.format(((Instant) value).atOffset(ZoneOffset.UTC)));
      case KEY -> createS("~k" + value);
      case GEO_POINT ->
          createS("~g" + ((GeoPoint) value).latitude() + "," + ((GeoPoint) value).longitude());
      case BYTES -> createB(SdkBytes.fromByteArrayUnsafe(((Blob) value).toByteArray()));
      case LIST -> encodeList((List<?>) value);
      case ENTITY -> encodeEmbedded((Entity) value);
    };
  }

  private static AttributeValue encodeList(List<?> list) {
    List<AttributeValue> elements = new ArrayList<>(list.size());
    for (int i = 0; i < list.size(); i++) {
      elements.add(encodeValue(list.get(i)));
    }
    return createL(elements);
  }

  private static AttributeValue encodeEmbedded(Entity embedded) {
    Map<String, AttributeValue> attributes = encode(embedded);
    if (embedded.hasKey()) {
      attributes.put(Item.KEY, createS(embedded.key().toString()));
    }
    return createM(attributes);
  }

  /** The entity in an item that is not chunked. */
  static Entity decode(Key key, Item item) {
    return decode(key, item, key);
  }

  private static Entity decode(@Nullable Key key, Item item, Key owner) {
    List<String> names = new ArrayList<>();
    for (String attribute : item.attributes().keySet()) {
      if (!attribute.startsWith("_") || attribute.startsWith("__")) {
        names.add(attribute.startsWith("_") ? attribute.substring(1) : attribute);
      }
    }
    EntityLayout layout = EntityLayout.of(names, Set.copyOf(item.strings(Item.UNINDEXED)));
    @Nullable Object[] values = new Object[layout.size()];
    for (int i = 0; i < values.length; i++) {
      try {
        values[i] = decodeValue(item.require(attribute(layout.name(i))), owner);
      } catch (IllegalArgumentException
          | IndexOutOfBoundsException
          | DateTimeException
          | InvalidInputException e) {
        // The cause would quote the value.
        throw new StoreException(
            "Attribute "
                + attribute(layout.name(i))
                + " of "
                + owner
                + " is not in a form that Kindred writes. Correct the item, or put the entity again.");
      }
    }
    return layout.entity(key, values);
  }

  private static @Nullable Object decodeValue(AttributeValue value, Key owner) {
    String text = value.s();
    if (text != null) {
      return text.isEmpty() || text.charAt(0) != '~' ? text : decodeTagged(text);
    } else if (value.n() != null) {
      return Long.valueOf(value.n());
    } else if (value.bool() != null) {
      return value.bool();
    } else if (value.hasL()) {
      List<@Nullable Object> elements = new ArrayList<>(value.l().size());
      for (AttributeValue element : value.l()) {
        elements.add(decodeValue(element, owner));
      }
      return elements;
    } else if (value.hasM()) {
      Item embedded = new Item(value.m());
      return decode(embedded.has(Item.KEY) ? embedded.owner() : null, embedded, owner);
    } else if (value.b() != null) {
      return Blob.of(value.b().asByteArrayUnsafe());
    } else if (value.nul() != null) {
      return null;
    }
    throw new IllegalArgumentException("A set");
  }

  private static Object decodeTagged(String text) {
    return switch (text.charAt(1)) {
      case 't' -> LocalDateTime.parse(text, TIMESTAMP).toInstant(ZoneOffset.UTC);
      case 'd' -> Double.valueOf(text.substring(2));
      case 's' -> text.substring(2);
      case 'k' -> Key.parse(text.substring(2));
      case 'g' -> {
        int comma = text.indexOf(',');
        yield new GeoPoint(
            Double.parseDouble(text.substring(2, comma)),
            Double.parseDouble(text.substring(comma + 1)));
      }
      default -> throw new IllegalArgumentException("An unknown tag");
    };
  }
}
