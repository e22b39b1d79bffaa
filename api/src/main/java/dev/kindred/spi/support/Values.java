package dev.kindred.spi.support;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Brings plain Java values into the forms that {@link ValueType} lists, and finds them by path. */
public final class Values {
  private static final long FIRST_SECOND = Instant.parse("0001-01-01T00:00:00Z").getEpochSecond();
  private static final long LAST_SECOND = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

  private static final int FEW_NAMES = 16;
  private static final ValueList NO_VALUES = new ValueList(new Object[0]);

  private Values() {}

  /** The value as an entity holds it; {@code property} names it in errors. */
  public static @Nullable Object normalize(@Nullable Object value, String property) {
    if (value == null
        || value instanceof String
        || value instanceof Long
        || value instanceof Double
        || value instanceof Boolean) {
      return value;
    } else if (value instanceof Instant instant) {
      if (instant.getEpochSecond() < FIRST_SECOND || instant.getEpochSecond() > LAST_SECOND) {
        throw invalid(property, "is a timestamp outside the years 1 to 9999");
      }
      return instant.getNano() % 1000 == 0 ? instant : instant.minusNanos(instant.getNano() % 1000);
    }
    return normalizeOther(value, property);
  }

  /** Whether {@link #normalize} takes values of this one's class. */
  public static boolean isValue(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Long
        || value instanceof Double
        || value instanceof Boolean
        || value instanceof Instant
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte
        || value instanceof Float
        || value instanceof Key
        || value instanceof Entity
        || value instanceof Blob
        || value instanceof byte[]
        || value instanceof GeoPoint
        || value instanceof Collection;
  }

