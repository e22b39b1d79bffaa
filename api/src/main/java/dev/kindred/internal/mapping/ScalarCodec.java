package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Blob;
import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Key;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The built-in types that are stored as one value. */
class ScalarCodec extends Codec {
  /** Any value that an entity can hold, as it is. */
  static final ScalarCodec ANY = new ScalarCodec(Object.class, Object.class, null, null, true);

  private static final Map<Class<?>, ValueType> HELD =
      Map.of(
          Boolean.class, ValueType.BOOLEAN,
          Long.class, ValueType.LONG,
          Double.class, ValueType.DOUBLE,
          String.class, ValueType.STRING,
          Blob.class, ValueType.BYTES,
          Instant.class, ValueType.TIMESTAMP,
          Key.class, ValueType.KEY,
          GeoPoint.class, ValueType.GEO_POINT,
          Entity.class, ValueType.ENTITY);
  private static final Map<Class<?>, ScalarCodec> BUILT_IN = builtIn();

  private final Class<?> javaClass;
  private final Class<?> storedClass;
  // Both are null where the two classes are the same, which saves the common types a call.
  private final @Nullable Function<Object, Object> save;
  private final @Nullable Function<Object, Object> load;
  private final boolean ordered;

  @SuppressWarnings("unchecked")
  private <J, S> ScalarCodec(
      Class<J> javaClass,
      Class<S> storedClass,
      @Nullable Function<J, S> save,
      @Nullable Function<S, J> load,
      boolean ordered) {
    super(load == null ? storedClass : null);
    this.javaClass = javaClass;
    this.storedClass = storedClass;
    this.save = (Function<Object, Object>) save;
    this.load = (Function<Object, Object>) load;
    this.ordered = ordered;
  }

  /** The codec of a class that is not primitive, or null if it is not a built-in scalar. */
  static @Nullable ScalarCodec find(Class<?> type) {
    return BUILT_IN.get(type);
  }

  /** As {@link #ANY}, for a name that was stored in other spellings before. */
  static Codec anyOnceStoredAs(List<String> formerNames) {
    return new ScalarCodec(Object.class, Object.class, null, null, true) {
      @Override
      List<String> formerForms() {
        return formerNames;
      }
    };
  }

  @SuppressWarnings("JavaUtilDate")
  private static Map<Class<?>, ScalarCodec> builtIn() {
    Map<Class<?>, ScalarCodec> codecs = new HashMap<>();
    HELD.keySet().forEach(type -> codecs.put(type, new ScalarCodec(type, type, null, null, true)));
    List.of(
            sorted(Integer.class, Long.class, Integer::longValue, Math::toIntExact),
            sorted(Short.class, Long.class, Short::longValue, n -> exact(n.shortValue(), n)),
            sorted(Byte.class, Long.class, Byte::longValue, n -> exact(n.byteValue(), n)),
            sorted(Float.class, Double.class, Float::doubleValue, ScalarCodec::toFloat),
            sorted(Character.class, String.class, Object::toString, ScalarCodec::toCharacter),
            sorted(byte[].class, Blob.class, Blob::of, Blob::toByteArray),
            sorted(Date.class, Instant.class, d -> Instant.ofEpochMilli(d.getTime()), Date::from),
            sorted(Duration.class, Long.class, Duration::toNanos, Duration::ofNanos),
            sorted(
                Year.class, Long.class, y -> (long) y.getValue(), n -> Year.of(Math.toIntExact(n))),
            sorted(LocalDate.class, String.class, ScalarCodec::dateText, LocalDate::parse),
            sorted(LocalDateTime.class, String.class, ScalarCodec::dateText, LocalDateTime::parse),
            sorted(YearMonth.class, String.class, ScalarCodec::dateText, YearMonth::parse),
            text(LocalTime.class, LocalTime::parse, true),
            text(MonthDay.class, MonthDay::parse, true),
            text(UUID.class, UUID::fromString, true),
            sorted(
                Locale.class,
                String.class,
                ScalarCodec::languageTag,
                tag ->
                    tag.equals("und")
                        ? Locale.ROOT
                        : new Locale.Builder().setLanguageTag(tag).build()),
            text(Currency.class, Currency::getInstance, true),
            text(URI.class, URI::create, true),
            text(CompositeName.class, CompositeName::parse, true),
            text(ZoneId.class, ZoneId::of, true),
            text(ZoneOffset.class, ZoneOffset::of, false),
            text(OffsetDateTime.class, OffsetDateTime::parse, false),
            text(ZonedDateTime.class, ZonedDateTime::parse, false),
            text(OffsetTime.class, OffsetTime::parse, false),
            text(Period.class, Period::parse, false),
            text(BigDecimal.class, BigDecimal::new, false),
            text(BigInteger.class, BigInteger::new, false))
        .forEach(codec -> codecs.put(codec.javaClass, codec));
    return codecs;
  }

