package dev.kindred.cli.transfer;

import dev.kindred.AlreadyExistsException;
import dev.kindred.BulkOptions;
import dev.kindred.ConflictException;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.ValueType;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.cli.transfer.Staging.Staged;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.RateLimiter;
import dev.kindred.spi.support.Workers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares staged rows with a store, and writes them to it. */
public final class Loader {
  /** It is small, as the stored entities may be far larger than the rows. */
  private static final int READ_AT_ONCE = 100;

  private static final long IDS = (1L << 53) - 1;

  private final Staging staging;
  private final Usage usage = new Usage();
  private final Store store;
  private final Toolkit toolkit;
  private final Catalog catalog;
  private final Set<KindName> occupied;
  private final AtomicLong written = new AtomicLong();
  private final AtomicLong generated = new AtomicLong();
  private final AtomicLong skipped = new AtomicLong();
  private Map<KindName, Map<String, ValueType>> numberTypes = Map.of();
  private @Nullable Staging deletions;

  /** How many entities a step would affect, and one of them. */
  public record Affected(long count, @Nullable Key example) {
    private static final Affected NONE = new Affected(0, null);

    private Affected and(Key key) {
      return new Affected(count + 1, example == null ? key : example);
    }
  }

  /** A loader into a store that will have these indexes by the time that it writes. */
  public Loader(Staging staging, Store store, List<Index> indexes) {
    this.staging = staging;
    this.store = store.metered(usage);
    this.toolkit = store.admin().toolkit();
    this.catalog = IndexFit.catalog(indexes);
    this.occupied = Set.copyOf(toolkit.kinds());
  }

  /** Gives numbers these types too, by kind and property, where nothing is lost. */
  public Loader converting(Map<KindName, Map<String, ValueType>> types) {
    numberTypes = types;
    return this;
  }

  /** Deletes the entities with the keys of these sealed rows, before it writes. */
  public Loader deleting(Staging keys) {
    deletions = keys;
    return this;
  }

  /** Whether the store may hold entities of a kind, in any namespace. */
  public boolean holds(String kind) {
    return occupied.stream().anyMatch(each -> each.kind().equals(kind));
  }

  /**
   * Reports up to about so many rows that the indexes, the store's rules or its server would
   * refuse.
   *
   * @param deleted the kinds of which only the rows will be left
   */
  public void check(int most, Predicate<KindName> deleted, BiConsumer<Long, String> problem)
      throws IOException {
    List<KindRule> rules =
        Schema.of(store.admin().storedSchema(), store.schema()).rules().stream()
            .filter(RuleFit::isChoosy)
            .toList();
    Traits traits = toolkit.traits();
    if (catalog.entries().isEmpty() && rules.isEmpty() && !traits.hasOwnLimits()) {
      return;
    }
    try (Duplicates duplicates = new Duplicates()) {
      for (List<Staged> batch : staging.all()) {
        Map<Key, Staged> wanted = new HashMap<>();
        for (Staged row : batch) {
          try {
            Entity entity = IndexFit.stored(retyped(row.entity()), catalog);
            KindName kind = KindName.of(entity.key());
            rules.forEach(rule -> RuleFit.check(entity, rule));
            if (traits.hasOwnLimits()) {
              Key key = entity.key().isComplete() ? entity.key() : entity.key().withId(1);
              traits.checkOwnLimits(catalog.put(entity.withKey(key)), catalog);
            }
            duplicates.add(row.number(), entity, catalog);
            if (occupied.contains(kind) && !deleted.test(kind)) {
              claims(entity).keySet().forEach(claim -> wanted.put(claim, row));
            }
          } catch (InvalidInputException e) {
            problem.accept(row.number(), String.valueOf(e.getMessage()));
          }
        }
        checkHolders(wanted, problem);
      }
      duplicates.report(most, (index, number, reason) -> problem.accept(number, reason));
    }
  }

