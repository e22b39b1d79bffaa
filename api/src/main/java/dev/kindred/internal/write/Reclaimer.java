package dev.kindred.internal.write;

import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes expired entities in the background, in a process that writes. Thread-safe.
 *
 * <p>It needs no index, which on a rising time would be a hot spot and a cost of every write. It
 * passes over a kind in key order, once something there is known to have expired, and reads only in
 * proportion to what the process writes. It knows of the kinds that this process writes. For all
 * others, one process a day lists the expiring kinds and passes over each.
 */
public final class Reclaimer {
  private static final System.Logger LOG = System.getLogger("dev.kindred.expiry");
  private static final KindName RECEIPTS = new KindName(SystemKeys.NAMESPACE, SystemKeys.RECEIPT);
  private static final int BATCH = 100;

  /** Says when a process last listed the expiring kinds. */
  private static final Key LISTED = SystemKeys.of("Local.ReclaimListing", "listing");

  private static final Duration BETWEEN_LISTINGS = Duration.ofDays(1);

  /** A process that ends sooner would not get far, and so leaves the listing to others. */
  private static final Duration BEFORE_LISTING = Duration.ofHours(1);

  /** A listing can take a request for each namespace. */
  private static final Duration LISTING_TIMEOUT = Duration.ofMinutes(10);

  /** How many live entities a round may read, and how many more for each write before it. */
  private static final int READS = 200;

  private static final int READS_PER_WRITE = 2;

  /**
   * For each kind, the earliest time at which an entity is known to expire. Entities that a pass
   * under way has yet to reach are left out.
   */
  private final Map<KindName, Instant> due = new ConcurrentHashMap<>();

  /**
   * When to see whether a listing is due; null until this process writes to a store with expiry.
   */
  private volatile @Nullable Instant nextListing;

  private final LongAdder writes = new LongAdder();
  private final AtomicBoolean scheduled = new AtomicBoolean();

  /** What is left of each pass under way, in turn. Only one round at a time touches it. */
  private final Deque<KeyRange> passes = new ArrayDeque<>();

  /** The expiry of a kind, or of the receipts; null if nothing in it is ever reclaimed. */
  public static @Nullable Expiry expiry(KindName kind, Catalog catalog) {
    return kind.equals(RECEIPTS) ? Expiry.RECEIPTS : Rules.expiry(kind, catalog);
  }

  /** The deletes of those stored rows that have expired, for {@link Scope#withExpired()}. */
  public static List<Write> deletes(List<Versioned<Entity>> rows, Catalog catalog, Instant now) {
    return rows.stream()
        .filter(row -> !endOf(row.value(), catalog).isAfter(now))
        .map(row -> Write.delete(row.value().key()).ifUnchanged(row.version()))
        .toList();
  }

  private static Instant endOf(Entity entity, Catalog catalog) {
    Expiry expiry = expiry(KindName.of(entity.key()), catalog);
    return expiry == null ? Instant.MAX : expiry.endOf(entity);
  }

  /** Notes an entity that this process has put. */
  void stored(Entity entity, Scope scope) {
    Catalog catalog = scope.lease().last();
    if ((!catalog.features().isEmpty() || SystemKeys.isSystem(entity.key()))
        && note(KindName.of(entity.key()), endOf(entity, catalog))) {
      writes.increment();
      schedule(scope);
    }
    if (nextListing == null && Rules.hasExpiry(catalog)) {
      nextListing = scope.now().plus(BEFORE_LISTING);
      schedule(scope);
    }
  }

  private boolean note(KindName kind, Instant end) {
    boolean ends = !end.equals(Instant.MAX);
    if (ends) {
      due.merge(kind, end, BinaryOperator.minBy(Comparator.naturalOrder()));
    }
    return ends;
  }

  private void schedule(Scope view) {
    if (scheduled.compareAndSet(false, true)) {
      Scope scope = view.whole().asSystem().withExpired();
      var unused =
          scope
              .threads()
              .schedule(
                  scope.options().reclaimInterval(),
                  () -> scope.threads().background(() -> round(scope)));
    }
  }

  private void round(Scope scope) {
    try {
      Instant now = scope.now();
      listIfDue(now, scope);
      Set<KindName> started = passes.stream().map(KeyRange::kind).collect(Collectors.toSet());
      due.forEach(
          (kind, end) -> {
            if (!end.isAfter(now) && !started.contains(kind)) {
              passes.add(KeyRange.of(kind));
            }
          });
      long budget = READS + READS_PER_WRITE * writes.sumThenReset();
      while (budget > 0 && !passes.isEmpty()) {
        budget -= advance(passes.remove(), budget, scope);
      }
    } catch (StoreException e) {
      LOG.log(System.Logger.Level.DEBUG, "Expired entities stay until the next round", e);
    } finally {
      boolean unfinished = !passes.isEmpty();
      scheduled.set(false);
      if (unfinished || !due.isEmpty() || nextListing != null) {
        schedule(scope);
      }
    }
  }

