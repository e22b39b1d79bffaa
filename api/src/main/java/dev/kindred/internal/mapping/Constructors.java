package dev.kindred.internal.mapping;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the constructor that loads a class, and finds the field that each parameter sets. */
final class Constructors {
  /**
   * @param fields one for each parameter
   * @param guessed whether they were matched by type and order, for lack of names
   */
  record Choice(Constructor<?> constructor, List<Field> fields, boolean guessed) {}

  private Constructors() {}

  /**
   * A record's canonical constructor, or Kotlin's primary one; else the one without parameters;
   * else the longest whose parameters are all fields.
   */
  static Choice choose(Class<?> type, List<Field> fields, @Nullable KotlinClass kotlin) {
    List<String> preferred =
        type.isRecord()
            ? fields.stream().map(Field::getName).toList()
            : kotlin == null || kotlin.parameters() == null
                ? List.of()
                : kotlin.parameters().stream().map(KotlinClass.Parameter::name).toList();
    List<Constructor<?>> longestFirst =
        Stream.of(type.getDeclaredConstructors())
            .filter(constructor -> !constructor.isSynthetic())
            .sorted(
                Comparator.<Constructor<?>>comparingInt(each -> -each.getParameterCount())
                    .thenComparing(Constructor::toString))
            .toList();
    return Stream.<Function<Constructor<?>, Optional<Choice>>>of(
            each -> byNames(each, preferred, fields),
            each -> byNames(each, List.of(), fields),
            each ->
                names(each)
                    .map(names -> byNames(each, names, fields))
                    .orElseGet(() -> byTypes(each, fields)))
        .flatMap(match -> longestFirst.stream().map(match).flatMap(Optional::stream))
        .findFirst()
        .orElseThrow(
            () ->
                new Misfit(
                    "needs "
                        + type.getName()
                        + " to be a record, or a static class with a constructor whose parameters, if any, are its fields."
                        + " Compile with -parameters to have them matched by name"));
  }

  private static Optional<List<String>> names(Constructor<?> constructor) {
    Annotation listed = Members.annotation(constructor, "java.beans.ConstructorProperties");
    if (listed != null) {
      return Optional.of(List.of((String[]) Members.call(listed, "value")));
    }
    List<Parameter> parameters = List.of(constructor.getParameters());
    return parameters.stream().allMatch(Parameter::isNamePresent)
        ? Optional.of(parameters.stream().map(Parameter::getName).toList())
        : Optional.empty();
  }

  private static Optional<Choice> byNames(
      Constructor<?> constructor, List<String> names, List<Field> fields) {
    List<Field> named =
        names.stream()
            .flatMap(name -> fields.stream().filter(field -> field.getName().equals(name)).limit(1))
            .toList();
    return named.size() == names.size()
            && named.stream()
                .map(Field::getType)
                .toList()
                .equals(List.of(constructor.getParameterTypes()))
        ? Optional.of(new Choice(constructor, named, false))
        : Optional.empty();
  }

  /** The parameters of one type are the fields of that type, or the final ones, in their order. */
  private static Optional<Choice> byTypes(Constructor<?> constructor, List<Field> fields) {
    List<Class<?>> types = List.of(constructor.getParameterTypes());
    List<Field> matched = new ArrayList<>();
    for (Class<?> type : types) {
      List<Field> alike = fields.stream().filter(field -> field.getType() == type).toList();
      int wanted = Collections.frequency(types, type);
      if (alike.size() != wanted) {
        alike = alike.stream().filter(field -> Modifier.isFinal(field.getModifiers())).toList();
      }
      if (alike.size() != wanted) {
        return Optional.empty();
      }
      matched.add(alike.get(Collections.frequency(types.subList(0, matched.size()), type)));
    }
    return Optional.of(new Choice(constructor, matched, true));
  }
}
