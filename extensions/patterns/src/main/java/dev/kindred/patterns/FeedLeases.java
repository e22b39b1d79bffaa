package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.Versioned;
import dev.kindred.spi.support.DueRecords;
import dev.kindred.spi.support.FeedRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives each key of a feed to one handler at a time; see {@link FeedRecords} for what is stored. A
 * record of leases holds the last number that it gave out, and under the name of each leased notice
 * the number and the end of its lease.
 *
 * <p>A handler reads its entity after it has the lease. So taking the lease may overwrite a newer
 * notice, which a busy key would otherwise never let it do. Only deleting a notice must be sure
 * that there is no newer one.
 */
final class FeedLeases {
  /** For so many attempts a transaction also conflicts with the key's writers. */
  private static final int STRICT_ATTEMPTS = 2;

  /** A feed never gives up on a key, so only the backoff matters. */
  private static final RetryPolicy RETRIES =
      new RetryPolicy(Integer.MAX_VALUE, Duration.ofSeconds(1), Duration.ofMinutes(5));

  /** A notice as it was leased. */
  record Lease(FeedRecords records, Entity notice, long number) {
    Key key() {
      return FeedRecords.changed(notice);
    }

    @Override
    public String toString() {
      return "The change of " + key();
    }
  }

  private final Store store;
  private final String feed;

  FeedLeases(Store store, String feed) {
    this.store = store.system();
    this.feed = feed;
  }

  /** Leases a notice if it is still due. One whose key is being handled waits until that ends. */
  Optional<Lease> take(Entity found, Duration time) {
    FeedRecords records = new FeedRecords(feed, FeedRecords.changed(found).kind());
    return store.transactAndGet(
        tx -> {
          View view = new View(tx, records, found.key());
          Entity notice = view.notice;
          Instant now = store.clock().instant();
          if (notice == null || DueRecords.due(notice).isAfter(now)) {
            return Optional.empty();
          }
          Entity held = view.lease();
          if (held != null && held.getInstant("until").isAfter(now)) {
            // This may overwrite a newer notice, which the holder must then not take for its own.
            Instant until = held.getInstant("until");
            tx.put(
                (view.strict ? DueRecords.renew(notice, until) : DueRecords.lease(notice, until))
                    .build());
            return Optional.empty();
          }
          // Never below the clock, so that numbers go on rising after a restore, or a drop of the
          // feed.
          long number =
              Math.max(
                  view.leases.getLong("number") + 1,
                  TimeUnit.MILLISECONDS.toMicros(now.toEpochMilli()));
          Entity leased = DueRecords.lease(notice, now.plus(time)).build();
          tx.put(leased);
          tx.put(view.holding(number, now.plus(time)).setUnindexed("number", number).build());
          return Optional.of(new Lease(records, leased, number));
        });
  }

  /** Makes a lease end this long from now; false if it was lost. */
  boolean renew(Lease lease, Duration time) {
    return store.transactAndGet(
        tx -> {
          View view = new View(tx, lease.records, lease.notice.key());
          if (view.isHeldBy(lease)) {
            tx.put(view.holding(lease.number, store.clock().instant().plus(time)).build());
          }
          return view.isHeldBy(lease);
        });
  }

  void delivered(Lease lease) {
    end(lease, notice -> null);
  }

  void failed(Lease lease) {
    long failures = lease.notice.getLong("failures") + 1;
    Duration backoff = RETRIES.backoff((int) Math.min(failures, 100));
    end(lease, notice -> dueIn(notice, backoff).set("failures", failures).build());
  }

  void giveBack(Lease lease) {
    end(lease, notice -> dueIn(notice, Duration.ZERO).build());
  }

  /**
   * Ends a lease, and replaces or deletes its notice unless the key must be delivered again at
   * once.
   */
  private void end(Lease lease, Function<Entity, @Nullable Entity> outcome) {
    Key key = lease.notice.key();
    store.transact(
        tx -> {
          View view = new View(tx, lease.records, key);
          if (!view.isHeldBy(lease)) {
            // The handler may have passed on its older state after another passed on a newer one.
            tx.put(lease.records.notice(lease.key(), store.clock().instant()));
            return;
          }
          tx.put(view.leases.toBuilder().remove(key.name()).build());
          Entity notice =
              DueRecords.sameLease(lease.notice, view.notice)
                  ? tx.get(key).orElse(null)
                  : view.notice;
          if (notice != null && DueRecords.sameLease(lease.notice, notice)) {
            Optional.ofNullable(outcome.apply(notice))
                .ifPresentOrElse(tx::put, () -> tx.delete(key));
          } else if (notice != null) {
            tx.put(dueIn(notice, Duration.ZERO).build());
          }
        });
  }

  private Entity.Builder dueIn(Entity notice, Duration time) {
    return DueRecords.place(
        notice.toBuilder(),
        List.of(feed),
        DueRecords.shard(notice),
        store.clock().instant().plus(time));
  }

  /** A notice and the record of its lease, as one attempt of a transaction sees them. */
  private final class View {
    final Key key;
    final boolean strict;
    final @Nullable Entity notice;
    final Entity leases;

    View(Transaction tx, FeedRecords records, Key key) {
      Key leasesKey = records.leasesOf(key);
      this.strict = tx.attempt() <= STRICT_ATTEMPTS;
      Map<Key, Entity> found = tx.getAll(strict ? List.of(leasesKey, key) : List.of(leasesKey));
      Entity stored = found.get(leasesKey);
      this.key = key;
      this.notice =
          strict ? found.get(key) : store.getVersioned(key).map(Versioned::value).orElse(null);
      this.leases =
          stored != null
              ? StoredFormat.readable(stored)
              : StoredFormat.newRecord(leasesKey).setUnindexed("number", 0).build();
    }

    @Nullable Entity lease() {
      return (Entity) leases.get(key.name());
    }

    boolean isHeldBy(Lease lease) {
      Entity held = lease();
      return held != null && held.getLong("number") == lease.number;
    }

    Entity.Builder holding(long number, Instant until) {
      return leases.toBuilder()
          .setUnindexed(
              key.name(), Entity.embedded().set("number", number).set("until", until).build());
    }
  }
}
