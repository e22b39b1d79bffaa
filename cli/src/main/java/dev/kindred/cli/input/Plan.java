package dev.kindred.cli.input;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Drafts a mapping file from a sample. In keys, it takes # to end a prefix that names a kind. */
public final class Plan implements Sink {
  /** How many rows are looked at. */
  public static final int SAMPLE = 5_000;

  private static final int MAX_RULES = 50;
  private static final Pattern PREFIX = Pattern.compile("(#?[A-Za-z][A-Za-z_-]{0,39}#)(?s:.+)");
  private static final Pattern CONSTANT = Pattern.compile("#?[A-Z][A-Z_-]{0,39}#?");

  /** The forms of a row's key attributes: a prefix, a constant, or empty for any value. */
  private record Form(String partition, String sort, boolean isConstant, boolean repeatsPartition) {
    static final Form ANY = new Form("", "", false, false);
  }

  /** What the rows of one form hold. */
  private static final class Group {
    long rows;
    final Map<String, Set<ValueType>> types = new TreeMap<>();

    void add(Entity row) {
      rows++;
      for (String name : row.names()) {
        if (row.get(name) != null && (types.size() < 1_000 || types.containsKey(name))) {
          types
              .computeIfAbsent(name, unused -> EnumSet.noneOf(ValueType.class))
              .add(ValueType.of(row.get(name)));
        }
      }
    }
  }

  private final List<String> key;
  private final Map<Form, Group> groups = new LinkedHashMap<>();
  private final Group all = new Group();
  private final Consumer<String> notes;
  private @Nullable String kind;

  private Plan(List<String> key, Consumer<String> notes) {
    this.key = new ArrayList<>(key);
    this.notes = notes;
  }

  /** A plan for a table with these key attributes. Files have none, and the options name them. */
  public static Plan of(ImportOptions options, List<String> tableKey, Consumer<String> notes) {
    List<String> key = tableKey.isEmpty() ? options.key : tableKey;
    if (key.isEmpty() || options.mapping != null) {
      throw new InvalidInputException(
          "--plan takes no --mapping, and for files it needs --key with the partition key and then any sort key");
    }
    return new Plan(key, notes);
  }

  @Override
  public void row(long place, @Nullable Object source, Supplier<@Nullable Entity> entity) {
    try {
      Entity row = all.rows < SAMPLE ? entity.get() : null;
      if (row != null) {
        key.replaceAll(name -> Objects.requireNonNullElse(Names.find(name, row.names()), name));
        kind = row.key().kind();
        all.add(row);
        groups.computeIfAbsent(form(row), unused -> new Group()).add(row);
      }
    } catch (StoreException ignored) {
      // The import itself reports it.
    }
  }

  private Form form(Entity row) {
    Object first = row.get(key.get(0));
    Object second = key.size() == 2 ? row.get(key.get(1)) : null;
    String partition = prefix(first);
    if (key.size() > 2) {
      return Form.ANY;
    } else if (!partition.isEmpty()
        && second instanceof String text
        && CONSTANT.matcher(text).matches()) {
      return new Form(partition, text, true, false);
    }
    String sort = prefix(second);
    boolean repeats =
        !partition.isEmpty()
            && !sort.isEmpty()
            && String.valueOf(first)
                .substring(partition.length())
                .equals(String.valueOf(second).substring(sort.length()))
            && kindOf(sort).matches(Pattern.quote(kindOf(partition)) + "|Meta(data)?|Profile");
    return new Form(partition, sort, false, repeats);
  }

  private static String prefix(@Nullable Object value) {
    Matcher prefixed = PREFIX.matcher(value instanceof String text ? text : "");
    return prefixed.matches() ? prefixed.group(1) : "";
  }

  /** Such as OrderLine for ORDER_LINE#. */
  private static String kindOf(String prefix) {
    return Pattern.compile("[#_-]+")
        .splitAsStream(prefix)
        .filter(word -> !word.isEmpty())
        .map(
            word ->
                word.substring(0, 1).toUpperCase(Locale.ROOT)
                    + (word.equals(word.toUpperCase(Locale.ROOT))
                            ? word.toLowerCase(Locale.ROOT)
                            : word)
                        .substring(1))
        .collect(Collectors.joining());
  }

