package dev.kindred.datastore;

import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.spi.Interleaving;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order in which Datastore reads the entries of a scan. It is Kindred's order, except that
 * timestamps lie among the longs, as their microseconds, and strings among the blobs, as UTF-8.
 */
final class NativeOrder {
  private final Range range;
  private final List<Sort> columns = new ArrayList<>();

  NativeOrder(Scan scan) {
    this.range = scan.range();
    for (Sort sort : range.sorts()) {
      columns.add(new Sort(sort.property(), sort.descending() != scan.isBackward()));
      if (sort.property().equals(Query.KEY)) {
        return;
      }
    }
    columns.add(new Sort(Query.KEY, scan.isBackward()));
  }

  /** The sorts in the direction of reading, up to and including the key. */
  List<Sort> columns() {
    return columns;
  }

  /** Bytes whose unsigned order is Datastore's ascending order of values. */
  static byte[] rank(@Nullable Object value) {
    return new OrderedBytes().write(Interleaving.sortsAs(value), false).toByteArray();
  }

  /** The place of a position, which may hold only leading values, or none. */
  Place place(byte[] position) {
    List<@Nullable Object> values = range.valuesAt(position);
    return new Place(values.subList(0, Math.min(values.size(), columns.size())));
  }

  /** A point in this order: the values of the leading columns. An entry has them all. */
  final class Place implements Comparable<Place> {
    private final List<@Nullable Object> values;
    private final byte[][] ranks;

    private Place(List<@Nullable Object> values) {
      this.values = values;
      this.ranks = values.stream().map(NativeOrder::rank).toArray(byte[][]::new);
    }

    List<@Nullable Object> values() {
      return values;
    }

    byte[] rankAt(int column) {
      return ranks[column];
    }

    /** The same for all places that tie in so many leading columns. */
    int hashOfFirst(int count) {
      return Arrays.deepHashCode(Arrays.copyOf(ranks, count));
    }

    boolean isAfter(@Nullable Place other) {
      return other == null || compareTo(other) > 0;
    }

    /** Compares the columns that both places have. */
    @Override
    public int compareTo(Place other) {
      for (int i = 0; i < Math.min(ranks.length, other.ranks.length); i++) {
        int order = Arrays.compareUnsigned(ranks[i], other.ranks[i]);
        if (order != 0) {
          return columns.get(i).descending() ? -Integer.signum(order) : order;
        }
      }
      return 0;
    }
  }
}
