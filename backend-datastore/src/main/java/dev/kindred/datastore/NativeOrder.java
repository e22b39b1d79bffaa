package dev.kindred.datastore;

import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.spi.Interleaving;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Scan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order in which Datastore reads the entries of a scan. It is Kindred's order, except that
 * timestamps lie among the longs, as their microseconds, and strings among the blobs, as UTF-8.
 *
 * <p>An entry's <em>place</em> holds one {@link #rank} for each of the {@link #columns}.
 */
final class NativeOrder implements Comparator<byte[][]> {
  private final Scan scan;
  private final List<Sort> columns = new ArrayList<>();

  NativeOrder(Scan scan) {
    this.scan = scan;
    for (Sort sort : scan.range().sorts()) {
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

  /** The place of one of the positions of the entity with the given key. */
  byte[][] place(byte[] position, Key key) {
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, scan.range().prefix().length);
    byte[][] place = new byte[columns.size()][];
    for (int i = 0; i < place.length - 1; i++) {
      place[i] = rank(in.read(scan.range().sorts().get(i).descending()));
    }
    place[place.length - 1] = rank(key);
    return place;
  }

  /** Compares the columns that both places have. */
  @Override
  public int compare(byte[][] a, byte[][] b) {
    for (int i = 0; i < Math.min(a.length, b.length); i++) {
      int order = Arrays.compareUnsigned(a[i], b[i]);
      if (order != 0) {
        return columns.get(i).descending() ? -Integer.signum(order) : order;
      }
    }
    return 0;
  }
}
