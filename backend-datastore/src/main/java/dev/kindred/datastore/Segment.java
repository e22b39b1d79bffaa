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
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Sort;
import dev.kindred.ValueType;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

  private final Scan scan;
  private final List<Sort> columns;
  private final List<Edge> equal;
  private final @Nullable Edge lower;
  private final @Nullable Edge upper;

  private Segment(
      Scan scan, List<Sort> columns, List<Edge> equal, @Nullable Edge lower, @Nullable Edge upper) {
    this.scan = scan;
    this.columns = columns;
    this.equal = equal;
    this.lower = lower;
    this.upper = upper;
  }

  /** The whole range of a scan. An open end is closed at the end of the type where it has one. */
  static Segment of(Scan scan, List<Sort> columns) {
    Segment range = ofRange(scan, columns);
    Key ancestor = scan.range().ancestor();
    if (ancestor == null || !boundsAncestor(scan)) {
      return range;
    }
    return new Segment(
        scan,
        columns,
        List.of(),
        tighter(range.lower, new Edge(ancestor, true), 1),
        tighter(range.upper, pastDescendants(ancestor), -1));
  }

  /** Descending key order under an ancestor needs an index of its own, unless it is a key range. */
  private static boolean boundsAncestor(Scan scan) {
    Index index = scan.range().index();
    return scan.isBackward()
        && scan.range().sorts().isEmpty()
        && index != null
        && !index.hasAncestor();
  }

  /**
   * The next sibling, unless its name would be too long. Entities past that are read and dropped.
   */
  private static @Nullable Edge pastDescendants(Key key) {
    if (key.hasId()) {
      long next = key.id() == -1 ? 1 : key.id() + 1;
      return new Edge(key.id() == Long.MAX_VALUE ? key.withName("\0") : key.withId(next), false);
    }
    String next = key.name() + "\0";
    return isTooLong(next) ? null : new Edge(key.withName(next), false);
  }

  private static @Nullable Edge tighter(@Nullable Edge a, @Nullable Edge b, int sign) {
    return a == null || (b != null && a.admits(b.rank, sign)) ? b : a;
  }

  private static Segment ofRange(Scan scan, List<Sort> columns) {
    Range.Bound lower = scan.range().bounds().lower();
    Range.Bound upper = scan.range().bounds().upper();
    if (lower == null && upper == null) {
      return new Segment(scan, columns, List.of(), null, null);
    }
    ValueType type = ValueType.of(requireNonNull(lower == null ? upper : lower).value());
    return new Segment(
        scan,
        columns,
        List.of(),
        lower == null ? inclusive(least(type)) : lowerEdge(lower),
        upper == null || isTooLong(upper.value())
            ? inclusive(greatest(type))
            : new Edge(upper.value(), upper.inclusive()));
  }

  /** Of a whole range: the part that shares all but the last of the values, from the last on. */
  Segment from(List<@Nullable Object> values, boolean inclusive) {
    int depth = values.size() - 1;
    List<Edge> shared = new ArrayList<>();
    values.subList(0, depth).forEach(value -> shared.add(new Edge(value, true)));
    Edge start = new Edge(values.get(depth), inclusive);
    return columns.get(depth).descending()
        ? new Segment(scan, columns, shared, depth == 0 ? lower : null, start)
        : new Segment(scan, columns, shared, start, depth == 0 ? upper : null);
  }

  /** Of a whole range: whether a value of the first column comes before it is entered. */
  boolean startsAfter(byte[] rank) {
    return columns.get(0).descending()
        ? upper != null && !upper.admits(rank, -1)
        : lower != null && !lower.admits(rank, 1);
  }

  /** Of a whole range: whether a value of the first column is in it. */
  boolean spans(byte[] rank) {
    return contains(new byte[][] {rank});
  }

  /** Whether nothing can match. Datastore refuses some such queries. */
  boolean isEmpty() {
    return scan.range().fixed().stream().anyMatch(Segment::isTooLong)
        || (upper != null && !upper.inclusive && upper.value == null)
        || (lower != null
            && upper != null
            && !(lower.admits(upper.rank, 1) && upper.admits(lower.rank, -1)));
  }

  boolean contains(byte[][] place) {
    for (int i = 0; i < equal.size(); i++) {
      if (!Arrays.equals(place[i], equal.get(i).rank)) {
        return false;
      }
    }
    byte[] next = place[equal.size()];
    return (lower == null || lower.admits(next, 1)) && (upper == null || upper.admits(next, -1));
  }

  /** The query. It always sorts by the key last, as servers differ on the order of ties. */
  Query.Builder query(EntityEncoder encoder) {
    List<Filter> filters = new ArrayList<>();
    if (scan.range().ancestor() != null && !boundsAncestor(scan)) {
      filters.add(Queries.filter(KEY, HAS_ANCESTOR, encoder.value(scan.range().ancestor(), false)));
    }
    List<String> fixed = new ArrayList<>();
    for (Object value : scan.range().fixed()) {
      String property = requireNonNull(scan.range().index()).properties().get(fixed.size());
      filters.add(Queries.filter(property, EQUAL, encoder.value(value, false)));
      fixed.add(property);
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
    Query.Builder query = Queries.of(scan.range().kind().kind(), filters);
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
