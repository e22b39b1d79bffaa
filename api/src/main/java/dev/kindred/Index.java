package dev.kindred;

import dev.kindred.internal.mapping.FieldNames;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.TallyRule;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares an index, which a query with a filter or a sort needs. Put it in a {@link Schema}.
 * Immutable.
 *
 * <pre>{@code
 * Index.on("Order").equalTo("status").desc("placed"); // serves:
 * Query.of("Order").eq("status", "open").orderByDesc("placed");
 * }</pre>
 *
 * <p>An index has an equality part, then a sort part, then the entity's key in ascending order. A
 * query must have an equality for each property of the equality part, and may have them for leading
 * sort properties too. An entity that lacks one of the properties is not in the index; a list gives
 * one entry for each element. Properties may be dotted paths into embedded entities.
 */
public final class Index implements Declaration {
  private final IndexDefinition definition;
  private final List<String> properties;
  private volatile @Nullable String id;

  private Index(IndexDefinition definition) {
    definition.check();
    this.definition = definition;
    this.properties =
        concat(definition.equalities, definition.sorts.stream().map(Sort::property).toList());
  }

  private Index with(Consumer<IndexDefinition> change) {
    return new Index(definition.with(change));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** Starts an index of a kind, in every namespace. */
  public static Index on(String kind) {
    return new Index(new IndexDefinition(Key.incomplete(kind).kind()));
  }

  /**
   * Starts an index of a class's kind, whose fields can be named by their getters. It is checked
   * against the class when a store opens.
   *
   * <pre>{@code
   * Index.on(Ticket.class).equalTo(Ticket::status);
   * }</pre>
   *
   * <p>Such an index promises to hold every object. So if you add a field and index it, a
   * repository refuses queries on that field until the older entities have been resaved. An index
   * that is declared by strings just leaves those entities out.
   */
  public static Index on(Class<?> type) {
    return on(type, MappingProfile.defaults());
  }

  /** As {@link #on(Class)}, for a store whose profile names kinds or properties in its own way. */
  public static Index on(Class<?> type, MappingProfile profile) {
    return on(profile.kind(type)).with(copy -> copy.fields = new FieldNames(type, profile));
  }

  /**
   * An ascending and a descending index on each of the properties, like those that Datastore keeps
   * by itself. They serve equalities, a range and a sort on one property.
   */
  public static Schema builtIn(String kind, String... properties) {
    return Schema.of(
        Stream.of(properties)
            .flatMap(name -> Stream.of(on(kind).asc(name), on(kind).desc(name)))
            .toList());
  }

  /** Makes this an index for queries that have an ancestor. */
  public Index ancestor() {
    return with(copy -> copy.ancestor = true);
  }

  /** Adds to the equality part, which comes before the sort part. */
  public Index equalTo(String... properties) {
    if (!definition.sorts.isEmpty()) {
      throw new InvalidInputException("In " + this + ", equalTo must come before asc and desc");
    }
    List.of(properties).forEach(EntityLayout::checkName);
    return with(copy -> copy.equalities = concat(copy.equalities, List.of(properties)));
  }

  /** As {@link #equalTo(String...)}, on an index of a class. */
  @SafeVarargs
  public final <T> Index equalTo(Getter<T, ?> field, Getter<T, ?>... more) {
    return equalTo(namesOf(field, more));
  }

  /** As {@link #asc(String)}, on an index of a class. */
  public <T> Index asc(Getter<T, ?> field) {
    return asc(nameOf(field));
  }

  /** As {@link #desc(String)}, on an index of a class. */
  public <T> Index desc(Getter<T, ?> field) {
    return desc(nameOf(field));
  }

  /** As {@link #typed(String, ValueType)}, on an index of a class. */
  public <T> Index typed(Getter<T, ?> field, ValueType type) {
    return typed(nameOf(field), type);
  }

  private String nameOf(Getter<?, ?> field) {
    return fieldNames().indexedPath(field);
  }

  private FieldNames fieldNames() {
    if (definition.fields == null) {
      throw new InvalidInputException(
          "Only an index that starts from Index.on(Class) can name a field by its getter");
    }
    return definition.fields;
  }

  @Nullable Class<?> declaringClass() {
    return definition.fields == null ? null : definition.fields.type();
  }

  /** Adds an ascending sort property. */
  public Index asc(String property) {
    // Every index ends in the ascending key already.
    return property.equals(Query.KEY) ? this : sort(new Sort(property, false));
  }

  /** Adds a descending sort property, which may be {@link Query#KEY}. */
  public Index desc(String property) {
    return sort(new Sort(property, true));
  }

  private Index sort(Sort sort) {
    if (!sort.property().equals(Query.KEY)) {
      EntityLayout.checkName(sort.property());
    }
    return with(copy -> copy.sorts = concat(copy.sorts, List.of(sort)));
  }

  /**
   * Declares the type of one of the index's properties. A write of any other type but null is then
   * refused. A filter's operand is converted to the type, so that {@code gt("price", 10)} finds
   * 10.5, or is refused if that would lose anything.
   */
  public Index typed(String property, ValueType type) {
    if (!properties.contains(property)
        || type == ValueType.NULL
        || type == ValueType.LIST
        || type == ValueType.ENTITY) {
      throw new InvalidInputException(
          "Cannot type "
              + property
              + " as "
              + type
              + " in "
              + this
              + ": name one of its properties, and for a list the type of the elements");
    }
    return with(copy -> copy.addTypes(Map.of(property, type)));
  }

  /**
   * Spreads the index over 1 to 64 shards. Use it when the indexed value keeps rising, as a
   * timestamp does: on some backends all writes would else go to one server. The results of queries
   * do not change.
   */
  public Index shards(int count) {
    if (count < 1 || count > 64) {
      throw new InvalidInputException(this + " can have 1 to 64 shards, not " + count);
    }
    return with(copy -> copy.shards = count);
  }

  /** Lets queries lag behind writes, which is cheaper on DynamoDB. No property may hold a list. */
  public Index eventual() {
    return with(copy -> copy.eventual = true);
  }

  /**
   * Stores copies of these properties, and of the index's own, in its entries. On DynamoDB a count,
   * a keys-only query, and a projection or sum of such properties then read no entities; in return,
   * a write that changes an entry is a transaction. Results are the same on every backend.
   *
   * <p>Once it is applied, processes of the first release can no longer use the store. Changing the
   * carried properties makes it another index, which must be built.
   */
  public Index carrying(String... properties) {
    return with(copy -> copy.carried = joined(definition.carried, properties));
  }

  /** As {@link #carrying(String...)}, on an index of a class. */
  @SafeVarargs
  public final <T> Index carrying(Getter<T, ?> field, Getter<T, ?>... more) {
    return carrying(pathsOf(field, more));
  }

  /**
   * Allows {@link Page#previous()} and {@link Query#reversed()}. On Datastore this takes a second
   * native index.
   */
  public Index reversible() {
    return with(copy -> copy.reversible = true);
  }

  /**
   * Refuses, with {@link DuplicateValueException}, any write that would give two entities of the
   * kind in one namespace the same values.
   *
   * <pre>{@code
   * Index.on("User").equalTo("email").unique();
   * }</pre>
   *
   * <p>Each element of a list must be unique, and null never collides. A write then reads first,
   * and commits one more key for each value that it changes.
   */
  public Index unique() {
    return with(copy -> copy.unique = true);
  }

  /**
   * Keeps a running count of the entities for each value of the equality part, and the sums of the
   * named properties. A count, a sum or an average then takes one round trip however many entities
   * match.
   *
   * <pre>{@code
   * Index.on("Order").equalTo("status").tallied("cents"); // answers:
   * store.sum(Query.of("Order").eq("status", "open"), "cents");
   * }</pre>
   *
   * <p>The query must have just the index's equalities, and its order. With no property in the
   * index, the tally is of the whole kind in each namespace.
   *
   * <p>A write then reads first, and commits up to two more keys. It is refused if it has a list in
   * the equality part, or anything but a long or null in a summed property.
   */
  public Index tallied(String... summed) {
    return with(copy -> copy.tallied = joined(definition.tallied, summed));
  }

  /** As {@link #tallied(String...)}, on an index of a class. */
  @SafeVarargs
  public final <T> Index tallied(Getter<T, ?> field, Getter<T, ?>... more) {
    return tallied(pathsOf(field, more));
  }

  private static List<String> joined(@Nullable List<String> names, String[] more) {
    List.of(more).forEach(EntityLayout::checkName);
    return Stream.concat(Stream.ofNullable(names).flatMap(List::stream), Stream.of(more))
        .distinct()
        .sorted()
        .toList();
  }

  private String[] pathsOf(Getter<?, ?> first, Getter<?, ?>[] more) {
    return Stream.concat(Stream.of(first), Stream.of(more))
        .map(fieldNames()::path)
        .toArray(String[]::new);
  }

  /**
   * The tally of a {@linkplain #tallied(String...) tallied} index, without the index. Give it to
   * {@link Admin#drop} to stop counting and keep the index.
   */
  public KindRule tally() {
    if (definition.tallied == null) {
      throw new InvalidInputException(this + " has no tally. Call tallied(...) first.");
    }
    return new TallyRule(
            kind(),
            definition.equalities,
            definition.sorts.stream().map(Sort::property).toList(),
            definition.tallied)
        .toRule();
  }

  /** The plain index, if it needs one, and the tally; null if it is not tallied. */
  @Nullable List<Declaration> withTallyApart() {
    if (definition.tallied == null) {
      return null;
    }
    return properties.isEmpty()
        ? List.of(tally())
        : List.of(with(copy -> copy.tallied = null), tally());
  }

  /**
   * The indexes for a screen on which users choose filters and an order. They serve any of this
   * index's equalities, or none, with any one of its sorts, as declared or {@linkplain
   * Query#reversed() reversed}.
   *
   * <pre>{@code
   * Index.on("Ticket").equalTo("status", "owner").desc("rank").asc("due").anyCombination();
   * }</pre>
   *
   * <p>A query with several equalities merges one index for each, so four equalities and three
   * sorts take 15 indexes. Each keeps this one's ancestor, types and shards.
   *
   * @param always those of the equalities that every query has, which each index then starts with
   */
  public Schema anyCombination(String... always) {
    List<String> required = List.of(always);
    if (definition.unique
        || definition.sorts.isEmpty()
        || !definition.equalities.containsAll(required)) {
      throw new InvalidInputException(
          this
              + ".anyCombination(...) needs at least one sort, and may name only properties of the equality part");
    }
    return Schema.of(definition.combinations(required).stream().map(Index::new).toList());
  }

  /** As {@link #anyCombination(String...)}, on an index of a class. */
  @SafeVarargs
  public final <T> Schema anyCombination(Getter<T, ?> always, Getter<T, ?>... more) {
    return anyCombination(namesOf(always, more));
  }

  private String[] namesOf(Getter<?, ?> first, Getter<?, ?>[] more) {
    return Stream.concat(Stream.of(first), Stream.of(more))
        .map(this::nameOf)
        .toArray(String[]::new);
  }

  /** This index with the types and reversibility of another declaration that has the same id. */
  Index merge(Index other) {
    return with(
        copy -> {
          copy.fields = copy.fields == null ? other.definition.fields : copy.fields;
          copy.reversible |= other.isReversible();
          copy.addTypes(other.types());
        });
  }

  public String kind() {
    return definition.kind;
  }

  public boolean hasAncestor() {
    return definition.ancestor;
  }

  /** The equality part. */
  public List<String> equalities() {
    return definition.equalities;
  }

  /** The sort part. */
  public List<Sort> sorts() {
    return definition.sorts;
  }

  /** The properties of the equality part, then those of the sort part. */
  public List<String> properties() {
    return properties;
  }

  public int shardCount() {
    return definition.shards;
  }

  public boolean isEventual() {
    return definition.eventual;
  }

  public boolean isUnique() {
    return definition.unique;
  }

  public boolean isCarrying() {
    return definition.carried != null;
  }

  /** The properties named in {@link #carrying}, in order of their names. */
  public List<String> carried() {
    return definition.carried == null ? List.of() : definition.carried;
  }

  public boolean isReversible() {
    return definition.reversible;
  }

  /** The declared types, by property. */
  public Map<String, ValueType> types() {
    return definition.types;
  }

  /**
   * Sixteen hex digits under which backends store the entries; the same in every release. Types and
   * reversibility do not change the entries, so they do not change the id.
   */
  public String id() {
    String known = id;
    if (known == null) {
      known = definition.id();
      id = known;
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Index index
            && id().equals(index.id())
            && isReversible() == index.isReversible()
            && Objects.equals(definition.tallied, index.definition.tallied)
            && types().equals(index.types()));
  }

  @Override
  public int hashCode() {
    return id().hashCode();
  }

  /** The Java expression that declares this index. */
  @Override
  public String toString() {
    return definition.toString();
  }
}
