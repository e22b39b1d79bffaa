package dev.kindred.internal.core;

import static java.util.Objects.requireNonNull;

import dev.kindred.DeadlineExceededException;
import dev.kindred.Declaration;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Write;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * This process's copy of the stored catalog.
 *
 * <p>No write is ever planned while the store has no catalog: the first user creates it. So whoever
 * creates it knows that nobody holds an older one, and need not wait for anyone. On a fenced
 * backend the copy never expires for writes, as the backend itself turns away those under a stale
 * one.
 */
public final class CatalogLease {
  /** A catalog, and the {@link System#nanoTime()} from just before it was read. */
  public record Held(Catalog catalog, long readAt) {
    /**
     * The call, cut short so that a commit planned under this catalog ends before a schema change
     * stops waiting for it.
     */
    public Call bound(Call call) {
      return catalog.fenced()
          ? call
          : call.endingBy(readAt + catalog.lease().toNanos() + catalog.commitTimeout().toNanos());
    }
  }

  /** Throws if this process may not make a change to the catalog. */
  interface Veto {
    void check(Catalog before, Catalog after, Call call);
  }

  /**
   * A first call with a short timeout is to fail, and not leave an empty store's indexes unbuilt.
   */
  private static final Duration LEAST_LISTING = Duration.ofSeconds(2);

  private final Backend backend;
  private final SystemRecords records;
  private final Schema schema;
  private final StoreOptions options;
  private final StoreThreads threads;
  private final AtomicReference<@Nullable Held> held = new AtomicReference<>();

  /** The unique indexes of the schema that this process has never seen in the catalog. */
  private final List<Index> unapplied = new CopyOnWriteArrayList<>();

  /** Likewise its rules. */
  private final List<KindRule> unappliedRules = new CopyOnWriteArrayList<>();

  private final AtomicBoolean renewing = new AtomicBoolean();
  private volatile Veto veto = (before, after, call) -> {};

  public CatalogLease(Backend backend, Schema schema, StoreOptions options, StoreThreads threads) {
    this.backend = backend;
    this.records = new SystemRecords(backend);
    this.schema = schema;
    unapplied.addAll(schema.indexes().stream().filter(Index::isUnique).toList());
    unappliedRules.addAll(schema.rules());
    this.options = options;
    this.threads = threads;
  }

  void submitChangesTo(Veto veto) {
    this.veto = veto;
  }

  /** The catalog to plan a write under. Late in its lease it is renewed in the background. */
  public Held current(Call call) {
    Held known = held.get();
    if (known == null || known.catalog.revision() == 0) {
      return refresh(call);
    }
    return known.catalog.fenced() || renewIfLate(known) ? known : refresh(call);
  }

  /** The catalog that a read must honour. A store that has none is left so. */
  public Catalog forReading(Call call) {
    Held known = held.get();
    return known != null && renewIfLate(known) ? known.catalog : read(call).catalog;
  }

  /** As {@link #forReading}, or null if that would take a request. */
  @Nullable Catalog ifHeld() {
    Held known = held.get();
    return known != null && age(known) < known.catalog.lease().toNanos() ? known.catalog : null;
  }

  /** The catalog that was read last, however long ago. */
  public Catalog last() {
    Held known = held.get();
    return known == null ? Catalog.EMPTY : known.catalog;
  }

  /** The expiry that reads of a kind honour: the catalog's, or one that is only declared so far. */
  @Nullable Expiry expiry(KindName kind, Catalog catalog) {
    Expiry stored = Rules.expiry(kind, catalog);
    return stored != null ? stored : Expiry.of(kind, unappliedRules);
  }

  /** False if {@link #expiry} is null for every kind. */
  boolean mayExpire(Catalog catalog) {
    return !catalog.features().isEmpty() || !unappliedRules.isEmpty();
  }

  /** The catalog against which to check a read that has just ended. */
  public Catalog latest(Call call) {
    Catalog catalog = current(call).catalog;
    return catalog.fenced() ? refresh(call).catalog : catalog;
  }

  /** Whether a write that was not applied can be planned again at once, under a newer catalog. */
  public boolean hasNewer(Held planned, Outcome outcome, Call call) {
    Catalog now = outcome.equals(Outcome.staleCatalog()) ? refresh(call).catalog : latest(call);
    return !now.isSameAs(planned.catalog);
  }

  /**
   * Refuses a write whose kind has a rule, or for a put a unique index, that was declared and never
   * applied. One that was dropped since refuses nothing.
   */
  public void requireApplied(Write write) {
    KindRule rule = unappliedRule(write.key());
    if (rule != null) {
      throw notApplied(rule, "keep", rule.kind());
    }
    for (Index index : unapplied) {
      if (write.entity() != null
          && index.kind().equals(write.key().kind())
          && !SystemKeys.isSystem(write.key())) {
        throw notApplied(index, "enforce", index.kind());
      }
    }
  }

  private static IndexNotReadyException notApplied(Declaration what, String verb, String kind) {
    return new IndexNotReadyException(
        Text.format(
            "%s is declared, but the store does not %s it yet. Call applySchema() before writing %s.",
            what, verb, kind));
  }

