package dev.kindred.internal.query;

import dev.kindred.Filter;
import dev.kindred.InvalidQueryException;
import dev.kindred.Query;
import dev.kindred.Sort;
import java.util.ArrayList;
import java.util.List;

/**
 * The order of a query's results; the ascending key follows it.
 *
 * @param distinct how many leading sorts a distinct query tells apart; -1 for any other query
 * @param implied whether the order comes from a range alone, so that its reverse would do as well
 */
record Ordering(List<Sort> sorts, int distinct, boolean implied) {
  static Ordering of(Query query, List<Conditions> branches) {
    Conditions first = branches.get(0);
    for (Conditions branch : branches) {
      if (!branch.query.sorts().equals(first.query.sorts())
          || !branch.namespace.equals(first.namespace)) {
        throw new InvalidQueryException(
            "The queries of a union must have the same namespace and the same order");
      }
    }
    List<Sort> sorts = new ArrayList<>(4);
    for (Sort sort : first.query.sorts()) {
      if (position(sorts, sort.property()) < 0
          && position(sorts, Query.KEY) < 0
          && !fixedAlike(branches, sort.property())) {
        sorts.add(sort);
      }
    }
    boolean implied = sorts.isEmpty() && implyFromRange(branches, sorts);
    if (query.isReversed() && query.isDistinct()) {
      throw new InvalidQueryException(
          "A distinct query cannot be reversed. Sort it with orderByDesc instead.");
    } else if (query.isReversed() && implied) {
      // Such an order follows whichever index is declared, so it has no opposite of its own.
      throw new InvalidQueryException(
          "To be reversed, a query with a range needs orderBy or orderByDesc on "
              + sorts.get(0).property());
    }
    int distinct = query.isDistinct() ? addDistinct(query, branches, sorts) : -1;
    for (Conditions branch : branches) {
      checkBranch(branch, sorts);
    }
    if (!sorts.isEmpty() && sorts.get(sorts.size() - 1).equals(new Sort(Query.KEY, false))) {
      sorts.remove(sorts.size() - 1);
    }
    return new Ordering(sorts, distinct, implied);
  }

  /** This implied order with its first sort descending. */
  Ordering descending() {
    List<Sort> turned = new ArrayList<>(sorts);
    turned.set(0, new Sort(sorts.get(0).property(), true));
    return new Ordering(turned, distinct, false);
  }

  /** How many leading sorts the branch fixes. Only in a union can that be any. */
  static int fixedLead(Conditions branch, List<Sort> sorts) {
    int lead = 0;
    while (lead < sorts.size() && branch.fixing(sorts.get(lead).property()) != null) {
      lead++;
    }
    return lead;
  }

  private static boolean fixedAlike(List<Conditions> branches, String property) {
    Filter fixed = branches.get(0).fixing(property);
    return fixed != null
        && branches.stream().allMatch(branch -> fixed.equals(branch.fixing(property)));
  }

  private static boolean implyFromRange(List<Conditions> branches, List<Sort> sorts) {
    for (Conditions ranged : branches) {
      String property = ranged.rangeProperty;
      if (property != null && !property.equals(Query.KEY)) {
        for (Conditions branch : branches) {
          if (!property.equals(branch.rangeProperty) && branch.fixing(property) == null) {
            throw new InvalidQueryException(
                "One query of the union is ordered by its range on "
                    + property
                    + " and another is not. Give the union an order with orderBy.");
          }
        }
        return sorts.add(new Sort(property, false));
      }
    }
    return false;
  }

  private static int addDistinct(Query query, List<Conditions> branches, List<Sort> sorts) {
    List<String> properties = new ArrayList<>(query.projection().orElse(List.of()));
    if (properties.isEmpty()) {
      throw new InvalidQueryException(
          "A distinct query needs project(...) with at least one property");
    }
    properties.removeIf(property -> fixedAlike(branches, property));
    for (String property : properties) {
      if (position(sorts, property) < 0) {
        sorts.add(new Sort(property, false));
      }
      if (position(sorts, property) >= properties.size()) {
        throw new InvalidQueryException(
            "The distinct properties " + properties + " must lead the order, which is " + sorts);
      }
    }
    return properties.size();
  }

  private static void checkBranch(Conditions branch, List<Sort> sorts) {
    int lead = fixedLead(branch, sorts);
    String first = lead < sorts.size() ? sorts.get(lead).property() : Query.KEY;
    if (branch.rangeProperty != null && !branch.rangeProperty.equals(first)) {
      throw new InvalidQueryException(
          "A query with a range on "
              + branch.rangeProperty
              + " must sort by "
              + branch.rangeProperty
              + " first, not by "
              + first);
    }
    for (int i = lead; i < sorts.size(); i++) {
      if (branch.fixing(sorts.get(i).property()) != null) {
        throw new InvalidQueryException(
            "A query of the union fixes "
                + sorts.get(i).property()
                + ", so the union can sort by it only ahead of "
                + first);
      }
    }
  }

  private static int position(List<Sort> sorts, String property) {
    for (int i = 0; i < sorts.size(); i++) {
      if (sorts.get(i).property().equals(property)) {
        return i;
      }
    }
    return -1;
  }
}
