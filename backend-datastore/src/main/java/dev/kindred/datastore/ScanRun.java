package dev.kindred.datastore;

import com.google.common.primitives.Ints;
import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.Query;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.datastore.NativeOrder.Place;
import dev.kindred.spi.Call;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one batch of a scan with native queries. Not thread-safe.
 *
 * <p>Native cursors do not move between backends, so a batch resumes by value. Take an index on
 * {@code a, b}, and a cursor at {@code a = 1, b = 2, key = k}. What follows it is three {@linkplain
 * Segment segments}, each of which one query can read:
 *
 * <pre>
 * depth 3: a = 1, b = 2, key &gt; k
 * depth 2: a = 1, b &gt; 2
 * depth 1: a &gt; 1
 * </pre>
 *
 * Few entries tie as a rule, so the first query asks for {@code a >= 1} and drops those before the
 * cursor. If they are many it goes deeper, to {@code a = 1, b >= 2}, and comes back up when that
 * segment ends.
 *
 * <p>Datastore returns an entity without saying which entry it has met. So {@link FoundRows} places
 * each by its own values, and the later entries of a list wait until the server has passed them.
 */
final class ScanRun {
  /** Why the reading of a segment ended. */
  private enum End {
    SEGMENT_ENDED,
    BATCH_COMPLETE,
    STUCK_IN_TIES
  }

  private final Rpc rpc;
  private final LongRuns longRuns;
  private final Scan scan;
  private final boolean keysOnly;
  private final Call call;
  private final Server server;
  private final EntityDecoder decoder;
  private final NativeOrder order;
  private final @Nullable Place cursor;
  private final FoundRows found;
  private boolean metMisplacedKey;

  /** With {@code keysOnly}, the caller vouches that the native query matches exactly. */
  ScanRun(Rpc rpc, LongRuns longRuns, Scan scan, boolean keysOnly, Call call) throws RpcFailure {
    this.rpc = rpc;
    this.longRuns = longRuns;
    this.scan = scan;
    this.keysOnly = keysOnly;
    this.call = call;
    this.server = rpc.server(call);
    this.decoder = new EntityDecoder(rpc.database());
    this.order = new NativeOrder(scan);
    byte[] after = scan.after();
    this.cursor =
        after == null || scan.range().valuesAt(after).isEmpty() ? null : order.place(after);
    this.found = new FoundRows(scan, order, cursor, keysOnly);
  }

  ScanResult read() throws RpcFailure {
    if (!canFollowServer()) {
      return readAllAndSort();
    }
    Segment whole = Segment.of(scan.range(), order.columns());
    boolean exhausted;
    if (cursor == null || whole.startsAfter(cursor)) {
      exhausted = read(whole, false) == End.SEGMENT_ENDED;
    } else {
      exhausted = !whole.contains(cursor) || resume(whole, cursor);
    }
    if (metMisplacedKey) {
      return readAllAndSort();
    }
    longRuns.addAtEnd(scan.range(), found.places());
    return found.result(exhausted);
  }

  private boolean canFollowServer() {
    Range.Bounds bounds = scan.range().bounds();
    return (server.sortsByFixedProperty() || !Segment.sortsByFixedProperty(scan.range()))
        && Stream.of(bounds.lower(), bounds.upper())
            .noneMatch(bound -> bound != null && isMisplaced(bound.value()))
        && (cursor == null || cursor.values().stream().noneMatch(this::isMisplaced));
  }

  private boolean isMisplaced(@Nullable Object value) {
    return value instanceof Key key && server.misplaces(key);
  }

  /** Reads on from the cursor until the batch is complete, and returns whether the range ended. */
  private boolean resume(Segment whole, Place from) throws RpcFailure {
    int deepest = from.values().size();
    int depth = 1;
    while (depth < deepest && longRuns.contains(scan.range(), from, depth)) {
      depth++;
    }
    End end = read(whole.from(from, depth, depth < deepest), depth < deepest);
    while (end == End.STUCK_IN_TIES) {
      longRuns.add(scan.range(), from, depth++);
      found.clear();
      end = read(whole.from(from, depth, depth < deepest), depth < deepest);
    }
    while (end == End.SEGMENT_ENDED && depth > 1 && !found.isFull()) {
      end = read(whole.from(from, --depth, false), false);
    }
    return end == End.SEGMENT_ENDED && depth == 1;
  }

  /** Reads a segment, which with {@code hasTies} may start with entries before the cursor. */
  private End read(Segment segment, boolean hasTies) throws RpcFailure {
    if (segment.isEmpty()) {
      return End.SEGMENT_ENDED;
    }
    Pager pager = pager(segment);
    Set<Key> seen = new HashSet<>();
    Place reached = null;
    int sure = found.places().size();
    int least = 1;
    while (true) {
      int limit =
          Ints.saturatedCast(Math.max(least, scan.limit() - sure) + (hasTies ? LongRuns.TIES : 0L));
      List<Versioned<Entity>> reply =
          pager.next(limit, call).stream().map(decoder::result).toList();
      for (Versioned<Entity> entity : reply) {
        if (seen.add(entity.value().key())) {
          metMisplacedKey |= server.misplaces(entity.value().key());
          reached = found.add(entity, segment, reached);
        }
      }
      if (pager.finished()) {
        return End.SEGMENT_ENDED;
      }
      boolean cursorUnsafe =
          server.skipsAfterLists()
              && !reply.isEmpty()
              && found.positions(reply.get(reply.size() - 1).value()).size() > 1;
      if (reached != null) {
        if (hasTies && !reached.isAfter(cursor) && (cursorUnsafe || seen.size() > LongRuns.TIES)) {
          return End.STUCK_IN_TIES;
        }
        sure = found.countUpTo(reached);
        if (found.isFullUpTo(reached) || (cursorUnsafe && sure > 0)) {
          found.dropAfter(reached);
          return End.BATCH_COMPLETE;
        }
      }
      if (reply.size() >= limit) {
        // Repeats or other types took up the reply, so ask for more than is missing.
        least = (int) Math.min(Pager.LARGEST_BATCH, limit * 4L);
        pager = cursorUnsafe && least > limit ? pager(segment) : pager;
      }
    }
  }

  /**
   * Where the server's order cannot be followed: reads all that has the fixed values, and keeps the
   * first.
   */
  private ScanResult readAllAndSort() throws RpcFailure {
    found.clear();
    Segment all = Segment.of(found.unbounded(), order.columns());
    Set<Key> seen = new HashSet<>();
    for (Pager pager = pager(all); !all.isEmpty() && !pager.finished(); ) {
      for (EntityResult result : pager.next(Pager.LARGEST_BATCH, call)) {
        Versioned<Entity> entity = decoder.result(result);
        if (seen.add(entity.value().key())) {
          found.add(entity, all, null);
        }
      }
    }
    return found.result(true);
  }

  private Pager pager(Segment segment) {
    Query.Builder query = segment.query(new EntityEncoder(rpc.database()));
    return new Pager(
        rpc,
        scan.range().kind().namespace(),
        keysOnly ? query.addProjection(Queries.KEYS_ONLY) : query);
  }
}
