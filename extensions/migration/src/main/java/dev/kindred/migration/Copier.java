package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Brings the mirror up to the primary within one epoch. Anyone may do so, at any time. */
final class Copier {
  /** Each key takes two of a commit's hundred mutations. */
  private static final int KEYS_PER_COMMIT = 45;

  private static final int COMMITS_AT_ONCE = 8;
  private static final int MARKERS_PER_PAGE = 200;

  private final Stores stores;
  private final Catalogs catalogs;
  private final Gates gates;
  private final Group group;
  private final Side primary;
  private final Side mirror;
  private final Supplier<Call> calls;

  /** Commits check the gate's copies in turn: DynamoDB cancels transactions that meet on one. */
  private final AtomicInteger nextCopy;

  Copier(Stores stores, Catalogs catalogs, Gates gates, Supplier<Call> calls) {
    this.stores = stores;
    this.catalogs = catalogs;
    this.gates = gates;
    this.group = gates.group();
    this.primary = gates.primary().side();
    this.mirror = gates.mirror().side();
    this.calls = calls;
    this.nextCopy = new AtomicInteger(stores.environment().random().nextInt());
  }

  Side mirror() {
    return mirror;
  }

  /**
   * Copies entities that were read from the primary in this epoch, except those that have ever been
   * synced, as the mirror may hold something newer. It writes no stamp: whatever has changed since
   * it was read has a marker, and that sync comes later or stamps first.
   */
  void backfill(List<Entity> entities, Catalog catalog, Workers helpers) {
    List<Mutation> puts = entities.stream().<Mutation>map(catalog::put).toList();
    reserveIds(puts.stream().map(Mutation::key).toList(), call());
    int most = stores.on(mirror).traits().commitKeys() * KEYS_PER_COMMIT / 100;
    helpers.parallel().forEach(Chunks.ofCommits(puts, most), chunk -> putUnstamped(chunk, catalog));
  }

  private void putUnstamped(List<Mutation> puts, Catalog catalog) {
    Call call = call();
    List<Mutation> left = puts;
    while (!left.isEmpty()
        && !commit(
            left, put -> Mutation.check(group.stamp(put.key()), Version.ABSENT), catalog, call)) {
      Map<Key, Versioned<Entity>> stamps = stamps(left.stream().map(Mutation::key).toList(), call);
      left = left.stream().filter(put -> !stamps.containsKey(group.stamp(put.key()))).toList();
    }
  }

  /** Gives the keys, on the mirror, a state that they had on the primary after this call began. */
  void sync(List<Key> keys, long revision) {
    stores
        .environment()
        .parallel()
        .forEach(
            Parts.of(keys, KEYS_PER_COMMIT), COMMITS_AT_ONCE, chunk -> syncChunk(chunk, revision));
  }

  private void syncChunk(List<Key> chunk, long revision) {
    Call call = call();
    // Unmetered: losing to a rival copier is not throttling, and must not slow a bulk step down.
    Backoff backoff = new Backoff(Call.within(call.remaining()), Duration.ofMillis(2));
    for (List<Key> left = trySync(chunk, revision, call);
        !left.isEmpty();
        left = trySync(left, revision, call)) {
      stores.environment().backOff(backoff, null);
    }
  }

  /** Returns the keys that a rival kept it from syncing. */
  private List<Key> trySync(List<Key> keys, long revision, Call call) {
    // Stamps first: if they are unchanged at the commit, nobody has copied a later state.
    Map<Key, Versioned<Entity>> stamps = stamps(keys, call);
    Map<Key, Versioned<Entity>> entities = stores.lookup(primary, keys, call);
    // Nor may a copy lose the entries of an index that an earlier copy was given.
    long needed =
        stamps.values().stream()
            .mapToLong(stamp -> Records.checked(stamp.value()).getLong("revision"))
            .reduce(revision, Math::max);
    Catalog catalog = catalogs.atLeast(needed, call);
    List<Mutation> copies = new ArrayList<>();
    for (Key key : keys) {
      Versioned<Entity> stored = entities.get(key);
      copies.add(stored == null ? Mutation.delete(key) : catalog.put(stored.value()));
    }
    reserveIds(keys.stream().filter(key -> !stamps.containsKey(group.stamp(key))).toList(), call);
    UnaryOperator<Mutation> restamp =
        copy -> {
          Key key = group.stamp(copy.key());
          Entity stamp =
              Records.builder(key)
                  .setUnindexed("nonce", stores.environment().newId())
                  .setUnindexed("revision", catalog.revision())
                  .build();
          return Catalog.EMPTY.put(stamp).expecting(Records.version(stamps.get(key)));
        };
    List<Key> left = new ArrayList<>();
    for (List<Mutation> chunk : Chunks.ofCommits(copies, KEYS_PER_COMMIT)) {
      if (!commit(chunk, restamp, catalog, call)) {
        chunk.forEach(copy -> left.add(copy.key()));
      }
    }
    return left;
  }

  /** Commits on the mirror under its gate; false if a stamp was not as expected. */
  private boolean commit(
      List<Mutation> copies, UnaryOperator<Mutation> stamp, Catalog catalog, Call call) {
    List<Mutation> all = new ArrayList<>(copies);
    copies.forEach(copy -> all.add(stamp.apply(copy)));
    all.add(gates.mirror().check(nextCopy.getAndIncrement()));
    if (stores.commit(mirror, all, catalog, call)) {
      return true;
    }
    gates.confirm(stores, call);
    return false;
  }

