package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.BatchSize;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is left of one step. At every instant its ranges cover all that is not yet handled. */
final class Ranges {
  private static final Comparator<KindName> ORDER =
      Comparator.comparing(KindName::namespace).thenComparing(KindName::kind);

  /**
   * What the batches so far have shown of a range.
   *
   * @param size the batch size reached
   * @param first the first key of the batches counted by {@code passes}
   * @param passes how often the range has been passed to an idle worker since it was last split
   */
  record Trail(BatchSize size, @Nullable Key first, int passes) {
    Trail(BatchSize size) {
      this(size, null, 0);
    }
  }

  /** One range, which only the worker that took it changes. */
  static final class Slot {
    private volatile KeyRange range;
    private final @Nullable Trail trail;
    private @Nullable List<Versioned<Entity>> rows;

    private Slot(KeyRange range, @Nullable Trail trail) {
      this.range = range;
      this.trail = trail;
    }

    KeyRange range() {
      return range;
    }

    /** The whole range, once, if another worker has read it already; else null. */
    RangeSource.@Nullable Batch takeBatch() {
      List<Versioned<Entity>> read = rows;
      rows = null;
      return read == null ? null : new RangeSource.Batch(read, null);
    }

    /** Null unless this run has read the keys before the range. */
    @Nullable Trail trail() {
      return trail;
    }
  }

  private final int step;
  private final String label;
  private final Deque<KindName> kinds = new ArrayDeque<>();
  private final Deque<Slot> waiting = new ArrayDeque<>();
  private final Set<Slot> open = new LinkedHashSet<>();
  private final Map<String, Long> counts;
  private @Nullable KindName lastKind;
  private long processed;
  private long failed;
  private long total;

  Ranges(Checkpoint from, String label, List<KindName> all) {
    KindName begun = from.lastKind();
    this.step = from.step();
    this.label = label;
    this.counts = new HashMap<>(from.counts());
    this.lastKind = begun;
    this.processed = from.processed();
    this.failed = from.failed();
    this.total = from.total();
    all.stream()
        .filter(kind -> begun == null || ORDER.compare(kind, begun) > 0)
        .distinct()
        .sorted(ORDER)
        .forEach(kinds::add);
    from.ranges().stream().map(range -> new Slot(range, null)).forEach(waiting::add);
    open.addAll(waiting);
  }

  synchronized List<KindName> kindsLeft() {
    return List.copyOf(kinds);
  }

  /** A range that no worker has, or null. */
  synchronized @Nullable Slot take() {
    if (!waiting.isEmpty() || kinds.isEmpty()) {
      return waiting.poll();
    }
    KindName kind = kinds.remove();
    lastKind = kind;
    Slot slot = new Slot(KeyRange.of(kind), null);
    open.add(slot);
    return slot;
  }

  /**
   * Keeps the first batch that was read from a slot in it, and offers the others to any worker, and
   * then the parts that are still unread.
   */
  synchronized void divide(
      Slot slot, List<List<Versioned<Entity>>> batches, List<KeyRange> unread, Trail trail) {
    KeyRange whole = slot.range;
    slot.range = whole.upTo(lastKey(batches.get(0)));
    for (int i = 1; i < batches.size(); i++) {
      KeyRange range = whole.after(lastKey(batches.get(i - 1))).upTo(lastKey(batches.get(i)));
      offer(range, trail).rows = batches.get(i);
    }
    unread.forEach(part -> offer(part, trail));
  }

  private Slot offer(KeyRange range, Trail trail) {
    Slot offered = new Slot(range, new Trail(trail.size.copy(), trail.first, trail.passes));
    open.add(offered);
    waiting.add(offered);
    return offered;
  }

  private static Key lastKey(List<Versioned<Entity>> rows) {
    return rows.get(rows.size() - 1).value().key();
  }

  /** Books a batch that was handled, and what is left of its range. */
  synchronized void advance(Slot slot, @Nullable KeyRange rest, int rows, Tally tally) {
    if (rest == null) {
      open.remove(slot);
    } else {
      slot.range = rest;
    }
    processed += rows;
    failed += tally.failures().size();
    count(tally);
  }

  synchronized void count(Tally tally) {
    tally.counts().forEach((name, count) -> counts.merge(name, count, Long::sum));
  }

  synchronized void setFailed(long failed) {
    this.failed = failed;
  }

  synchronized void setTotal(long total) {
    this.total = total;
  }

  synchronized boolean isFinished() {
    return open.isEmpty() && kinds.isEmpty();
  }

  synchronized Checkpoint checkpoint() {
    return new Checkpoint(
        step,
        label,
        lastKind,
        open.stream().map(Slot::range).toList(),
        processed,
        failed,
        isFinished() ? processed : total,
        Map.copyOf(counts));
  }
}
