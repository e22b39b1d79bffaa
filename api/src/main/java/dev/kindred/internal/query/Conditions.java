package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Filter;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Query;
import dev.kindred.ValueType;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The filters of one query or union branch, typed and sorted into equalities and one range. */
final class Conditions {
  final Query query;
  final String namespace;
  final @Nullable Key ancestor;
  final List<Filter> filters = new ArrayList<>(4);
  final List<Filter> equalities = new ArrayList<>(4);
  @Nullable String rangeProperty;

  /** What the keys must satisfy beyond the range. */
  @Nullable Predicate<Key> keyTest;

  private Range.@Nullable Bound lower;
  private Range.@Nullable Bound upper;

  Conditions(Query query, Function<String, @Nullable ValueType> types) {
    this.query = query;
    this.namespace = query.namespace();
    this.ancestor = query.ancestor().orElse(null);
    if (ancestor != null) {
      checkNamespace(ancestor);
    }
    for (Filter given : query.filters()) {
      Filter filter = typed(given, types.apply(given.property()));
      if (!filters.contains(filter)) {
        filters.add(filter);
        add(filter);
      }
    }
  }

  Range.Bounds bounds() {
    return lower == null && upper == null ? Range.Bounds.NONE : new Range.Bounds(lower, upper);
  }

  /**
   * The equality that fixes a property, so that a sort on it has no effect; null if there is none.
   */
  @Nullable Filter fixing(String property) {
    return property.equals(rangeProperty) ? null : equality(property, equalities);
  }

  static @Nullable Filter equality(String property, List<Filter> among) {
    for (int i = 0; i < among.size(); i++) {
      if (among.get(i).property().equals(property)) {
        return among.get(i);
      }
    }
    return null;
  }

  /**
   * The filter with its operand in the property's declared type, unless that would lose anything.
   */
  private static Filter typed(Filter filter, @Nullable ValueType type) {
    // This refuses an operand that only a repository could have converted.
    Object operand = Values.normalize(filter.operand(), filter.property());
    if (type == null || operand == null || ValueType.of(operand) == type) {
      return filter;
    }
    Object converted = type.convert(operand);
    if (converted != null) {
      return new Filter(filter.property(), filter.operator(), converted);
    }
    throw new InvalidQueryException(
        "Property "
            + filter.property()
            + " is a "
            + type
            + ", and the filter's "
            + ValueType.of(operand)
            + " operand does not convert to that without loss");
  }

  private void add(Filter filter) {
    boolean onKey = filter.property().equals(Query.KEY);
    if (filter.operator() == Filter.Operator.EQ && !onKey) {
      equalities.add(filter);
      return;
    }
    if (rangeProperty != null && !rangeProperty.equals(filter.property())) {
      throw new InvalidQueryException(
          "A query can have a range on one property only, not on both "
              + rangeProperty
              + " and "
              + filter.property()
              + ". Test the other with filter(...).");
    }
    rangeProperty = filter.property();
    Object operand = requireNonNull(filter.operand());
    Range.Bound known = lower != null ? lower : upper;
    if (known != null && ValueType.of(known.value()) != ValueType.of(operand)) {
      throw new InvalidQueryException(
          "The range on "
              + rangeProperty
              + " has bounds of two types, "
              + ValueType.of(known.value())
              + " and "
              + ValueType.of(operand));
    }
    if (onKey) {
      checkNamespace((Key) operand);
    }
    switch (filter.operator()) {
      case GT, GE -> atLeast(operand, filter.operator() == Filter.Operator.GE);
      case LT, LE -> atMost(operand, filter.operator() == Filter.Operator.LE);
      case EQ -> {
        atLeast(operand, true);
        atMost(operand, true);
      }
      case PREFIX -> startsWith(operand);
    }
  }

  private void startsWith(Object prefix) {
    atLeast(prefix, true);
    if (prefix instanceof Key key) {
      Predicate<Key> test =
          found ->
              found.hasName()
                  && found.name().startsWith(key.name())
                  && found.kind().equals(key.kind())
                  && found.parent().equals(key.parent());
      keyTest = keyTest == null ? test : keyTest.and(test);
    }
    // An end that is no legal name gives way to that of a shorter prefix; the key test narrows it.
    for (String end = successor(prefix instanceof Key key ? key.name() : (String) prefix);
        end != null; ) {
      if (!(prefix instanceof Key key)) {
        atMost(end, false);
        return;
      } else if (!Text.isReserved(end) && Text.utf8Length(end) <= Limits.NAME_BYTES) {
        atMost(key.withName(end), false);
        return;
      }
      end = successor(end.substring(0, end.offsetByCodePoints(end.length(), -1)));
    }
  }

  /** The least string past all that start with the prefix, or null if there is none. */
  private static @Nullable String successor(String prefix) {
    for (int end = prefix.length(); end > 0; ) {
      int last = prefix.codePointBefore(end);
      end -= Character.charCount(last);
      if (last < Character.MAX_CODE_POINT) {
        return prefix.substring(0, end)
            + Character.toString(
                last + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : last + 1);
      }
    }
    return null;
  }

  private void atLeast(Object value, boolean inclusive) {
    int order = lower == null ? 1 : compare(value, lower.value());
    if (order > 0 || (order == 0 && !inclusive)) {
      lower = new Range.Bound(value, inclusive);
    }
  }

  private void atMost(Object value, boolean inclusive) {
    int order = upper == null ? -1 : compare(value, upper.value());
    if (order < 0 || (order == 0 && !inclusive)) {
      upper = new Range.Bound(value, inclusive);
    }
  }

  private static int compare(Object a, Object b) {
    return Arrays.compareUnsigned(
        new OrderedBytes().write(a, false).toByteArray(),
        new OrderedBytes().write(b, false).toByteArray());
  }

  private void checkNamespace(Key key) {
    if (!key.namespace().equals(namespace)) {
      throw new InvalidQueryException(
          "The query is in the namespace "
              + Text.quote(namespace)
              + ", but the key "
              + key
              + " is not");
    }
  }
}
