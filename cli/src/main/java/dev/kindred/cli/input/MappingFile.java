package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.Mapping.Rule;
import dev.kindred.cli.input.Mapping.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.events.Event;

/** The YAML of a {@link Mapping}, of format {@value #FORMAT}. */
final class MappingFile {
  static final int FORMAT = 1;

  private MappingFile() {}

  static Mapping read(TextFile file) throws IOException {
    List<@Nullable Object> documents = new ArrayList<>();
    YamlTree.parse(
        file,
        in -> {
          for (; in.accept(Event.ID.DocumentStart); in.accept(Event.ID.DocumentEnd)) {
            documents.add(in.next());
          }
        });
    return within(file.name(), () -> mapping(documents.size() == 1 ? documents.get(0) : null));
  }

  private static Mapping mapping(@Nullable Object tree) {
    Map<String, Object> file = fields(tree, "format", "rules", "indexes");
    if (!file.getOrDefault("format", FORMAT).toString().equals(String.valueOf(FORMAT))) {
      throw new InvalidInputException("this release reads only mappings of format " + FORMAT);
    }
    if (!(file.get("rules") instanceof List<?> listed) || listed.isEmpty()) {
      throw new InvalidInputException("rules must be a list. --plan drafts a mapping.");
    }
    List<Rule> rules = new ArrayList<>();
    listed.forEach(rule -> rules.add(within("rule " + (rules.size() + 1), () -> rule(rule))));
    Object indexes = file.get("indexes");
    return new Mapping(
        rules,
        indexes == null
            ? Schema.of()
            : within(
                "indexes", () -> SchemaFiles.parseYaml(JsonTree.text(Map.of("indexes", indexes)))));
  }

  private static Rule rule(@Nullable Object tree) {
    Map<String, Object> rule =
        fields(tree, "match", "kind", "parent", "key", "rename", "drop", "types", "skip");
    boolean skip = rule.getOrDefault("skip", "").toString().equalsIgnoreCase("true");
    if (skip == rule.containsKey("kind")) {
      throw new InvalidInputException("give either a kind, or skip: true");
    }
    List<Step> path = new ArrayList<>();
    if (!skip) {
      each(rule, "parent", (kind, parts) -> new Step(kind, names(parts)))
          .values()
          .forEach(path::add);
      if (path.stream().anyMatch(parent -> parent.parts().isEmpty())) {
        throw new InvalidInputException("each parent needs the names that make its key");
      }
      path.add(new Step(text(rule.get("kind")), names(rule.getOrDefault("key", List.of()))));
      path.forEach(step -> Key.incomplete(step.kind()));
    }
    return new Rule(
        each(rule, "match", (name, form) -> Template.parse(text(form))),
        path,
        each(rule, "rename", (name, to) -> text(to)),
        new TreeSet<>(names(rule.getOrDefault("drop", List.of()))),
        each(rule, "types", (name, type) -> Declared.parse(text(type), name)));
  }

  private static <T> T within(String place, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (InvalidInputException e) {
      throw new InvalidInputException(place + ": " + e.getMessage(), e);
    }
  }

  private static Map<String, Object> fields(@Nullable Object tree, String... known) {
    if (!(tree instanceof Map<?, ?> members)) {
      throw new InvalidInputException("expected the fields " + List.of(known));
    }
    Map<String, Object> fields = new HashMap<>();
    members.forEach(
        (name, value) -> {
          if (!List.of(known).contains(name.toString())) {
            throw new InvalidInputException(name + " is none of the fields " + List.of(known));
          } else if (value != null) {
            fields.put(name.toString(), value);
          }
        });
    return fields;
  }

  private static <T> Map<String, T> each(
      Map<String, Object> rule, String field, BiFunction<String, @Nullable Object, T> reader) {
    if (!(rule.getOrDefault(field, Map.of()) instanceof Map<?, ?> members)) {
      throw new InvalidInputException(field + " must be written {name: value, ...}");
    }
    Map<String, T> read = new LinkedHashMap<>();
    members.forEach(
        (name, value) ->
            read.put(name.toString(), within(field, () -> reader.apply(name.toString(), value))));
    return read;
  }

  private static List<String> names(@Nullable Object tree) {
    return tree instanceof List<?> list
        ? list.stream().map(MappingFile::text).toList()
        : List.of(text(tree));
  }

  private static String text(@Nullable Object tree) {
    if (!(tree instanceof String || tree instanceof Bare)) {
      throw new InvalidInputException(
          "expected text. Text with braces, a colon or # needs quotes.");
    }
    return tree.toString();
  }
}
