package dev.kindred.system.release;

import com.google.common.reflect.ClassPath;
import com.google.common.reflect.TypeToken;
import dev.kindred.spi.Backend;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what a type promises its users, in lines that must all stay true in later releases. */
final class PublicApi {
  /** What backend authors use may change, except for the types that the user docs name. */
  private static final Pattern NOT_FOR_USERS =
      Pattern.compile(
          "dev\\.kindred\\.(internal|conformance|cli|system|spi(?!\\.(Backend|StoreModule|EntityJson|EntityCodec)\\b))\\b");

  /** Interfaces that only Kindred implements, which may therefore gain methods. */
  private static final Pattern GROWING =
      Pattern.compile("Admin|Backend|Mapper|Page|Transaction|.*(Store|Repository|Operations)");

  private PublicApi() {}

  /** Writes the lines of every type on the class path to a file. */
  public static void main(String[] args) throws IOException {
    List<String> lines =
        ClassPath.from(PublicApi.class.getClassLoader()).getAllClasses().stream()
            .filter(type -> type.getName().startsWith("dev.kindred.") && isForUsers(type.getName()))
            .flatMap(type -> of(type.load(), false))
            .filter(PublicApi::isForUsers)
            .sorted()
            .toList();
    Files.write(Path.of(args[0]), lines);
  }

  /** Each line starts with the name of the type and a colon. */
  static Stream<String> of(Class<?> type, boolean withInherited) {
    if (!isVisible(type)) {
      return Stream.empty();
    }
    List<String> lines = new ArrayList<>(List.of("exists"));
    boolean constructible =
        Stream.of(type.getDeclaredConstructors()).anyMatch(PublicApi::isVisible);
    if (!type.isSealed()
        && (type.isInterface() || (constructible && !Modifier.isFinal(type.getModifiers())))) {
      lines.add(
          "can be extended"
              + (GROWING.matcher(type.getSimpleName()).matches()
                  ? ""
                  : " by writing " + required(type)));
    }
    for (Class<?> owner : TypeToken.of(type).getTypes().rawTypes()) {
      if (owner != type && owner != Object.class && isVisible(owner)) {
        lines.add("is a " + owner.getName());
      }
      if (owner == type || withInherited) {
        Stream.of(owner.getDeclaredFields())
            .filter(PublicApi::isVisible)
            .map(PublicApi::describe)
            .forEach(lines::add);
        Stream.of(owner.getDeclaredMethods())
            .filter(method -> isVisible(method) && !isOfTheSpi(method))
            .map(
                method ->
                    describe(
                        method,
                        method.getGenericReturnType().getTypeName() + " " + method.getName()))
            .forEach(lines::add);
      }
    }
    Stream.of(type.getDeclaredConstructors())
        .filter(PublicApi::isVisible)
        .map(constructor -> describe(constructor, "new"))
        .forEach(lines::add);
    return lines.stream()
        .map(
            line ->
                type.getName()
                    + ": "
                    + line.replaceAll("\\bjava\\.(lang|util)\\.(function\\.)?", ""));
  }

  /** The methods that a subclass must have, or the elements that an annotation must be given. */
  private static List<String> required(Class<?> type) {
    return Stream.of(type.getMethods())
        .filter(
            method ->
                Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null)
        .filter(method -> !method.getDeclaringClass().equals(Annotation.class))
        .map(Method::getName)
        .sorted()
        .toList();
  }

  private static boolean isOfTheSpi(Method method) {
    return Backend.class.isAssignableFrom(method.getDeclaringClass())
        && Stream.of(Backend.class.getMethods())
            .anyMatch(
                duty ->
                    !Modifier.isStatic(duty.getModifiers())
                        && duty.getName().equals(method.getName()));
  }

  private static String describe(Field field) {
    return modifiers(field) + field.getGenericType().getTypeName() + " " + field.getName();
  }

  private static String describe(Executable executable, String name) {
    Type[] thrown = executable.getGenericExceptionTypes();
    return modifiers(executable)
        + name
        + "("
        + names(executable.getGenericParameterTypes())
        + (executable.isVarArgs() ? "...)" : ")")
        + (thrown.length == 0 ? "" : " throws " + names(thrown));
  }

  private static String modifiers(Member member) {
    String text = Modifier.toString(member.getModifiers() & (Modifier.PROTECTED | Modifier.STATIC));
    return text.isEmpty() ? "" : text + " ";
  }

  private static String names(Type[] types) {
    return Stream.of(types).map(Type::getTypeName).collect(Collectors.joining(", "));
  }

  private static boolean isForUsers(String text) {
    return !NOT_FOR_USERS.matcher(text).find();
  }

  private static boolean isVisible(Class<?> type) {
    return Modifier.isPublic(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  private static boolean isVisible(Member member) {
    return !member.isSynthetic()
        && (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
  }
}
