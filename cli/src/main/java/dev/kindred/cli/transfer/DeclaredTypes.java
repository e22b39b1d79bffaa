package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.ValueType;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows to the types that the store's indexes declare. A file cannot say whether 5 is a long
 * or a double, and a value of the wrong type would be stored where no query finds it.
 */
final class DeclaredTypes {
  private DeclaredTypes() {}

  /** The entity with its numbers converted where nothing is lost. Any other misfit is refused. */
  static Entity conform(Entity entity, Catalog catalog) {
    Entity conformed = entity;
    for (Map.Entry<String, ValueType> typed : catalog.types(KindName.of(entity.key())).entrySet()) {
      conformed = conform(conformed, typed.getKey(), typed);
    }
    return conformed;
  }

  private static Entity conform(Entity entity, String path, Map.Entry<String, ValueType> typed) {
    Entity.Builder changed = entity.toBuilder();
    for (String name : entity.names()) {
      if (path.equals(name)) {
        changed.set(name, map(entity.get(name), value -> convert(value, typed)));
      } else if (path.startsWith(name + ".")) {
        String rest = path.substring(name.length() + 1);
        changed.set(
            name,
            map(
                entity.get(name),
                value -> value instanceof Entity inner ? conform(inner, rest, typed) : value));
      }
    }
    return changed.build();
  }

  private static @Nullable Object map(@Nullable Object value, UnaryOperator<Object> change) {
    if (value instanceof List<?> list) {
      return list.stream().map(element -> map(element, change)).toList();
    }
    return value == null ? null : change.apply(value);
  }

  private static Object convert(Object value, Map.Entry<String, ValueType> typed) {
    ValueType type = typed.getValue();
    Object converted = type.convert(value);
    if (converted != null) {
      return converted;
    }
    throw new InvalidInputException(
        typed.getKey()
            + " is a "
            + ValueType.of(value)
            + ", but an index of the store types it "
            + type);
  }
}
