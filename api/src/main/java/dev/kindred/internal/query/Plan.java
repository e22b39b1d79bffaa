package dev.kindred.internal.query;

import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.Sort;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query with its order and, for each branch, its scans. */
record Plan(
    Query query, List<Branch> branches, Ordering ordering, boolean interleaved, boolean embedded) {
  Plan(Query query, List<Branch> branches, Ordering ordering) {
    this(query, branches, ordering, false, false);
  }

  /** This plan as a backend reads it: see {@link Traits#interleavesTypes(KindName, Call)}. */
  Plan on(Backend backend, Supplier<Call> steps, UnaryOperator<Range> slotted) {
    boolean interleaves =
        backend.traits().interleavesTypes(branches.get(0).ranges.get(0).kind(), steps.get());
    List<Branch> stored = new ArrayList<>(branches.size());
    for (Branch branch : branches) {
      List<Range> ranges = new ArrayList<>(branch.ranges);
      ranges.replaceAll(range -> slotted.apply(interleaves ? range.interleaved() : range));
      stored.add(branch.reading(ranges));
    }
    return new Plan(query, stored, ordering, interleaves, !backend.traits().roundTrips());
  }

  List<Index> indexes() {
    return branches.stream()
        .flatMap(branch -> branch.ranges.stream())
        .map(Range::index)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  boolean isDistinct() {
    return ordering.distinct() >= 0;
  }

  /** Whether every entity of a single scan matches, so that its values need not be read. */
  boolean trustsOneScan() {
    Branch first = branches.get(0);
    return branches.size() == 1
        && first.ranges.size() == 1
        && first.predicate == null
        && first.conditions.keyTest == null;
  }

  /** The one scan whose entities are exactly the results, if the plan is that simple. */
  @Nullable Range onlyScan() {
    return trustsOneScan() && !isDistinct() ? branches.get(0).ranges.get(0) : null;
  }

  QueryPlan explain() {
    StringJoiner lines = new StringJoiner("\n");
    if (branches.size() > 1) {
      lines.add("Union of " + branches.size() + " queries, without duplicates:");
    }
    branches.forEach(branch -> lines.add((branches.size() > 1 ? "  " : "") + describe(branch)));
    lines.add(
        Stream.concat(ordering.sorts().stream().map(Sort::toString), Stream.of("key"))
            .collect(Collectors.joining(", ", "Order: ", "")));
    if (isDistinct()) {
      lines.add("Distinct on " + query.projection().orElseThrow());
    }
    return new QueryPlan(indexes(), lines.toString());
  }

  private String describe(Branch branch) {
    Conditions conditions = branch.conditions;
    return branch.ranges.stream()
            .map(
                scan ->
                    scan.index() == null
                        ? "kind " + query.kind() + " in key order"
                        : scan.index().toString())
            .collect(
                Collectors.joining(" with ", branch.ranges.size() > 1 ? "Merge " : "Scan ", ""))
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
