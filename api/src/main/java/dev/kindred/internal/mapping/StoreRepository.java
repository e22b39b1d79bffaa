package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.AsyncRepository;
import dev.kindred.ConflictException;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.Repository;
import dev.kindred.RepositoryOperations;
import dev.kindred.StoreException;
import dev.kindred.Transaction;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.Engine;
import dev.kindred.internal.write.Batch;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.SystemRecords;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A repository on a store. */
public final class StoreRepository<T> extends MappedOperations<T> implements Repository<T> {
  /** A wrong guess is a failed write for each key, so a larger batch always reads first. */
  private static final int MOST_GUESSED = 500;

  private final Engine store;

  public StoreRepository(Engine store, ClassMapper<T> mapper) {
    super(store, store.scope(), mapper.forTenant(store.scope().tenant()));
    this.store = store;
  }

  @Override
  public Repository<T> strict() {
    return new StoreRepository<>(store, mapper.strict());
  }

  @Override
  public Repository<T> inNamespace(String namespace) {
    return new StoreRepository<>(store, mapper.inNamespace(namespace));
  }

  @Override
  public RepositoryOperations<T> in(Transaction transaction) {
    return new TransactionRepository<>(transaction, scope, mapper);
  }

  @Override
  public AsyncRepository<T> async() {
    return new PooledRepository<>(store, mapper);
  }

  @Override
  @Nullable Entity read(Key key) {
    Versioned<Entity> found = store.lookup(key, scope.consistency());
    saw(key, found);
    return found == null ? null : found.value();
  }

  void saw(Key key, @Nullable Versioned<Entity> found) {
    if (remembers) {
      saw(key, Seen.State.of(found));
    }
  }

  private Seen.@Nullable State lastSeen(Key key) {
    return scope.classes().seen.get(scope.admit(key));
  }

  @Override
  Map<Key, Entity> readAll(Collection<Key> keys) {
    Map<Key, Versioned<Entity>> found = store.lookupAll(keys, scope.consistency());
    keys.forEach(key -> saw(key, found.get(key)));
    Map<Key, Entity> entities = new LinkedHashMap<>();
    found.forEach((key, each) -> entities.put(key, each.value()));
    return entities;
  }

  @Override
  public boolean patch(Patch patch) {
    Key key = mapper.check(patch.key());
    Supplier<Engine> stages = store.stages();
    List<Shape> shapes = mapper.shapes();
    MappedPatch mapped = shapes.size() == 1 ? new MappedPatch(patch, mapper, shapes.get(0)) : null;
    if (mapped != null && mapped.isDirect()) {
      kind().admitWrite(scope);
      Stamps stamps = shapes.get(0).stamps;
      Patch converted = mapped.converted();
      Patch stamped = stamps == null ? converted : stamps.apply(converted, store.clock().instant());
      if (stages.get().patch(stamped, mapped.rangeCheck())) {
        saw(key, Seen.WRITTEN);
        return true;
      } else if (converted.conditions().size() == 0) {
        return false;
      }
    }
    return stages.get().transactAndGet(tx -> in(tx).patch(patch));
  }

  @Override
  Key merge(Draft<T> draft) {
    if (!remembers) {
      return merge(store, draft);
    }
    scope.forWriting(); // here, as the write may run on another thread
    Supplier<Engine> stages = store.stages();
    return new GuessedPut(stages, draft, kind()).apply(lastSeen(draft.key()))
        ? draft.key()
        : merge(stages.get(), draft);
  }

  private Key merge(Engine view, Draft<T> draft) {
    return view.transactAndGet(tx -> new TransactionRepository<>(tx, scope, mapper).merge(draft));
  }

