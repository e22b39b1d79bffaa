package dev.kindred.inmemory;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.inmemory.Orderings.Ordering;
import dev.kindred.inmemory.Timeline.Cell;
import dev.kindred.inmemory.Timeline.Snapshot;
import dev.kindred.spi.Call;
import dev.kindred.spi.EntryChanges;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The entities by key, and their {@link Orderings}.
 *
 * <p>Any thread may read. One thread at a time may write, ending with {@link #publish}.
 */
final class Tables {
  /** Other entries for one state of an entity. Any thread may work it out. */
  record Edit(Stored old, List<IndexEntry> entries, EntryChanges changes) {
    Edit(Stored old, List<IndexEntry> entries) {
      this(old, entries, EntryChanges.between(old.entries, entries));
    }
  }

  private final Timeline timeline = new Timeline();
  final Orderings orderings = new Orderings(timeline);
  private final Shortcuts shortcuts = new Shortcuts();
  private final Map<Key, Cell<Stored>> entities = new ConcurrentHashMap<>();

  /** The published state of an entity; null if there is none. */
  @Nullable Stored get(Key key) {
    long published = timeline.published();
    Stored newest = shortcuts.find(key);
    if (newest != null && newest.isPublishedBy(published)) {
      return newest;
    }
    Cell<Stored> cell = entities.get(key);
    return cell == null ? null : timeline.read(cell);
  }

  /** Opens the latest snapshot, which the caller must close. */
  Snapshot open() {
    return timeline.open();
  }

  Lookup lookup(List<Key> keys, Snapshot snapshot, Call call) {
    call.count(1, keys.size(), 0);
    Map<Key, Versioned<Entity>> found = new HashMap<>(keys.size() * 2);
    @Nullable Stored[] newest = shortcuts.findAll(keys);
    for (int i = 0; i < newest.length; i++) {
      Key key = keys.get(i);
      Stored stored = newest[i];
      if (stored == null || !snapshot.holds(stored)) {
        Cell<Stored> cell = entities.get(key);
        stored = cell == null ? null : cell.at(snapshot);
      }
      if (stored != null) {
        found.put(key, stored.versioned());
      }
    }
    return Lookup.of(found);
  }

  ScanResult scan(Scan scan, Snapshot snapshot, Call call) {
    Ordering ordering = orderings.of(scan, snapshot);
    byte[][] positions = new byte[Math.min(scan.limit(), ordering.tree.size())][];
    Object[] cells = new Object[positions.length];
    // In short passes the processor waits for the cache misses of many rows at once.
    Stored[] found = new Stored[read(ordering.tree, scan, positions, cells)];
    for (int i = 0; i < found.length; i++) {
      @SuppressWarnings("unchecked")
      Cell<Stored> cell = (Cell<Stored>) cells[i];
      found[i] = requireNonNull(cell.at(snapshot));
    }
    List<Row> rows = new ArrayList<>(found.length);
    long bytes = 0;
    for (int i = 0; i < found.length && !scan.isFull(i, bytes); i++) {
      Stored stored = found[i];
      bytes += stored.bytes();
      rows.add(
          new Row(
              stored.entity,
              stored.version,
              positions[i],
              stored.shared == 0 || ordering.shared == 0));
    }
    call.count(1, rows.size(), 0);
    return scan.isFull(rows.size(), bytes) ? ScanResult.stoppedAfter(rows) : ScanResult.end(rows);
  }

  /** Fills the arrays from the start of a scan, and returns with how many rows. */
  private static int read(Tree<?> tree, Scan scan, byte[][] positions, Object[] cells) {
    if (!(scan.shortcut() instanceof Scan.Distinct distinct)) {
      return tree.read(
          scan.lower(), scan.upper(), scan.isBackward(), positions, cells, 0, cells.length);
    }
    byte[] upper = scan.upper();
    byte[] from = scan.lower();
    int found = 0;
    while (found < cells.length
        && tree.read(from, null, false, positions, cells, found, found + 1) > found
        && Arrays.compareUnsigned(positions[found], upper) < 0) {
      from = distinct.pastRepeats(scan.range(), positions[found++]);
    }
    return found;
  }

  /** The number of entities in a scan's range, unless one of them may be there several times. */
  OptionalLong count(Scan scan, Snapshot snapshot, Call call) {
    Ordering ordering = orderings.of(scan, snapshot);
    if (ordering.shared > 0) {
      return OptionalLong.empty();
    }
    call.count(1, 0, 0);
    return OptionalLong.of(ordering.tree.count(scan.lower(), scan.upper()));
  }

  void put(Entity entity, Version version, List<IndexEntry> entries) {
    Key key = entity.key();
    Stored old = shortcuts.find(key);
    Cell<Stored> cell = old == null ? Cell.in(entities, key) : old.cell;
    old = old == null ? cell.newest() : old;
    if (old == null) {
      orderings.placeKey(key, cell);
    }
    EntryChanges changes = EntryChanges.between(old == null ? List.of() : old.entries, entries);
    set(new Stored(cell, entity, version, entries, shared(old, changes)), changes);
  }

  /** Makes an edit, unless its entity has been written since. */
  boolean apply(Edit edit) {
    Stored old = edit.old;
    if (old.cell.newest() != old) {
      return false;
    }
    set(
        new Stored(old.cell, old.entity, old.version, edit.entries, shared(old, edit.changes)),
        edit.changes);
    return true;
  }

  private void set(Stored stored, EntryChanges changes) {
    orderings.change(stored.key, stored.cell, changes);
    timeline.set(entities, stored.key, stored.cell, stored);
    shortcuts.put(stored, entities.size());
  }

  private static int shared(@Nullable Stored old, EntryChanges changes) {
    return (old == null ? 0 : old.shared) + shared(changes.added()) - shared(changes.removed());
  }

  private static int shared(List<IndexEntry> entries) {
    int shared = 0;
    for (int i = 0; i < entries.size(); i++) {
      shared += entries.get(i).sole() ? 0 : 1;
    }
    return shared;
  }

  void delete(Key key) {
    Cell<Stored> cell = entities.get(key);
    Stored old = cell == null ? null : cell.newest();
    if (cell != null && old != null) {
      orderings.placeKey(key, null);
      orderings.change(key, cell, EntryChanges.between(old.entries, List.of()));
      timeline.set(entities, key, cell, null);
      shortcuts.remove(key);
    }
  }

  /** Makes the changes, and shows them to readers at one instant, or not at all if they throw. */
  void publish(Runnable changes) {
    try {
      changes.run();
      timeline.publish();
    } catch (RuntimeException | Error e) {
      timeline.discard();
      shortcuts.clear();
      throw e;
    }
  }
}
