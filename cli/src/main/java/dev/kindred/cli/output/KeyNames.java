package dev.kindred.cli.output;

import dev.kindred.CompositeName;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.support.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Keys as people read and type them: {@code Order:7}, {@code User:ann} or {@code Stay:("oslo",
 * 2024-03-01)}.
 */
public final class KeyNames {
  private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern NAME =
      Pattern.compile("(?s)" + QUOTED + "|:\\(((?:" + QUOTED + "|[^\")])++)\\)(?=/|$)");
  private static final Pattern PART =
      Pattern.compile("(?s)\\s*+(" + QUOTED + "|[^\",]++)\\s*+(,(?!\\s*$)|$)");
  private static final Map<String, Function<String, Object>> TYPES =
      Map.of(
          "-?[1-9]\\d*|0", Long::valueOf,
          "true|false", Boolean::valueOf,
          "\\d{4}-\\d\\d", YearMonth::parse,
          "\\d{4}-\\d\\d-\\d\\d", LocalDate::parse,
          "\\d{4}-\\d\\d-\\d\\dT.*Z", Instant::parse,
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", UUID::fromString);

  private KeyNames() {}

  /** The key with each composite name as its parts. */
  public static String show(Key key) {
    String text = key.toString();
    for (Key step : text.contains("!\"") ? key.path() : List.<Key>of()) {
      try {
        if (step.hasName()) {
          text = text.replace(":" + Text.quote(step.name()), ":" + parts(step.compositeName()));
        }
      } catch (InvalidInputException ignored) {
        // An ordinary name.
      }
    }
    return text;
  }

  private static String parts(CompositeName name) {
    return name.parts().stream()
        .map(part -> part instanceof String text ? Text.quote(text) : part.toString())
        .collect(Collectors.joining(", ", "(", ")"));
  }

  /** The key that {@link #show} or {@link Key#toString} gave, or that a user typed. */
  public static Key parse(String text) {
    // A shell takes the quotes off Customer:"ann", so a name of plain characters needs none.
    Matcher names = NAME.matcher(text);
    StringBuilder exact = new StringBuilder();
    int at = 0;
    for (; names.find(); at = names.end()) {
      exact.append(quoted(text.substring(at, names.start())));
      exact.append(
          names.group(1) == null
              ? names.group()
              : ":" + Text.quote(composite(names.group(1)).toString()));
    }
    return Key.parse(exact + quoted(text.substring(at)));
  }

  private static String quoted(String text) {
    return text.replaceAll(":(?!(?:-?[1-9][0-9]*|0|\\?)(?:/|$))([^/\\\\\"]+)", ":\"$1\"");
  }

  private static CompositeName composite(String text) {
    List<Object> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt()) {
        throw new InvalidInputException(
            "A composite name looks like Stay:(\"oslo\", 7, 2024-03-01)");
      }
      parts.add(part(part.group(1).strip()));
    }
    return CompositeName.of(parts.toArray());
  }

  private static Object part(String text) {
    if (text.startsWith("\"")) {
      return text.substring(1, text.length() - 1).replaceAll("(?s)\\\\(.)", "$1");
    }
    try {
      return TYPES.entrySet().stream()
          .filter(type -> text.matches(type.getKey()))
          .map(type -> type.getValue().apply(text))
          .findAny()
          .orElse(text);
    } catch (NumberFormatException | DateTimeException e) {
      throw new InvalidInputException(
          text + " is no valid number or date. As text, it needs double quotes.", e);
    }
  }
}