  /**
   * The text of the mapping file.
   *
   * @param indexKeys the partition key and any sort key of each of the table's indexes
   */
  public String draft(List<List<String>> indexKeys) {
    if (kind == null) {
      throw new InvalidInputException("There are no rows to draft a mapping from");
    }
    StringBuilder out =
        new StringBuilder(
            "# Drafted from "
                + all.rows
                + " rows. Check it, and pass it to import as --mapping FILE.\nformat: "
                + MappingFile.FORMAT
                + "\nrules:\n");
    Set<Index> indexes = new LinkedHashSet<>();
    Set<String> taken = new HashSet<>();
    Map<Form, Group> rules = groups.size() > MAX_RULES ? Map.of(Form.ANY, all) : groups;
    // A form that takes any value must come after those that it would also match.
    Comparator<Form> order =
        Comparator.<Form, Boolean>comparing(form -> form.partition.isEmpty())
            .thenComparing(Form::partition)
            .thenComparing(form -> !form.isConstant && !form.repeatsPartition)
            .thenComparing(form -> form.sort.isEmpty())
            .thenComparing(form -> -requireNonNull(rules.get(form)).rows)
            .thenComparing(Form::sort);
    for (Form form : rules.keySet().stream().sorted(order).toList()) {
      Group group = requireNonNull(rules.get(form));
      String named = rule(form, group, taken, out);
      for (List<String> names : indexKeys) {
        if (group.types.keySet().containsAll(names)) {
          indexes.add(index(named, names, group));
        }
      }
    }
    return out
        + (indexes.isEmpty()
            ? ""
            : SchemaFiles.toYaml(Schema.of(indexes)).replaceFirst("(?s)^.*?(?=indexes:)", ""));
  }

  /** Writes the rule for one form, and returns its kind. */
  private String rule(Form form, Group group, Set<String> taken, StringBuilder out) {
    Map<String, String> match = new LinkedHashMap<>();
    String root = form.partition.isEmpty() ? requireNonNull(kind) : kindOf(form.partition);
    String first = key.get(0);
    if (!form.partition.isEmpty()) {
      first = root.substring(0, 1).toLowerCase(Locale.ROOT) + root.substring(1);
      match.put(key.get(0), form.partition + "{" + first + "}");
    }
    String own = form.sort.isEmpty() ? root : kindOf(form.sort);
    List<String> parts = new ArrayList<>(key);
    parts.set(0, first);
    boolean isChild = !form.sort.isEmpty();
    if (form.isConstant || form.repeatsPartition) {
      match.put(key.get(1), form.isConstant ? form.sort : form.sort + "{" + first + "}");
      parts = List.of(first);
      isChild = taken.contains(root);
      own = isChild ? own : root;
    } else if (isChild) {
      parts = List.of(first.equals("id") ? "child" : "id");
      match.put(key.get(1), form.sort + "{" + parts.get(0) + "}");
    }
    String parent = isChild ? root + "/" : "";
    String named = own;
    for (int n = 2; !taken.add(parent + named); n++) {
      named = own + n;
    }
    out.append("- kind: ")
        .append(scalar(named))
        .append("  # ")
        .append(group.rows)
        .append(" rows\n");
    field(out, "match", match);
    field(out, "parent", isChild ? Map.of(root, first) : Map.of());
    out.append(
        parts.stream().map(Plan::scalar).collect(Collectors.joining(", ", "  key: [", "]\n")));
    Map<String, String> types = new LinkedHashMap<>();
    group.types.forEach(
        (name, held) -> {
          if (held.equals(Set.of(ValueType.DOUBLE)) && !key.contains(name)) {
            types.put(name, Type.FLOAT.toString());
          }
        });
    field(out, "types", types);
    return named;
  }

  private static Index index(String kind, List<String> names, Group group) {
    Index index = Index.on(kind).equalTo(names.get(0));
    index = names.size() > 1 ? index.asc(names.get(1)) : index;
    for (String name : names) {
      index =
          Set.of(ValueType.DOUBLE).equals(group.types.get(name))
              ? index.typed(name, ValueType.DOUBLE)
              : index;
    }
    return index;
  }

  private static void field(StringBuilder out, String name, Map<String, String> members) {
    if (!members.isEmpty()) {
      out.append(
          members.entrySet().stream()
              .map(member -> scalar(member.getKey()) + ": " + scalar(member.getValue()))
              .collect(Collectors.joining(", ", "  " + name + ": {", "}\n")));
    }
  }

  private static String scalar(String text) {
    return text.matches("(?i)(?!null$)[a-z]\\w*") ? text : JsonTree.text(text);
  }

  @Override
  public void note(String message) {
    notes.accept(message);
  }
}
