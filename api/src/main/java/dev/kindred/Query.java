package dev.kindred;

import dev.kindred.internal.mapping.ClassMapper;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to find, and in which order. Immutable, so a half-built query can be shared.
 *
 * <pre>{@code
 * Query recent = Query.of("Order").eq("status", "open").gt("placed", since).orderByDesc("placed");
 * List<Entity> orders = store.list(recent.limit(20));
 * }</pre>
 *
 * <p>Filters and sorts need a declared {@link Index}. A query may have any equalities, but a range
 * or a prefix on one property only, which must then be its first sort. Without a sort the order is
 * by the range's property (ascending, or descending if only such an index is declared), or else by
 * key. Ties are in ascending key order. A sort on a property that an equality fixes has no effect.
 *
 * <p>On a list, each equality may match another element, while a range needs one element inside it.
 * The entity appears once, at its first matching element in the query's order.
 *
 * <p>A query that starts from {@link Repository#query()} also takes a {@link Getter} in place of a
 * name. It checks each field, and converts each operand, as it is given.
 */
public final class Query {
  /** Stands for the entity's key in filters, sorts and indexes. */
  public static final String KEY = "__key__";

  /** The predicate of a union over no values, which no entity meets. */
  private static final Predicate<Entity> NOTHING = Objects::isNull;

  private final QueryParts parts;

  private Query(QueryParts parts) {
    this.parts = parts;
  }

  private Query with(Consumer<QueryParts> change) {
    return new Query(parts.with(change));
  }

  /** Narrows this query, or each branch if it is a union. */
  private Query narrow(Consumer<QueryParts> change) {
    return parts.branches.isEmpty()
        ? with(change)
        : with(
            copy ->
                copy.branches = copy.branches.stream().map(branch -> branch.with(change)).toList());
  }

  /** Every entity of a kind, in the default namespace unless an ancestor says otherwise. */
  public static Query of(String kind) {
    QueryParts parts = new QueryParts();
    parts.kind = Key.incomplete(kind).kind();
    return new Query(parts);
  }

  /** See {@link #union(List)}. */
  public static Query union(Query... queries) {
    return union(List.of(queries));
  }

  /**
   * Merges queries of one kind and order, without duplicates. Filters and sorts added to the union
   * apply to every branch; a limit, offset, projection, distinct or reversal can only be added to
   * the union.
   */
  public static Query union(List<Query> queries) {
    if (queries.isEmpty()) {
      throw new InvalidQueryException("A union needs at least one query");
    }
    QueryParts parts = new QueryParts();
    parts.kind = queries.get(0).kind();
    parts.scanBudget = 0;
    List<Query> branches = new ArrayList<>();
    for (Query query : queries) {
      QueryParts branch = query.parts;
      if (!branch.kind.equals(parts.kind)) {
        throw new InvalidQueryException(
            "A union cannot mix the kinds " + parts.kind + " and " + branch.kind);
      }
      if (branch.shapesResults()) {
        throw new InvalidQueryException(
            "Put the limit, offset, projection, distinct or reversed on the union, not on one of its queries");
      }
      parts.scanBudget = Math.max(parts.scanBudget, branch.scanBudget);
      branches.addAll(query.branches());
    }
    parts.branches = List.copyOf(branches);
    return new Query(parts);
  }

  /**
   * Keeps entities whose property equals any of the values: the {@linkplain #union(List) union} of
   * this query with one {@link #eq} for each. It needs the index that one of those needs. No values
   * give no results. Cursors do not depend on the order of the values, or on repeats among them.
   *
   * <pre>{@code
   * Query.of("Order").unionOver("status", List.of("open", "paid")); // in place of SQL's IN
   * }</pre>
   */
  public Query unionOver(String property, Collection<? extends @Nullable Object> values) {
    List<Query> union = new ArrayList<>();
    for (Query branch : branches()) {
      Query bare = branch.with(QueryParts::clearShape);
      if (values.isEmpty()) {
        // It is planned like any other, so that a missing index shows whatever the values.
        Filter any = new Filter(property, Filter.Operator.EQ, null);
        union.add(bare.where(any).filter(NOTHING));
      }
      Set<List<Filter>> seen = new HashSet<>();
      for (Object value : values) {
        Query one = bare.eq(property, value);
        if (seen.add(one.filters())) {
          union.add(one);
        }
      }
    }
    return with(
        copy -> {
          copy.branches = List.copyOf(union);
          copy.ancestor = null;
          copy.filters = List.of();
          copy.sorts = List.of();
          copy.predicates = List.of();
        });
  }

  public <T> Query unionOver(Getter<T, ?> field, Collection<? extends @Nullable Object> values) {
    return unionOver(nameOf(field), values);
  }

  /** Looks in this namespace in place of the default one. */
  public Query inNamespace(String namespace) {
    Text.checkNamespace(namespace);
    return narrow(copy -> copy.namespace = namespace);
  }

  /** This query with a tenant's namespace wherever it names the default one. */
  Query withDefaultNamespace(String namespace) {
    return narrow(copy -> copy.moveDefaultNamespace(namespace));
  }

  /** Keeps the entity with this key and its descendants. */
  public Query ancestor(Key key) {
    key.requireComplete();
    return narrow(copy -> copy.ancestor = key);
  }

  /**
   * Keeps entities whose property equals the value, which must be of the same type. Null matches a
   * stored null, not an absent property.
   */
  public Query eq(String property, @Nullable Object value) {
    return where(new Filter(property, Filter.Operator.EQ, value));
  }

  public <T> Query eq(Getter<T, ?> field, @Nullable Object value) {
    return eq(nameOf(field), value);
  }

  /** Keeps entities whose property is less than the value, and of its type. */
  public Query lt(String property, Object value) {
    return where(new Filter(property, Filter.Operator.LT, value));
  }

  public <T> Query lt(Getter<T, ?> field, Object value) {
    return lt(nameOf(field), value);
  }

  /** Keeps entities whose property is at most the value, and of its type. */
  public Query le(String property, Object value) {
    return where(new Filter(property, Filter.Operator.LE, value));
  }

  public <T> Query le(Getter<T, ?> field, Object value) {
    return le(nameOf(field), value);
  }

  /** Keeps entities whose property is greater than the value, and of its type. */
  public Query gt(String property, Object value) {
    return where(new Filter(property, Filter.Operator.GT, value));
  }

  public <T> Query gt(Getter<T, ?> field, Object value) {
    return gt(nameOf(field), value);
  }

  /** Keeps entities whose property is at least the value, and of its type. */
  public Query ge(String property, Object value) {
    return where(new Filter(property, Filter.Operator.GE, value));
  }

  public <T> Query ge(Getter<T, ?> field, Object value) {
    return ge(nameOf(field), value);
  }

  /** Keeps strings that start with the prefix. It counts as the query's range. */
  public Query startsWith(String property, String prefix) {
    return where(new Filter(property, Filter.Operator.PREFIX, prefix));
  }

  public <T> Query startsWith(Getter<T, ?> field, String prefix) {
    return startsWith(nameOf(field), prefix);
  }

  /**
   * Keeps entities that have the same parent as {@code prefix} and a name that starts with its
   * name, such as the leading parts of a {@link CompositeName}. It needs no index.
   */
  public Query keyPrefix(Key prefix) {
    return where(new Filter(KEY, Filter.Operator.PREFIX, prefix));
  }

  /**
   * Adds a filter by its symbol: =, &lt;, &lt;=, &gt; or &gt;=. OR, IN, != and LIKE are refused.
   */
  public Query where(String property, String operator, @Nullable Object value) {
    return where(new Filter(property, Filter.Operator.parse(operator), value));
  }

  public Query where(Filter filter) {
    return narrow(
        copy ->
            copy.filters =
                append(copy.filters, copy.mapper == null ? filter : copy.mapper.convert(filter)));
  }

  /** The same query with each filter replaced, as when operands are converted. */
  public Query mapFilters(UnaryOperator<Filter> function) {
    return narrow(copy -> copy.filters = copy.filters.stream().map(function).toList());
  }

  /**
   * Filters further in Java, before the offset and limit; pages stay full. The predicate sees whole
   * entities and may be called more than once for each. See {@link #scanBudget(long)}.
   */
  public Query filter(Predicate<Entity> predicate) {
    return narrow(copy -> copy.predicates = append(copy.predicates, predicate));
  }

  /**
   * How many entities the predicate may reject in one call before the call fails with {@link
   * LimitExceededException}. The default is 10,000.
   */
  public Query scanBudget(long entities) {
    return with(copy -> copy.scanBudget = notNegative("scan budget", entities));
  }

  /** Adds an ascending sort. Entities that lack the property are left out. */
  public Query orderBy(String property) {
    return sort(new Sort(property, false), false);
  }

  public <T> Query orderBy(Getter<T, ?> field) {
    return sort(new Sort(nameOf(field), false), true);
  }

  /** Adds a descending sort. Entities that lack the property are left out. */
  public Query orderByDesc(String property) {
    return sort(new Sort(property, true), false);
  }

  public <T> Query orderByDesc(Getter<T, ?> field) {
    return sort(new Sort(nameOf(field), true), true);
  }

  private Query sort(Sort sort, boolean typed) {
    return narrow(
        copy ->
            copy.sorts =
                append(copy.sorts, copy.mapper == null ? sort : copy.mapper.convert(sort, typed)));
  }

  private String nameOf(Getter<?, ?> field) {
    ClassMapper<?> mapper =
        parts.branches.isEmpty() ? parts.mapper : parts.branches.get(0).mapper();
    if (mapper == null) {
      throw new InvalidQueryException(
          "Only a query that starts from a repository's query() can name a field by its getter");
    }
    return mapper.path(field);
  }

  /**
   * This query with its filters and sorts converted by a mapper, unless one has done so already.
   */
  Query mappedBy(ClassMapper<?> mapper) {
    if (parts.mapper != null) {
      return this;
    }
    return narrow(
        copy -> {
          if (copy.mapper == null) {
            copy.mapper = mapper;
            copy.filters = copy.filters.stream().map(mapper::convert).toList();
            copy.sorts = copy.sorts.stream().map(sort -> mapper.convert(sort, false)).toList();
          }
        });
  }

  @Nullable ClassMapper<?> mapper() {
    return parts.mapper;
  }

  /**
   * Gives the same results in exactly the opposite order, ties included. The query's index must be
   * declared {@link Index#reversible()}. It makes no difference whether this comes before or after
   * the sorts; the offset and limit apply to the reversed results.
   */
  public Query reversed() {
    return with(copy -> copy.reversed = !copy.reversed);
  }

  /** The most results, over all pages together. */
  public Query limit(long limit) {
    return with(copy -> copy.limit = notNegative("limit", limit));
  }

  /** Skips results before the first page. They are still read; a cursor skips for free. */
  public Query offset(long offset) {
    return with(copy -> copy.offset = notNegative("offset", offset));
  }

  /** Returns {@linkplain Entity#isPartial() partial} entities that have only their keys. */
  public Query keysOnly() {
    return project();
  }

  /**
   * Returns {@linkplain Entity#isPartial() partial} entities with those of these properties that
   * they have. It needs no index and drops no entity. A dotted path comes back under that name.
   */
  public Query project(String... properties) {
    List.of(properties).forEach(EntityLayout::checkName);
    return with(copy -> copy.projection = Stream.of(properties).distinct().toList());
  }

  /**
   * Returns each combination of the projected values once, under the key of the first entity that
   * has it. Each element of a list counts as a value.
   *
   * <pre>{@code
   * Query.of("Order").project("status").distinct();
   * }</pre>
   *
   * <p>The projected properties must come first in the order. Those that the query does not sort by
   * are added to it, ascending, and an index must serve that order.
   */
  public Query distinct() {
    return with(copy -> copy.distinct = true);
  }

  public String kind() {
    return parts.kind;
  }

  /**
   * The namespace that was set, or else that of the ancestor or of a key filter, or the default.
   */
  public String namespace() {
    return parts.namespace();
  }

  /** The queries of a union, or else this query alone. They hold the filters and sorts. */
  public List<Query> branches() {
    return parts.branches.isEmpty() ? List.of(this) : parts.branches;
  }

  public Optional<Key> ancestor() {
    return Optional.ofNullable(parts.ancestor);
  }

  public List<Filter> filters() {
    return parts.filters;
  }

  public List<Sort> sorts() {
    return parts.sorts;
  }

  public Optional<Predicate<Entity>> predicate() {
    return parts.predicates.isEmpty() ? Optional.empty() : Optional.of(parts::passes);
  }

  /** The projected properties: none for keys only, and no list at all for whole entities. */
  public Optional<List<String>> projection() {
    return Optional.ofNullable(parts.projection);
  }

  public boolean isDistinct() {
    return parts.distinct;
  }

  public boolean isReversed() {
    return parts.reversed;
  }

  /** Whether this is a {@link #unionOver} of no values, or a branch of one. */
  public boolean matchesNothing() {
    return parts.branches.isEmpty()
        ? parts.predicates.contains(NOTHING)
        : parts.branches.stream().allMatch(Query::matchesNothing);
  }

  /** The limit, or {@link Long#MAX_VALUE}. */
  public long limit() {
    return parts.limit;
  }

  public long offset() {
    return parts.offset;
  }

  public long scanBudget() {
    return parts.scanBudget;
  }

  private static <T> List<T> append(List<T> list, T element) {
    List<T> longer = new ArrayList<>(list.size() + 1);
    longer.addAll(list);
    longer.add(element);
    return Collections.unmodifiableList(longer);
  }

  private static long notNegative(String what, long value) {
    if (value < 0) {
      throw new InvalidQueryException("The " + what + " cannot be negative: " + value);
    }
    return value;
  }

  /** The query's shape, without its operands. */
  @Override
  public String toString() {
    return parts.toString();
  }
}
