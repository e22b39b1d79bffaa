package dev.kindred.datastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.googlecode.objectify.annotation.Id;
import com.googlecode.objectify.annotation.Subclass;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/**
 * Writes and compiles families of classes with Objectify's annotations, and fills their objects.
 */
final class RandomClasses {
  /**
   * An {@code @Entity} class, the subclasses of it and of its embedded classes, and their source.
   */
  record Family(Class<?> root, List<Class<?>> subclasses, String source) {}

  private static final String IMPORTS =
      "import com.googlecode.objectify.*; import com.googlecode.objectify.annotation.*;"
          + " import com.googlecode.objectify.condition.*; import java.util.*;\n";
  private static final List<String> PRIMITIVES =
      List.of("int", "long", "float", "double", "boolean", "short");
  private static final List<String> VALUES =
      List.of(
          "String",
          "Integer",
          "Long",
          "Double",
          "Boolean",
          "Date",
          "java.time.Instant",
          "Colour",
          "Key<Root>",
          "byte[]");

  private final Random random;
  private final IntFunction<Object> keys;
  private int serial;

  RandomClasses(long seed, IntFunction<Object> keys) {
    this.keys = keys;
    random = new Random(seed);
  }

  List<Family> compile(int count, Path folder) throws IOException, ReflectiveOperationException {
    List<String> sources = IntStream.range(0, count).mapToObj(this::family).toList();
    Path file =
        Files.writeString(folder.resolve("Families.java"), IMPORTS + String.join("\n", sources));
    String objectify = Id.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", objectify, file.toString()))
        .isZero();
    ClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
    List<Family> families = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<Class<?>> subclasses =
          Stream.of(loader.loadClass("Family" + i).getDeclaredClasses())
              .filter(type -> type.isAnnotationPresent(Subclass.class))
              .sorted(Comparator.comparing(Class::getName))
              .toList();
      families.add(
          new Family(loader.loadClass("Family" + i + "$Root"), subclasses, sources.get(i)));
    }
    return families;
  }

  private String family(int number) {
    List<String> embedded = new ArrayList<>();
    StringBuilder out =
        new StringBuilder("class Family" + number + " {\nenum Colour { RED, GREEN {} }\n");
    for (int i = random.nextInt(3); i >= 0; i--) {
      String name = "Part" + i;
      out.append(hierarchy(name, random.nextInt(4) == 0 ? name + "Of" + number : null, embedded));
      embedded.add(name);
    }
    return out + hierarchy("Root", "Root" + number, embedded) + "}";
  }

  /** A class, perhaps with a superclass and subclasses; an entity if it has a kind. */
  private String hierarchy(String name, @Nullable String kind, List<String> embedded) {
    String key =
        kind == null
            ? ""
            : pick("@Id long id;", "@Id Long id;", "@Id String id;")
                + pick("", "", " @Parent Key<Root> parent;");
    String out = type("", name + "Base", "Object", "", embedded);
    out +=
        type(
            kind == null ? "" : "@Entity(name=\"" + kind + "\")",
            name,
            name + "Base",
            key,
            embedded);
    String above = name;
    for (int i = 0; i < 2 && random.nextBoolean(); i++) {
      out +=
          type(
              pick("@Subclass", "@Subclass(index=true)", "@Subclass(name=\"S" + i + "\")"),
              name + "Sub" + i,
              above,
              "",
              embedded);
      above = name + "Sub" + i;
    }
    return out;
  }

  private String type(
      String annotation, String name, String above, String key, List<String> embedded) {
    StringBuilder out =
        new StringBuilder(
            annotation
                + pick("", "", " @Index", " @Unindex")
                + " static class "
                + name
                + " extends "
                + above
                + " { "
                + key
                + "\n");
    for (int i = random.nextInt(3); i >= 0; i--) {
      boolean nests = !embedded.isEmpty() && random.nextInt(3) == 0;
      String mark =
          random.nextInt(nests ? 12 : 4) == 0
              ? pick(
                  "@Index(IfNotNull.class)", "@Unindex(IfNull.class)", "@Unindex(IfNotNull.class)")
              : pick("", "", "", "@Index", "@Unindex", "@IgnoreSave(IfNull.class)", "transient");
      out.append(
          "  " + mark + " " + fieldType(nests ? embedded : VALUES) + " f" + serial++ + ";\n");
    }
    return out + "}\n";
  }

  private String fieldType(List<String> elements) {
    String element = elements.get(random.nextInt(elements.size()));
    String primitive = PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
    return pick(
        element,
        element,
        element,
        primitive,
        primitive + "[]",
        "List<" + element + ">",
        "List<" + element + ">",
        "Set<String>",
        "Map<String, " + element + ">",
        "Map<Colour, " + element + ">",
        "Map<String, List<" + element + ">>");
  }

  private String pick(String... options) {
    return options[random.nextInt(options.length)];
  }

  /** An object of a family's class, or of a subclass of it. */
  Object object(Class<?> declared, Family family) throws ReflectiveOperationException {
    List<Class<?>> types =
        Stream.concat(
                Stream.of(declared), family.subclasses.stream().filter(declared::isAssignableFrom))
            .toList();
    var constructor = types.get(random.nextInt(types.size())).getDeclaredConstructor();
    constructor.setAccessible(true);
    Object object = constructor.newInstance();
    for (Class<?> owner = object.getClass(); owner != Object.class; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        field.setAccessible(true);
        boolean required = field.getType().isPrimitive() || field.isAnnotationPresent(Id.class);
        field.set(
            object,
            required || random.nextInt(5) > 0 ? value(field.getGenericType(), family) : null);
      }
    }
    return object;
  }

  /** Collections are never empty, since both libraries load those as the field's initial value. */
  @SuppressWarnings("JavaUtilDate")
  private Object value(Type type, Family family) throws ReflectiveOperationException {
    Class<?> raw =
        (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    Type[] arguments =
        type instanceof ParameterizedType generic ? generic.getActualTypeArguments() : new Type[0];
    int n = 1 + random.nextInt(30_000);
    if (raw.isArray()) {
      Object array = Array.newInstance(raw.componentType(), 1);
      Array.set(array, 0, value(raw.componentType(), family));
      return array;
    } else if (raw.isEnum()) {
      return raw.getEnumConstants()[n % 2];
    }
    return switch (raw.getSimpleName()) {
      case "byte" -> (byte) n;
      case "short" -> (short) n;
      case "int", "Integer" -> n;
      case "long", "Long" -> (long) n;
      case "float" -> n / 10f;
      case "double", "Double" -> n / 10d;
      case "boolean", "Boolean" -> n % 2 == 0;
      case "String" -> "s" + n;
      case "Date" -> new Date(n);
      case "Instant" -> Instant.ofEpochSecond(n, 1_000);
      case "Key" -> keys.apply(n);
      case "List" ->
          new ArrayList<>(List.of(value(arguments[0], family), value(arguments[0], family)));
      case "Set" -> new HashSet<>(Set.of(value(arguments[0], family)));
      case "Map" -> new HashMap<>(Map.of(value(arguments[0], family), value(arguments[1], family)));
      default -> object(raw, family);
    };
  }
}
