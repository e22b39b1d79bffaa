package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.Versioned;
import dev.kindred.spi.support.DueRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Finds the due records of some {@linkplain DueRecords lines} for one consumer, with few reads and
 * few collisions with others. Thread-safe.
 *
 * <p>It asks all shards side by side, or just one if that is known to hold enough. It starts each
 * where the last poll found the first record, because a server reads past freshly deleted entries
 * slowly.
 */
final class Polls {
  /** One shard of a line of records of a kind. */
  record Shard(String kind, String line, int number, boolean home) {
    /** All shards of a line of the named queue or feed. */
    static List<Shard> of(String kind, String name, String line) {
      return IntStream.range(0, DueRecords.SHARDS)
          .mapToObj(number -> new Shard(kind, line, number, number == DueRecords.home(name)))
          .toList();
    }
  }

  /**
   * Leases those of the records that nobody else has changed. One that it passes over must not stay
   * due, or the poll would find it again without end.
   */
  interface Taker<T> {
    List<T> take(List<Versioned<Entity>> due);
  }

  /**
   * How late a record may land, after a slow commit or from a slow clock, and still be found by the
   * next poll.
   */
  private static final Duration LATE = Duration.ofSeconds(10);

  /** How often a shard is read from its very start, for records that landed later still. */
  private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** One poll in so many asks all shards, so that a backlog in some does not starve the others. */
  private static final int FAIR = 16;

  private static final int MAX_SPARE = 32;

  /** The time before which a shard held nothing, and when it was last read from its start. */
  private record Start(Instant from, long sweptAt) {}

  private final Store store;
  private final List<Shard> shards;
  private final Map<Shard, Start> starts = new ConcurrentHashMap<>();
  private final AtomicInteger turn = new AtomicInteger();

  /** By shard, the due records that were seen and left. */
  private final Map<Shard, Integer> left = new ConcurrentHashMap<>();

  /** How many more records are read than are wanted, to choose among. It grows with collisions. */
  private final AtomicInteger spare = new AtomicInteger();

  Polls(Store store, List<Shard> shards) {
    this.store = store.system();
    this.shards = shards;
  }

  List<Shard> shards() {
    return shards;
  }

  /** Fails now if the store lacks an index that the polls need. */
  void check() {
    shards.forEach(shard -> store.explain(DueRecords.in(shard.kind, shard.line, shard.number)));
  }

  /** Whether the record waits in one of these lines. */
  boolean covers(Entity record) {
    return shards.stream()
        .anyMatch(
            shard ->
                shard.home
                    && shard.kind.equals(record.key().kind())
                    && DueRecords.isIn(record, shard.line));
  }

  /** Whether the polls so far left due records. */
  boolean leftSome() {
    return !left.isEmpty();
  }

  /**
   * As {@link #take}, from all shards, and empty only if nothing is due, however late it landed.
   */
  <T> List<T> takeAny(int most, Taker<T> taker) {
    boolean fromStart = starts.isEmpty();
    List<T> taken = take(shards, most, taker);
    if (taken.isEmpty() && !fromStart) {
      starts.clear();
      taken = take(shards, most, taker);
    }
    if (taken.isEmpty()) {
      starts.clear();
    }
    return taken;
  }

  /** Takes up to so many due records of the shards. Where others were quicker, it looks again. */
  <T> List<T> take(List<Shard> among, int most, Taker<T> taker) {
    while (true) {
      List<Versioned<Entity>> chosen = choose(read(among, most), most);
      if (chosen.isEmpty()) {
        return List.of();
      }
      List<T> taken = taker.take(chosen);
      int lost = chosen.size() - taken.size();
      spare.updateAndGet(
          before -> lost == 0 ? Math.max(0, before - 1) : Math.min(MAX_SPARE, 2 * (before + lost)));
      if (!taken.isEmpty()) {
        return taken;
      }
    }
  }

  private Map<Shard, List<Versioned<Entity>>> read(List<Shard> among, int most) {
    List<Shard> asked = new ArrayList<>(among);
    Collections.shuffle(asked, ThreadLocalRandom.current());
    Map<Shard, List<Versioned<Entity>>> found = new LinkedHashMap<>();
    Shard full =
        asked.stream()
            .filter(shard -> left.getOrDefault(shard, 0) >= most)
            .findFirst()
            .orElse(null);
    if (full != null && turn.incrementAndGet() % FAIR != 0) {
      // Twice as many tell whether the next poll can stay with this shard too.
      List<Versioned<Entity>> due = read(full, 2L * most + spare.get());
      found.put(full, due);
      if (due.size() >= most) {
        return found;
      }
      asked.remove(full);
    }
    List<List<Versioned<Entity>>> due =
        store
            .admin()
            .toolkit()
            .parallel()
            .map(asked, shard -> read(shard, (long) most + spare.get()));
    for (int i = 0; i < asked.size(); i++) {
      found.put(asked.get(i), due.get(i));
    }
    return found;
  }

  private List<Versioned<Entity>> read(Shard shard, long limit) {
    Instant now = store.clock().instant();
    Start start = starts.get(shard);
    if (start != null
        && (System.nanoTime() - start.sweptAt > SWEEP_NANOS || start.from.isAfter(now))) {
      start = null;
    }
    List<Versioned<Entity>> due =
        store
            .streamVersioned(
                DueRecords.due(
                        shard.kind,
                        shard.line,
                        shard.number,
                        start == null ? null : start.from,
                        now)
                    .limit(limit))
            .toList();
    Instant first = due.isEmpty() ? now : DueRecords.due(due.get(0).value());
    starts.put(
        shard,
        new Start(
            Collections.min(List.of(first, now.minus(LATE))),
            start == null ? System.nanoTime() : start.sweptAt));
    // A full answer has more behind it.
    left.compute(shard, (unused, before) -> due.size() == limit ? 0 : null);
    return due;
  }

  /** Takes shard by shard, in their random order, so that consumers seldom meet. */
  private List<Versioned<Entity>> choose(Map<Shard, List<Versioned<Entity>>> found, int most) {
    List<Versioned<Entity>> chosen = new ArrayList<>();
    found.forEach(
        (shard, records) -> {
          List<Versioned<Entity>> due = new ArrayList<>(records);
          if (spare.get() > 0) {
            Collections.shuffle(due, ThreadLocalRandom.current());
          }
          int wanted = Math.min(due.size(), most - chosen.size());
          chosen.addAll(due.subList(0, wanted));
          if (wanted < due.size()) {
            left.put(shard, due.size() - wanted);
          }
        });
    // A record that was rewritten during a scan may be in it twice.
    Set<Key> keys = new HashSet<>();
    return chosen.stream().filter(record -> keys.add(record.value().key())).toList();
  }
}
