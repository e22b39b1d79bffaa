package dev.kindred.cli.input;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.cli.input.Mapping.Rule;
import dev.kindred.cli.input.Mapping.Step;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns rows into entities by the rules of a mapping. Not thread-safe. */
final class MappedRows {
  private record Match(Rule rule, Map<String, String> captured) {}

  private static final int MAX_ATTRIBUTES = 10_000;

  private final Mapping mapping;
  private final String namespace;
  private final Function<String, NumberSurvey> numbers;
  private final IdentityHashMap<Rule, Conversion> conversions = new IdentityHashMap<>();
  private final Set<String> named = new TreeSet<>();
  private final Set<String> seen = new HashSet<>();
  private Set<?> keyedBy = Set.of();

  /** The function gives the survey of each kind. */
  MappedRows(
      Mapping mapping,
      ImportOptions options,
      String namespace,
      Function<String, NumberSurvey> numbers) {
    this.mapping = mapping;
    this.namespace = namespace;
    this.numbers = numbers;
    ZoneId zone = options.zone == null ? ZoneOffset.UTC : options.zone;
    for (Rule rule : importing()) {
      named.addAll(rule.attributes());
      Map<String, Declared> types = new HashMap<>();
      rule.types().forEach((name, type) -> types.put(rule.renamed(name), type));
      conversions.put(
          rule,
          new Conversion(numbers.apply(rule.kind()), zone, options.dates, namespace, types, null));
    }
  }

  /** The rules that do not leave their rows out. */
  List<Rule> importing() {
    return mapping.rules().stream().filter(rule -> !rule.skips()).toList();
  }

  Schema schema() {
    return mapping.schema();
  }

  /** The properties to which some rule gives a type. */
  Set<String> typed() {
    return importing().stream()
        .flatMap(rule -> rule.types().keySet().stream().map(rule::renamed))
        .collect(Collectors.toSet());
  }

  /** The types for a table's columns. Where the rules differ, each converts the text itself. */
  Map<String, Declared> columnTypes() {
    Map<String, Declared> types = new HashMap<>();
    for (Rule rule : importing()) {
      rule.types()
          .forEach(
              (name, type) ->
                  types.merge(
                      name,
                      type,
                      (one, other) -> one.equals(other) ? one : new Declared(Type.STRING, false)));
    }
    return types;
  }

  /** Fails unless an item's key attributes alone tell its entity, which no other item shares. */
  void requireKeyedBy(Set<?> attributes) {
    if (keyedBy.equals(attributes)) {
      return;
    }
    Set<List<String>> paths = new HashSet<>();
    for (Rule rule : mapping.rules()) {
      String flaw = rule.flaw(attributes);
      if (flaw == null
          && !rule.skips()
          && !paths.add(rule.path().stream().map(Step::kind).toList())) {
        flaw = "has the kind and parents of an earlier one";
      }
      if (flaw != null) {
        throw new InvalidInputException(
            "Rule "
                + (mapping.rules().indexOf(rule) + 1)
                + " of the mapping "
                + flaw
                + ". For a table or its changes, each item must get a key of its own from "
                + attributes
                + " alone.");
      }
    }
    keyedBy = attributes;
  }

  /** The names to drop, rename or type that no row so far has had. Empty before the first row. */
  Set<String> unmetNames() {
    Set<String> unmet = new TreeSet<>(named);
    unmet.removeIf(
        name ->
            seen.isEmpty()
                || seen.size() == MAX_ATTRIBUTES
                || seen.contains(name)
                || seen.contains(name.replaceFirst("\\..*", "")));
    return unmet;
  }

  /** Fails if the rows so far have one of the {@link #unmetNames} in another spelling. */
  void requireSpelling() {
    Set<String> others = new TreeSet<>(seen);
    others.removeAll(named);
    for (String name : unmetNames()) {
      String alike = Names.find(name, others);
      if (alike != null) {
        throw new InvalidInputException(
            "The mapping names " + name + ", but the rows spell it " + alike);
      }
    }
  }

  private Match match(Map<?, ?> row) {
    if (!seen.containsAll(named)) {
      row.keySet().stream()
          .takeWhile(unused -> seen.size() < MAX_ATTRIBUTES)
          .forEach(name -> seen.add(name.toString()));
    }
    for (Rule rule : mapping.rules()) {
      Map<String, String> captured = rule.capture(row);
      if (captured != null) {
        return new Match(rule, captured);
      }
    }
    throw new InvalidInputException(
        "no rule of the mapping matches this row. Add one, with skip: true to leave such rows out.");
  }

  /** Takes a row into the survey of its kind. */
  void seeRow(long line, Map<?, ?> row) {
    Rule rule = match(row).rule;
    if (!rule.skips()) {
      NumberSurvey survey = numbers.apply(rule.kind());
      rule.shaped(row).forEach((name, value) -> survey.see(line, value, name.toString()));
    }
  }

  /** The entity of a row, or null if it is left out. */
  @Nullable Entity entityOf(Map<?, ?> row) {
    Match match = match(row);
    return match.rule.skips()
        ? null
        : conversion(match).fill(Entity.builder(key(match, row)), match.rule.shaped(row), "");
  }

  /** The key of a row, or null if it is left out. */
  @Nullable Key keyOf(Map<?, ?> row) {
    Match match = match(row);
    return match.rule.skips() ? null : key(match, row);
  }

  private Conversion conversion(Match match) {
    return requireNonNull(conversions.get(match.rule));
  }

  private Key key(Match match, Map<?, ?> row) {
    Key key = null;
    for (Step step : match.rule.path()) {
      key = key == null ? Key.incomplete(step.kind()) : key.incompleteChild(step.kind());
      if (!step.parts().isEmpty()) {
        List<@Nullable Object> values = new ArrayList<>();
        step.parts().forEach(name -> values.add(part(match, row, name)));
        key = Keys.complete(key, step.parts(), values);
      }
    }
    return requireNonNull(key).inNamespace(namespace);
  }

  private @Nullable Object part(Match match, Map<?, ?> row, String name) {
    Object source = match.captured.containsKey(name) ? match.captured.get(name) : row.get(name);
    Object value = conversion(match).keyPart(source, match.rule.types().get(name), name);
    // A table's items replace each other unseen, where a file's repeated keys are reported.
    if (!keyedBy.isEmpty() || (source instanceof String && value instanceof Number)) {
      Keys.requireSpelling(source, value, name);
    }
    return value;
  }
}
