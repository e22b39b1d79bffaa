package dev.kindred.internal.query;

import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.Sort;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A query with its order and, for each branch, its ranges.
 *
 * @param order that of the plan's positions, as the backend reads them forward
 * @param indexed false if the indexes are only being recorded, and do not exist
 */
record Plan(
    Query query,
    List<Branch> branches,
    Ordering ordering,
    Comparator<byte[]> order,
    boolean indexed) {
  Plan withoutIndexes() {
    return new Plan(query, branches, ordering, order, false);
  }

  List<Index> indexes() {
    return branches.stream().flatMap(branch -> branch.indexes().stream()).distinct().toList();
  }

  boolean isDistinct() {
    return ordering.distinct() >= 0;
  }

  /**
   * Whether the results are the entities of a single range, so that their values need not be read.
   */
  boolean isOneRange() {
    Branch first = branches.get(0);
    return branches.size() == 1
        && first.ranges.size() == 1
        && first.predicate == null
        && first.conditions.keyTest == null;
  }

  void requireReversible() {
    if (isDistinct()) {
      throw new InvalidQueryException("A distinct query cannot be paged backwards");
    }
    for (Branch branch : branches) {
      List<Index> indexes = branch.indexes();
      if (indexes.isEmpty()) {
        throw new InvalidQueryException(
            "Paging backwards needs a reversible index, and this query runs in key order without one. Sort by a property that has one.");
      }
      for (Index index : indexes) {
        if (!index.isReversible()) {
          throw new InvalidQueryException(
              "Paging backwards needs a reversible index: declare " + index.reversible());
        }
      }
    }
  }

  QueryPlan explain() {
    StringJoiner lines = new StringJoiner("\n");
    if (branches.size() > 1) {
      lines.add("Union of " + branches.size() + " queries, without duplicates:");
    }
    branches.forEach(branch -> lines.add((branches.size() > 1 ? "  " : "") + describe(branch)));
    lines.add(
        Stream.concat(ordering.sorts().stream().map(Sort::toString), Stream.of("key"))
            .collect(
                Collectors.joining(", ", "Order: ", query.isReversed() ? ", all reversed" : "")));
    if (isDistinct()) {
      lines.add("Distinct on " + query.projection().orElseThrow());
    }
    return new QueryPlan(indexes(), lines.toString());
  }

  private String describe(Branch branch) {
    Conditions conditions = branch.conditions;
    List<String> indexes = branch.indexes().stream().map(Index::toString).toList();
    return (indexes.size() > 1 ? "Merge " : "Scan ")
        + (indexes.isEmpty()
            ? "kind " + query.kind() + " in key order"
            : String.join(" with ", indexes))
        + (conditions.ancestor == null ? "" : ", under the ancestor")
        + (conditions.equalities.isEmpty()
            ? ""
            : ", fixing " + conditions.equalities.stream().map(Filter::property).toList())
        + (conditions.rangeProperty == null ? "" : ", in a range of " + conditions.rangeProperty)
        + (branch.predicate == null
            ? ""
            : ", then filter in Java (scan budget " + query.scanBudget() + ")");
  }
}