  private static <J, S> ScalarCodec sorted(
      Class<J> type, Class<S> stored, Function<J, S> save, Function<S, J> load) {
    return new ScalarCodec(type, stored, save, load, true);
  }

  private static <J> ScalarCodec text(Class<J> type, Function<String, J> parse, boolean ordered) {
    return new ScalarCodec(type, String.class, Object::toString, parse, ordered);
  }

  private static String languageTag(Locale locale) {
    String tag = locale.toLanguageTag();
    if (!Locale.forLanguageTag(tag).equals(locale)) {
      throw new Misfit("is a locale that no language tag stands for");
    }
    return tag;
  }

  private static <N extends Number> N exact(N narrowed, long value) {
    if (narrowed.longValue() != value) {
      throw new ArithmeticException();
    }
    return narrowed;
  }

  private static Float toFloat(Double value) {
    if (Float.isInfinite(value.floatValue()) && !value.isInfinite()) {
      throw new ArithmeticException();
    }
    return value.floatValue();
  }

  private static Character toCharacter(String text) {
    if (text.length() != 1) {
      throw new IllegalArgumentException();
    }
    return text.charAt(0);
  }

  /** ISO text sorts by time only while the year has four digits. */
  private static String dateText(TemporalAccessor date) {
    int year = date.get(ChronoField.YEAR);
    if (year < 0 || year > 9999) {
      throw new Misfit("is a date outside the years 0 to 9999");
    }
    return date.toString();
  }

  @Override
  Object save(Object value, Saving saving) {
    try {
      return save == null ? value : save.apply(value);
    } catch (ArithmeticException e) {
      throw new Misfit("is too large to be stored as " + storedType());
    }
  }

  @Override
  Object load(Object stored, Loading loading) {
    return load(stored);
  }

  Object load(Object given) {
    Object stored = given;
    if (stored.getClass() != storedClass) {
      ValueType wanted = storedType();
      // A whole number still loads once its field has become a double.
      stored = wanted == null ? given : wanted == ValueType.DOUBLE ? wanted.convert(given) : null;
      if (stored == null) {
        throw Misfit.type(given, requireNonNull(wanted));
      }
    }
    try {
      return load == null ? stored : load.apply(stored);
    } catch (RuntimeException e) {
      // A parser's message quotes the value, so it is not kept as the cause.
      throw new Misfit("holds a value that is no " + javaClass.getSimpleName());
    }
  }

  @Override
  @Nullable ValueType storedType() {
    return HELD.get(storedClass);
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    if (path.isEmpty() || this == ANY || storedClass == Entity.class) {
      targets.add(new Target(path.isEmpty() ? this : ANY, indexed));
    }
  }

  @Override
  boolean isName() {
    return storedClass == Key.class
        || (storedClass == String.class
            && Stream.of(
                    Number.class,
                    TemporalAccessor.class,
                    Period.class,
                    Locale.class,
                    Currency.class)
                .noneMatch(type -> type.isAssignableFrom(javaClass)));
  }

  @Override
  boolean ordered() {
    return ordered;
  }

  @Override
  Object operand(Object operand) {
    ValueType type = storedType();
    if (javaClass.isInstance(operand) || type == null) {
      return save(operand, new Saving());
    }
    Object converted =
        Values.isValue(operand)
            ? type.convert(requireNonNull(Values.normalize(operand, "operand")))
            : null;
    if (converted == null) {
      throw Misfit.operand(javaClass, operand);
    }
    // A float field holds the nearest float, which is not the double that the operand spells.
    return javaClass == Float.class ? save(load(converted), new Saving()) : converted;
  }
}
