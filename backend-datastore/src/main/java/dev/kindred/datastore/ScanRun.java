package dev.kindred.datastore;

import static java.util.Objects.requireNonNull;

import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.Query;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one batch of a scan with native queries. Not thread-safe.
 *
 * <p>Datastore returns an entity at its first entry, and does not say which that is. So each entity
 * is placed by its own values, and its later entries wait until the server's order has passed them.
 *
 * <p>Native cursors do not move between backends, so a batch resumes by value. It first asks for
 * all from the cursor's first sort value on, and drops the ties that come before the cursor. If
 * that fills a reply, it fixes this value and tries the same with the next column.
 */
final class ScanRun {
  /** The ties before a cursor that one request makes room for. */
  private static final int TIES = 8;

  private final Rpc rpc;
  private final Server server;
  private final LongRuns longRuns;
  private final Scan scan;
  private final Call call;
  private final EntityDecoder decoder;
  private final NativeOrder order;
  private final Scan whole;
  private final Range anyType;
  private final boolean keysOnly;

  /** The cursor's leading columns; none at the start of the range. */
  private final List<@Nullable Object> cursor = new ArrayList<>();

  private final byte[][] cursorPlace;

  /** The first rows in the server's order: one more than the limit, to tell that there are more. */
  private final NavigableMap<byte[][], List<Row>> found;

  private long bytes;
  private boolean outOfOrder;
  private boolean metHighCharacters;

  ScanRun(Rpc rpc, Server server, LongRuns longRuns, Scan scan, Call call) {
    this.rpc = rpc;
    this.server = server;
    this.longRuns = longRuns;
    this.scan = scan;
    this.call = call;
    this.decoder = new EntityDecoder(rpc.database());
    this.order = new NativeOrder(scan);
    this.whole = scan.batch(null, 1);
    Range range = scan.range();
    this.anyType =
        range.index() == null
            ? Range.ofKeys(range.kind(), range.ancestor(), Range.Bounds.NONE)
            : Range.of(
                range.kind(), range.index(), range.ancestor(), range.fixed(), Range.Bounds.NONE);
    this.keysOnly = scan.isKeysOnly() && isExact(scan);
    this.found = new TreeMap<>(order);
    byte[] after = scan.after();
    if (after != null) {
      List<@Nullable Object> values = range.valuesAt(after);
      cursor.addAll(values.subList(0, Math.min(values.size(), order.columns().size())));
    }
    this.cursorPlace = cursor.stream().map(NativeOrder::rank).toArray(byte[][]::new);
  }

  /** Whether the native query gives just the scan's entities, once each, so none need be read. */
  static boolean isExact(Scan scan) {
    for (int i = 0; i < scan.range().fixed().size(); i++) {
      Object value = scan.range().fixed().get(i);
      var index = requireNonNull(scan.range().index());
      boolean matchesOnlyItself =
          value instanceof Boolean
              || value instanceof Key
              || (value != null
                  && !(value instanceof Double)
                  && index.types().containsKey(index.properties().get(i)));
      if (!matchesOnlyItself) {
        return false;
      }
    }
    return scan.range().sorts().isEmpty();
  }

  ScanResult read() throws RpcFailure {
    boolean exhausted = readInOrder();
    Stream.of(scan.range().bounds().lower(), scan.range().bounds().upper())
        .forEach(bound -> noteCharacters(bound == null ? null : bound.value()));
    cursor.forEach(this::noteCharacters);
    if ((metHighCharacters && server.isDatastoreEmulator(call))
        || (sortsByFixedProperty() && server.isFirestoreEmulator(call))) {
      readUnordered();
      exhausted = true;
    }
    return result(exhausted);
  }

