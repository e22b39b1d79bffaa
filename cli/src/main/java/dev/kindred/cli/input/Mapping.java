package dev.kindred.cli.input;

import dev.kindred.Blob;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What each row becomes. The first rule that matches a row applies. */
record Mapping(List<Rule> rules, Schema schema) {
  /**
   * One element of a key's path.
   *
   * @param parts the attributes and captured names that make its id or name; none for a new id
   */
  record Step(String kind, List<String> parts) {}

  /**
   * All names are those of the source.
   *
   * @param path from the root to the entity; empty if the rows are left out
   */
  record Rule(
      Map<String, Template> match,
      List<Step> path,
      Map<String, String> rename,
      Set<String> drop,
      Map<String, Declared> types) {
    boolean skips() {
      return path.isEmpty();
    }

    String kind() {
      return path.get(path.size() - 1).kind();
    }

    /** The attributes that are dropped, renamed or typed. */
    Set<String> attributes() {
      Set<String> names = new HashSet<>(types.keySet());
      match.values().forEach(form -> form.names().forEach(names::remove));
      names.addAll(drop);
      names.addAll(rename.keySet());
      return names;
    }

    /** What the templates capture from a row, or null if it does not match. */
    @Nullable Map<String, String> capture(Map<?, ?> row) {
      Map<String, String> captured = new HashMap<>();
      for (Map.Entry<String, Template> wanted : match.entrySet()) {
        Object value = row.get(wanted.getKey());
        if (value == null
            || value instanceof List
            || value instanceof Map
            || value instanceof Blob
            || !wanted.getValue().match(value.toString(), captured)) {
          return null;
        }
      }
      return captured;
    }

    /** The name that an attribute, or a path into one, has in the entity. */
    String renamed(String path) {
      int dot = path.indexOf('.');
      return rename.containsKey(path) || dot < 0
          ? rename.getOrDefault(path, path)
          : rename.getOrDefault(path.substring(0, dot), path.substring(0, dot))
              + path.substring(dot);
    }

    /** The row without what is dropped, and under its new names. */
    Map<?, ?> shaped(Map<?, ?> row) {
      if (drop.isEmpty() && rename.isEmpty()) {
        return row;
      }
      drop.forEach(name -> requireWhole(name, row));
      rename.keySet().forEach(name -> requireWhole(name, row));
      Map<String, @Nullable Object> shaped = new LinkedHashMap<>();
      row.forEach(
          (attribute, value) -> {
            String name = rename.getOrDefault(attribute.toString(), attribute.toString());
            if (drop.contains(attribute.toString())) {
              return;
            } else if (shaped.containsKey(name)) {
              throw new InvalidInputException(
                  "the mapping gives two attributes of this row the name " + name);
            }
            shaped.put(name, value);
          });
      return shaped;
    }

    private static void requireWhole(String name, Map<?, ?> row) {
      int dot = name.indexOf('.');
      Object outer = dot < 0 || row.containsKey(name) ? null : row.get(name.substring(0, dot));
      if (outer instanceof Map || outer instanceof List) {
        throw new InvalidInputException(
            "drop and rename take whole attributes, and " + name + " is a part of one");
      }
    }

    /** Why items with these key attributes would not each get a key of their own; or null. */
    @Nullable String flaw(Set<?> attributes) {
      Set<String> parts =
          path.stream().flatMap(step -> step.parts().stream()).collect(Collectors.toSet());
      Set<String> captured =
          match.values().stream()
              .flatMap(form -> form.names().stream())
              .collect(Collectors.toSet());
      for (String name : match.keySet()) {
        if (!attributes.contains(name)) {
          return "matches on " + name;
        }
      }
      for (String name : parts) {
        if (!captured.contains(name) && !attributes.contains(name)) {
          return "takes its key from " + name;
        }
      }
      for (Object name : skips() ? Set.of() : attributes) {
        Template form = match.get(name.toString());
        boolean isWhole = parts.contains(name.toString()) && !captured.contains(name.toString());
        if (!isWhole && (form == null || !parts.containsAll(form.names()))) {
          return "leaves " + name + ", or a part of it, out of its key";
        }
      }
      return skips() || !path.get(path.size() - 1).parts().isEmpty() ? null : "has no key";
    }
  }
}
