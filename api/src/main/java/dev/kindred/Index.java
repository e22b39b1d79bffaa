package dev.kindred;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.internal.mapping.FieldNames;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.TallyRule;
import dev.kindred.spi.support.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A declared index: an equality part, then a sort part, then the entity's key in ascending order.
 * Immutable.
 *
 * <p>A query must fix the whole equality part, and may fix leading sort properties too. An entity
 * that lacks one of the properties is not in the index; a list gives one entry for each element.
 * Properties may be dotted paths into embedded entities.
 */
public final class Index implements Declaration {
  private final String kind;
  private final boolean ancestor;
  private final List<String> equalities;
  private final List<Sort> sorts;
  private final int shards;
  private final boolean eventual;
  private final boolean reversible;
  private final boolean unique;
  private final @Nullable List<String> carried;
  private final @Nullable List<String> tallied;
  private final Map<String, ValueType> types;
  private final List<String> properties;
  private final @Nullable FieldNames fields;
  private volatile @Nullable String id;

  /** The mutable twin from which each wither makes its copy. */
  private static final class Draft {
    @Nullable FieldNames fields;
    boolean ancestor;
    final List<String> equalities = new ArrayList<>();
    final List<Sort> sorts = new ArrayList<>();
    int shards = 1;
    boolean eventual;
    boolean reversible;
    boolean unique;
    @Nullable List<String> carried;
    @Nullable List<String> tallied;
    final Map<String, ValueType> types = new TreeMap<>();
  }

