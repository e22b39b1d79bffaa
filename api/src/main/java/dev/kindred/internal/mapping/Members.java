package dev.kindred.internal.mapping;

import static java.lang.invoke.MethodType.methodType;

import dev.kindred.MappingException;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All reflection: finds the members of a class once, and calls them through method handles. */
final class Members {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private interface Unreflect {
    MethodHandle get() throws IllegalAccessException;
  }

  private Members() {}

  static boolean belongsToJdk(Class<?> type) {
    return type.getModule().isNamed() && type.getModule().getName().matches("(java|jdk)\\..*");
  }

  /** The instance fields with their types: a record's in order, a superclass's first. */
  static Map<Field, JavaType> fields(JavaType type) {
    Class<?> raw = type.raw();
    Map<Field, JavaType> fields = new LinkedHashMap<>();
    Class<?> parent = raw.getSuperclass();
    if (parent != null && parent != Object.class && parent != Record.class) {
      fields.putAll(fields(type.resolve(raw.getGenericSuperclass())));
    }
    List<String> order = components(raw).map(RecordComponent::getName).toList();
    Stream.of(raw.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
        .filter(field -> !field.getType().getName().equals("kotlin.Lazy"))
        .sorted(Comparator.comparingInt(field -> order.indexOf(field.getName())))
        .forEach(field -> fields.put(field, type.resolve(field.getGenericType())));
    return fields;
  }

  private static Stream<RecordComponent> components(Class<?> type) {
    return type.isRecord() ? Stream.of(type.getRecordComponents()) : Stream.empty();
  }

  static MethodHandle getter(Field field) {
    return open(field, () -> LOOKUP.unreflectGetter(field))
        .asType(methodType(Object.class, Object.class));
  }

  static MethodHandle setter(Field field) {
    return open(field, () -> LOOKUP.unreflectSetter(field))
        .asType(methodType(void.class, Object.class, Object.class));
  }

  /** The default of a primitive type, or else null. */
  static @Nullable Object zero(Class<?> type) {
    return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  /** Makes an object from an array of arguments. */
  static MethodHandle constructor(Constructor<?> constructor) {
    return spread(open(constructor, () -> LOOKUP.unreflectConstructor(constructor)));
  }

  /** A static method without parameters, to call as a {@link #constructor}. */
  static Optional<MethodHandle> supplier(Class<?> type, String name) {
    return Stream.of(type.getDeclaredMethods())
        .filter(method -> method.getName().equals(name))
        .findAny()
        .map(method -> spread(open(method, () -> LOOKUP.unreflect(method))));
  }

  /** The one instance of a Kotlin {@code object}, to call as a {@link #constructor}. */
  static Optional<MethodHandle> singleton(Class<?> type) {
    return Stream.of(type.getDeclaredFields())
        .filter(field -> field.getName().equals("INSTANCE") && field.getType() == type)
        .filter(field -> fields(JavaType.of(type)).isEmpty())
        .findAny()
        .map(field -> spread(open(field, () -> LOOKUP.unreflectGetter(field))));
  }

  private static MethodHandle spread(MethodHandle handle) {
    return handle
        .asFixedArity()
        .asSpreader(Object[].class, handle.type().parameterCount())
        .asType(methodType(Object.class, Object.class));
  }

  /** An annotation whose class Kindred does not depend on. */
  static @Nullable Annotation annotation(AnnotatedElement element, String name) {
    return Stream.of(element.getDeclaredAnnotations())
        .filter(annotation -> annotation.annotationType().getName().equals(name))
        .findAny()
        .orElse(null);
  }

  /** Calls a public method of a class that Kindred does not depend on. */
  static Object call(Object target, String method) {
    Class<?> type =
        target instanceof Annotation annotation ? annotation.annotationType() : target.getClass();
    try {
      return type.getMethod(method).invoke(target);
    } catch (ReflectiveOperationException e) {
      throw new Misfit("cannot call " + type.getName() + "." + method, e);
    }
  }

  /** The chosen methods, a superclass's first and then by name. Each returns the object or null. */
  static List<MethodHandle> hooks(Class<?> type, Predicate<Method> chosen) {
    List<Method> methods = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      methods.addAll(
          0,
          Stream.of(owner.getDeclaredMethods())
              .filter(method -> !method.isSynthetic() && chosen.test(method))
              .filter(method -> !isOverridden(method, methods))
              .sorted(Comparator.comparing(Method::getName))
              .toList());
    }
    return methods.stream().map(method -> hook(type, method)).toList();
  }

  private static boolean isOverridden(Method method, List<Method> below) {
    return !Modifier.isPrivate(method.getModifiers())
        && below.stream().anyMatch(other -> other.getName().equals(method.getName()));
  }

  private static MethodHandle hook(Class<?> type, Method method) {
    if (method.getParameterCount() > 0
        || Modifier.isStatic(method.getModifiers())
        || (method.getReturnType() != void.class && method.getReturnType() != type)) {
      throw new Misfit(
          "has the hook "
              + method.getName()
              + ", which must be an instance method without parameters that returns void or "
              + type.getSimpleName());
    }
    return open(method, () -> LOOKUP.unreflect(method))
        .asType(methodType(Object.class, Object.class));
  }

  private static MethodHandle open(AccessibleObject member, Unreflect unreflect) {
    try {
      member.setAccessible(true);
      return unreflect.get();
    } catch (IllegalAccessException | InaccessibleObjectException e) {
      throw new Misfit("cannot be reached. Open its package to Kindred", e);
    }
  }

  /** Calls a getter, which cannot fail. */
  static @Nullable Object get(MethodHandle getter, Object owner) {
    try {
      return (Object) getter.invokeExact(owner);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  static void set(MethodHandle setter, Object owner, @Nullable Object value) {
    try {
      setter.invokeExact(owner, value);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  /** Calls a constructor. */
  static Object construct(MethodHandle constructor, @Nullable Object[] arguments) {
    try {
      return (Object) constructor.invokeExact((Object) arguments);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  /** Runs hooks, whose unchecked exceptions reach the caller as they are. */
  static Object run(List<MethodHandle> hooks, Object object) {
    Object current = object;
    for (int i = 0; i < hooks.size(); i++) {
      Object replacement = get(hooks.get(i), current);
      current = replacement == null ? current : replacement;
    }
    return current;
  }

  private static RuntimeException failed(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new MappingException(
            "A constructor or hook threw " + failure.getClass().getName(), failure);
  }
}