  /** Makes every expiring kind due, unless another process has done so within a day. */
  private void listIfDue(Instant now, Scope scope) {
    Instant next = nextListing;
    if (next == null || next.isAfter(now)) {
      return;
    }
    nextListing = now.plus(BEFORE_LISTING);
    Catalog catalog = scope.lease().forReading(scope.call());
    // Until a store is upgraded, listing its kinds may read a whole table.
    if (catalog.era() != Catalog.Era.CURRENT || !Rules.hasExpiry(catalog)) {
      return;
    }
    Entity own =
        SystemRecords.builder(LISTED, 1)
            .setUnindexed("at", now)
            .setUnindexed("nonce", UUID.randomUUID().toString())
            .build();
    Entity winner =
        new SystemRecords(scope.backend())
            .update(
                LISTED,
                last ->
                    last != null
                            && SystemRecords.readable(last, 1)
                                .getInstant("at")
                                .plus(BETWEEN_LISTINGS)
                                .isAfter(now)
                        ? last
                        : own,
                scope.call());
    if (own.equals(winner)) {
      Call call = scope.withTimeout(LISTING_TIMEOUT).call();
      Reads.retrying(call, () -> scope.backend().kinds(call)).stream()
          .filter(kind -> Rules.expiry(kind, catalog) != null)
          .forEach(kind -> note(kind, now));
    }
  }

  /** Takes a pass as far as the budget allows, and returns how much of that it spent. */
  private long advance(KeyRange pass, long budget, Scope scope) {
    KindName kind = pass.kind();
    KeyRange rest = pass;
    long spent = 2;
    try {
      Catalog catalog = scope.lease().forReading(scope.call());
      if (expiry(kind, catalog) == null) {
        due.remove(kind);
        rest = null;
        return 0;
      } else if (pass.from() == null) {
        rest = start(kind, scope);
      }
      RangeSource source = RangeSource.of(scope.backend(), List.of(kind), false, scope::call);
      do {
        RangeSource.Batch batch = source.read(rest, BATCH);
        spent += batch.rows().size() - delete(batch.rows(), scope);
        rest = batch.rest();
      } while (rest != null && spent < budget);
      save(kind, rest, scope);
      return spent;
    } catch (FeatureRequiredException e) {
      // The kind is cached or has moved, say. Trying again would only hold up the other passes.
      LOG.log(System.Logger.Level.DEBUG, "Expired entities are left to another process", e);
      due.remove(kind);
      rest = null;
      return spent + BATCH;
    } finally {
      if (rest != null) {
        passes.add(rest);
      }
    }
  }

  /** Deletes the expired rows and returns their number, and notes when the others end. */
  private int delete(List<Versioned<Entity>> rows, Scope scope) {
    Catalog catalog = scope.lease().forReading(scope.call());
    Instant now = scope.now();
    List<Write> deletes = deletes(rows, catalog, now);
    for (WriteResult result : Batch.write(scope, deletes)) {
      StoreException error = result.error();
      if (error != null && !(error instanceof ConflictException)) {
        throw error;
      }
    }
    for (Versioned<Entity> row : rows) {
      Instant end = endOf(row.value(), catalog);
      if (end.isAfter(now)) {
        note(KindName.of(row.value().key()), end);
      }
    }
    return deletes.size();
  }

  /**
   * Begins a pass where any process last stopped, or short-lived processes would never reach the
   * end of a large kind. A pass that begins midway skips entities, so the kind then stays due.
   */
  private KeyRange start(KindName kind, Scope scope) {
    Entity saved = new SystemRecords(scope.backend()).get(place(kind), scope.call());
    if (saved != null) {
      return KeyRange.fromEntity(SystemRecords.readable(saved, 1).getEntity("rest"));
    }
    due.remove(kind);
    return KeyRange.of(kind);
  }

  private static void save(KindName kind, @Nullable KeyRange rest, Scope scope) {
    Key key = place(kind);
    Entity record =
        rest == null
            ? null
            : SystemRecords.builder(key, 1).setUnindexed("rest", rest.toEntity()).build();
    new SystemRecords(scope.backend()).update(key, stored -> record, scope.call());
  }

  private static Key place(KindName kind) {
    return SystemKeys.of(
        kind.equals(RECEIPTS) ? "" : kind.namespace(),
        "Local.Reclaiming",
        kind.equals(RECEIPTS) ? "receipts" : Text.digest(kind.kind()));
  }
}