  /**
   * Reads all and orders it here, where an emulator goes wrong. The Datastore emulator sorts keys
   * by UTF-16, which departs from UTF-8 between characters from U+D800 on. The Firestore emulator
   * wants one element of a list to meet both an equality and a range.
   */
  private void readUnordered() throws RpcFailure {
    Segment all =
        Segment.of(scan.isBackward() ? anyType.scan().backward() : anyType.scan(), order.columns());
    Pager pager = pager(all);
    found.clear();
    Set<Key> seen = new HashSet<>();
    while (!pager.finished()) {
      for (EntityResult result : pager.next(Pager.LARGEST_BATCH, call)) {
        Versioned<Entity> entity = decoder.result(result);
        if (seen.add(entity.value().key())) {
          admit(entity, all, null);
        }
      }
    }
    outOfOrder = false;
  }

  private boolean sortsByFixedProperty() {
    var index = scan.range().index();
    return index != null
        && scan.range().sorts().stream()
            .map(Sort::property)
            .anyMatch(index.properties().subList(0, scan.range().fixed().size())::contains);
  }

  private void noteCharacters(@Nullable Object value) {
    if (value instanceof Key key) {
      metHighCharacters |= isHigh(key.kind()) || (key.hasName() && isHigh(key.name()));
      key.parent().ifPresent(this::noteCharacters);
    }
  }

