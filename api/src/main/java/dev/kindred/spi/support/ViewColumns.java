package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The typed columns of an SQL view of entities, by property, in any dialect. Immutable. */
public record ViewColumns(Map<String, Column> byProperty) {
  public static final ViewColumns NONE = new ViewColumns(Map.of());

  /** Spanner's 1,024 columns, less those of the key. PostgreSQL takes more. */
  private static final int MOST = 1_019;

  /** A value of the type, or a list of such values. */
  public record Column(ValueType type, boolean list) {}

  /** A column for each property whose value shows a type. */
  public static ViewColumns like(Entity sample) {
    ViewColumns columns = NONE;
    for (String property : sample.names()) {
      Object value = sample.get(property);
      Object shown =
          value instanceof List<?> list
              ? list.stream().filter(Objects::nonNull).findFirst().orElse(null)
              : value;
      if (shown != null) {
        columns = columns.with(property, ValueType.of(shown), value instanceof List);
      }
    }
    return columns;
  }

  /** Adds or replaces a column. */
  public ViewColumns with(String property, ValueType type, boolean list) {
    EntityLayout.checkName(property);
    if (type == ValueType.NULL || (list && type == ValueType.LIST)) {
      throw new InvalidInputException(
          "The column of property " + property + " cannot hold the type " + type);
    }
    Map<String, Column> more = new LinkedHashMap<>(byProperty);
    more.put(property, new Column(type, list));
    if (more.size() > MOST) {
      throw new InvalidInputException("A view can show at most " + MOST + " properties");
    }
    return new ViewColumns(more);
  }

  /** Returns the name of a view, if SQL allows it. */
  public static String checkName(String name, int longest) {
    if (!isIdentifier(name, longest)) {
      throw new InvalidInputException(
          "The name of a view must be a letter, then up to "
              + (longest - 1)
              + " letters, digits or underscores");
    }
    return name;
  }

  /**
   * Takes a name that SQL allows and that is not yet taken, case aside: the one wanted, or else a
   * plain form of it, followed by a hash.
   */
  public static String identifier(String wanted, int longest, Set<String> taken) {
    if (isIdentifier(wanted, longest) && taken.add(wanted.toLowerCase(Locale.ROOT))) {
      return wanted;
    }
    String plain = wanted.replaceAll("[^A-Za-z0-9]+", "_").replaceFirst("^(?![A-Za-z])", "x");
    String hash = Text.digest(wanted).substring(0, 8);
    return identifier(
        plain.substring(0, Math.min(plain.length(), longest - 28)) + "_" + hash, longest, taken);
  }

  private static boolean isIdentifier(String name, int longest) {
    return name.length() <= longest && name.matches("[A-Za-z][A-Za-z0-9_]*");
  }
}
