package dev.kindred.datastore;

import com.google.common.collect.Comparators;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Sort;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.datastore.NativeOrder.Place;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one batch, in the server's order. It takes them in any order, and keeps the first
 * that fit the scan. Not thread-safe.
 */
final class FoundRows {
  private final Scan scan;
  private final NativeOrder order;
  private final @Nullable Place cursor;
  private final boolean keysOnly;

  /** The scan's range without its bounds, which a native filter lets other types through. */
  private final Range unbounded;

  private final Scan fromStart;

  /** An entity has several rows at one place if a list holds, say, a string and its bytes. */
  private final NavigableMap<Place, List<Row>> rows = new TreeMap<>();

  private long bytes;
  private boolean overflowed;
  private boolean outOfOrder;

  FoundRows(Scan scan, NativeOrder order, @Nullable Place cursor, boolean keysOnly) {
    Range range = scan.range();
    Index index = range.index();
    this.scan = scan;
    this.order = order;
    this.cursor = cursor;
    this.keysOnly = keysOnly;
    this.fromStart = scan.batch(null, 1);
    this.unbounded =
        index == null
            ? Range.ofKeys(range.kind(), range.ancestor(), Range.Bounds.NONE)
            : Range.of(range.kind(), index, range.ancestor(), range.fixed(), Range.Bounds.NONE)
                .mergedWith(range.merged());
  }

  Range unbounded() {
    return unbounded;
  }

  /**
   * The positions of an entity, of whatever type. A key alone stands for an entity that is known to
   * match.
   */
  List<byte[]> positions(Entity entity) {
    byte[] prefix = unbounded.prefix();
    return keysOnly
        ? List.of(
            new OrderedBytes()
                .writeRaw(prefix, 0, prefix.length)
                .writePath(entity.key())
                .toByteArray())
        : unbounded.positions(entity);
  }

  /**
   * Adds the entries that an entity has in a segment. Returns the place at which the server must
   * have met it, which is the first of them after the last entity's.
   */
  @Nullable Place add(Versioned<Entity> stored, Segment segment, @Nullable Place reached) {
    List<byte[]> positions = positions(stored.value());
    Place arrival = null;
    for (byte[] position : positions) {
      Place place = order.place(position);
      if (!segment.contains(place)) {
        continue;
      }
      if (place.isAfter(reached) && (arrival == null || arrival.isAfter(place))) {
        arrival = place;
      }
      if (fromStart.includes(position) && place.isAfter(cursor)) {
        keep(place, new Row(stored.value(), stored.version(), position, positions.size() == 1));
      }
    }
    outOfOrder |= arrival == null && !positions.isEmpty();
    return arrival == null ? reached : arrival;
  }

  private void keep(Place place, Row row) {
    rows.computeIfAbsent(place, unused -> new ArrayList<>(1)).add(row);
    bytes += row.bytes();
    while (scan.isFull(rows.size() - 1, bytes - weight(rows.lastEntry().getValue()))) {
      bytes -= weight(rows.pollLastEntry().getValue());
      overflowed = true;
    }
  }

  private static long weight(List<Row> some) {
    return some.stream().mapToLong(Row::bytes).sum();
  }

  boolean isFull() {
    return scan.isFull(rows.size(), bytes);
  }

  /**
   * How many rows are sure to stay once the server has reached a place: nothing can come before
   * them.
   */
  int countUpTo(@Nullable Place reached) {
    return reached == null ? 0 : rows.headMap(reached, true).size();
  }

  /** Whether the batch is full of such rows. */
  boolean isFullUpTo(Place reached) {
    return isFull() && !rows.lastKey().isAfter(reached);
  }

  /** Forgets the later entries of lists, before which other entities may still come. */
  void dropAfter(Place reached) {
    rows.tailMap(reached, false).clear();
  }

  void clear() {
    rows.clear();
    bytes = 0;
    overflowed = false;
    outOfOrder = false;
  }

  List<Place> places() {
    return List.copyOf(rows.keySet());
  }

  /** The batch, given whether the server had nothing more. */
  ScanResult result(boolean exhausted) {
    List<Row> all = new ArrayList<>();
    rows.values().forEach(all::addAll);
    ScanResult fitting = ScanResult.collect(all.iterator(), scan);
    List<Row> batch = fitting.rows();
    Comparator<Row> byPosition = Comparator.comparing(Row::position, scan.order());
    if (exhausted && cursor == null && fitting.resumeAfter() == null) {
      // The whole range is here and no batch follows, so the server's order does not matter.
      all.sort(byPosition);
      return ScanResult.end(all);
    } else if (outOfOrder
        || !Comparators.isInOrder(batch, byPosition)
        || (!batch.isEmpty() && !scan.includes(batch.get(0).position()))) {
      throw new StoreException(
          "Datastore orders the "
              + unbounded.kind().kind()
              + " entities by "
              + order.columns().stream().map(Sort::property).toList()
              + " differently from Kindred, so that reading on would miss some. Store values of one type in these properties, or filter on a range, which selects one type.");
    }
    return exhausted && !overflowed && batch.size() == all.size()
        ? ScanResult.end(batch)
        : ScanResult.stoppedAfter(batch);
  }
}