  /**
   * One batch of reads and one of conditional writes; a key that loses a race is merged alone. Keys
   * that are likely to be new are first tried without the reads.
   */
  @Override
  List<Key> mergeAll(List<Draft<T>> drafts, Set<Key> toRead) {
    Supplier<Engine> stages = store.stages();
    // A batch takes one conditional write for a key, so only the last draft of each is sent.
    Map<Key, Draft<T>> last = new HashMap<>();
    drafts.stream()
        .filter(draft -> draft.key().isComplete())
        .forEach(draft -> last.put(draft.key(), draft));
    Map<Draft<T>, WriteResult> outcomes = new HashMap<>();
    List<Draft<T>> left =
        drafts.stream().filter(draft -> last.getOrDefault(draft.key(), draft) == draft).toList();
    if (!areLikelyNew(left, toRead)) {
      readAndWrite(left, toRead, stages, outcomes);
    } else {
      List<Draft<T>> taken = writeOver(Map.of(), left, toRead, stages.get(), outcomes);
      try {
        if (!taken.isEmpty()) {
          readAndWrite(taken, toRead, stages, outcomes);
        }
      } catch (StoreException e) {
        // The others have been written, which the caller must learn.
        taken.forEach(draft -> outcomes.put(draft, new WriteResult(draft.key(), e)));
      }
    }
    return Batch.keysOrThrow(
        drafts.stream()
            .map(draft -> requireNonNull(outcomes.get(last.getOrDefault(draft.key(), draft))))
            .toList());
  }

  private void readAndWrite(
      List<Draft<T>> drafts,
      Set<Key> toRead,
      Supplier<Engine> stages,
      Map<Draft<T>, WriteResult> outcomes) {
    List<Key> keys = drafts.stream().map(Draft::key).filter(toRead::contains).toList();
    Map<Key, Versioned<Entity>> stored = stages.get().lookupAll(keys, Consistency.STRONG);
    kind().metBatch(stored.isEmpty());
    for (Draft<T> loser : writeOver(stored, drafts, toRead, stages.get(), outcomes)) {
      outcomes.put(loser, mergeAlone(stages.get(), loser));
    }
  }

  private boolean areLikelyNew(List<Draft<T>> drafts, Set<Key> toRead) {
    return remembers
        && toRead.size() <= MOST_GUESSED
        && kind().expectsNewBatch()
        && drafts.stream().allMatch(draft -> !draft.isRevised() || draft.inserts())
        && toRead.stream()
            .map(this::lastSeen)
            .allMatch(seen -> seen == null || seen.version().isAbsent());
  }

  /**
   * Writes drafts over what their keys are taken to hold, and notes the outcomes. Returns those
   * whose keys hold something else.
   */
  private List<Draft<T>> writeOver(
      Map<Key, Versioned<Entity>> stored,
      List<Draft<T>> drafts,
      Set<Key> toRead,
      Engine view,
      Map<Draft<T>, WriteResult> outcomes) {
    Map<Draft<T>, Write> writes = new LinkedHashMap<>();
    for (Draft<T> draft : drafts) {
      try {
        writes.put(
            draft,
            toRead.contains(draft.key())
                ? over(stored.get(draft.key()), draft)
                : Write.put(draft.blind()));
      } catch (ConflictException stale) {
        outcomes.put(draft, new WriteResult(draft.key(), stale));
      }
    }
    Iterator<WriteResult> replies = view.write(writes.values()).iterator();
    writes.keySet().forEach(draft -> outcomes.put(draft, replies.next()));
    return writes.keySet().stream()
        .filter(draft -> requireNonNull(outcomes.get(draft)).error() instanceof ConflictException)
        .toList();
  }

  private Write over(@Nullable Versioned<Entity> stored, Draft<T> draft) {
    return stored == null
        ? Write.insert(draft.over(null))
        : Write.put(draft.over(stored.value())).ifUnchanged(stored.version());
  }

  private WriteResult mergeAlone(Engine view, Draft<T> draft) {
    try {
      return new WriteResult(merge(view, draft), null);
    } catch (StoreException e) {
      return new WriteResult(draft.key(), e);
    }
  }

