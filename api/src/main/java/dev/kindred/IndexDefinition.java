package dev.kindred;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.internal.mapping.FieldNames;
import dev.kindred.spi.support.Copyable;
import dev.kindred.spi.support.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an {@link Index} declares, which of those settings go together, and their forms as text. */
final class IndexDefinition extends Copyable<IndexDefinition> {
  final String kind;
  @Nullable FieldNames fields;
  boolean ancestor;
  List<String> equalities = List.of();
  List<Sort> sorts = List.of();
  int shards = 1;
  boolean eventual;
  boolean reversible;
  boolean unique;
  @Nullable List<String> carried;
  @Nullable List<String> tallied;
  Map<String, ValueType> types = Collections.emptyMap();

  IndexDefinition(String kind) {
    this.kind = kind;
  }

  void addTypes(Map<String, ValueType> more) {
    Map<String, ValueType> all = new TreeMap<>(types);
    all.putAll(more);
    types = Collections.unmodifiableMap(all);
  }

  /** Refuses settings that exclude each other. */
  void check() {
    if (unique && (eventual || ancestor || !sorts.isEmpty())) {
      throw new InvalidInputException(
          this + " is unique, so it can have only an equality part, and cannot be eventual");
    }
    if (carried != null && (eventual || unique)) {
      throw new InvalidInputException(
          this
              + " cannot carry properties: an eventual index holds whole entities already, and a unique one lists one");
    }
    if (tallied != null && ancestor) {
      throw new InvalidInputException(
          this
              + " cannot be both tallied and an ancestor index. Store the parent in a property, and tally by that.");
    }
    if (eventual && ancestor) {
      throw new InvalidInputException(
          this
              + " cannot be both eventual and an ancestor index: an eventual index has one entry for each entity");
    }
  }

  /** See {@link Index#anyCombination(String...)}. */
  List<IndexDefinition> combinations(List<String> always) {
    List<IndexDefinition> all = new ArrayList<>();
    for (Sort sort : sorts) {
      all.add(narrowed(always, sort));
      for (String filter : equalities) {
        if (!always.contains(filter)) {
          all.add(narrowed(Stream.concat(always.stream(), Stream.of(filter)).toList(), sort));
        }
      }
    }
    return all;
  }

  private IndexDefinition narrowed(List<String> filters, Sort sort) {
    Map<String, ValueType> kept = new TreeMap<>(types);
    kept.keySet().removeIf(name -> !filters.contains(name) && !name.equals(sort.property()));
    return with(
        copy -> {
          copy.equalities = filters;
          // A sort on a property that an equality fixes has no effect, and leaves the order of
          // keys.
          copy.sorts = filters.contains(sort.property()) ? List.of() : List.of(sort);
          copy.types = Collections.unmodifiableMap(kept);
          copy.reversible = true;
        });
  }

  /** See {@link Index#id()}. Backends store it, so the text that is hashed must never change. */
  String id() {
    StringBuilder text =
        new StringBuilder(Text.quote(kind))
            .append(ancestor ? 'a' : '-')
            .append(eventual ? 'e' : '-')
            .append(shards)
            .append(unique ? "u" : "");
    equalities.forEach(name -> text.append('=').append(Text.quote(name)));
    sorts.forEach(
        sort -> text.append(sort.descending() ? '>' : '<').append(Text.quote(sort.property())));
    if (carried != null) {
      text.append('+');
      carried.forEach(name -> text.append(Text.quote(name)));
    }
    return HexFormat.of()
        .toHexDigits(
            UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).getMostSignificantBits());
  }

  /** The Java expression that declares this index. */
  @Override
  public String toString() {
    StringBuilder out =
        new StringBuilder("Index.on(" + Text.quote(kind) + ")")
            .append(ancestor ? ".ancestor()" : "");
    if (!equalities.isEmpty()) {
      out.append(call("equalTo", equalities));
    }
    sorts.forEach(
        sort ->
            out.append(sort.descending() ? ".desc(" : ".asc(")
                .append(Text.quote(sort.property()))
                .append(')'));
    types.forEach(
        (name, type) -> out.append(".typed(" + Text.quote(name) + ", ValueType." + type + ")"));
    return out
        + (shards > 1 ? ".shards(" + shards + ")" : "")
        + (eventual ? ".eventual()" : "")
        + call("carrying", carried)
        + (unique ? ".unique()" : "")
        + (reversible ? ".reversible()" : "")
        + call("tallied", tallied);
  }

  private static String call(String method, @Nullable List<String> names) {
    return names == null
        ? ""
        : names.stream()
            .map(Text::quote)
            .collect(Collectors.joining(", ", "." + method + "(", ")"));
  }
}
