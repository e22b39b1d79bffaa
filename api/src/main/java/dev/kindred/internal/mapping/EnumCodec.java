package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.MappingProfile;
import dev.kindred.ValueType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An enum, stored as the name of its constant. */
final class EnumCodec extends Codec {
  private final Class<?> type;
  private final String[] names;
  private final Map<String, Object> constants = new HashMap<>();
  private final List<String> formerNames = new ArrayList<>();

  EnumCodec(Class<?> type, MappingProfile profile) {
    this.type = type;
    Object[] all = type.getEnumConstants();
    Map<String, Field> fields =
        Stream.of(type.getFields())
            .filter(Field::isEnumConstant)
            .collect(Collectors.toMap(Field::getName, field -> field));
    names = new String[all.length];
    for (int i = 0; i < all.length; i++) {
      Field field = requireNonNull(fields.get(((Enum<?>) all[i]).name()));
      names[i] = profile.propertyName(field);
      addName(names[i], all[i]);
      for (String former : profile.formerNames(field)) {
        addName(former, all[i]);
        formerNames.add(former);
      }
    }
    // A constant may have been stored before it was given another name.
    for (Object constant : all) {
      if (constants.putIfAbsent(((Enum<?>) constant).name(), constant) == null) {
        formerNames.add(((Enum<?>) constant).name());
      }
    }
  }

  private void addName(String name, Object constant) {
    if (constants.put(name, constant) != null) {
      throw new Misfit(
          "holds a " + type.getSimpleName() + ", two of whose constants are named " + name);
    }
  }

  /** Whether the stored names sort as the constants do. */
  boolean sortsAsDeclared() {
    return IntStream.range(1, names.length).allMatch(i -> names[i - 1].compareTo(names[i]) < 0);
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // only the name is stored
  Object save(Object value, Saving saving) {
    return names[((Enum<?>) value).ordinal()];
  }

  @Override
  Object load(Object stored, Loading loading) {
    Object constant = constants.get(stored);
    if (constant == null) {
      throw stored instanceof String
          ? new Misfit("holds a value that is no " + type.getSimpleName())
          : Misfit.type(stored, ValueType.STRING);
    }
    return constant;
  }

  @Override
  ValueType storedType() {
    return ValueType.STRING;
  }

  @Override
  List<String> formerForms() {
    return formerNames;
  }

  @Override
  Object operand(Object operand) {
    Object constant = constants.getOrDefault(operand, operand);
    if (type.isInstance(constant)) {
      return save(constant, new Saving());
    } else if (operand instanceof String) {
      return operand;
    }
    throw Misfit.operand(type, operand);
  }
}