  /** A rule of the key's kind that was declared and never applied, if there is one. */
  public @Nullable KindRule unappliedRule(Key key) {
    for (KindRule rule : unappliedRules) {
      if (rule.kind().equals(key.kind()) && !SystemKeys.isSystem(key)) {
        return rule;
      }
    }
    return null;
  }

  /** A store in this process or on its disk stands still whenever the process does. */
  private long age(Held known) {
    return backend.traits().roundTrips()
        ? Leases.ageOf(known.readAt)
        : System.nanoTime() - known.readAt;
  }

  /** Returns whether the lease still holds. */
  private boolean renewIfLate(Held known) {
    long age = age(known);
    long lease = known.catalog.lease().toNanos();
    if (age < lease
        && age > lease / 4 * 3
        && backend.traits().roundTrips()
        && renewing.compareAndSet(false, true)) {
      threads.background(this::renew);
    }
    return age < lease;
  }

  private void renew() {
    try {
      read(Call.within(options.timeout()));
    } catch (StoreException ignored) {
      // The first caller after the lease ends reads it again, and gets the error if it lasts.
    } finally {
      renewing.set(false);
    }
  }

  /** Reads the catalog now. That of a store which has none has the revision 0. */
  public Held read(Call call) {
    return readBy(() -> records.get(SystemKeys.CATALOG, call));
  }

  /** As {@link #read}, by a request of the caller's, which gives null if there is no catalog. */
  Held readBy(Supplier<@Nullable Entity> request) {
    Held before = held.get();
    long readAt = Leases.start();
    return hold(before, request.get(), readAt);
  }

  /** Reads the catalog now, creating it from the schema if the store has none. */
  public Held refresh(Call call) {
    Held read = read(call);
    return read.catalog.revision() > 0 ? read : update(UnaryOperator.identity(), call);
  }

  /**
   * Replaces the stored catalog with what the function makes of it, by compare-and-set. The
   * function may run several times, also on its own result, and returns its argument to change
   * nothing.
   */
  public Held update(UnaryOperator<Catalog> change, Call call) {
    return readBy(
        () ->
            records.update(
                SystemKeys.CATALOG,
                stored -> {
                  Catalog before = parse(stored);
                  Catalog known = stored == null ? before.withEra(records.firstEra(call)) : before;
                  Catalog after = change.apply(known.revision() == 0 ? first(known, call) : known);
                  if (before.revision() > 0 && after.toEntity().equals(before.toEntity())) {
                    return stored;
                  }
                  veto.check(before, after, call);
                  return after.next().toEntity();
                },
                call));
  }

  /** The catalog of a store that has none: what covers no data yet is ready at once. */
  private Catalog first(Catalog blank, Call call) {
    boolean needsNoBuild =
        schema.indexes().isEmpty() && schema.rules().stream().noneMatch(Declarations::isBuilt);
    Predicate<String> occupied = needsNoBuild ? kind -> false : occupied(call);
    return Declarations.add(
        blank,
        schema,
        index -> occupied.test(index.kind()) ? Catalog.State.BUILDING : Catalog.State.READY,
        Catalog.State.READY);
  }

  /**
   * Tells the kinds that may hold entities. Listing them can take a request for each namespace, or
   * a whole table. If half the call's time is not enough, any may, and a build finds out.
   */
  private Predicate<String> occupied(Call call) {
    Call listing =
        call.endingBy(
            System.nanoTime() + Math.max(LEAST_LISTING.toNanos(), call.remaining().toNanos() / 2));
    try {
      return Reads.retrying(listing, () -> backend.kinds(listing)).stream()
              .map(KindName::kind)
              .collect(Collectors.toSet())
          ::contains;
    } catch (DeadlineExceededException e) {
      if (call.expired()) {
        throw e;
      }
      return kind -> true;
    }
  }

  private Catalog parse(@Nullable Entity stored) {
    Catalog read = stored == null ? Catalog.EMPTY : Catalog.fromEntity(stored);
    return (read.revision() == 0
            ? read.withTimes(options.catalogLease(), options.commitTimeout())
            : read)
        .withFence(backend.traits().fenced());
  }

  /**
   * Keeps what was read. It replaces what was held before the read began even if its revision is
   * lower, as after a restore; of reads that overlap, the highest revision stays.
   */
  private Held hold(@Nullable Held before, @Nullable Entity stored, long readAt) {
    boolean same = before != null && before.catalog.fenced() && !before.catalog.isStale(stored);
    Held read = new Held(same ? requireNonNull(before).catalog : parse(stored), readAt);
    if (!unappliedRules.isEmpty()) {
      unappliedRules.removeAll(Rules.of(read.catalog).keySet());
    }
    unapplied.removeIf(index -> read.catalog.entry(index).isPresent());
    held.updateAndGet(
        other ->
            other == null
                    || other.equals(before)
                    || other.catalog.revision() <= read.catalog.revision()
                ? read
                : other);
    return read;
  }
}