  private static boolean isHigh(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= Character.MIN_SURROGATE) {
        return true;
      }
    }
    return false;
  }

  /** Reads until the batch has its rows, and returns whether the range ended. */
  private boolean readInOrder() throws RpcFailure {
    Segment range = Segment.of(scan, order.columns());
    if (cursor.isEmpty() || range.startsAfter(cursorPlace[0])) {
      return read(range, false) == Progress.FINISHED;
    } else if (!range.spans(cursorPlace[0])) {
      return true;
    }
    int depth = 1;
    while (depth < cursor.size() && longRuns.contains(scan, cursorPlace, depth)) {
      depth++;
    }
    Progress progress;
    while (true) {
      boolean withTies = depth < cursor.size();
      progress = read(range.from(cursor.subList(0, depth), withTies), withTies);
      if (progress != Progress.STUCK_IN_TIES) {
        break;
      }
      longRuns.add(scan, cursorPlace, depth++);
      found.clear();
    }
    while (progress == Progress.FINISHED && depth > 1 && found.size() < scan.limit()) {
      progress = read(range.from(cursor.subList(0, --depth), false), false);
    }
    return progress == Progress.FINISHED && depth == 1;
  }

  private enum Progress {
    FINISHED,
    STOPPED,
    STUCK_IN_TIES
  }

  private Progress read(Segment segment, boolean withTies) throws RpcFailure {
    if (segment.isEmpty()) {
      return Progress.FINISHED;
    }
    Pager pager = pager(segment);
    Set<Key> seen = new HashSet<>();
    byte[][] reached = null;
    int settled = found.size();
    int least = 1;
    while (true) {
      long wanted = Math.max(least, scan.limit() - settled) + (withTies ? TIES : 0L);
      int limit = (int) Math.min(wanted, Integer.MAX_VALUE);
      List<EntityResult> results = pager.next(limit, call);
      Entity last = null;
      for (EntityResult result : results) {
        Versioned<Entity> entity = decoder.result(result);
        last = entity.value();
        bytes += result.getSerializedSize();
        if (seen.add(last.key())) {
          reached = admit(entity, segment, reached);
        }
      }
      if (pager.finished()) {
        return Progress.FINISHED;
      }
      // A native cursor on a list can skip rows in the Datastore emulator, so go on by value.
      boolean onList = last != null && !keysOnly && anyType.positions(last).size() > 1;
      if (reached != null) {
        if (withTies && (onList || seen.size() > TIES) && !isPastCursor(reached)) {
          return Progress.STUCK_IN_TIES;
        }
        settled = found.headMap(reached, true).size();
        if (settled >= scan.limit() || ((onList || scan.isFull(0, bytes)) && settled > 0)) {
          found.tailMap(reached, false).clear();
          return Progress.STOPPED;
        }
      }
      if (results.size() >= limit) {
        // Repeats or other types took up the reply, so ask for more than is missing.
        least = (int) Math.min(Pager.LARGEST_BATCH, limit * 4L);
        pager = onList && least > limit ? pager(segment) : pager;
      }
    }
  }

  private Pager pager(Segment segment) {
    Query.Builder query = segment.query(new EntityEncoder(rpc.database()));
    return new Pager(
        rpc,
        scan.range().kind().namespace(),
        keysOnly ? query.addProjection(Queries.KEYS_ONLY) : query);
  }

  /** Queues the entries of an entity, and returns the place that the server has reached with it. */
  private byte @Nullable [][] admit(
      Versioned<Entity> stored, Segment segment, byte @Nullable [][] reached) {
    Entity entity = stored.value();
    noteCharacters(entity.key());
    List<byte[]> positions =
        keysOnly
            ? List.of(
                new OrderedBytes()
                    .writeRaw(scan.range().prefix(), 0, scan.range().prefix().length)
                    .writePath(entity.key())
                    .toByteArray())
            : anyType.positions(entity);
    byte[][] arrival = null;
    for (byte[] position : positions) {
      byte[][] place = order.place(position, entity.key());
      if (!segment.contains(place)) {
        continue;
      }
      if ((reached == null || order.compare(place, reached) > 0)
          && (arrival == null || order.compare(place, arrival) < 0)) {
        arrival = place;
      }
      if (whole.includes(position) && isPastCursor(place)) {
        found
            .computeIfAbsent(place, unused -> new ArrayList<>(1))
            .add(new Row(entity, stored.version(), position, positions.size() == 1));
        if (found.size() - 1 > scan.limit()) {
          found.pollLastEntry();
        }
      }
    }
    outOfOrder |= arrival == null && !positions.isEmpty();
    return arrival == null ? reached : arrival;
  }

  private boolean isPastCursor(byte[][] place) {
    return cursor.isEmpty() || order.compare(place, cursorPlace) > 0;
  }

  private ScanResult result(boolean exhausted) {
    List<Row> rows = new ArrayList<>(found.size());
    found.values().forEach(rows::addAll);
    Comparator<Row> byPosition = Comparator.comparing(Row::position, scan.order());
    int fitting = ScanResult.collect(rows.iterator(), scan).rows().size();
    if (exhausted && rows.size() == fitting && fitting < scan.limit() && cursor.isEmpty()) {
      // The whole range is here and no batch follows, so the server's order does not matter.
      rows.sort(byPosition);
      return ScanResult.end(rows);
    }
    boolean last = exhausted && rows.size() == fitting;
    rows = rows.subList(0, fitting);
    for (int i = 0; i < rows.size(); i++) {
      outOfOrder |=
          i == 0
              ? !scan.includes(rows.get(0).position())
              : byPosition.compare(rows.get(i - 1), rows.get(i)) > 0;
    }
    if (outOfOrder) {
      throw new StoreException(
          "Datastore orders the "
              + scan.range().kind().kind()
              + " entities by "
              + order.columns().stream().map(Sort::property).toList()
              + " differently from Kindred, so that reading on would miss some. Store values of one type in these properties, or filter on a range, which selects one type.");
    }
    noteLongRuns();
    return last ? ScanResult.end(rows) : ScanResult.stoppedAfter(rows);
  }

  /** The next batch will resume near the last row, so note the runs of ties that reach it. */
  private void noteLongRuns() {
    List<byte[][]> places = new ArrayList<>(found.keySet());
    int end = Math.min(places.size(), scan.limit()) - 2;
    if (end < TIES) {
      return;
    }
    for (int depth = 1;
        depth < order.columns().size()
            && Arrays.equals(places.get(end)[depth - 1], places.get(end - TIES)[depth - 1]);
        depth++) {
      longRuns.add(scan, places.get(end), depth);
    }
  }
}
