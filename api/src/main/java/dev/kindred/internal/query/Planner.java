package dev.kindred.internal.query;

import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.ValueType;
import dev.kindred.spi.Interleaving;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Chooses, from a list of indexes, those that serve a query. It does no I/O. */
final class Planner {
  private final Query query;
  private final List<Conditions> branches = new ArrayList<>(1);
  private final Ordering ordering;
  private final UnaryOperator<List<Range>> asStored;
  private final boolean interleaves;

  /**
   * Plans for a backend that is asked for the ranges {@code asStored}, and that may {@link
   * Interleaving interleave} types.
   */
  Planner(
      Query query,
      Function<String, @Nullable ValueType> types,
      UnaryOperator<List<Range>> asStored,
      boolean interleaves) {
    this.query = query;
    this.asStored = asStored;
    this.interleaves = interleaves;
    for (Query branch : query.branches()) {
      branches.add(new Conditions(branch, types));
    }
    this.ordering = Ordering.of(query, branches);
  }

  /** The plan on the given indexes, or null if they do not serve the query. */
  @Nullable Plan plan(List<Index> indexes) {
    Plan plan = plan(indexes, ordering);
    return plan == null && ordering.implied() ? plan(indexes, ordering.descending()) : plan;
  }

  /** For each branch that the given indexes do not serve, one that would. */
  List<Index> missing(List<Index> indexes) {
    List<Index> missing = new ArrayList<>();
    for (Conditions branch : branches) {
      List<Sort> sorts =
          ordering
              .sorts()
              .subList(Ordering.fixedLead(branch, ordering.sorts()), ordering.sorts().size());
      if (ranges(branch, sorts, indexes) == null) {
        Index index =
            Index.on(query.kind())
                .equalTo(
                    branch.equalities.stream()
                        .map(Filter::property)
                        .distinct()
                        .toArray(String[]::new));
        for (Sort sort : sorts) {
          index = sort.descending() ? index.desc(sort.property()) : index.asc(sort.property());
        }
        index = query.isReversed() ? index.reversible() : index;
        missing.add(branch.ancestor != null && !sorts.isEmpty() ? index.ancestor() : index);
      }
    }
    return missing;
  }

  private @Nullable Plan plan(List<Index> indexes, Ordering order) {
    List<Branch> planned = new ArrayList<>(branches.size());
    for (Conditions branch : branches) {
      int lead = Ordering.fixedLead(branch, order.sorts());
      List<Range> ranges =
          ranges(branch, order.sorts().subList(lead, order.sorts().size()), indexes);
      if (ranges == null) {
        return null;
      }
      planned.add(new Branch(branch, asStored.apply(ranges), order.sorts().subList(0, lead)));
    }
    return new Plan(
        query,
        planned,
        order,
        interleaves ? Interleaving.order(0, order.sorts()) : Arrays::compareUnsigned,
        true);
  }

  /** Covers the equalities with few indexes that all end in the sorts, taking the widest first. */
  private @Nullable List<Range> ranges(Conditions branch, List<Sort> sorts, List<Index> indexes) {
    KindName kind = new KindName(branch.namespace, query.kind());
    if (branch.equalities.isEmpty() && sorts.isEmpty()) {
      if (query.isReversed()) {
        throw new InvalidQueryException(
            "Only a query on a reversible index can be reversed, and this one runs in key order without one. Use orderByDesc(Query.KEY) instead.");
      }
      return List.of(Range.ofKeys(kind, branch.ancestor, branch.bounds()));
    }
    List<Range> ranges = new ArrayList<>(1);
    List<Filter> open = branch.equalities;
    do {
      Choice best = null;
      for (Index index : indexes) {
        Choice choice =
            fits(index, branch, sorts)
                ? Choice.of(index, sorts.size(), branch.equalities, open)
                : null;
        if (choice != null
            && (open.isEmpty() || choice.open.size() < open.size())
            && (best == null || choice.beats(best))) {
          best = choice;
        }
      }
      if (best == null) {
        return null;
      }
      ranges.add(Range.of(kind, best.index, branch.ancestor, best.fixed, branch.bounds()));
      open = best.open;
    } while (!open.isEmpty());
    return ranges;
  }

  private boolean fits(Index index, Conditions branch, List<Sort> sorts) {
    int tail = index.sorts().size() - sorts.size();
    // With no sort left the entries are in key order, where an ancestor is just a range.
    boolean ancestry =
        index.hasAncestor() ? branch.ancestor != null : branch.ancestor == null || sorts.isEmpty();
    return ancestry
        && (index.isReversible() || !query.isReversed())
        && tail >= 0
        && index.sorts().subList(tail, index.sorts().size()).equals(sorts);
  }

  /** An index with values for its leading properties, and the equalities that it leaves open. */
  private record Choice(Index index, List<@Nullable Object> fixed, List<Filter> open) {
    static @Nullable Choice of(Index index, int sorts, List<Filter> equalities, List<Filter> open) {
      List<@Nullable Object> fixed = new ArrayList<>(4);
      List<Filter> left = new ArrayList<>(open);
      for (int i = 0; i < index.properties().size() - sorts; i++) {
        String property = index.properties().get(i);
        Filter filter = Conditions.equality(property, left);
        filter = filter != null ? filter : Conditions.equality(property, equalities);
        if (filter == null) {
          return null;
        }
        left.remove(filter);
        fixed.add(filter.operand());
      }
      return new Choice(index, fixed, left);
    }

    /** A strong index wins, so that declaring an eventual one never makes another query lag. */
    boolean beats(Choice other) {
      if (index.isEventual() != other.index.isEventual()) {
        return !index.isEventual();
      }
      return open.size() != other.open.size()
          ? open.size() < other.open.size()
          : index.isReversible() && !other.index.isReversible();
    }
  }
}
