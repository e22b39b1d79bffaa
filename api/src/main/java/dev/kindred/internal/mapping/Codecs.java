package dev.kindred.internal.mapping;

import dev.kindred.Converter;
import dev.kindred.Decimal;
import dev.kindred.MappingProfile;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the codec of each type that one mapped class reaches. Not thread-safe. */
final class Codecs {
  private static final int MAX_DEPTH = 50;

  private record Use(JavaType type, boolean indexed) {}

  final MappingProfile profile;
  private final Map<Use, ObjectCodec> objects = new HashMap<>();
  private int depth;

  Codecs(MappingProfile profile) {
    this.profile = profile;
  }

  /** The codec of a field. Throws {@link Misfit} if its type cannot be mapped. */
  Codec of(Field field, JavaType type, boolean indexed) {
    Optional<Converter<?, ?>> converter = profile.converter(field);
    Decimal decimal = field.getAnnotation(Decimal.class);
    if (decimal != null) {
      return decimal(type, new DecimalCodec(decimal.scale()));
    } else if (converter.isPresent()) {
      return converted(type, converter.get(), indexed);
    }
    // A field keeps the order of such a map in a property beside its own.
    return type.raw() == LinkedHashMap.class && profile.converter(type.raw()).isEmpty()
        ? map(type, indexed)
        : of(type, indexed);
  }

  private static Codec decimal(JavaType type, DecimalCodec codec) {
    if (type.raw() == BigDecimal.class) {
      return codec;
    } else if (type.raw() == Optional.class) {
      return new OptionalCodec(decimal(type.argument(0), codec));
    } else if (Collection.class.isAssignableFrom(type.raw())) {
      return new ListCodec(decimal(type.argument(0), codec), collector(type));
    }
    throw new Misfit("is marked @Decimal, so it must hold a BigDecimal");
  }

  private Codec map(JavaType type, boolean indexed) {
    var factory = mapFactory(type);
    return new MapCodec(of(type.argument(0), indexed), of(type.argument(1), indexed), factory);
  }

  Codec of(JavaType type, boolean indexed) {
    if (++depth > MAX_DEPTH) {
      throw new Misfit("has a type that nests without end");
    }
    Codec codec =
        profile
            .converter(type.boxed())
            .map(converter -> converted(type, converter, indexed))
            .orElseGet(() -> builtIn(type, indexed));
    depth--;
    return codec;
  }

  private Codec converted(JavaType type, Converter<?, ?> converter, boolean indexed) {
    Class<?> stored = converter.storedType();
    return new ConvertedCodec(
        type.boxed(),
        converter,
        stored == Object.class ? ScalarCodec.ANY : builtIn(JavaType.of(stored), indexed));
  }

  private Codec builtIn(JavaType type, boolean indexed) {
    Class<?> raw = type.boxed();
    Codec scalar = ScalarCodec.find(raw);
    if (scalar != null) {
      return scalar;
    } else if (raw.isEnum()) {
      return new EnumCodec(raw, profile);
    } else if (raw == Object.class) {
      return new DynamicCodec();
    } else if (raw == LinkedHashMap.class) {
      throw new Misfit(
          "holds a LinkedHashMap inside another value, where its order would be lost. Declare it as a Map, or as a field of a record");
    } else if (raw == Optional.class) {
      return new OptionalCodec(of(type.argument(0), indexed));
    } else if (raw.isArray() || Collection.class.isAssignableFrom(raw)) {
      var collect = collector(type);
      return new ListCodec(of(type.argument(0), indexed), collect);
    } else if (Map.class.isAssignableFrom(raw)) {
      return map(type, indexed);
    } else if (Members.belongsToJdk(raw)) {
      throw unsupported(raw);
    }
    Use use = new Use(type, indexed);
    ObjectCodec codec = objects.get(use);
    if (codec == null) {
      codec = new ObjectCodec(profile.subtypeProperty());
      objects.put(use, codec); // first, since its fields may lead back to it
      codec.define(type, indexed, false, this);
    }
    return codec;
  }

  @SuppressWarnings({"unchecked", "rawtypes", "JdkObsolete"})
  private static Function<List<@Nullable Object>, Object> collector(JavaType type) {
    Class<?> raw = type.raw();
    Class element = type.argument(0).raw();
    if (raw.isArray()) {
      return list -> {
        Object array = Array.newInstance(element, list.size());
        for (int i = 0; i < list.size(); i++) {
          Array.set(array, i, list.get(i));
        }
        return array;
      };
    } else if (raw.isAssignableFrom(ArrayList.class)) {
      return list -> list;
    } else if (raw.isAssignableFrom(LinkedHashSet.class)) {
      return LinkedHashSet::new;
    } else if (raw.isAssignableFrom(TreeSet.class) && isComparable(type.argument(0))) {
      return TreeSet::new;
    } else if (raw.isAssignableFrom(LinkedList.class)) {
      return LinkedList::new;
    } else if (raw == ArrayDeque.class) {
      return ArrayDeque::new;
    } else if (raw == EnumSet.class) {
      return list -> list.isEmpty() ? EnumSet.noneOf(element) : EnumSet.copyOf((List) list);
    }
    throw unsupported(raw);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static Supplier<Map<Object, @Nullable Object>> mapFactory(JavaType type) {
    Class<?> raw = type.raw();
    if (raw.isAssignableFrom(LinkedHashMap.class)) {
      return LinkedHashMap::new;
    } else if (raw.isAssignableFrom(TreeMap.class) && isComparable(type.argument(0))) {
      return TreeMap::new;
    } else if (raw == EnumMap.class) {
      return () -> new EnumMap(type.argument(0).raw());
    }
    throw unsupported(raw);
  }

  private static boolean isComparable(JavaType type) {
    return Comparable.class.isAssignableFrom(type.raw());
  }

  private static Misfit unsupported(Class<?> type) {
    return new Misfit(
        "holds a "
            + type.getName()
            + ", which has no stored form. Give it a Converter, or mark it @NotStored");
  }
}