  @Override
  Optional<Entity> findUnique(Index index, Query query, Object value) {
    Supplier<Engine> stages = store.stages();
    Optional<Entity> found = stages.get().list(query.limit(1)).stream().findFirst();
    // A query can miss a value that is moving from one entity to another. Its claim cannot.
    Key claim = Claims.key(index, query.namespace(), List.of(value));
    for (Entity seen = null; found.isEmpty(); ) {
      Entity held = new SystemRecords(scope.backend()).get(claim, stages.get().scope().call());
      if (held == null || held.equals(seen)) {
        break;
      }
      seen = held;
      found =
          stages
              .get()
              .getVersioned(Claims.holder(held))
              .map(Versioned::value)
              .filter(holder -> Claims.of(holder, List.of(index)).containsKey(claim));
    }
    return found;
  }

  @Override
  public void markResaved() {
    if (scope.tenant() != null) {
      throw new InvalidInputException(
          "A kind is resaved in every namespace, which a tenant's view cannot reach. Use the whole store.");
    }
    kind().closeAll(scope);
  }

  @Override
  public Optional<T> update(Key key, UnaryOperator<T> change) {
    return store.transactAndGet(tx -> in(tx).update(key, change));
  }

  @Override
  public Optional<Versioned<T>> getVersioned(Key key) {
    Optional<Versioned<Entity>> found = store.getVersioned(mapper.check(key));
    saw(key, found.orElse(null));
    return found.map(mapper::fromVersioned);
  }

  @Override
  public void putIfUnchanged(T object, Version version) {
    Supplier<Engine> stages = store.stages();
    Draft<T> draft = draft(object, Draft.Verb.PUT);
    Key key = draft.key().requireComplete();
    Entity entity;
    if (version.isAbsent()) {
      entity = draft.over(null);
    } else {
      // If the version read is not the one given, the write is refused whatever it holds.
      Entity stored = draft.dependsOnStored() ? at(key, version, stages.get()) : null;
      entity = stored == null ? draft.blind() : draft.changing(stored);
    }
    stages.get().putIfUnchanged(entity, version);
    done(draft, key);
  }

  /**
   * The entity that has a version, as it was last seen or else as it is now; null if neither has
   * it.
   */
  private @Nullable Entity at(Key key, Version version, Engine view) {
    Seen.State state = lastSeen(key);
    if (state == null || state.entity() == null || !state.version().equals(version)) {
      state = Seen.State.of(view.getVersioned(key).orElse(null));
    }
    return state.version().equals(version) ? state.entity() : null;
  }

  @Override
  public void deleteIfUnchanged(Key key, Version version) {
    store.deleteIfUnchanged(mapper.check(key), version);
  }

  @Override
  public Page<T> page(Query query, int size) {
    return page(query, size, null);
  }

  @Override
  public Page<T> page(Query query, int size, @Nullable Cursor cursor) {
    Page<Entity> page = store.page(mapper.convertWhole(query), size, cursor);
    return page.withItems(mapper.fromEntities(page.items(), page));
  }

  @Override
  public Stream<T> stream(Query query) {
    return store.stream(mapper.convertWhole(query)).map(mapper::fromEntity);
  }

  @Override
  public Stream<Versioned<T>> streamVersioned(Query query) {
    return store.streamVersioned(mapper.convertWhole(query)).map(mapper::fromVersioned);
  }

  @Override
  public Number sum(Query query, String property) {
    DecimalCodec decimal = numeric(property);
    Number sum = store.sum(mapper.convert(query), property);
    return decimal == null ? sum : decimal.amount(sum);
  }

  @Override
  public OptionalDouble average(Query query, String property) {
    DecimalCodec decimal = numeric(property);
    OptionalDouble mean = store.average(mapper.convert(query), property);
    return decimal == null
        ? mean
        : mean.stream().map(units -> decimal.amount(units).doubleValue()).findAny();
  }

  private @Nullable DecimalCodec numeric(String property) {
    DecimalCodec decimal = mapper.queries().numeric(property);
    kind().require(property, false, scope);
    return decimal;
  }

  @Override
  public QueryPlan explain(Query query) {
    return store.explain(mapper.convert(query));
  }
}
