package dev.kindred;

import dev.kindred.internal.mapping.ClassMapper;
import dev.kindred.spi.support.Copyable;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Query} is made of. In a union the branches hold the namespace, ancestor, filters,
 * sorts and predicates, and the union itself holds the shape of the results.
 */
final class QueryParts extends Copyable<QueryParts> {
  String kind = "";
  @Nullable String namespace;
  @Nullable ClassMapper<?> mapper;
  @Nullable Key ancestor;
  List<Filter> filters = List.of();
  List<Sort> sorts = List.of();
  List<Query> branches = List.of();
  @Nullable List<String> projection;
  List<Predicate<Entity>> predicates = List.of();
  boolean distinct;
  boolean reversed;
  long limit = Long.MAX_VALUE;
  long offset;
  long scanBudget = 10_000;

  /** Whether it has any of the settings that a union holds in place of its branches. */
  boolean shapesResults() {
    return limit != Long.MAX_VALUE || offset != 0 || projection != null || distinct || reversed;
  }

  void clearShape() {
    limit = Long.MAX_VALUE;
    offset = 0;
    projection = null;
    distinct = false;
    reversed = false;
  }

  /** See {@link Query#namespace()}. */
  String namespace() {
    if (!branches.isEmpty()) {
      return branches.get(0).namespace();
    } else if (namespace != null) {
      return namespace;
    } else if (ancestor != null) {
      return ancestor.namespace();
    }
    for (Filter filter : filters) {
      if (filter.operand() instanceof Key key && filter.property().equals(Query.KEY)) {
        return key.namespace();
      }
    }
    return "";
  }

  /** Puts a tenant's namespace wherever this branch names the default one. */
  void moveDefaultNamespace(String tenant) {
    UnaryOperator<Key> move = key -> key.namespace().isEmpty() ? key.inNamespace(tenant) : key;
    namespace = namespace().isEmpty() ? tenant : namespace();
    ancestor = ancestor == null ? null : move.apply(ancestor);
    filters =
        filters.stream()
            .map(
                filter ->
                    filter.operand() instanceof Key key && filter.property().equals(Query.KEY)
                        ? new Filter(Query.KEY, filter.operator(), move.apply(key))
                        : filter)
            .toList();
  }

  /** Whether an entity passes all predicates. */
  boolean passes(Entity entity) {
    for (int i = 0; i < predicates.size(); i++) {
      if (!predicates.get(i).test(entity)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    if (!branches.isEmpty()) {
      return "union" + branches + (reversed ? ", reversed" : "");
    }
    StringBuilder out =
        new StringBuilder(kind).append(ancestor == null ? "" : " under an ancestor");
    filters.forEach(
        filter ->
            out.append(", ")
                .append(filter.property())
                .append(' ')
                .append(filter.operator())
                .append(" ?"));
    return out + (sorts.isEmpty() ? "" : ", order by " + sorts) + (reversed ? ", reversed" : "");
  }
}
