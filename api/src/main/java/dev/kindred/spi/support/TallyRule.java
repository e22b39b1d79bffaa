package dev.kindred.spi.support;

import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Query;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@linkplain Index#tallied(String...) tally} counts. Each list is kept in order of names,
 * so that two indexes which hold the same entities share one tally.
 *
 * @param by the properties whose values make a group: an index's equality part
 * @param having those that an entity must have too: its sort part
 * @param sums those that are added up
 */
public record TallyRule(String kind, List<String> by, List<String> having, List<String> sums) {
  private static final String TOTALS = "Tally";
  private static final String MARKERS = "TallyMarker";

  public TallyRule {
    SystemKeys.ownedKind(MARKERS, kind);
    having =
        inOrder(
            having.stream()
                .filter(Predicate.not(by::contains))
                .filter(name -> !name.equals(Query.KEY))
                .toList());
    by = inOrder(by);
    sums = inOrder(sums);
  }

  private static List<String> inOrder(List<String> names) {
    names.forEach(EntityLayout::checkName);
    return names.stream().distinct().sorted().toList();
  }

  /** Reads the name of a {@link KindRule}: the sizes of the first two lists, and then all three. */
  public static TallyRule parse(String kind, String name) {
    CompositeName parts = CompositeName.parse(name);
    List<String> names = parts.parts().stream().skip(2).map(String::valueOf).toList();
    int by = parts.part(0, Long.class).intValue();
    int sums = by + parts.part(1, Long.class).intValue();
    return new TallyRule(
        kind, names.subList(0, by), names.subList(by, sums), names.subList(sums, names.size()));
  }

  public KindRule toRule() {
    List<Object> parts = new ArrayList<>(List.of(by.size(), having.size()));
    Stream.of(by, having, sums).forEach(parts::addAll);
    return new KindRule(KindRule.Type.TALLY, kind, CompositeName.of(parts.toArray()).toString());
  }

  /** Whether a kind of the reserved namespace holds the totals or the markers of tallies. */
  public static boolean isKind(String kind) {
    return kind.startsWith(TOTALS + ":") || kind.startsWith(MARKERS + ":");
  }

  public KindName totalsKind() {
    return new KindName(SystemKeys.NAMESPACE, SystemKeys.ownedKind(TOTALS, kind));
  }

  public KindName markerKind() {
    return new KindName(SystemKeys.NAMESPACE, SystemKeys.ownedKind(MARKERS, kind));
  }

  /** The values of an entity's group; null if it is in none. */
  public @Nullable List<@Nullable Object> groupOf(Entity entity) {
    List<@Nullable Object> group = new ArrayList<>();
    for (String property : by) {
      Object value = Values.indexed(entity, property);
      if (value instanceof List) {
        return null;
      }
      group.add(value);
    }
    return having.stream().anyMatch(name -> Values.elements(Values.indexed(entity, name)).isEmpty())
        ? null
        : group;
  }

  /** Refuses an entity that cannot be tallied exactly. */
  public void check(Entity entity) {
    for (String property : by) {
      if (Values.elements(Values.indexed(entity, property)).size() > 1) {
        throw refusal(entity, property, "a list", "Store a single value there");
      }
    }
    for (String property : sums) {
      Object value = Values.projected(entity, property);
      if (value != null && !(value instanceof Long)) {
        throw refusal(entity, property, "no long", "Store a whole number there, such as cents");
      }
    }
  }

  private InvalidInputException refusal(
      Entity entity, String property, String held, String wayOut) {
    return new InvalidInputException(
        entity.key()
            + " holds "
            + held
            + " in "
            + property
            + ", which "
            + this
            + " cannot count. "
            + wayOut
            + ", or drop the tally.");
  }

  /** The Java expression that declares it. */
  @Override
  public String toString() {
    Index index = Index.on(kind).equalTo(by.toArray(String[]::new));
    for (String property : having) {
      index = index.asc(property);
    }
    return index.tallied(sums.toArray(String[]::new)) + ".tally()";
  }
}
