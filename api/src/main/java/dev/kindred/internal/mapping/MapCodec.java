package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.Limits;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map, stored as an embedded entity whose property names are the keys. */
final class MapCodec extends Codec {
  private final Codec keys;
  private final Codec values;
  private final Supplier<Map<Object, @Nullable Object>> factory;
  private final boolean numericKeys;

  MapCodec(Codec keys, Codec values, Supplier<Map<Object, @Nullable Object>> factory) {
    this.keys = keys;
    this.values = values;
    this.factory = factory;
    this.numericKeys = keys.storedType() == ValueType.LONG;
    if (!numericKeys && keys.storedType() != ValueType.STRING) {
      throw new Misfit("is a map whose keys are not stored as strings or longs");
    }
  }

  @Override
  Object save(Object value, Saving saving) {
    saving.spend(2 * ((Map<?, ?>) value).size());
    Entity.Builder saved = Access.MODEL.embeddedMap();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
      Object name = keys.saveNullable(entry.getKey(), saving);
      if (name == null) {
        throw new Misfit("is a map with a null key");
      }
      saved.set(propertyName(name.toString()), values.saveNullable(entry.getValue(), saving));
    }
    Entity entity = saved.build();
    if (entity.size() != ((Map<?, ?>) value).size()) {
      throw new Misfit("is a map with two keys that are stored alike");
    }
    return entity;
  }

  private static String propertyName(String key) {
    int bytes = Text.utf8Length(key);
    if (bytes <= 0 || bytes > Limits.NAME_BYTES || Text.isReserved(key)) {
      throw new Misfit(
          "is a map with a key that cannot name a property: empty, malformed, of the form __x__ or over "
              + Limits.NAME_BYTES
              + " bytes. Use a list of records for such keys");
    }
    return key;
  }

  @Override
  Object load(Object stored, Loading loading) {
    if (!(stored instanceof Entity entity)) {
      throw Misfit.type(stored, ValueType.ENTITY);
    }
    Map<Object, @Nullable Object> loaded = factory.get();
    for (int i = 0; i < entity.size(); i++) {
      String name = EntityLayout.nameAt(entity, i);
      int before = loading.count();
      loaded.put(
          keys.load(numericKeys ? number(name) : name, loading),
          values.loadNullable(EntityLayout.valueAt(entity, i), loading));
      loading.nest(before, "*"); // a map's keys are data, which errors leave out
    }
    return loaded;
  }

  /** The stored keys in the order of a map, which its embedded entity cannot keep. */
  List<@Nullable Object> order(Map<?, ?> map) {
    return map.keySet().stream().map(key -> keys.saveNullable(key, new Saving())).toList();
  }

  /** Brings a loaded map into an {@link #order}, which older code may have left out of date. */
  void reorder(Map<Object, @Nullable Object> map, List<?> order, Loading loading) {
    for (Object stored : order) {
      try {
        Object key = keys.loadNullable(stored, loading);
        if (key != null && map.containsKey(key)) {
          map.put(key, map.remove(key));
        }
      } catch (Misfit ignored) {
        // The map has no such key either.
      }
    }
  }

  private static Object number(String name) {
    try {
      return Long.valueOf(name);
    } catch (NumberFormatException e) {
      throw new Misfit("is a map with a key that is no number");
    }
  }

  @Override
  Object ofAbsent() {
    return factory.get();
  }

  @Override
  ValueType storedType() {
    return ValueType.ENTITY;
  }

  @Override
  Codec contents() {
    return values;
  }

  @Override
  @Nullable Object keep(@Nullable Object saved, @Nullable Object stored) {
    if (!(saved instanceof Entity fresh && stored instanceof Entity old)) {
      return saved;
    }
    Entity.Builder kept = fresh.toBuilder();
    for (String name : fresh.names()) {
      kept.set(name, values.keep(fresh.get(name), Values.withMarkInside(old, name)));
    }
    return kept.build();
  }

  @Override
  boolean dropsFrom(@Nullable Object stored) {
    return stored instanceof Entity entity
        && entity.names().stream().map(entity::get).anyMatch(values::dropsFrom);
  }

  @Override
  @Nullable Object identity(@Nullable Object stored) {
    if (!(stored instanceof Entity entity)) {
      return stored;
    }
    Map<String, @Nullable Object> identity = new HashMap<>();
    entity.names().forEach(name -> identity.put(name, values.identity(entity.get(name))));
    return identity;
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    if (path.isEmpty()) {
      targets.add(new Target(this, indexed));
      return;
    }
    // A key may itself hold dots, so each of them may be where it ends.
    int before = targets.size();
    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
      values.resolve(path.substring(dot + 1), indexed, targets);
    }
    if (targets.size() == before) {
      values.resolve("", indexed, targets);
    }
  }
}