  private Index(String kind, Draft draft) {
    this.kind = kind;
    this.fields = draft.fields;
    this.ancestor = draft.ancestor;
    this.equalities = List.copyOf(draft.equalities);
    this.sorts = List.copyOf(draft.sorts);
    this.shards = draft.shards;
    this.eventual = draft.eventual;
    this.reversible = draft.reversible;
    this.unique = draft.unique;
    this.tallied = draft.tallied;
    this.carried = draft.carried;
    this.types = Collections.unmodifiableMap(draft.types);
    this.properties =
        Stream.concat(equalities.stream(), sorts.stream().map(Sort::property)).toList();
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

  private Index with(Consumer<Draft> change) {
    Draft draft = new Draft();
    draft.fields = fields;
    draft.ancestor = ancestor;
    draft.equalities.addAll(equalities);
    draft.sorts.addAll(sorts);
    draft.shards = shards;
    draft.eventual = eventual;
    draft.reversible = reversible;
    draft.unique = unique;
    draft.tallied = tallied;
    draft.carried = carried;
    draft.types.putAll(types);
    change.accept(draft);
    return new Index(kind, draft);
  }

  /** Starts an index of a kind, in every namespace. */
  public static Index on(String kind) {
    return new Index(Key.incomplete(kind).kind(), new Draft());
  }

  /**
   * Starts an index of a class's kind, whose fields can be named by their getters. It is checked
   * against the class when a store opens. Unlike one declared by strings it holds every object, so
   * after a field is added a repository uses it only once older entities have been resaved.
   */
  public static Index on(Class<?> type) {
    return on(type, MappingProfile.defaults());
  }

  /** As {@link #on(Class)}, for a store whose profile names kinds or properties in its own way. */
  public static Index on(Class<?> type, MappingProfile profile) {
    return on(profile.kind(type)).with(draft -> draft.fields = new FieldNames(type, profile));
  }

  /** What Datastore gives for free: equality, range and both sort directions on each property. */
  public static Schema builtIn(String kind, String... properties) {
    return Schema.of(
        Stream.of(properties)
            .flatMap(name -> Stream.of(on(kind).asc(name), on(kind).desc(name)))
            .toList());
  }

  /** Makes this an index for queries that have an ancestor. */
  public Index ancestor() {
    return with(draft -> draft.ancestor = true);
  }

  /** Adds to the equality part, which comes before the sort part. */
  public Index equalTo(String... properties) {
    if (!sorts.isEmpty()) {
      throw new InvalidInputException("In " + this + ", equalTo must come before asc and desc");
    }
    List.of(properties).forEach(EntityLayout::checkName);
    return with(draft -> draft.equalities.addAll(List.of(properties)));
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
    if (fields == null) {
      throw new InvalidInputException(
          "Only an index that starts from Index.on(Class) can name a field by its getter");
    }
    return fields;
  }

  @Nullable Class<?> declaringClass() {
    return fields == null ? null : fields.type();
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
    return with(draft -> draft.sorts.add(sort));
  }

  /**
   * States the type of one of the index's properties. A filter's operand is then converted to it
   * without loss or refused, and so is a write of any other type but null refused.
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
    return with(draft -> draft.types.put(property, type));
  }

  /**
   * Spreads an ever-rising value over 1 to 64 shards, on the backends that would grow a hot spot.
   */
  public Index shards(int count) {
    if (count < 1 || count > 64) {
      throw new InvalidInputException(this + " can have 1 to 64 shards, not " + count);
    }
    return with(draft -> draft.shards = count);
  }

  /** Lets queries lag behind writes, which is cheaper on DynamoDB. No property may hold a list. */
  public Index eventual() {
    return with(draft -> draft.eventual = true);
  }

  /**
   * Makes the entries carry the index's own properties and these. On DynamoDB a count, a keys-only
   * query, and a projection or sum of carried properties then read no entities, and a write that
   * changes an entry is a transaction. Results are the same on every backend.
   *
   * <p>Applying it shuts out processes of the first release. With other properties it is another
   * index.
   */
  public Index carrying(String... properties) {
    return with(draft -> draft.carried = joined(carried, properties));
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
    return with(draft -> draft.reversible = true);
  }

  /**
   * Refuses, on every write path, an entity with the same values as another of its kind and
   * namespace: see {@link DuplicateValueException}. Each element of a list must be unique, and null
   * never collides. A write then reads first, and commits one more key for each value that it
   * changes.
   */
  public Index unique() {
    return with(draft -> draft.unique = true);
  }

  /**
   * Keeps a tally for each value of the equality part: how many entities the index holds there, and
   * the sums of some of their properties. A count, a sum or an average of a query that fixes just
   * that part, and has the index's order, then takes one round trip whatever the size. With no
   * property in the index, the tally is of the whole kind in each namespace.
   *
   * <p>A write then reads first, and commits up to two more keys. It is refused if it has a list in
   * the equality part, or anything but a long or null in a summed property.
   */
  public Index tallied(String... summed) {
    return with(draft -> draft.tallied = joined(tallied, summed));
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

  private static String call(String method, @Nullable List<String> names) {
    return names == null
        ? ""
        : names.stream()
            .map(Text::quote)
            .collect(Collectors.joining(", ", "." + method + "(", ")"));
  }

  private String[] pathsOf(Getter<?, ?> first, Getter<?, ?>[] more) {
    return Stream.concat(Stream.of(first), Stream.of(more))
        .map(fieldNames()::path)
        .toArray(String[]::new);
  }

  /**
   * The tally of a {@linkplain #tallied(String...) tallied} index by itself, as a {@link Schema}
   * holds it. Dropping that leaves the index.
   */
  public KindRule tally() {
    if (tallied == null) {
      throw new InvalidInputException(this + " has no tally. Call tallied(...) first.");
    }
    return new TallyRule(kind, equalities, sorts.stream().map(Sort::property).toList(), tallied)
        .toRule();
  }

  /** The plain index, if it needs one, and the tally; null if it is not tallied. */
  @Nullable List<Declaration> withTallyApart() {
    if (tallied == null) {
      return null;
    }
    return properties.isEmpty()
        ? List.of(tally())
        : List.of(with(draft -> draft.tallied = null), tally());
  }

  /**
   * The indexes of a list screen: those that serve any of this index's equalities, or none, with
   * any one of its sorts, as declared or {@linkplain Query#reversed() reversed}. Equalities are
   * merged, so four of them and three sorts take 15 indexes. Each keeps this one's ancestor, types
   * and shards.
   *
   * @param always those of the equalities that every query has, which each index then starts with
   */
  public Schema anyCombination(String... always) {
    List<String> required = List.of(always);
    if (unique || sorts.isEmpty() || !equalities.containsAll(required)) {
      throw new InvalidInputException(
          this
              + ".anyCombination(...) needs at least one sort, and may name only properties of the equality part");
    }
    List<Index> indexes = new ArrayList<>();
    for (Sort sort : sorts) {
      indexes.add(narrowed(required, sort));
      for (String filter : equalities) {
        if (!required.contains(filter)) {
          indexes.add(narrowed(Stream.concat(required.stream(), Stream.of(filter)).toList(), sort));
        }
      }
    }
    return Schema.of(indexes);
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

  private Index narrowed(List<String> filters, Sort sort) {
    return with(
        draft -> {
          draft.equalities.clear();
          draft.equalities.addAll(filters);
          draft.sorts.clear();
          // An equality makes a sort on its own property idle, and leaves the order of keys.
          if (!filters.contains(sort.property())) {
            draft.sorts.add(sort);
          }
          draft
              .types
              .keySet()
              .removeIf(name -> !filters.contains(name) && !name.equals(sort.property()));
          draft.reversible = true;
        });
  }

  /** This index with the types and reversibility of another declaration that has the same id. */
  Index merge(Index other) {
    return with(
        draft -> {
          draft.fields = fields == null ? other.fields : fields;
          draft.reversible |= other.reversible;
          draft.types.putAll(other.types);
        });
  }

  public String kind() {
    return kind;
  }

  public boolean hasAncestor() {
    return ancestor;
  }

  /** The equality part. */
  public List<String> equalities() {
    return equalities;
  }

  /** The sort part. */
  public List<Sort> sorts() {
    return sorts;
  }

  /** The properties of the equality part, then those of the sort part. */
  public List<String> properties() {
    return properties;
  }

  public int shardCount() {
    return shards;
  }

  public boolean isEventual() {
    return eventual;
  }

  public boolean isUnique() {
    return unique;
  }

  public boolean isCarrying() {
    return carried != null;
  }

  /** The properties named in {@link #carrying}, in order of their names. */
  public List<String> carried() {
    return carried == null ? List.of() : carried;
  }

  public boolean isReversible() {
    return reversible;
  }

  /** The declared types, by property. */
  public Map<String, ValueType> types() {
    return types;
  }

  /**
   * Sixteen hex digits under which backends store the entries; the same in every release. Types and
   * reversibility do not change the entries, so they do not change the id.
   */
  public String id() {
    String known = id;
    if (known == null) {
      StringBuilder definition =
          new StringBuilder(Text.quote(kind))
              .append(ancestor ? 'a' : '-')
              .append(eventual ? 'e' : '-')
              .append(shards)
              .append(unique ? "u" : "");
      equalities.forEach(name -> definition.append('=').append(Text.quote(name)));
      sorts.forEach(
          sort ->
              definition.append(sort.descending() ? '>' : '<').append(Text.quote(sort.property())));
      if (carried != null) {
        definition.append('+');
        carried.forEach(name -> definition.append(Text.quote(name)));
      }
      known =
          HexFormat.of()
              .toHexDigits(
                  UUID.nameUUIDFromBytes(definition.toString().getBytes(UTF_8))
                      .getMostSignificantBits());
      id = known;
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Index index
            && id().equals(index.id())
            && reversible == index.reversible
            && Objects.equals(tallied, index.tallied)
            && types.equals(index.types));
  }

  @Override
  public int hashCode() {
    return id().hashCode();
  }

  /** The Java expression that declares this index. */
  @Override
  public String toString() {
    StringBuilder out =
        new StringBuilder("Index.on(" + Text.quote(kind) + ")")
            .append(ancestor ? ".ancestor()" : "");
    if (!equalities.isEmpty()) {
      out.append(
          equalities.stream().map(Text::quote).collect(Collectors.joining(", ", ".equalTo(", ")")));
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
}
