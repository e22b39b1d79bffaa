package dev.kindred.inmemory;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Version;
import dev.kindred.inmemory.Timeline.Snapshot;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.EntryChanges;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A backend on the Java heap. Thread-safe: commits take turns, and readers never wait and never see
 * part of a commit.
 *
 * <p>Several stores may share one instance, as processes share a database. The data lasts for as
 * long as the instance is reachable; closing it changes nothing.
 */
public final class InMemoryBackend implements Backend {
  private static final Traits TRAITS =
      Traits.defaults()
          .lookupKeys(10_000)
          .writeKeys(1_000)
          .writeBytes(Long.MAX_VALUE)
          .parallelism(1)
          .fenced(true)
          .roundTrips(false)
          .hotSpots(false);

  private final Tables tables = new Tables();
  private final Object writer = new Object();
  private final Traits traits;

  /** Starts at random, so that another instance's versions do not match. */
  private long lastVersion = ThreadLocalRandom.current().nextLong(1L << 62);

  /** An empty backend. */
  public InMemoryBackend() {
    this(ThreadLocalRandom.current().nextLong());
  }

  /** An empty backend that generates the same sequence of ids for the same seed. */
  public InMemoryBackend(long seed) {
    Random ids = new Random(seed);
    this.traits = TRAITS.ids(() -> Math.max(1, ids.nextLong() >>> 11));
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public void prepare(Schema schema, Call call) {}

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    if (keys.size() != 1) {
      try (Snapshot now = tables.open()) {
        return tables.lookup(keys, now, call);
      }
    }
    call.count(1, 1, 0);
    Stored stored = tables.get(keys.get(0));
    return Lookup.of(stored == null ? Map.of() : Map.of(keys.get(0), stored.versioned()));
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    call.count(1, 0, 0);
    return apply(mutations, catalog, call);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    call.count(1, 0, 0);
    List<Outcome> outcomes = new ArrayList<>(mutations.size());
    for (Mutation mutation : mutations) {
      outcomes.add(apply(List.of(mutation), catalog, call));
    }
    return outcomes;
  }

  /** An entity that stays as it is keeps its version, so that no transaction on it need rerun. */
  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    call.count(1, mutations.size(), 0);
    Outcome[] outcomes = new Outcome[mutations.size()];
    Tables.@Nullable Edit[] edits = new Tables.Edit[outcomes.length];
    // What changes is worked out before taking the writer's turn.
    for (int i = 0; i < outcomes.length; i++) {
      Mutation put = mutations.get(i);
      Stored stored = tables.get(put.key());
      if (stored == null || !put.allows(stored.version) || !stored.entity.equals(put.stores())) {
        outcomes[i] = apply(List.of(put), catalog, call);
      } else {
        Tables.Edit edit = new Tables.Edit(stored, put.entries());
        outcomes[i] = Outcome.unchanged();
        edits[i] = edit.changes().isEmpty() ? null : edit;
      }
    }
    synchronized (writer) {
      Outcome late = late(catalog, call);
      tables.publish(
          () -> {
            for (int i = 0; i < edits.length; i++) {
              Tables.Edit edit = edits[i];
              if (edit != null) {
                outcomes[i] = late != null ? late : apply(edit, call);
              }
            }
          });
    }
    return List.of(outcomes);
  }

  private Outcome apply(Tables.Edit edit, Call call) {
    if (tables.apply(edit)) {
      call.count(0, 0, 1);
      return Outcome.applied();
    }
    Stored now = edit.old().cell.newest();
    // Another build or a drop changes only the entries. A conflict would say that they are right.
    return now != null && now.version.equals(edit.old().version)
        ? Outcome.notApplied(null)
        : Outcome.conflict();
  }

  /** Why a write comes too late, or null if it does not. */
  private @Nullable Outcome late(Catalog catalog, Call call) {
    Stored stored = tables.get(SystemKeys.CATALOG);
    if (catalog.isStale(stored == null ? null : stored.entity)) {
      return Outcome.staleCatalog();
    }
    return call.expired() ? Outcome.notApplied(null) : null;
  }

  private Outcome apply(List<Mutation> mutations, Catalog catalog, Call call) {
    synchronized (writer) {
      Outcome late = late(catalog, call);
      if (late != null) {
        return late;
      }
      int writes = 0;
      for (Mutation mutation : mutations) {
        if (mutation.expected() != null) {
          Stored current = tables.get(mutation.key());
          if (!mutation.allows(current == null ? null : current.version)) {
            return Outcome.conflict();
          }
        }
        writes += mutation.writes() ? 1 : 0;
      }
      if (writes > 0) {
        tables.publish(() -> mutations.forEach(this::change));
        call.count(0, 0, writes);
      }
      return Outcome.applied();
    }
  }

  private boolean change(Mutation mutation) {
    return mutation.match(
        put -> {
          tables.put(put.entity(), Version.of(Long.toHexString(++lastVersion)), put.entries());
          return true;
        },
        delete -> {
          tables.delete(delete.key());
          return true;
        },
        check -> false,
        Mutation.Update::notOffered);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    try (Snapshot now = tables.open()) {
      return tables.scan(scan, now, call);
    }
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    try (Snapshot now = tables.open()) {
      return tables.count(scan, now, call);
    }
  }

  @Override
  public Set<KindName> kinds(Call call) {
    try (Snapshot now = tables.open()) {
      return tables.orderings.kinds(now);
    }
  }

  @Override
  public Optional<Backend> snapshot(Call call) {
    return Optional.of(new SnapshotView(this, tables));
  }

  @Override
  public List<Key> split(KindName kind, int parts, Call call) {
    List<byte[]> paths =
        tables.orderings.samplePaths(kind, (int) Math.min(8L * parts, Integer.MAX_VALUE));
    int count = Math.min(parts, paths.size());
    return IntStream.range(1, count)
        .mapToObj(part -> paths.get((int) ((long) part * paths.size() / count)))
        .map(path -> OrderedBytes.key(kind.namespace(), path))
        .toList();
  }

  @Override
  public void dropIndex(Index index, Call call) {
    for (KindName kind : kinds(call)) {
      if (kind.kind().equals(index.kind())) {
        ScanResult batch = null;
        do {
          batch =
              scan(
                  Range.ofKeys(kind)
                      .scan()
                      .batch(batch == null ? null : batch.resumeAfter(), 1_000),
                  call);
          batch.rows().forEach(row -> dropEntries(row.entity().key(), index));
        } while (batch.resumeAfter() != null);
      }
    }
  }

  private void dropEntries(Key key, Index index) {
    synchronized (writer) {
      Stored stored = tables.get(key);
      if (stored != null) {
        List<IndexEntry> kept = EntryChanges.dropping(index, stored.entries);
        tables.publish(() -> tables.put(stored.entity, stored.version, kept));
      }
    }
  }

  @Override
  public void close() {}
}
