package dev.kindred.datastore;

import static com.google.datastore.v1.PropertyFilter.Operator.EQUAL;
import static com.google.datastore.v1.PropertyFilter.Operator.GREATER_THAN;
import static com.google.datastore.v1.PropertyFilter.Operator.GREATER_THAN_OR_EQUAL;
import static com.google.datastore.v1.PropertyFilter.Operator.HAS_ANCESTOR;
import static com.google.datastore.v1.PropertyFilter.Operator.LESS_THAN;
import static com.google.datastore.v1.PropertyFilter.Operator.LESS_THAN_OR_EQUAL;
import static dev.kindred.Query.KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.datastore.v1.Filter;
import com.google.datastore.v1.Query;
import dev.kindred.Blob;
import dev.kindred.GeoPoint;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Sort;
import dev.kindred.ValueType;
import dev.kindred.datastore.NativeOrder.Place;
import dev.kindred.spi.Range;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a scan that one native query reads: equal in some leading columns, and bounded in the
 * next. It may hold more than the scan does, since native filters match across types.
 */
final class Segment {
  @SuppressWarnings("ArrayRecordComponent")
  private record Edge(@Nullable Object value, boolean inclusive, byte[] rank) {
    Edge(@Nullable Object value, boolean inclusive) {
      this(value, inclusive, NativeOrder.rank(value));
    }

    /** Whether a rank lies on the inner side: above for a sign of 1, below for -1. */
    boolean admits(byte[] other, int sign) {
      int order = Integer.signum(Arrays.compareUnsigned(other, rank));
      return order == sign || (order == 0 && inclusive);
    }
  }

  private final Range range;
  private final List<Sort> columns;
  private final List<Edge> equal;
  private final @Nullable Edge lower;
  private final @Nullable Edge upper;

  private Segment(
      Range range,
      List<Sort> columns,
      List<Edge> equal,
      @Nullable Edge lower,
      @Nullable Edge upper) {
    this.range = range;
    this.columns = columns;
    this.equal = equal;
    this.lower = lower;
    this.upper = upper;
  }

  /** The whole range of a scan. An open end is closed at the end of the type where it has one. */
  static Segment of(Range range, List<Sort> columns) {
    Segment bounded = ofRange(range, columns);
    Key ancestor = range.ancestor();
    if (ancestor == null || !boundsAncestor(range, columns)) {
      return bounded;
    }
    return new Segment(
        range,
        columns,
        List.of(),
        tighter(bounded.lower, new Edge(ancestor, true), 1),
        tighter(bounded.upper, pastDescendants(ancestor), -1));
  }

  /** Descending key order under an ancestor needs an index of its own, unless it is a key range. */
  private static boolean boundsAncestor(Range range, List<Sort> columns) {
    return range.sorts().isEmpty()
        && columns.get(0).descending()
        && withMerged(range)
            .map(Range::index)
            .noneMatch(index -> index == null || index.hasAncestor());
  }

  static Stream<Range> withMerged(Range range) {
    return Stream.concat(Stream.of(range), range.merged().stream());
  }

  /** A property and the value that it must have. */
  private record Equality(String property, @Nullable Object value) {}

  private static List<Equality> equalities(Range range) {
    return withMerged(range)
        .flatMap(
            each ->
                IntStream.range(0, each.fixed().size())
                    .mapToObj(
                        i ->
                            new Equality(
                                requireNonNull(each.index()).properties().get(i),
                                each.fixed().get(i))))
        .distinct()
        .toList();
  }

  /** Whether one element of a list is fixed while the range sorts by the others. */
  static boolean sortsByFixedProperty(Range range) {
    return equalities(range).stream()
        .anyMatch(
            fixed ->
                range.sorts().stream().anyMatch(sort -> sort.property().equals(fixed.property)));
  }

  /**
   * A sibling just past the key, unless its name would be too long. The few entities between, or
   * all past it, are read and dropped. The nearest name would end in NUL, which no document
   * promises to work.
   */
  private static @Nullable Edge pastDescendants(Key key) {
    if (key.hasId()) {
      long next = key.id() == -1 ? 1 : key.id() + 1;
      return new Edge(key.id() == Long.MAX_VALUE ? key.withName(" ") : key.withId(next), false);
    }
    String next = key.name() + " ";
    return isTooLong(next) ? null : new Edge(key.withName(next), false);
  }

  private static @Nullable Edge tighter(@Nullable Edge a, @Nullable Edge b, int sign) {
    return a == null || (b != null && a.admits(b.rank, sign)) ? b : a;
  }

  private static Segment ofRange(Range range, List<Sort> columns) {
    Range.Bound lower = range.bounds().lower();
    Range.Bound upper = range.bounds().upper();
    if (lower == null && upper == null) {
      return new Segment(range, columns, List.of(), null, null);
    }
    ValueType type = ValueType.of(requireNonNull(lower == null ? upper : lower).value());
    return new Segment(
        range,
        columns,
        List.of(),
        lower == null ? inclusive(least(type)) : lowerEdge(lower),
        upper == null || isTooLong(upper.value())
            ? inclusive(greatest(type))
            : new Edge(upper.value(), upper.inclusive()));
  }

