package dev.kindred.cli.input;

import dev.kindred.CompositeName;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.cli.files.TextFile;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives rows their keys. */
final class Keys {
  private final TextFile file;
  private final @Nullable String statedKind;
  private final String namespace;
  private @Nullable Key incomplete;

  /** The stated kind is the user's or the file's own; without one, the file's name stands in. */
  Keys(TextFile file, @Nullable String statedKind, String namespace) {
    this.file = file;
    this.statedKind = statedKind;
    this.namespace = namespace;
  }

  /** The key of a row that has none. */
  Key generated() {
    if (incomplete == null) {
      String kind = statedKind != null ? statedKind : file.stem();
      if (kind == null) {
        throw new InvalidInputException("the row has no kind. Pass --kind.");
      }
      incomplete = Key.incomplete(kind).inNamespace(namespace);
    }
    return incomplete;
  }

  /** The key from the values of the key columns: an id, a name, or a composite name. */
  Key of(List<String> columns, List<@Nullable Object> values) {
    if (columns.size() == 1) {
      return complete(generated(), values.get(0), columns.get(0));
    }
    Object[] parts = new Object[values.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = present(values.get(i), columns.get(i));
    }
    return generated().withName(CompositeName.of(parts).toString());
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
    Object value = present(id, column);
    // Data frames write the ids of a column that once had a gap as 1.0, 2.0.
    if (value instanceof Double real
        && real == Math.rint(real)
        && Numbers.fitsDouble(real.longValue())) {
      value = real.longValue();
    }
    if (value instanceof Long number) {
      if (number == 0) {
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
    } else if (value instanceof String || value instanceof Bare || value instanceof Instant) {
      return incomplete.withName(value.toString());
    }
    throw new InvalidInputException("the key " + column + " must be a whole number or text");
  }

  private static Object present(@Nullable Object value, String column) {
    if (value == null || value.equals("")) {
      throw new InvalidInputException("the key " + column + " is empty");
    }
    return value;
  }
}
