package dev.kindred.cli.input;

import dev.kindred.Query;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a first pass finds in all the files of one import, so that they agree on their types. */
final class Survey {
  private static final int MAX_NAMES = 10_000;
  private static final int MAX_KINDS = 1_000;

  /** The names of columns and members, whatever their kind. */
  final Set<String> names = new LinkedHashSet<>();

  /** The properties, and the key, whose types the user or a file has stated. */
  final Set<String> stated = new HashSet<>();

  /** The one column that the keys were taken from, if its type was inferred. */
  @Nullable String keyColumn;

  private final Map<String, NumberSurvey> kinds = new LinkedHashMap<>();

  NumberSurvey of(@Nullable String kind) {
    boolean own = kind != null && (kinds.size() < MAX_KINDS || kinds.containsKey(kind));
    return kinds.computeIfAbsent(own ? kind : "", unused -> new NumberSurvey());
  }

  void seeNames(Collection<?> more) {
    if (names.size() < MAX_NAMES) {
      more.forEach(name -> names.add(name.toString()));
    }
  }

  /** Takes in the columns that make a file's keys, and the types stated for that file. */
  void seeKey(List<String> columns, Set<String> typed) {
    stated.addAll(typed);
    if (columns.size() == 1 && !typed.contains(columns.get(0)) && !columns.contains(Query.KEY)) {
      keyColumn = columns.get(0);
    }
  }

  boolean isStated(String property) {
    return stated.contains(property)
        || kinds.values().stream().anyMatch(kind -> kind.isTagged(property));
  }

  void report(Sink sink) {
    kinds.values().forEach(numbers -> numbers.report(sink, stated));
  }
}
