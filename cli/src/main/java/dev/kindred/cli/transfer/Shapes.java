package dev.kindred.cli.transfer;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.EntityLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The types and the forms of keys that rows have, kind by kind. A filter matches only values of its
 * own type, so rows must agree with the entities that they join.
 */
public final class Shapes {
  private static final int MAX_KINDS = 1_000;
  private static final int MAX_PATHS = 1_000;
  private static final int SAMPLE = 1_000;
  private static final Map<ValueType, String> OPTIONS =
      Map.of(
          ValueType.LONG,
          "int",
          ValueType.DOUBLE,
          "float",
          ValueType.STRING,
          "string",
          ValueType.BOOLEAN,
          "bool",
          ValueType.TIMESTAMP,
          "datetime",
          ValueType.BYTES,
          "blob",
          ValueType.KEY,
          "key",
          ValueType.GEO_POINT,
          "geo",
          ValueType.ENTITY,
          "embed");

  private static final class Shape {
    final Map<String, Set<ValueType>> types = new HashMap<>();
    final Set<String> fractions = new HashSet<>();
    @Nullable Key withId;
    @Nullable Key withName;
    @Nullable Key withDigits;

    void see(Entity entity) {
      Key key = entity.key();
      if (key.hasId()) {
        withId = key;
      } else if (key.hasName()) {
        withName = key;
        withDigits = key.name().chars().allMatch(c -> c >= '0' && c <= '9') ? key : withDigits;
      }
      see(entity, "");
    }

    private void see(Entity entity, String prefix) {
      for (int i = 0; i < entity.size(); i++) {
        String name = EntityLayout.nameAt(entity, i);
        seeValue(EntityLayout.valueAt(entity, i), prefix.isEmpty() ? name : prefix + name);
      }
    }

    private void seeValue(@Nullable Object value, String path) {
      if (value instanceof List<?> list) {
        list.forEach(element -> seeValue(element, path));
      } else if (value != null && (types.size() < MAX_PATHS || types.containsKey(path))) {
        types
            .computeIfAbsent(path, unused -> EnumSet.noneOf(ValueType.class))
            .add(ValueType.of(value));
        if (value instanceof Entity inner) {
          see(inner, path + ".");
        } else if (value instanceof Double real && real != Math.rint(real)) {
          fractions.add(path);
        }
      }
    }
  }

  private final Map<KindName, Shape> kinds = new LinkedHashMap<>();

  public void see(Entity row) {
    KindName kind = KindName.of(row.key());
    if (kinds.size() < MAX_KINDS || kinds.containsKey(kind)) {
      kinds.computeIfAbsent(kind, unused -> new Shape()).see(row);
    }
  }

  /** The types that the rows hold under a property. */
  public Set<ValueType> types(String property) {
    Set<ValueType> types = EnumSet.noneOf(ValueType.class);
    kinds.values().forEach(shape -> types.addAll(shape.types.getOrDefault(property, Set.of())));
    return types;
  }

  /**
   * Compares the rows with the first stored entities of each kind, but for those that they replace,
   * and returns the types that their numbers must take.
   *
   * @param inferred the properties whose types nobody has stated
   * @param keyColumn where the keys come from, if nobody has stated its type
   * @throws InvalidInputException if the two disagree, and no conversion mends that
   */
  public Map<KindName, Map<String, ValueType>> fit(
      Store store, Staging rows, Predicate<String> inferred, @Nullable String keyColumn) {
    Catalog catalog = store.admin().toolkit().catalog();
    Map<KindName, Map<String, ValueType>> conversions = new HashMap<>();
    List<String> problems = new ArrayList<>();
    kinds.forEach(
        (kind, own) -> {
          Shape held = new Shape();
          store.stream(Query.of(kind.kind()).inNamespace(kind.namespace()).limit(SAMPLE))
              .filter(entity -> rows.get(entity.key()) == null)
              .forEach(held::see);
          if (keyColumn != null) {
            checkKeys(own, held, keyColumn, problems);
          }
          for (String path : new TreeSet<>(own.types.keySet())) {
            Set<ValueType> mine = requireNonNull(own.types.get(path));
            Set<ValueType> theirs = held.types.getOrDefault(path, mine);
            if (!Collections.disjoint(mine, theirs)
                || !inferred.test(path)
                || catalog.types(kind).containsKey(path)) {
              continue;
            }
            ValueType other = mine.contains(ValueType.LONG) ? ValueType.DOUBLE : ValueType.LONG;
            if (theirs.contains(other)
                && (mine.equals(Set.of(ValueType.LONG))
                    || (mine.equals(Set.of(ValueType.DOUBLE)) && !own.fractions.contains(path)))) {
              conversions.computeIfAbsent(kind, unused -> new HashMap<>()).put(path, other);
              own.types.put(path, EnumSet.of(other));
            } else {
              problems.add(mismatch(kind.kind(), path, option(mine), option(theirs)));
            }
          }
        });
    if (!problems.isEmpty()) {
      throw new InvalidInputException(
          "Nothing was written, because of:\n"
              + problems.stream().limit(20).collect(Collectors.joining("\n")));
    }
    return conversions;
  }

  private static String option(Set<ValueType> types) {
    return requireNonNull(OPTIONS.get(types.iterator().next()));
  }

  private static String mismatch(String kind, String path, String mine, String theirs) {
    return kind
        + " holds "
        + theirs
        + " under "
        + path
        + ", but these rows have "
        + mine
        + ", and a filter finds only one type. "
        + (theirs.equals("int") || (mine.equals("string") && theirs.equals("float"))
            ? "See --missing, or import the earlier files again together with these. "
            : "Pass --type '" + path + "=" + theirs + "' to convert them. ")
        + "--type '"
        + path
        + "="
        + mine
        + "' stores both types.";
  }

  private static void checkKeys(Shape own, Shape held, String column, List<String> problems) {
    if (own.withId != null
        && own.withName == null
        && held.withId == null
        && held.withName != null) {
      problems.add(
          "The store has names, such as "
              + held.withName
              + ", but these rows would get ids, such as "
              + own.withId
              + ". Pass --type '"
              + column
              + "=string' for names, or =int for ids beside them.");
    } else if (own.withDigits != null
        && own.withId == null
        && held.withId != null
        && held.withName == null) {
      problems.add(
          "The store has ids, such as "
              + held.withId
              + ", but these rows would get names, such as "
              + own.withDigits
              + ". Delete the kind and import all its files together, or pass --type '"
              + column
              + "=string' to have both.");
    }
  }
}
