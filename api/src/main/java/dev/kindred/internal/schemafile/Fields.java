package dev.kindred.internal.schemafile;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Text;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The meaning of the fields that both file formats share, and errors that name a line. */
final class Fields {
  private Fields() {}

  /** An error that already says where it is. */
  private static final class Located extends InvalidInputException {
    private static final long serialVersionUID = 1;

    Located(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }

  static InvalidInputException error(
      String file, int line, @Nullable String problem, @Nullable Throwable cause) {
    return new Located("In " + file + (line > 0 ? ", line " + line : "") + ": " + problem, cause);
  }

  /** Runs a step, and adds the file and line to its error. */
  static <T> T at(String file, int line, Supplier<T> step) {
    try {
      return step.get();
    } catch (Located e) {
      throw e;
    } catch (InvalidInputException e) {
      throw error(file, line, e.getMessage(), e);
    }
  }

  static void requireKnown(String field, List<String> known) {
    if (!known.contains(field)) {
      throw new InvalidInputException(
          "Unknown field " + shown(field) + ". Expected one of " + known + ".");
    }
  }

  static boolean flag(String text) {
    return switch (word(text)) {
      case "yes", "true", "on" -> true;
      case "no", "false", "off" -> false;
      default -> throw new InvalidInputException("Expected yes or no, not " + shown(text));
    };
  }

  static Index sort(Index index, String property, String direction) {
    return switch (word(direction)) {
      case "asc", "ascending" -> index.asc(property);
      case "desc", "descending" -> index.desc(property);
      default ->
          throw new InvalidInputException("The direction is asc or desc, not " + shown(direction));
    };
  }

  static ValueType type(String text) {
    try {
      return ValueType.valueOf(text.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "Unknown type "
              + shown(text)
              + ". Use boolean, long, double, string, bytes, timestamp, key or geo_point.",
          e);
    }
  }

  static int number(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new InvalidInputException("Expected a whole number, not " + shown(text), e);
    }
  }

  static String shown(String text) {
    return Text.quote(Text.abbreviate(text));
  }

  private static String word(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }
}
