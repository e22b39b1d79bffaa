package dev.kindred.cli.input;

import dev.kindred.Blob;
import dev.kindred.CompositeName;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives rows their keys. */
final class Keys {
  private final @Nullable String fallbackKind;
  private final @Nullable String statedKind;
  private final String namespace;
  private @Nullable Key incomplete;

  /**
   * The stated kind is the user's or the file's own; without one, the name of the file or table
   * stands in.
   */
  Keys(@Nullable String fallbackKind, @Nullable String statedKind, String namespace) {
    this.fallbackKind = fallbackKind;
    this.statedKind = statedKind;
    this.namespace = namespace;
  }

  /** The key of a row that has none. */
  Key generated() {
    if (incomplete == null) {
      String kind = statedKind != null ? statedKind : fallbackKind;
      if (kind == null) {
        throw new InvalidInputException("the row has no kind. Pass --kind.");
      }
      incomplete = Key.incomplete(kind).inNamespace(namespace);
    }
    return incomplete;
  }

  /** The key from the values of the key columns: an id, a name, or a composite name. */
  Key of(List<String> columns, List<@Nullable Object> values) {
    return complete(generated(), columns, values);
  }

  static Key complete(Key incomplete, List<String> columns, List<@Nullable Object> values) {
    if (columns.size() == 1) {
      return complete(incomplete, values.get(0), columns.get(0));
    }
    Object[] parts = new Object[values.size()];
    for (int i = 0; i < parts.length; i++) {
      Object part = part(values.get(i), columns.get(i));
      parts[i] =
          part instanceof Double real && Double.isFinite(real)
              ? plain(BigDecimal.valueOf(real))
              : part;
    }
    return incomplete.withName(CompositeName.of(parts).toString());
  }

  /** Fails if a type has changed a part of a key: 7 and 007 must not become one entity. */
  static void requireSpelling(@Nullable Object source, @Nullable Object typed, String name) {
    boolean isLost =
        (source instanceof Bare bare && bare.decimal() && typed instanceof Double real)
            ? new BigDecimal(bare.text()).compareTo(BigDecimal.valueOf(real)) != 0
            : (source instanceof String && !source.equals(String.valueOf(typed)));
    if (isLost) {
      throw new InvalidInputException(
          "the key " + name + " would lose its spelling under its type. Give it no type.");
    }
  }

  /** A whole key that the row gives, which must agree with a stated kind. */
  Key whole(Key key) {
    if (statedKind != null && !statedKind.equals(key.kind())) {
      throw new InvalidInputException("the key " + key + " is not of the kind " + statedKind);
    }
    return namespace.isEmpty() ? key : key.inNamespace(namespace);
  }

  /** The key that the text spells out in full, as exports do, or null if it is just a name. */
  static @Nullable Key spelledOut(String text) {
    try {
      return text.indexOf(':') < 0 ? null : Key.parse(text);
    } catch (InvalidInputException e) {
      return null;
    }
  }

  static Key complete(Key incomplete, @Nullable Object id, String column) {
    Object value = part(id, column);
    if (value instanceof Long number) {
      if (number == 0 && id instanceof Bare) {
        return incomplete.withName("0");
      } else if (number == 0) {
        throw new InvalidInputException(
            "an id cannot be 0. Pass --type '" + column + "=string' to use the numbers as names.");
      }
      return incomplete.withId(number);
    } else if (value instanceof Double) {
      throw new InvalidInputException(
          "the key "
              + column
              + " has numbers with fractions. Pass --type '"
              + column
              + "=string' to use them as names.");
    } else if (value instanceof String || value instanceof Instant) {
      return incomplete.withName(value.toString());
    }
    throw new InvalidInputException("the key " + column + " must be a whole number or text");
  }

  /**
   * A value in the form that a key takes. Bytes become hexadecimal digits, which sort as they do.
   */
  private static Object part(@Nullable Object value, String column) {
    if (value == null || value.equals("")) {
      throw new InvalidInputException("the key " + column + " is empty");
    } else if (value instanceof Blob blob) {
      return HexFormat.of().formatHex(blob.toByteArray());
    } else if (value instanceof Bare bare) {
      if (!bare.decimal()) {
        return bare.text();
      }
      String text = bare.text();
      Number whole = Numbers.parse(text, false);
      if (!(whole instanceof Long)) {
        text = plain(new BigDecimal(text));
        whole = Numbers.parse(text, false);
      }
      return whole instanceof Long ? whole : text;
    }
    // Data frames write the ids of a column that once had a gap as 1.0, 2.0.
    return value instanceof Double real
            && real == Math.rint(real)
            && Numbers.fitsDouble(real.longValue())
        ? real.longValue()
        : value;
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
