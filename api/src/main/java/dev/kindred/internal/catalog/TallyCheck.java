package dev.kindred.internal.catalog;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.internal.tally.Totals;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.support.RateLimiter;
import dev.kindred.spi.support.Reads;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares a ready tally with its entities, beside writers and without writing. A record that does
 * not agree is wrong only if it had one version throughout, which on a snapshot all have.
 */
final class TallyCheck {
  /** The most records in memory. The entities are read once for each so many. */
  private static final int RECORDS = 200_000;

  /**
   * What a check found.
   *
   * @param busy how many records changed meanwhile, so that nothing can be said of them
   */
  record Finding(boolean wrong, long busy) {}

  private final AdminContext admin;
  private final StoredTally tally;
  private final Backend reader;
  private final RateLimiter limiter;
  private boolean wrong;
  private long busy;

  private TallyCheck(AdminContext admin, StoredTally tally, Backend reader) {
    this.admin = admin;
    this.tally = tally;
    this.reader = reader;
    this.limiter = admin.limiter();
  }

  static Finding of(AdminContext admin, StoredTally tally) {
    admin.report("checking " + tally.rule());
    Call call = admin.calls.get();
    Optional<Backend> snapshot = Reads.retrying(call, () -> admin.backend.snapshot(call));
    if (snapshot.isPresent()) {
      try (Backend frozen = snapshot.get()) {
        return new TallyCheck(admin, tally, frozen).run();
      } catch (StoreException ignored) {
        // A server keeps a snapshot only for a time. An error of another cause comes again.
      }
    }
    return new TallyCheck(admin, tally, admin.backend).run();
  }

  private Finding run() {
    List<KindName> kinds = admin.kindsNamed(tally.rule().kind());
    for (KeyRange rest = tally.range(tally.rule().totalsKind()); rest != null && !wrong; ) {
      KeyRange part = rest;
      Map<Key, Versioned<Entity>> records = new HashMap<>();
      rest =
          read(part, row -> records.put(row.value().key(), row), () -> records.size() >= RECORDS);
      KeyRange later = rest;
      compare(records, key -> part.contains(key) && (later == null || !later.contains(key)), kinds);
    }
    return new Finding(wrong, busy);
  }

  /** Compares the records of a stretch of keys with the entities that are counted there. */
  private void compare(
      Map<Key, Versioned<Entity>> records, Predicate<Key> inStretch, List<KindName> kinds) {
    Map<Key, Totals> found = new HashMap<>();
    Set<Key> added = new HashSet<>();
    Consumer<Versioned<Entity>> count =
        row -> {
          StoredTally.Share share = tally.shareOf(row.value());
          if (share != null && records.containsKey(share.record())) {
            found.merge(share.record(), share.totals(), Totals::plus);
          } else if (share != null && inStretch.test(share.record()) && added.add(share.record())) {
            judge(get(share.record()) == null && isUnchanged(row));
          }
        };
    kinds.forEach(kind -> read(KeyRange.of(kind), count, () -> wrong));
    records.forEach(
        (key, record) -> {
          if (!wrong && !Totals.in(record).equals(found.getOrDefault(key, Totals.ZERO))) {
            judge(isUnchanged(record));
          }
        });
  }

  private void judge(boolean certain) {
    wrong |= certain;
    busy += certain ? 0 : 1;
  }

  private boolean isUnchanged(Versioned<Entity> row) {
    Versioned<Entity> now = get(row.value().key());
    return now != null && now.version().equals(row.version());
  }

  private @Nullable Versioned<Entity> get(Key key) {
    return Reads.get(reader, key, admin.calls.get());
  }

  /** Reads a range until it is enough, and returns what is left of it. */
  private @Nullable KeyRange read(
      KeyRange range, Consumer<Versioned<Entity>> action, BooleanSupplier enough) {
    RangeSource source = RangeSource.of(reader, List.of(range.kind()), false, admin.calls);
    KeyRange rest = range;
    while (rest != null && !enough.getAsBoolean()) {
      RangeSource.Batch batch = source.read(rest, limiter.batchSize(admin.options.batchSize()));
      admin.pace(limiter, batch.rows().size());
      batch.rows().forEach(action);
      rest = batch.rest();
    }
    return rest;
  }
}