  /**
   * Of a whole range: the part from a place on that differs from it only in the last of so many
   * columns.
   */
  Segment from(Place place, int count, boolean inclusive) {
    int depth = count - 1;
    List<Edge> shared = new ArrayList<>();
    place.values().subList(0, depth).forEach(value -> shared.add(new Edge(value, true)));
    Edge start = new Edge(place.values().get(depth), inclusive);
    return columns.get(depth).descending()
        ? new Segment(range, columns, shared, depth == 0 ? lower : null, start)
        : new Segment(range, columns, shared, start, depth == 0 ? upper : null);
  }

  /** Of a whole range: whether a place comes before it is entered. */
  boolean startsAfter(Place place) {
    byte[] rank = place.rankAt(0);
    return columns.get(0).descending()
        ? upper != null && !upper.admits(rank, -1)
        : lower != null && !lower.admits(rank, 1);
  }

  /** Whether nothing can match. Datastore refuses some such queries. */
  boolean isEmpty() {
    return equalities(range).stream().anyMatch(fixed -> isTooLong(fixed.value))
        || (upper != null && !upper.inclusive && upper.value == null)
        || (lower != null
            && upper != null
            && !(lower.admits(upper.rank, 1) && upper.admits(lower.rank, -1)));
  }

  boolean contains(Place place) {
    for (int i = 0; i < equal.size(); i++) {
      if (!Arrays.equals(place.rankAt(i), equal.get(i).rank)) {
        return false;
      }
    }
    byte[] next = place.rankAt(equal.size());
    return (lower == null || lower.admits(next, 1)) && (upper == null || upper.admits(next, -1));
  }

  /** The query. It always sorts by the key last, as servers differ on the order of ties. */
  Query.Builder query(EntityEncoder encoder) {
    List<Filter> filters = new ArrayList<>();
    if (range.ancestor() != null && !boundsAncestor(range, columns)) {
      filters.add(Queries.filter(KEY, HAS_ANCESTOR, encoder.value(range.ancestor(), false)));
    }
    List<String> fixed = new ArrayList<>();
    for (Equality each : equalities(range)) {
      filters.add(Queries.filter(each.property, EQUAL, encoder.value(each.value, false)));
      fixed.add(each.property);
    }
    for (int i = 0; i < equal.size(); i++) {
      String property = columns.get(i).property();
      filters.add(Queries.filter(property, EQUAL, encoder.value(equal.get(i).value, false)));
      fixed.add(property);
    }
    String bounded = columns.get(equal.size()).property();
    // Datastore ignores a sort on a property that has an equality filter and no other.
    Edge from =
        lower == null && upper == null && fixed.contains(bounded) && columns.size() > 1
            ? new Edge(null, true)
            : lower;
    if (from != null) {
      filters.add(
          Queries.filter(
              bounded,
              from.inclusive ? GREATER_THAN_OR_EQUAL : GREATER_THAN,
              encoder.value(from.value, false)));
    }
    if (upper != null) {
      filters.add(
          Queries.filter(
              bounded,
              upper.inclusive ? LESS_THAN_OR_EQUAL : LESS_THAN,
              encoder.value(upper.value, false)));
    }
    Query.Builder query = Queries.of(range.kind().kind(), filters);
    columns
        .subList(equal.size(), columns.size())
        .forEach(sort -> query.addOrder(Queries.order(sort)));
    return query;
  }

  /**
   * An operand cannot be longer than an indexed value, so a longer bound gives way to its start.
   */
  private static Edge lowerEdge(Range.Bound bound) {
    Object value = bound.value();
    if (!isTooLong(value)) {
      return new Edge(value, bound.inclusive());
    }
    int characters = Limits.INDEXABLE_BYTES / 4;
    return new Edge(
        value instanceof String text
            ? text.substring(0, text.offsetByCodePoints(0, characters))
            : Blob.of(((Blob) value).asByteBuffer().limit(Limits.INDEXABLE_BYTES)),
        true);
  }

  private static boolean isTooLong(@Nullable Object value) {
    return value instanceof String text
        ? text.getBytes(UTF_8).length > Limits.INDEXABLE_BYTES
        : value instanceof Blob blob && blob.size() > Limits.INDEXABLE_BYTES;
  }

  private static @Nullable Edge inclusive(@Nullable Object value) {
    return value == null ? null : new Edge(value, true);
  }

  private static @Nullable Object least(ValueType type) {
    return switch (type) {
      case LONG -> Long.MIN_VALUE;
      case TIMESTAMP -> Instant.parse("0001-01-01T00:00:00Z");
      case BOOLEAN -> false;
      case STRING -> "";
      case BYTES -> Blob.of(new byte[0]);
      case DOUBLE -> Double.NEGATIVE_INFINITY;
      case GEO_POINT -> new GeoPoint(-90, -180);
      default -> null;
    };
  }

  private static @Nullable Object greatest(ValueType type) {
    return switch (type) {
      case LONG -> Long.MAX_VALUE;
      case TIMESTAMP -> Instant.parse("9999-12-31T23:59:59.999999Z");
      case BOOLEAN -> true;
      case GEO_POINT -> new GeoPoint(90, 180);
      default -> null;
    };
  }
}
