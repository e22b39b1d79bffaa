package dev.kindred;

import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A key name built from a tuple, such as (hotel, date). Names sort by their parts, and the name of
 * the leading parts is a prefix of the whole: see {@link Query#keyPrefix}. Immutable.
 *
 * <pre>{@code
 * Key night = Key.of("Booking", CompositeName.of("inn", LocalDate.of(2027, 1, 9)));
 * Query atTheInn = Query.of("Booking").keyPrefix(Key.of("Booking", CompositeName.of("inn")));
 * }</pre>
 *
 * <p>A part is a string, a whole number, a boolean, a {@link LocalDate}, a {@link YearMonth}, an
 * {@link Instant} or a {@link UUID}. Each is stored as a type letter, its text and {@code !}.
 */
public final class CompositeName {
  private static final char END = '!';
  private static final char ESCAPE = '"';
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final List<Object> parts;
  private final String name;

  private CompositeName(List<Object> parts) {
    if (parts.isEmpty()) {
      throw new InvalidInputException("A composite name needs at least one part");
    }
    this.parts = List.copyOf(parts);
    StringBuilder out = new StringBuilder();
    parts.forEach(part -> out.append(encode(part)).append(END));
    this.name = out.toString();
  }

  /** The name of the given parts. */
  public static CompositeName of(Object... parts) {
    List<Object> checked = new ArrayList<>();
    for (Object part : parts) {
      Object value =
          part instanceof LocalDate || part instanceof YearMonth || part instanceof UUID
              ? part
              : Values.normalize(part, "of a composite name");
      if (value == null) {
        throw new InvalidInputException("A part of a composite name cannot be null");
      }
      checked.add(value);
    }
    return new CompositeName(checked);
  }

  /** Splits a name that {@link #toString()} wrote. */
  public static CompositeName parse(String name) {
    List<Object> parts = new ArrayList<>();
    try {
      for (int at = 0, end; (end = name.indexOf(END, at)) > at; at = end + 1) {
        parts.add(decode(name.charAt(at), name.substring(at + 1, end)));
      }
      if (!parts.isEmpty()) {
        CompositeName parsed = of(parts.toArray());
        if (parsed.name.equals(name)) {
          return parsed;
        }
      }
    } catch (IllegalArgumentException | DateTimeException | IndexOutOfBoundsException e) {
      throw notComposite(name, e);
    }
    throw notComposite(name, null);
  }

  /** The parts; whole numbers come back as {@code Long}. */
  public List<Object> parts() {
    return parts;
  }

  /** One part, which must have the given type. */
  public <T> T part(int position, Class<T> type) {
    if (position < 0 || position >= parts.size() || !type.isInstance(parts.get(position))) {
      throw new InvalidInputException(
          "The name " + name + " has no " + type.getSimpleName() + " at position " + position);
    }
    return type.cast(parts.get(position));
  }

  private static String encode(Object part) {
    if (part instanceof String text) {
      StringBuilder out = new StringBuilder("s");
      for (int i = 0; i < text.length(); i++) {
        char c = text.charAt(i);
        if (c <= ESCAPE) {
          out.append(ESCAPE).append(HexFormat.of().toHexDigits((byte) c));
        } else {
          out.append(c);
        }
      }
      return out.toString();
    } else if (part instanceof Long number) {
      String digits = Long.toString(number & Long.MAX_VALUE);
      return (number < 0 ? "m" : "n") + "0".repeat(19 - digits.length()) + digits;
    } else if (part instanceof LocalDate || part instanceof YearMonth) {
      int year = ((TemporalAccessor) part).get(ChronoField.YEAR);
      if (year < 1 || year > 9999) {
        throw new InvalidInputException(
            "A date in a composite name must lie in the years 1 to 9999");
      }
      return (part instanceof LocalDate ? "d" : "y") + part;
    } else if (part instanceof Instant instant) {
      return "t" + MICROS.format(instant);
    } else if (part instanceof Boolean || part instanceof UUID) {
      return (part instanceof UUID ? "u" : "b") + part;
    }
    throw new InvalidInputException(
        "A part of a composite name must be a string, whole number, boolean, LocalDate, YearMonth, Instant or UUID, not "
            + part.getClass().getSimpleName());
  }

  private static Object decode(char type, String text) {
    return switch (type) {
      case 's' -> unescape(text);
      case 'n' -> Long.parseLong(text);
      case 'm' -> Long.parseLong(text) | Long.MIN_VALUE;
      case 'd' -> LocalDate.parse(text);
      case 'y' -> YearMonth.parse(text);
      case 't' -> Instant.parse(text);
      case 'b' -> Boolean.parseBoolean(text);
      case 'u' -> UUID.fromString(text);
      default -> throw new IllegalArgumentException("unknown type letter " + type);
    };
  }

  private static String unescape(String text) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < text.length(); i += text.charAt(i) == ESCAPE ? 3 : 1) {
      out.append(
          text.charAt(i) == ESCAPE
              ? (char) HexFormat.fromHexDigits(text, i + 1, i + 3)
              : text.charAt(i));
    }
    return out.toString();
  }

  private static InvalidInputException notComposite(String name, @Nullable Throwable cause) {
    return new InvalidInputException(
        "The name " + Text.abbreviate(name) + " is not a composite name", cause);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CompositeName composite && name.equals(composite.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  /** The name as a key holds it. */
  @Override
  public String toString() {
    return name;
  }
}
