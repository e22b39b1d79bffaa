package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.ValueType;
import dev.kindred.spi.support.ValueList;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A value declared as {@code Object}: one that an entity can hold, or a list or a map of such. */
final class DynamicCodec extends Codec {
  private final Codec maps =
      new MapCodec(requireNonNull(ScalarCodec.find(String.class)), this, LinkedHashMap::new);

  @Override
  @Nullable Object save(Object value, Saving saving) {
    if (value instanceof Map<?, ?> map
        && map.keySet().stream().allMatch(String.class::isInstance)) {
      saving.enter();
      Object saved = maps.save(map, saving);
      saving.leave();
      return saved;
    } else if (value instanceof List<?> list
        && list.stream().noneMatch(Collection.class::isInstance)) {
      saving.spend(list.size());
      return list.stream().map(element -> saveNullable(element, saving)).toList();
    } else if (!Values.isValue(value) || value instanceof Collection || value instanceof Entity) {
      throw new Misfit(
          "holds a "
              + value.getClass().getName()
              + " as an Object, which would not load as it was. Use plain values, lists of them and maps with string keys, or declare its type");
    }
    return value;
  }

  @Override
  Object load(Object stored, Loading loading) {
    if (stored instanceof ValueList list) {
      return list.stream()
          .map(element -> loadNullable(element, loading))
          .collect(Collectors.toCollection(ArrayList::new));
    }
    return stored instanceof Entity ? maps.load(stored, loading) : stored;
  }

  @Override
  @Nullable ValueType storedType() {
    return null;
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    ScalarCodec.ANY.resolve(path, indexed, targets);
  }
}