  private static Object normalizeOther(Object value, String property) {
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    } else if (value instanceof ValueList
        || value instanceof Entity
        || value instanceof Blob
        || value instanceof GeoPoint) {
      return value;
    } else if (value instanceof Key key) {
      return key.requireComplete();
    } else if (value instanceof Float number) {
      return number.doubleValue();
    } else if (value instanceof byte[] bytes) {
      return Blob.of(bytes);
    } else if (value instanceof Collection<?> collection) {
      Object[] given = collection.toArray();
      @Nullable Object[] elements = new Object[given.length];
      for (int i = 0; i < given.length; i++) {
        Object element = given[i];
        if (!(element instanceof String) && element instanceof Collection) {
          throw invalid(
              property,
              "has a list directly inside a list. Wrap the inner list in an embedded entity.");
        }
        elements[i] = normalize(element, property);
      }
      return new ValueList(elements);
    }
    throw invalid(
        property,
        "is a "
            + value.getClass().getName()
            + ". Use null, a boolean, long, double, String, byte[], Instant, Key, GeoPoint, List or Entity.");
  }

  /**
   * What an index holds of an entity for one path: a single value, or a {@link ValueList} of any
   * number of them. A dotted path reaches into embedded entities; those are not values themselves.
   */
  public static @Nullable Object indexed(Entity entity, String path) {
    if (path.indexOf('.') < 0) {
      int position = EntityLayout.of(entity).positionOf(path);
      Object value = position < 0 ? NO_VALUES : EntityLayout.valueAt(entity, position);
      if (position < 0 && path.equals(Query.KEY)) {
        return entity.key();
      } else if (value instanceof ValueList list
          ? list.size() != 1 && !holdsEntity(list)
          : !(value instanceof Entity)) {
        return value;
      }
    }
    List<@Nullable Object> found = at(entity, path);
    if (found.size() == 1 && !(found.get(0) instanceof Entity)) {
      return found.get(0);
    }
    found.removeIf(Entity.class::isInstance);
    return found.size() == 1 ? found.get(0) : new ValueList(found.toArray());
  }

  /** What a projection of a path holds, and a sum reads; null also if there is nothing. */
  public static @Nullable Object projected(Entity entity, String path) {
    if (entity.has(path)) {
      return entity.get(path);
    }
    List<@Nullable Object> values = at(entity, path);
    return values.isEmpty()
        ? null
        : values.size() == 1 && !crossesList(entity, path) ? values.get(0) : values;
  }

  /** Whether a list lies on the path, so that even one value comes back as a list. */
  private static boolean crossesList(Entity entity, String path) {
    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
      Object outer = entity.get(path.substring(0, dot));
      if (outer instanceof ValueList
          || (outer instanceof Entity embedded && crossesList(embedded, path.substring(dot + 1)))) {
        return true;
      }
    }
    return entity.get(path) instanceof ValueList;
  }

  private static boolean holdsEntity(ValueList list) {
    for (int i = 0; i < list.size(); i++) {
      if (list.get(i) instanceof Entity) {
        return true;
      }
    }
    return false;
  }

  /** Every value at a dotted path, with lists flattened. The result is the caller's to change. */
  public static List<@Nullable Object> at(Entity entity, String path) {
    List<@Nullable Object> found = new ArrayList<>(2);
    if (path.indexOf('.') >= 0) {
      collect(entity, path, 0, found);
    } else if (entity.has(path)) {
      found.addAll(elements(entity.get(path)));
    }
    return found;
  }

  private static void collect(Entity entity, String path, int from, List<@Nullable Object> found) {
    int start = found.size();
    for (int end = stepEnd(path, from); end >= 0; end = stepEnd(path, end + 1)) {
      int position = positionOf(entity, path, from, end);
      if (position < 0) {
        continue;
      }
      Object value = EntityLayout.valueAt(entity, position);
      if (end == path.length() && value instanceof ValueList list) {
        found.addAll(start, list);
      } else if (end == path.length()) {
        found.add(start, value);
      } else if (value instanceof Entity embedded) {
        collect(embedded, path, end + 1, found);
      } else if (value instanceof ValueList list) {
        for (int j = 0; j < list.size(); j++) {
          if (list.get(j) instanceof Entity embedded) {
            collect(embedded, path, end + 1, found);
          }
        }
      }
    }
  }

  /** Where the next part of a dotted path ends, or -1 past the last. A name may span several. */
  public static int stepEnd(String path, int from) {
    int dot = path.indexOf('.', from);
    return from > path.length() ? -1 : dot < 0 ? path.length() : dot;
  }

  /** The position of the property that a piece of a path names. Few names need no substring. */
  public static int positionOf(Entity entity, String path, int from, int end) {
    if (entity.size() > FEW_NAMES) {
      return EntityLayout.of(entity).positionOf(path.substring(from, end));
    }
    for (int i = 0; i < entity.size(); i++) {
      if (EntityLayout.nameAt(entity, i).length() == end - from
          && path.startsWith(EntityLayout.nameAt(entity, i), from)) {
        return i;
      }
    }
    return -1;
  }

  /** The elements of a list, or else the value alone. */
  public static List<@Nullable Object> elements(@Nullable Object value) {
    return value instanceof ValueList list ? list : Collections.singletonList(value);
  }

  /** Applies a function to an embedded entity, or to each one in a list. */
  public static @Nullable Object mapEmbedded(
      @Nullable Object value, UnaryOperator<Entity> function) {
    if (value instanceof Entity entity) {
      return function.apply(entity);
    }
    if (value instanceof ValueList list) {
      @Nullable Object[] mapped = new Object[list.size()];
      for (int i = 0; i < mapped.length; i++) {
        mapped[i] = mapEmbedded(list.get(i), function);
      }
      return new ValueList(mapped);
    }
    return value;
  }

  /**
   * A property's value. If it is marked unindexed, the entities in it carry that mark themselves.
   */
  public static @Nullable Object withMarkInside(Entity owner, String name) {
    return owner.isUnindexed(name)
        ? mapEmbedded(owner.get(name), Values::markAll)
        : owner.get(name);
  }

  private static Entity markAll(Entity entity) {
    Entity.Builder marked = entity.toBuilder();
    entity.names().forEach(name -> marked.setUnindexed(name, entity.get(name)));
    return marked.build();
  }

  /** Microseconds since 1970. */
  public static long toMicros(Instant instant) {
    return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
  }

  private static InvalidInputException invalid(String property, String problem) {
    return new InvalidInputException(
        "The value "
            + (property.startsWith("of ") ? "" : "of property ")
            + property
            + " "
            + problem);
  }

  /** Roughly how many bytes a value takes. It is quick, as text counts by its length. */
  public static int weight(@Nullable Object value) {
    int weight = 8;
    if (value instanceof String text) {
      weight += text.length();
    } else if (value instanceof Blob blob) {
      weight += blob.size();
    } else if (value instanceof ValueList list) {
      for (int i = 0; i < list.size(); i++) {
        weight += weight(list.get(i));
      }
    } else if (value instanceof Entity entity) {
      for (int i = 0; i < entity.size(); i++) {
        weight += weight(EntityLayout.valueAt(entity, i));
      }
    }
    return weight;
  }
}