  /** Reports the rows that want a unique value of an entity which no row replaces. */
  private void checkHolders(Map<Key, Staged> wanted, BiConsumer<Long, String> problem) {
    for (Entity claim : store.system().getAll(wanted.keySet()).values()) {
      Key holder = Claims.holder(claim);
      Index index =
          staging.get(holder) != null || (deletions != null && deletions.get(holder) != null)
              ? null
              : claims(store.get(holder).orElse(null)).get(claim.key());
      if (index != null) {
        Staged row = Objects.requireNonNull(wanted.get(claim.key()));
        problem.accept(
            row.number(),
            new DuplicateValueException(row.entity().key(), index, holder).getMessage()
                + ". Change or delete that entity in the store first.");
      }
    }
  }

  private Map<Key, Index> claims(@Nullable Entity entity) {
    return entity == null
        ? Map.of()
        : Claims.of(entity, catalog.uniqueIndexes(KindName.of(entity.key())));
  }

  /** The stored entities that a row with other contents would replace. */
  public Affected replaced() {
    Affected replaced = Affected.NONE;
    if (occupied.stream().anyMatch(Contents::isData)) {
      for (List<Staged> batch : staging.keyed(true)) {
        for (Map.Entry<Key, Boolean> held : heldAlike(entities(batch)).entrySet()) {
          replaced = held.getValue() ? replaced : replaced.and(held.getKey());
        }
      }
    }
    return replaced;
  }

  /** For each row whose key the store has, whether the stored entity equals the row. */
  private Map<Key, Boolean> heldAlike(List<Entity> rows) {
    Map<Key, Boolean> held = new LinkedHashMap<>();
    List<Entity> possible =
        rows.stream()
            .filter(row -> row.key().isComplete() && occupied.contains(KindName.of(row.key())))
            .toList();
    for (List<Entity> part : Parts.of(possible, READ_AT_ONCE)) {
      Map<Key, Entity> stored = store.getAll(part.stream().map(Entity::key).toList());
      for (Entity row : part) {
        Entity old = stored.get(row.key());
        if (old != null) {
          held.put(row.key(), old.equals(IndexFit.stored(row, catalog)));
        }
      }
    }
    return held;
  }

  /** The stored entities of some kinds that have no row. */
  public Affected others(Predicate<KindName> kinds) {
    Affected[] others = {Affected.NONE};
    forOthers(kinds, key -> others[0] = others[0].and(key));
    return others[0];
  }

  /** Deletes the {@link #others}, and returns how many they were. */
  public long deleteOthers(Predicate<KindName> kinds, BulkOptions options) {
    RateLimiter limiter = new RateLimiter(toolkit.traits().rate(options), usage);
    List<Key> batch = new ArrayList<>();
    long[] deleted = {0};
    forOthers(
        kinds,
        key -> {
          deleted[0]++;
          batch.add(key);
          if (batch.size() >= limiter.batchSize(options.batchSize())) {
            limiter.acquire(batch.size(), () -> false);
            store.deleteAll(batch);
            batch.clear();
          }
        });
    store.deleteAll(batch);
    return deleted[0];
  }

  private void forOthers(Predicate<KindName> kinds, Consumer<Key> action) {
    for (Query query : Contents.queries(occupied, kinds)) {
      store.stream(query.keysOnly())
          .map(Entity::key)
          .filter(key -> staging.get(key) == null)
          .forEach(action);
    }
  }

  /**
   * Writes the rows. A file on this machine takes them fastest in key order; a server would get a
   * hot spot from that, so it gets the order in which they came.
   *
   * @param skipsAlike whether to read first, and leave alone what the store holds already
   */
  public void write(BulkOptions options, boolean skipsAlike, LongConsumer progress) {
    Traits traits = toolkit.traits();
    RateLimiter limiter = new RateLimiter(traits.rate(options), usage);
    int threads = traits.roundTrips() ? traits.workers(options) : 1;
    Workers workers = new Workers("kindred-load", threads - 1, 0);
    try {
      for (List<Staged> batch : deletions == null ? List.<List<Staged>>of() : deletions.all()) {
        limiter.acquire(batch.size(), () -> false);
        store.deleteAll(batch.stream().map(row -> row.entity().key()).toList());
      }
      for (Iterable<List<Staged>> rows :
          List.of(staging.keyed(!traits.hotSpots()), staging.keyless())) {
        for (List<Staged> batch : rows) {
          Queue<Entity> blocked = new ConcurrentLinkedQueue<>();
          int share = (batch.size() + threads - 1) / threads;
          workers
              .parallel()
              .forEach(
                  Parts.of(entities(batch), limiter.batchSize(share)),
                  threads,
                  part -> put(skipsAlike ? changed(part) : part, limiter, blocked));
          blocked.forEach(this::putFreeingValues);
          progress.accept(written.get() + skipped.get());
        }
      }
    } finally {
      workers.close();
    }
  }

