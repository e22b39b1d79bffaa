package dev.kindred.internal.schemafile;

import dev.kindred.Index;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.Sort;
import dev.kindred.ValueType;
import dev.kindred.spi.support.SearchRule;
import dev.kindred.spi.support.TallyRule;
import dev.kindred.spi.support.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes schemas as YAML, with no dependency. */
public final class YamlSchemaWriter {
  /** The format of Kindred's schema file. */
  static final String VERSION = "1";

  /** Words that every YAML parser reads as a string. */
  private static final Pattern PLAIN =
      Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_][A-Za-z0-9_.-]*");

  private YamlSchemaWriter() {}

  /** Kindred's schema file. */
  public static String kindred(Schema schema) {
    return "version: "
        + VERSION
        + "\n"
        + plain(schema.explicitIndexes())
        + kinds("guarded", schema.guardedKinds())
        + kinds("shared", schema.sharedKinds())
        + section(
            schema, KindRule.Type.SHARDS, "sharded", rule -> "  shards: " + rule.name() + "\n")
        + section(schema, KindRule.Type.EXPIRY, "expiring", rule -> property(rule.name()))
        + section(schema, KindRule.Type.TALLY, "tallies", YamlSchemaWriter::tally)
        + feeds(schema)
        + section(schema, KindRule.Type.SEARCH, "searches", YamlSchemaWriter::search);
  }

  private static String property(String name) {
    return "  property: " + scalar(name) + "\n";
  }

  private static String tally(KindRule rule) {
    TallyRule tally = TallyRule.parse(rule.kind(), rule.name());
    return list("by", tally.by()) + list("having", tally.having()) + list("sums", tally.sums());
  }

  private static String search(KindRule rule) {
    SearchRule search = SearchRule.parse(rule.kind(), rule.name());
    return property(search.property()) + list("over", search.over());
  }

  /** An item for each rule of a type, with its kind and the lines that the function gives. */
  private static String section(
      Schema schema, KindRule.Type type, String field, Function<KindRule, String> lines) {
    StringJoiner out = new StringJoiner("", field + ":\n", "").setEmptyValue("");
    schema.rules().stream()
        .filter(rule -> rule.type() == type)
        .forEach(rule -> out.add("- kind: " + scalar(rule.kind()) + "\n" + lines.apply(rule)));
    return out.toString();
  }

  private static String list(String field, List<String> names) {
    return names.isEmpty()
        ? ""
        : names.stream()
            .map(YamlSchemaWriter::scalar)
            .collect(Collectors.joining(", ", "  " + field + ": [", "]\n"));
  }

  private static String feeds(Schema schema) {
    Map<String, StringJoiner> feeds = new LinkedHashMap<>();
    for (KindRule rule : schema.rules()) {
      if (rule.type() == KindRule.Type.FEED) {
        feeds
            .computeIfAbsent(
                rule.name(),
                name -> new StringJoiner(", ", "- name: " + scalar(name) + "\n  kinds: [", "]\n"))
            .add(scalar(rule.kind()));
      }
    }
    return feeds.values().stream()
        .map(StringJoiner::toString)
        .collect(Collectors.joining("", feeds.isEmpty() ? "" : "feeds:\n", ""));
  }

  /** The list of indexes. It has extra fields only where an index uses what they say. */
  public static String plain(List<Index> indexes) {
    StringBuilder out = new StringBuilder("indexes:\n");
    for (Index index : indexes) {
      out.append("- kind: ")
          .append(scalar(index.kind()))
          .append('\n')
          .append(index.hasAncestor() ? "  ancestor: yes\n" : "")
          .append(index.shardCount() > 1 ? "  shards: " + index.shardCount() + "\n" : "")
          .append(index.isEventual() ? "  eventual: yes\n" : "")
          .append(index.isUnique() ? "  unique: yes\n" : "")
          .append(index.isReversible() ? "  reversible: yes\n" : "")
          .append(
              index.isCarrying()
                  ? index.carried().stream()
                      .map(YamlSchemaWriter::scalar)
                      .collect(Collectors.joining(", ", "  carrying: [", "]\n"))
                  : "")
          .append("  properties:\n");
      index.equalities().forEach(name -> out.append(indexed(index, name, "    equality: yes\n")));
      for (Sort sort : index.sorts()) {
        out.append(
            indexed(index, sort.property(), sort.descending() ? "    direction: desc\n" : ""));
      }
    }
    return out.toString();
  }

  private static String indexed(Index index, String name, String role) {
    ValueType type = index.types().get(name);
    return "  - name: "
        + scalar(name)
        + "\n"
        + role
        + (type == null ? "" : "    type: " + type.name().toLowerCase(Locale.ROOT) + "\n");
  }

  private static String kinds(String field, Set<String> kinds) {
    StringBuilder out = new StringBuilder(kinds.isEmpty() ? "" : field + ":\n");
    kinds.forEach(kind -> out.append("- ").append(scalar(kind)).append('\n'));
    return out.toString();
  }

  private static String scalar(String text) {
    if (PLAIN.matcher(text).matches()) {
      return text;
    }
    StringBuilder out = new StringBuilder();
    for (int c : Text.quote(text).codePoints().toArray()) {
      if ((c >= ' ' && c <= '~') || Character.isLetterOrDigit(c)) {
        out.appendCodePoint(c);
      } else {
        out.append(c > 0xFFFF ? Text.format("\\U%08X", c) : Text.format("\\u%04X", c));
      }
    }
    return out.toString();
  }
}
