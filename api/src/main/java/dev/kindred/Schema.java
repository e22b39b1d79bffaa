package dev.kindred;

import dev.kindred.internal.mapping.FieldNames;
import dev.kindred.spi.support.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an application declares of its data: indexes, and rules such as expiries and feeds. Open a
 * {@link Store} with it, and call {@link Store#applySchema()}. Immutable.
 *
 * <pre>{@code
 * Schema schema = Schema.of(
 *     Index.on("Order").equalTo("status").desc("placed"),
 *     Index.on("User").equalTo("email").unique(),
 *     Schema.expiring("Session", "until"));
 * }</pre>
 */
public final class Schema implements Declaration {
  private final List<Index> indexes;
  private final Set<String> guardedKinds;
  private final Set<String> sharedKinds;
  private final Set<KindRule> rules;
  private final Map<String, Map<String, ValueType>> types = new HashMap<>();

  private Schema(
      Collection<Index> indexes,
      Set<String> guardedKinds,
      Set<String> sharedKinds,
      Set<KindRule> rules) {
    this.rules = Collections.unmodifiableSet(rules);
    this.indexes = List.copyOf(indexes);
    this.guardedKinds = Collections.unmodifiableSet(new TreeSet<>(guardedKinds));
    this.sharedKinds = Collections.unmodifiableSet(new TreeSet<>(sharedKinds));
    Map<String, Integer> eventual = new HashMap<>();
    for (Index index : indexes) {
      if (index.properties().isEmpty()) {
        throw new InvalidInputException(index + " has no property. Key order needs no index.");
      }
      if (index.isEventual()
          && eventual.merge(index.kind(), 1, Integer::sum) > Limits.EVENTUAL_INDEXES) {
        throw new LimitExceededException(
            "Kind "
                + index.kind()
                + " has more than "
                + Limits.EVENTUAL_INDEXES
                + " eventual indexes. Declare the others without eventual().");
      }
      if (index.isUnique()) {
        requireUnshared(index.kind(), index, "enforce");
      }
      index.types().forEach((property, type) -> declareType(index.kind(), property, type));
    }
    Set<String> sharded = new HashSet<>();
    Set<String> expiring = new HashSet<>();
    for (KindRule rule : rules) {
      if (rule.type() == KindRule.Type.SHARDS && !sharded.add(rule.kind())) {
        throw new InvalidInputException(
            "Kind " + rule.kind() + " is declared with two numbers of shards");
      }
      if (rule.type() == KindRule.Type.EXPIRY && !expiring.add(rule.kind())) {
        throw new InvalidInputException(
            "Kind "
                + rule.kind()
                + " can expire by only one property. Drop the other expiry before adding "
                + rule);
      }
      requireUnshared(rule.kind(), rule, "keep");
    }
    for (KindRule rule : rules) {
      if (rule.type() == KindRule.Type.TALLY && expiring.contains(rule.kind())) {
        throw new InvalidInputException(
            "Kind "
                + rule.kind()
                + " cannot expire and have "
                + rule
                + ": an entity would end without a write that could change the tally");
      }
    }
    for (String kind : guardedKinds) {
      if (sharedKinds.contains(kind)) {
        throw new InvalidInputException(
            "Kind "
                + kind
                + " cannot be both guarded and shared: other clients do not write its guards");
      }
    }
  }

  private void requireUnshared(String kind, Declaration what, String verb) {
    if (sharedKinds.contains(kind)) {
      throw new InvalidInputException(
          Text.format(
              "Kind %s cannot be shared and have %s: other clients do not %s it",
              kind, what, verb));
    }
  }

  private void declareType(String kind, String property, ValueType type) {
    ValueType other = types.computeIfAbsent(kind, unused -> new HashMap<>()).put(property, type);
    if (other != null && other != type) {
      throw new InvalidInputException(
          "Property " + property + " of kind " + kind + " is typed both " + other + " and " + type);
    }
  }

  /** The schema of the given indexes and schemas. Repeats count once. */
  public static Schema of(Declaration... declarations) {
    return of(List.of(declarations));
  }

  /** The schema of the given indexes and schemas. Repeats count once. */
  public static Schema of(Collection<? extends Declaration> declarations) {
    Map<String, Index> indexes = new LinkedHashMap<>();
    Set<String> guarded = new HashSet<>();
    Set<String> shared = new HashSet<>();
    Set<KindRule> rules = new LinkedHashSet<>();
    for (Declaration given : declarations) {
      List<Declaration> parts = given instanceof Index index ? index.withTallyApart() : null;
      Declaration declaration = parts == null ? given : of(parts);
      if (declaration instanceof Schema schema) {
        schema.indexes.forEach(index -> indexes.merge(index.id(), index, Index::merge));
        guarded.addAll(schema.guardedKinds);
        shared.addAll(schema.sharedKinds);
        rules.addAll(schema.rules);
      } else if (declaration instanceof KindRule rule) {
        rules.add(rule);
        rule.indexes().forEach(index -> indexes.merge(index.id(), index, Index::merge));
      } else if (declaration instanceof Index index) {
        indexes.merge(index.id(), index, Index::merge);
      }
    }
    return new Schema(indexes.values(), guarded, shared, rules);
  }

  /**
   * Lets transactions run ancestor queries on these kinds, such as "count the members of this club,
   * and add one if there is room". Such a transaction runs again if another writer adds, changes or
   * removes an entity of the kind under the same root key.
   *
   * <p>An entity is guarded if its own kind or its root's kind is named. Each write of it also
   * writes one record, the guard, which the entities of its kind under that root share.
   */
  public static Schema guarded(String... kinds) {
    return new Schema(List.of(), checked(kinds), Set.of(), Set.of());
  }

  /**
   * Declares kinds that other clients write too, without Kindred. What needs every write to pass
   * through Kindred, such as a unique index, a guard or a feed, is refused for them.
   */
  public static Schema shared(String... kinds) {
    return new Schema(List.of(), Set.of(), checked(kinds), Set.of());
  }

  /**
   * Declares a change feed: each write of one of the kinds, by any process, notes in its own commit
   * that the key has changed. A {@code ChangeFeed} of {@code kindred-patterns} delivers the
   * changes. Each write takes one more of a transaction's keys for each of its feeds.
   *
   * @param name names the subscriber; 1 to 100 letters, digits, '.', '_' and '-'
   */
  public static Schema feed(String name, String... kinds) {
    if (kinds.length == 0) {
      throw new InvalidInputException("The feed " + name + " needs at least one kind");
    }
    return of(Stream.of(kinds).map(kind -> new KindRule(KindRule.Type.FEED, kind, name)).toList());
  }

  /**
   * Spreads a kind over 1 to 64 partition keys on DynamoDB, in place of 8. With more shards the
   * kind takes more writes a second under keys that keep rising, and a query in key order costs
   * more. The count is fixed once it is applied or the kind is first written. Other backends split
   * a kind by themselves.
   */
  public static Schema sharded(String kind, int shards) {
    return of(new KindRule(KindRule.Type.SHARDS, kind, Integer.toString(shards)));
  }

  /**
   * Declares that an entity of the kind ends at the {@code Instant} in one of its properties. From
   * then on, by {@link Store#clock()}, it is absent to every read and write, and it is deleted in
   * the background. One with null there, or nothing, never expires.
   */
  public static Schema expiring(String kind, String property) {
    return of(new KindRule(KindRule.Type.EXPIRY, kind, property));
  }

  /** As {@link #expiring(String, String)}, for a class that the default profile maps. */
  public static <T> Schema expiring(Class<T> type, Getter<T, @Nullable Instant> field) {
    MappingProfile profile = MappingProfile.defaults();
    return expiring(profile.kind(type), new FieldNames(type, profile).path(field));
  }

  private static Set<String> checked(String... kinds) {
    return Stream.of(kinds).map(kind -> Key.incomplete(kind).kind()).collect(Collectors.toSet());
  }

  /**
   * The rules, in the order declared. A feed has one for each kind, and a tallied index its tally.
   */
  public Set<KindRule> rules() {
    return rules;
  }

  /** The {@link #indexes} without those that a {@linkplain #rules rule} brings with it. */
  public List<Index> explicitIndexes() {
    List<Index> explicit = new ArrayList<>(indexes);
    rules.forEach(rule -> explicit.removeAll(rule.indexes()));
    return List.copyOf(explicit);
  }

  /** The indexes, in the order declared. */
  public List<Index> indexes() {
    return indexes;
  }

  /** The indexes of one kind, in the order declared. */
  public List<Index> indexes(String kind) {
    return indexes.stream().filter(index -> index.kind().equals(kind)).toList();
  }

  public Set<String> guardedKinds() {
    return guardedKinds;
  }

  public Set<String> sharedKinds() {
    return sharedKinds;
  }

  /** The types that the indexes of a kind declare, by property. */
  public Map<String, ValueType> types(String kind) {
    Map<String, ValueType> declared = types.get(kind);
    return declared == null ? Map.of() : Collections.unmodifiableMap(declared);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schema schema
        && Set.copyOf(indexes).equals(Set.copyOf(schema.indexes))
        && guardedKinds.equals(schema.guardedKinds)
        && sharedKinds.equals(schema.sharedKinds)
        && rules.equals(schema.rules);
  }

  @Override
  public int hashCode() {
    return Objects.hash(Set.copyOf(indexes), guardedKinds, sharedKinds, rules);
  }

  /** The Java expression that declares this schema. */
  @Override
  public String toString() {
    StringJoiner out =
        new StringJoiner(",\n    ", "Schema.of(\n    ", ")").setEmptyValue("Schema.of()");
    explicitIndexes().forEach(index -> out.add(index.toString()));
    rules.forEach(rule -> out.add(rule.toString()));
    guardedKinds.forEach(kind -> out.add("Schema.guarded(" + Text.quote(kind) + ")"));
    sharedKinds.forEach(kind -> out.add("Schema.shared(" + Text.quote(kind) + ")"));
    return out.toString();
  }
}
