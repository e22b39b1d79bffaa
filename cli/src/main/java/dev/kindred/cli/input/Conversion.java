package dev.kindred.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Query;
import dev.kindred.cli.input.ImportOptions.Dates;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns parsed trees into values: by a declared type, by a tag, or else by what they hold. */
final class Conversion {
  private static final String NO_INDEX = "__noindex__";
  private static final String UNINDEXED = "__unindexed__";
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?|NaN|[+-]?Infinity");
  private static final Map<String, Type> ENTITY_JSON_TAGS =
      Map.of("double", Type.FLOAT, "bytes", Type.BLOB, "timestamp", Type.DATETIME, "ref", Type.KEY);

  private final NumberSurvey numbers;
  private final ZoneId zone;
  private final @Nullable Dates dates;
  private final String namespace;
  private final Instant now = Instant.now();

  private final Map<String, Declared> types;
  private final @Nullable DsioTimes dsio;

  Conversion(NumberSurvey numbers, ZoneId zone, @Nullable Dates dates, String namespace) {
    this(numbers, zone, dates, namespace, Map.of(), null);
  }

  /**
   * A conversion with declared types.
   *
   * @param types by name, with dots into embedded entities
   * @param dsio how times are read, if the file is dsio's
   */
  Conversion(
      NumberSurvey numbers,
      ZoneId zone,
      @Nullable Dates dates,
      String namespace,
      Map<String, Declared> types,
      @Nullable DsioTimes dsio) {
    this.types = types;
    this.dsio = dsio;
    this.numbers = numbers;
    this.zone = zone;
    this.dates = dates;
    this.namespace = namespace;
  }

  static @Nullable Boolean bool(String text) {
    return text.equalsIgnoreCase("true")
        ? Boolean.TRUE
        : text.equalsIgnoreCase("false") ? Boolean.FALSE : null;
  }

  /** Sets a property, unindexed if it is asked for or if its text is too long for an index. */
  static void set(Entity.Builder entity, String name, @Nullable Object value, boolean unindexed) {
    entity.set(name, value, unindexed || isLong(value));
  }