  private List<Entity> entities(List<Staged> batch) {
    return batch.stream().map(row -> converted(row.entity())).toList();
  }

  private Entity converted(Entity row) {
    return DeclaredTypes.convert(retyped(row), catalog.types(KindName.of(row.key())));
  }

  private Entity retyped(Entity row) {
    return DeclaredTypes.convert(row, numberTypes.getOrDefault(KindName.of(row.key()), Map.of()));
  }

  private List<Entity> changed(List<Entity> rows) {
    Map<Key, Boolean> alike = heldAlike(rows);
    List<Entity> changed =
        rows.stream().filter(row -> !alike.getOrDefault(row.key(), false)).toList();
    skipped.addAndGet(rows.size() - changed.size());
    return changed;
  }

  /** Writes rows, and sets aside those whose new id or unique values another entity has. */
  private void put(List<Entity> rows, RateLimiter limiter, Queue<Entity> blocked) {
    limiter.acquire(rows.size(), () -> false);
    toolkit.reserveIds(rows.stream().map(Entity::key).toList());
    List<WriteResult> results = store.write(rows.stream().map(this::writeOf).toList());
    written.addAndGet(results.stream().filter(WriteResult::applied).count());
    for (int i = 0; i < results.size(); i++) {
      StoreException error = results.get(i).error();
      if (error instanceof DuplicateValueException || error instanceof ConflictException) {
        blocked.add(rows.get(i));
      } else if (error != null) {
        throw error;
      }
    }
  }

  /** On a store without hot spots, generated ids rise, so that key order is the file's order. */
  private Write writeOf(Entity row) {
    if (row.key().isComplete() || toolkit.traits().hotSpots()) {
      return Write.put(row);
    }
    long stride = IDS / staging.keylessCount();
    long id =
        1 + generated.getAndIncrement() * stride + ThreadLocalRandom.current().nextLong(stride);
    return Write.insert(row.withKey(row.key().withId(id)));
  }

  /**
   * Entities may have swapped their unique values, so that neither can be written first. The one in
   * the way is deleted, and its own row is written next.
   */
  private void putFreeingValues(Entity first) {
    Set<Key> freed = new HashSet<>();
    for (Deque<Entity> rows = new ArrayDeque<>(List.of(first)); !rows.isEmpty(); ) {
      try {
        store.put(rows.getFirst());
        rows.removeFirst();
      } catch (DuplicateValueException e) {
        Entity holder = staging.get(e.holder());
        if (holder == null || !freed.add(e.holder())) {
          rows.stream().skip(1).forEach(store::put);
          throw e;
        }
        store.delete(e.holder());
        rows.addLast(converted(holder));
      }
    }
    written.incrementAndGet();
  }

  /** Inserts those of other rows whose keys the store lacks. */
  public void addMissing(Staging records) {
    records.sealKeepingLast();
    for (List<Staged> batch : records.all()) {
      for (WriteResult result :
          store.write(batch.stream().map(Staged::entity).map(Write::insert).toList())) {
        if (result.error() != null && !(result.error() instanceof AlreadyExistsException)) {
          throw result.error();
        }
      }
    }
  }

  /** How many rows are known to have been written. */
  public long written() {
    return written.get();
  }

  /** How many rows the store held already. */
  public long skipped() {
    return skipped.get();
  }
}
