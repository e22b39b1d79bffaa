package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Values;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives numbers the types that indexes declare, where nothing is lost. */
final class DeclaredTypes {
  private DeclaredTypes() {}

  /** A value that cannot be converted stays, for the library's check of types to refuse. */
  static Entity convert(Entity entity, Map<String, ValueType> types) {
    Entity converted = entity;
    for (Map.Entry<String, ValueType> typed : types.entrySet()) {
      converted = convert(converted, typed.getKey(), typed.getValue());
    }
    return converted;
  }

  private static Entity convert(Entity entity, String path, ValueType type) {
    Entity.Builder changed = entity.toBuilder();
    for (String name : entity.names()) {
      if (path.equals(name)) {
        changed.set(name, convertValue(entity.get(name), type));
      } else if (path.startsWith(name + ".")) {
        String rest = path.substring(name.length() + 1);
        changed.set(
            name, Values.mapEmbedded(entity.get(name), inner -> convert(inner, rest, type)));
      }
    }
    return changed.build();
  }

  private static @Nullable Object convertValue(@Nullable Object value, ValueType type) {
    if (value instanceof List<?> list) {
      return list.stream().map(element -> convertValue(element, type)).toList();
    }
    return value == null ? null : Objects.requireNonNullElse(type.convert(value), value);
  }
}
