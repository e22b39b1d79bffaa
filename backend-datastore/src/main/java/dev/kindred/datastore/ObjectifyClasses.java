package dev.kindred.datastore;

import com.google.common.reflect.TypeToken;
import com.googlecode.objectify.annotation.IgnoreSave;
import com.googlecode.objectify.annotation.Index;
import com.googlecode.objectify.annotation.Subclass;
import com.googlecode.objectify.annotation.Unindex;
import com.googlecode.objectify.condition.Always;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the members of classes, and Objectify's annotations on them. */
final class ObjectifyClasses {
  private ObjectifyClasses() {}

  static boolean isIndexedSubclass(Class<?> type) {
    Subclass subclass = type.getAnnotation(Subclass.class);
    return subclass != null && subclass.index();
  }

  static boolean isConditional(Field field) {
    IgnoreSave ignoreSave = field.getAnnotation(IgnoreSave.class);
    return hasIndexCondition(field) || (ignoreSave != null && isConditional(ignoreSave.value()));
  }

  static boolean hasIndexCondition(Field field) {
    Index index = field.getAnnotation(Index.class);
    Unindex unindex = field.getAnnotation(Unindex.class);
    return (index != null && isConditional(index.value()))
        || (unindex != null && isConditional(unindex.value()));
  }

  static boolean isConditional(Class<?>[] conditions) {
    return conditions.length > 0 && !List.of(conditions).contains(Always.class);
  }

  static boolean isMarked(AnnotatedElement element) {
    return element.isAnnotationPresent(Index.class) || element.isAnnotationPresent(Unindex.class);
  }

  /** The component of an array, or the arguments of a generic type. */
  static Stream<Type> contents(Type type) {
    TypeToken<?> component = TypeToken.of(type).getComponentType();
    return type instanceof ParameterizedType generic
        ? Stream.of(generic.getActualTypeArguments())
        : Stream.ofNullable(component == null ? null : component.getType());
  }

  static List<Field> fields(Class<?> type) {
    return lineage(type).stream()
        .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .toList();
  }

  /** A class and its superclasses, from the top down. */
  static List<Class<?>> lineage(Class<?> type) {
    List<Class<?>> lineage = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      lineage.add(0, owner);
    }
    return lineage;
  }
}
