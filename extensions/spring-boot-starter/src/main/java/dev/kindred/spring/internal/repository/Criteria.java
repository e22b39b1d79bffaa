package dev.kindred.spring.internal.repository;

import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.Mapper;
import dev.kindred.MappingProfile;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.spi.support.Access;
import dev.kindred.spring.BadArgumentException;
import dev.kindred.spring.SortableBy;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.core.PropertyPath;
import org.springframework.data.core.PropertyReferenceException;
import org.springframework.data.domain.Sort;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.parser.PartTree;

/** What a repository's method finds, and in which order. It needs no store. */
final class Criteria {
  /** A property to sort by, as it is indexed. */
  private record Order(String name, boolean descending) {}

  private final Class<?> type;
  private final MappingProfile profile;
  private final Mapper<?> mapper;
  private final List<Condition> conditions;
  private final List<Order> orders;

  /** The stored names of {@link SortableBy}. */
  private final List<String> sortable;

  /**
   * Checks all that can be checked without arguments.
   *
   * @throws InvalidQueryException if no index could serve it
   */
  Criteria(Class<?> type, MappingProfile profile, PartTree tree, AnnotatedElement annotated) {
    this.type = type;
    this.profile = profile;
    this.mapper = profile.mapper(type);
    if (tree.stream().count() > 1) {
      throw new InvalidQueryException("No index can serve Or. " + Condition.MERGE);
    }
    this.conditions = tree.getParts().map(part -> Condition.of(part, profile)).toList();
    this.orders = orders(tree.getSort());
    SortableBy by = AnnotatedElementUtils.findMergedAnnotation(annotated, SortableBy.class);
    this.sortable =
        by == null ? List.of() : orders(Sort.by(by.value())).stream().map(Order::name).toList();
    indexes(Schema.of());
  }

  /** Those of a repository's {@code findAll} methods. */
  static Criteria ofAll(RepositoryMetadata repository, MappingProfile profile) {
    Class<?> type = repository.getDomainType();
    return new Criteria(
        type, profile, new PartTree("findAllBy", type), repository.getRepositoryInterface());
  }

  private List<Order> orders(Sort sort) {
    List<Order> found = new ArrayList<>();
    for (Sort.Order order : sort) {
      StoredField field = StoredField.of(PropertyPath.from(order.getProperty(), type), profile);
      Sort.NullHandling unmet =
          order.isAscending() ? Sort.NullHandling.NULLS_LAST : Sort.NullHandling.NULLS_FIRST;
      if (order.getNullHandling() == unmet) {
        throw new InvalidQueryException(
            "Null is the least value of an index, so " + order + " cannot be served");
      } else if (order.isIgnoreCase()) {
        field.requireIgnoresCase();
      }
      found.add(new Order(field.sortable(mapper), order.isDescending()));
    }
    return found;
  }

  /** How many arguments {@link #bind} takes. */
  int arguments() {
    return conditions.stream()
        .mapToInt(condition -> condition.keyword().getNumberOfArguments())
        .sum();
  }

  /** The query with its conditions, but not yet sorted. */
  Query bind(Loader<?> loader, Iterator<@Nullable Object> arguments) {
    Query query = loader.repository.query();
    for (Condition condition : conditions) {
      query = condition.bind(query, arguments, loader);
    }
    return query;
  }

  /** The query in the order of the method's name, and then in the one that its caller gave. */
  Query sorted(Query query, Sort given) {
    try {
      return sorted(query, orders(given));
    } catch (PropertyReferenceException | InvalidQueryException | IllegalArgumentException e) {
      throw new BadArgumentException(e.getMessage(), e);
    }
  }

  private Query sorted(Query unsorted, List<Order> given) {
    Query query = unsorted;
    if (given.size() == 1 && !given.get(0).descending && turns(given.get(0).name)) {
      return query.orderByDesc(given.get(0).name).reversed();
    }
    for (List<Order> some : List.of(orders, given)) {
      for (Order order : some) {
        query = order.descending ? query.orderByDesc(order.name) : query.orderBy(order.name);
      }
    }
    return query;
  }

  /** Whether a caller's ascending sort by this property reads its descending index backwards. */
  private boolean turns(String name) {
    return orders.isEmpty() && sortable.contains(name) && !name.equals(Query.KEY);
  }

  /** The indexes that it needs beyond those declared. */
  List<Index> indexes(Schema declared) {
    Query sketch = Query.of(mapper.kind());
    for (Condition condition : conditions) {
      sketch = condition.sketch(sketch, mapper);
    }
    List<Query> queries = new ArrayList<>(List.of(sorted(sketch, List.of())));
    for (String name : sortable) {
      queries.add(sorted(sketch, List.of(new Order(name, false))));
      queries.add(sorted(sketch, List.of(new Order(name, true))));
    }
    return queries.stream()
        .flatMap(query -> Access.MODEL.missingIndexes(query, declared).stream())
        .map(this::onClass)
        .toList();
  }

  /**
   * The index as declared on the class, so that it holds every object. Its equalities are in the
   * order of their names, so that methods which differ only in that share it.
   */
  private Index onClass(Index needed) {
    Index index =
        Index.on(type, profile)
            .equalTo(needed.equalities().stream().sorted().toArray(String[]::new));
    for (var sort : needed.sorts()) {
      index = sort.descending() ? index.desc(sort.property()) : index.asc(sort.property());
    }
    index = needed.hasAncestor() ? index.ancestor() : index;
    return needed.isReversible() ? index.reversible() : index;
  }
}
