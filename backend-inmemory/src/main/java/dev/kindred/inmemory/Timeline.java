package dev.kindred.inmemory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Lets one writer at a time change many cells at once, while readers never wait.
 *
 * <p>A writer puts new revisions in front of the old ones, under the next commit's number, and then
 * publishes that number. A reader passes over the revisions that are newer than its snapshot. Old
 * revisions are let go once no open snapshot is older than their successors.
 */
final class Timeline {
  /** One state of a cell. A plain instance of this class stands for a deletion. */
  static class Revision {
    private long commit;
    private @Nullable Revision older;

    /** Whether this was published by the time that {@link Timeline#published} gave the number. */
    final boolean isPublishedBy(long published) {
      return commit <= published;
    }
  }

  /** The revisions under one key of a concurrent map. */
  static final class Cell<R extends Revision> {
    private volatile @Nullable Revision newest;

    /** For the writer: the cell under a key, which is added if there is none. */
    static <K, R extends Revision> Cell<R> in(Map<K, Cell<R>> cells, K key) {
      return cells.computeIfAbsent(key, absent -> new Cell<>());
    }

    /** For the writer: the state with its own changes; null if deleted. */
    @Nullable R newest() {
      return present(newest);
    }

    /** The state in an open snapshot; null if there is none. */
    @Nullable R at(Snapshot snapshot) {
      Revision revision = newest;
      while (revision != null && revision.commit > snapshot.commit) {
        revision = revision.older;
      }
      return present(revision);
    }

    @SuppressWarnings("unchecked")
    private @Nullable R present(@Nullable Revision revision) {
      return revision == null || revision.getClass() == Revision.class ? null : (R) revision;
    }
  }

  /** All cells as they were after one commit. */
  static final class Snapshot implements AutoCloseable {
    private final long commit;
    private final AtomicInteger readers = new AtomicInteger();

    private Snapshot(long commit) {
      this.commit = commit;
    }

    boolean holds(Revision revision) {
      return revision.isPublishedBy(commit);
    }

    /** Opens this open snapshot once more. */
    Snapshot again() {
      readers.incrementAndGet();
      return this;
    }

    @Override
    public void close() {
      readers.decrementAndGet();
    }
  }

  private record Change(Map<?, ?> map, Object key, Cell<?> cell, Revision revision) {}

  /** A snapshot that may still be open, and the changes of the commit after it. */
  private record Superseded(Snapshot snapshot, List<Change> changes) {}

  private volatile Snapshot latest = new Snapshot(0);
  private final ArrayDeque<Superseded> superseded = new ArrayDeque<>();
  private List<Change> pending = new ArrayList<>();

  /** Opens the latest snapshot, which the caller must close. */
  Snapshot open() {
    while (true) {
      Snapshot snapshot = latest;
      snapshot.readers.incrementAndGet();
      if (snapshot == latest) {
        return snapshot;
      }
      snapshot.close();
    }
  }

  /** The number of the latest commit that readers may see. */
  long published() {
    return latest.commit;
  }

  /** The published state of one cell. It needs a snapshot only while the cell is being written. */
  <R extends Revision> @Nullable R read(Cell<R> cell) {
    long published = published();
    Revision revision = cell.newest;
    if (revision == null || revision.isPublishedBy(published)) {
      return cell.present(revision);
    }
    try (Snapshot snapshot = open()) {
      return cell.at(snapshot);
    }
  }

  /** For the writer: sets the state of the cell under a key of a map; null deletes it. */
  <K, R extends Revision> void set(Map<K, Cell<R>> map, K key, Cell<R> cell, @Nullable R state) {
    Revision revision = state == null ? new Revision() : state;
    Revision replaced = cell.newest;
    revision.commit = latest.commit + 1;
    revision.older =
        replaced != null && replaced.commit == revision.commit ? replaced.older : replaced;
    pending.add(new Change(map, key, cell, revision));
    cell.newest = revision;
  }

  /** For the writer: shows all that it has set. */
  void publish() {
    Snapshot next = new Snapshot(latest.commit + 1);
    List<Change> none = new ArrayList<>(4);
    superseded.add(new Superseded(latest, pending));
    pending = none;
    latest = next;
    while (!superseded.isEmpty() && superseded.getFirst().snapshot.readers.get() == 0) {
      for (Change change : superseded.removeFirst().changes) {
        change.revision.older = null;
        if (change.revision.getClass() == Revision.class && change.cell.newest == change.revision) {
          change.map.remove(change.key, change.cell);
        }
      }
    }
  }

  /** For the writer: takes back what it has set but not published, as when the heap ran out. */
  void discard() {
    while (!pending.isEmpty()) {
      Change change = pending.remove(pending.size() - 1);
      change.cell.newest = change.revision.older;
      change.revision.commit = Long.MAX_VALUE;
    }
  }
}