  private void reserveIds(List<Key> keys, Call call) {
    List<Key> numbered = keys.stream().filter(Key::hasId).toList();
    if (!numbered.isEmpty()) {
      Reads.retry(call, () -> stores.on(mirror).reserveIds(numbered, call));
    }
  }

  private Map<Key, Versioned<Entity>> stamps(List<Key> keys, Call call) {
    return stores.lookup(mirror, keys.stream().map(group::stamp).toList(), call);
  }

  /** Syncs the keys of markers and deletes them. One that cannot be copied holds no other back. */
  void clear(List<Marker> markers) {
    long seenAt = stores.environment().nanoTime();
    markers.forEach(marker -> marker.awaitRelease(stores, primary, seenAt, calls));
    try {
      sync(
          markers.stream().flatMap(marker -> marker.keys().stream()).distinct().toList(),
          markers.stream().mapToLong(Marker::revision).max().orElse(0));
    } catch (InvalidInputException e) {
      if (markers.size() == 1) {
        throw e;
      }
      int half = markers.size() / 2;
      try {
        clear(markers.subList(0, half));
      } finally {
        clear(markers.subList(half, markers.size()));
      }
      return;
    }
    stores.delete(primary, markers.stream().map(Marker::key).toList(), Catalog.EMPTY, call());
  }

  /** Clears every marker that exists when the call begins, and returns how many it met. */
  long drain() {
    return drain(marker -> true);
  }

  private long drain(Predicate<Marker> wanted) {
    long count = 0;
    byte[] after = null;
    do {
      ScanResult page = markers(after);
      clear(page.rows().stream().map(row -> Marker.read(row.entity())).filter(wanted).toList());
      count += page.rows().size();
      after = page.resumeAfter();
    } while (after != null);
    return count;
  }

  /**
   * Clears one page of markers, and returns whether there may be more. Where there are many it
   * picks a page at random, so that a fleet shares a backlog.
   */
  boolean drainPage() {
    ScanResult page = markers(null);
    boolean more = page.resumeAfter() != null;
    if (more) {
      ScanResult elsewhere =
          markers(
              OrderedBytes.path(
                  SystemKeys.of(group.markers().kind(), stores.environment().newId())));
      page = elsewhere.rows().isEmpty() ? page : elsewhere;
    }
    clear(page.rows().stream().map(row -> Marker.read(row.entity())).toList());
    return more;
  }

  private ScanResult markers(byte @Nullable [] after) {
    return stores.scan(
        primary, Range.ofKeys(group.markers()).scan().batch(after, MARKERS_PER_PAGE), call());
  }

  /**
   * Those of the keys on which the sides really disagree. A difference that a write explains has a
   * marker, so clearing that changes that key's stamp.
   */
  List<Mismatch> mismatches(List<Key> keys) {
    if (keys.isEmpty()) {
      return List.of();
    }
    Map<Key, Versioned<Entity>> before = stamps(keys, call());
    Map<Key, Versioned<Entity>> originals = stores.lookup(primary, keys, call());
    Map<Key, Versioned<Entity>> copies = stores.lookup(mirror, keys, call());
    List<Key> differing =
        keys.stream()
            .filter(
                key -> !isCopy(Records.value(originals.get(key)), Records.value(copies.get(key))))
            .toList();
    if (differing.isEmpty()) {
      return List.of();
    }
    // Each worker of a verify comes here. If each took all markers, they would get in each other's
    // way.
    Set<Key> unexplained = Set.copyOf(differing);
    drain(marker -> marker.keys().stream().anyMatch(unexplained::contains));
    Map<Key, Versioned<Entity>> after = stamps(differing, call());
    // The mirror's gate alone would miss a finish that is half made, after which writes leave no
    // marker.
    if (!Gates.read(stores, group, call()).mirror().equals(gates.mirror())) {
      throw new Gates.Moved(group);
    }
    Map<Key, Versioned<Entity>> source = primary == Side.SOURCE ? originals : copies;
    Map<Key, Versioned<Entity>> target = primary == Side.SOURCE ? copies : originals;
    return differing.stream()
        .filter(
            key ->
                Records.version(before.get(group.stamp(key)))
                    .equals(Records.version(after.get(group.stamp(key)))))
        .map(
            key ->
                new Mismatch(
                    key,
                    !source.containsKey(key)
                        ? Mismatch.Type.ONLY_IN_TARGET
                        : target.containsKey(key)
                            ? Mismatch.Type.DIFFERENT
                            : Mismatch.Type.ONLY_IN_SOURCE))
        .toList();
  }

  /** Equal, but for the unindexed marks that writing under the catalog clears. */
  private boolean isCopy(@Nullable Entity original, @Nullable Entity copy) {
    if (original == null || copy == null || original.equals(copy)) {
      return Objects.equals(original, copy);
    }
    Catalog catalog = catalogs.atLeast(0, call());
    try {
      return Objects.equals(catalog.put(original).entity(), catalog.put(copy).entity());
    } catch (InvalidInputException overALimit) {
      return false;
    }
  }

  private Call call() {
    return calls.get();
  }
}