  private static boolean isLong(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length() > Limits.INDEXABLE_BYTES / 3
          && text.getBytes(UTF_8).length > Limits.INDEXABLE_BYTES;
    } else if (value instanceof Blob blob) {
      return blob.size() > Limits.INDEXABLE_BYTES;
    }
    return value instanceof List<?> list
        && (list.size() > Limits.INDEXABLE_VALUES || list.stream().anyMatch(Conversion::isLong));
  }

  /** Sets a property for each member but {@code __key__}. */
  Entity fill(Entity.Builder entity, Map<?, ?> members, String prefix) {
    List<?> unindexed =
        members.get(UNINDEXED) instanceof List<?> names
            ? names.stream().map(String::valueOf).toList()
            : List.of();
    members.forEach(
        (member, tree) -> {
          String name = member.toString();
          if (!name.equals(Query.KEY) && !name.equals(UNINDEXED)) {
            String path = prefix.isEmpty() ? name : prefix + name;
            Declared declared = types.get(path);
            boolean marked =
                unindexed.contains(name)
                    || (declared != null && declared.unindexed())
                    || (tree instanceof Map<?, ?> map
                        && String.valueOf(map.get(NO_INDEX)).equalsIgnoreCase("true"));
            Object value =
                declared == null || tagOf(tree) != null
                    ? natural(tree, path)
                    : as(declared.type(), tree, path);
            set(entity, name, value, marked);
          }
        });
    return entity.build();
  }

  /** The member that gives a value its own type, as in {@code {"__int__": 5}}, or null. */
  static @Nullable String tagOf(@Nullable Object tree) {
    if (tree instanceof Map<?, ?> map && map.size() == (map.containsKey(NO_INDEX) ? 2 : 1)) {
      for (Object name : map.keySet()) {
        if (typeOfTag(name.toString()) != null) {
          return name.toString();
        }
      }
    }
    return null;
  }

  private static @Nullable Type typeOfTag(String tag) {
    if (tag.length() < 5 || !tag.startsWith("__") || !tag.endsWith("__")) {
      return null;
    }
    String name = tag.substring(2, tag.length() - 2);
    return ENTITY_JSON_TAGS.containsKey(name) ? ENTITY_JSON_TAGS.get(name) : Type.named(name);
  }

  /** The value that a tree stands for when nothing is declared. */
  @Nullable Object natural(@Nullable Object tree, String path) {
    if (tree instanceof Bare bare) {
      return bare(bare.text(), path);
    } else if (tree instanceof List<?> list) {
      return list.stream().map(element -> natural(element, path)).toList();
    } else if (tree instanceof Map<?, ?> map) {
      String tag = tagOf(map);
      if (tag != null) {
        return as(requireNonNull(typeOfTag(tag)), map.get(tag), path);
      }
      Object key = map.get(Query.KEY);
      return fill(
          key == null ? Entity.embedded() : Entity.builder(key(key, path)), map, path + ".");
    } else if (dsio != null && tree instanceof String text) {
      Instant time = dsio.undeclared(text, zone);
      if (time != null) {
        numbers.seeTimestamp(path);
        return time;
      }
    }
    return tree;
  }

  private Object bare(String text, String path) {
    Number number = Numbers.parseMarked(text);
    if (number != null && text.indexOf(',') < 0) {
      return numbers.unified(number, text, path);
    }
    Object other = text.indexOf('-') == 4 ? Times.parse(text, true, zone) : bool(text);
    return other != null ? other : text.equals("__current__") ? now : text;
  }

  /** The value of a tree as a declared type. */
  @Nullable Object as(Type type, @Nullable Object tree, String path) {
    if (tree == null
        || (type == Type.NULL
            && (tree.toString().isBlank() || tree.toString().equalsIgnoreCase("null")))) {
      return null;
    }
    if (tree instanceof List<?> list && type.isScalar()) {
      return list.stream().map(element -> as(type, element, path)).toList();
    }
    boolean scalar = !(tree instanceof List || tree instanceof Map);
    Object value =
        switch (type) {
          case STRING ->
              tree instanceof Blob blob
                  ? Base64.getEncoder().encodeToString(blob.toByteArray())
                  : scalar ? tree.toString() : null;
          case INT -> tree instanceof Long ? tree : whole(tree.toString().strip());
          case FLOAT -> tree instanceof Double ? tree : real(tree.toString().strip());
          case BOOL -> bool(tree.toString().strip());
          case DATETIME -> tree instanceof Instant ? tree : instant(tree.toString().strip(), path);
          case BLOB -> tree instanceof Blob ? tree : blob(tree.toString());
          case NULL -> null;
          case GEO ->
              tree instanceof GeoPoint
                  ? tree
                  : geoPoint(
                      tree instanceof List<?> list
                          ? list
                          : List.of(tree.toString().split(",", -1)));
          case ARRAY -> tree instanceof List ? natural(tree, path) : null;
          case KEY -> key(tree, path);
          case EMBED -> tree instanceof Map || tree instanceof Entity ? natural(tree, path) : null;
          case EPOCH_SECONDS ->
              tree instanceof Instant ? tree : sinceEpoch(tree.toString().strip(), 6);
          case SERIAL_DATE ->
              tree instanceof Instant ? tree : Times.ofSerial(real(tree.toString().strip()), zone);
          case EPOCH_MILLIS ->
              tree instanceof Instant ? tree : sinceEpoch(tree.toString().strip(), 3);
        };
    if (value == null) {
      throw type.mismatch(path);
    }
    return value;
  }

  private static @Nullable Long whole(String text) {
    return whole(text, 0);
  }

  /** The number with its point moved so many digits to the right, if it is then whole. */
  private static @Nullable Long whole(String text, int shift) {
    try {
      return text.length() > 40 || !DECIMAL.matcher(text).matches()
          ? null
          : Long.valueOf(new BigDecimal(text).scaleByPowerOfTen(shift).longValueExact());
    } catch (ArithmeticException | NumberFormatException e) {
      return null;
    }
  }

  private static @Nullable Instant sinceEpoch(String text, int shiftToMicros) {
    Long micros = whole(text, shiftToMicros);
    return micros == null ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private static @Nullable Double real(String text) {
    if (text.length() > 400 || !DECIMAL.matcher(text).matches()) {
      return null;
    }
    Double value = Double.valueOf(text);
    return value.isInfinite() && !text.endsWith("Infinity") ? null : value;
  }

  private @Nullable Instant instant(String text, String path) {
    if (text.equals("__current__")) {
      return now;
    } else if (dsio != null && dsio.hasLayout()) {
      return dsio.declared(text, zone, path);
    }
    Instant dayFirst = dates == Dates.MDY ? null : Times.parse(text, true, zone);
    Instant monthFirst = dates == Dates.DMY ? null : Times.parse(text, false, zone);
    if (dayFirst != null && monthFirst != null && !dayFirst.equals(monthFirst)) {
      throw new InvalidInputException(
          path + " could have the day or the month first. Pass --dates dmy or --dates mdy.");
    }
    return dayFirst != null ? dayFirst : monthFirst;
  }

  static @Nullable Blob blob(String base64) {
    try {
      return Blob.of(Base64.getDecoder().decode(base64.replaceAll("\\s", "")));
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private static @Nullable GeoPoint geoPoint(List<?> degrees) {
    if (degrees.size() != 2) {
      return null;
    }
    Double latitude = real(String.valueOf(degrees.get(0)).strip());
    Double longitude = real(String.valueOf(degrees.get(1)).strip());
    return latitude == null || longitude == null ? null : new GeoPoint(latitude, longitude);
  }

  /** The value of a member for a key, which must not depend on what other rows hold. */
  @Nullable Object keyPart(@Nullable Object tree, @Nullable Declared declared, String name) {
    if (declared != null && tagOf(tree) == null) {
      return as(declared.type(), tree, name);
    }
    return tree instanceof String || (tree instanceof Bare bare && bare.decimal())
        ? tree
        : natural(tree, name);
  }

  /** A key from its text, or from a flat list of kinds and ids. */
  Key key(Object tree, String path) {
    if (!(tree instanceof List<?> parts)) {
      Key key = Key.parse(tree.toString());
      return key.namespace().isEmpty() ? key.inNamespace(namespace) : key;
    }
    Key key = null;
    for (int i = 0; i < parts.size(); i += 2) {
      if (!(parts.get(i) instanceof String || parts.get(i) instanceof Bare)) {
        throw Type.KEY.mismatch(path);
      }
      String kind = parts.get(i).toString();
      key = key == null ? Key.incomplete(kind) : key.incompleteChild(kind);
      if (i + 1 < parts.size()) {
        Object id = parts.get(i + 1);
        key =
            Keys.complete(
                key,
                id instanceof Bare bare && Numbers.parse(bare.text(), false) instanceof Long number
                    ? number
                    : id,
                path);
      }
    }
    if (key == null) {
      throw Type.KEY.mismatch(path);
    }
    return key.inNamespace(namespace);
  }
}
