package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.Query;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides on one type for the numbers under each property, since a filter matches only values of
 * its operand's type: doubles if any has a fraction, and text if any would lose digits.
 */
final class NumberSurvey {
  /**
   * A map whose keys are data has endless paths. Past this many, numbers keep the type in which
   * they were written.
   */
  private static final int MAX_PATHS = 50_000;

  private static final Pattern NUMERIC =
      Pattern.compile("-?[0-9]++(\\.[0-9]++)?([eE][+-]?[0-9]++)?");

  private final Set<String> fractions = new HashSet<>();
  private final Set<String> beyondDouble = new HashSet<>();
  private final Map<String, Long> inexact = new LinkedHashMap<>();

  private final Set<String> numeric = new HashSet<>();
  private final Map<String, Long> textual = new LinkedHashMap<>();

  private final Map<String, Set<Type>> columns = new HashMap<>();
  private final Set<String> tagged = new HashSet<>();
  private final Set<String> dates = new TreeSet<>();

  private final int maxPaths;
  private long changes;

  NumberSurvey() {
    this(MAX_PATHS);
  }

  NumberSurvey(int maxPaths) {
    this.maxPaths = maxPaths;
  }

  void see(long line, @Nullable Object tree, String path) {
    if (tree instanceof String text && textual.size() < maxPaths) {
      if (textual.putIfAbsent(path, line) == null
          && (Times.parse(text, true, ZoneOffset.UTC) != null
              || Times.parse(text, false, ZoneOffset.UTC) != null)) {
        dates.add(path);
      }
    } else if (tree instanceof Bare bare
        && (numeric.size() + inexact.size() < maxPaths || numeric.contains(path))) {
      boolean known = numeric.contains(path);
      Type before = type(path);
      Number number = Numbers.parseMarked(bare.text());
      if (number != null) {
        numeric.add(path);
      }
      if (number instanceof Double) {
        fractions.add(path);
      } else if (number != null && !Numbers.fitsDouble(number.longValue())) {
        beyondDouble.add(path);
      } else if (number == null && NUMERIC.matcher(bare.text()).matches()) {
        inexact.putIfAbsent(path, line);
      }
      changes += known && type(path) != before ? 1 : 0;
    } else if (tree instanceof List<?> list) {
      list.forEach(element -> see(line, element, path));
    } else if (Conversion.tagOf(tree) != null) {
      if (tagged.size() < maxPaths) {
        tagged.add(path);
      }
    } else if (tree instanceof Map<?, ?> map) {
      map.forEach(
          (name, value) -> see(line, value, path.isEmpty() ? name.toString() : path + "." + name));
    }
  }

  /** Takes in the type that the cells of one file's column have. */
  void seeColumn(String name, Type type, boolean large) {
    columns
        .computeIfAbsent(name, unused -> EnumSet.noneOf(Type.class))
        .add(type == Type.INT ? Type.FLOAT : type);
    if (type == Type.FLOAT) {
      fractions.add(name);
    } else if (type == Type.INT && large) {
      beyondDouble.add(name);
    }
  }

  /** The type that a column must have to agree with the other files. */
  Type agreed(String name, Type own) {
    if (columns.getOrDefault(name, Set.of()).size() > 1) {
      return Type.STRING;
    }
    return own == Type.INT || own == Type.FLOAT ? type(name) : own;
  }

  private Type type(String path) {
    if (inexact.containsKey(path)) {
      return Type.STRING;
    }
    return !fractions.contains(path)
        ? Type.INT
        : beyondDouble.contains(path) ? Type.STRING : Type.FLOAT;
  }

  Object unified(Number number, String text, String path) {
    Type type = type(path);
    return type == Type.STRING
        ? text
        : type == Type.FLOAT ? Double.valueOf(number.doubleValue()) : number;
  }

  /** Whether a value under the property has carried its own type. */
  boolean isTagged(String path) {
    return tagged.contains(path);
  }

  /** Says that text under a property has become a timestamp after all. */
  void seeTimestamp(String path) {
    dates.remove(path);
  }

  /** How often the numbers under a property have had to take another type. */
  long changes() {
    return changes;
  }

  /** What has been found, for {@link #restore} in another process. */
  Entity saved() {
    return Entity.embedded()
        .setUnindexed("numeric", new TreeSet<>(numeric))
        .setUnindexed("fractions", new TreeSet<>(fractions))
        .setUnindexed("beyondDouble", new TreeSet<>(beyondDouble))
        .setUnindexed("inexact", new TreeSet<>(inexact.keySet()))
        .build();
  }

  void restore(Entity saved) {
    numeric.addAll(saved.getList("numeric", String.class));
    fractions.addAll(saved.getList("fractions", String.class));
    beyondDouble.addAll(saved.getList("beyondDouble", String.class));
    saved.getList("inexact", String.class).forEach(path -> inexact.put(path, 0L));
  }

  void report(Sink sink, Set<String> declared) {
    List<String> undeclared =
        dates.stream().filter(path -> !declared.contains(path)).limit(20).toList();
    if (!undeclared.isEmpty()) {
      sink.note(
          "The dates under "
              + String.join(", ", undeclared)
              + " are text, and stay so. The type datetime makes timestamps of them.");
    }
    textual.entrySet().stream()
        .filter(
            entry ->
                numeric.contains(entry.getKey())
                    && !declared.contains(entry.getKey())
                    && !entry.getKey().equals(Query.KEY))
        .limit(20)
        .forEach(
            entry ->
                sink.note(
                    entry.getKey()
                        + " holds numbers, but text in the row at line "
                        + entry.getValue()
                        + ". Both are kept as they are."));
    inexact.entrySet().stream()
        .filter(entry -> !declared.contains(entry.getKey()))
        .limit(20)
        .forEach(
            entry ->
                sink.note(
                    "The numbers under "
                        + entry.getKey()
                        + " stay text: one in the row at line "
                        + entry.getValue()
                        + " would lose digits."));
  }
}
