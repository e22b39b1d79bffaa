package dev.kindred.internal.mapping;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.support.EntityLayout;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the repositories of one store last read under the most recent keys, so that a put can write
 * under that version without reading again. It is only a guess: the store refuses the write if it
 * is out of date. Thread-safe.
 */
final class Seen {
  private static final long MAX_BYTES = 8 << 20;

  /** Roughly what the heap holds for an entry, and for a value, beyond text and bytes. */
  private static final int ENTRY_BYTES = 512;

  private static final int VALUE_BYTES = 48;

  /** An entity and its version, or no entity and {@link Version#ABSENT}. */
  record State(@Nullable Entity entity, Version version) {
    static State of(@Nullable Versioned<Entity> found) {
      return found == null
          ? new State(null, Version.ABSENT)
          : new State(found.value(), found.version());
    }
  }

  /** Stands for a key that was written: a write does not tell its new version. */
  static final State WRITTEN = new State(null, Version.of("unknown"));

  private record Entry(State state, long bytes) {}

  private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  synchronized @Nullable State get(Key key) {
    Entry entry = entries.get(key);
    return entry == null ? null : entry.state;
  }

  void put(Key key, State state) {
    Entry entry = new Entry(state, ENTRY_BYTES + weigh(state.entity));
    synchronized (this) {
      Entry replaced = entries.put(key, entry);
      bytes += entry.bytes - (replaced == null ? 0 : replaced.bytes);
      for (Iterator<Entry> oldest = entries.values().iterator();
          bytes > MAX_BYTES;
          oldest.remove()) {
        bytes -= oldest.next().bytes;
      }
    }
  }

  private static long weigh(@Nullable Object value) {
    long weight = VALUE_BYTES;
    if (value instanceof Entity entity) {
      for (int i = 0; i < entity.size(); i++) {
        weight += weigh(EntityLayout.valueAt(entity, i));
      }
    } else if (value instanceof List<?> list) {
      weight += list.stream().mapToLong(Seen::weigh).sum();
    }
    return weight
        + (value instanceof String text
            ? 2L * text.length()
            : value instanceof Blob blob ? blob.size() : 0);
  }
}
