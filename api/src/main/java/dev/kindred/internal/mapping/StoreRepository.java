package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.AsyncRepository;
import dev.kindred.BatchException;
import dev.kindred.ConflictException;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Getter;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Page;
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
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Values;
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
  private final Engine store;

  public StoreRepository(Engine store, ClassMapper<T> mapper) {
    super(store, store.scope(), mapper);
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
  Key merge(Draft<T> draft) {
    return merge(store, draft);
  }

  private Key merge(Engine view, Draft<T> draft) {
    return view.transactAndGet(tx -> new TransactionRepository<>(tx, scope, mapper).merge(draft));
  }

  /** One batch of reads and one of conditional writes; a key that loses a race is merged alone. */
  @Override
  List<Key> mergeAll(List<Draft<T>> drafts, Set<Key> toRead) {
    Supplier<Engine> stages = store.stages();
    Map<Key, Versioned<Entity>> stored = stages.get().getAllVersioned(toRead);
    // A batch takes one conditional write for a key, so only the last draft of each is sent.
    Map<Key, Draft<T>> last = new HashMap<>();
    drafts.stream()
        .filter(draft -> draft.key().isComplete())
        .forEach(draft -> last.put(draft.key(), draft));
    Map<Draft<T>, WriteResult> outcomes = new HashMap<>();
    Map<Draft<T>, Write> writes = new LinkedHashMap<>();
    for (Draft<T> draft : drafts) {
      try {
        if (last.getOrDefault(draft.key(), draft) == draft) {
          writes.put(
              draft,
              toRead.contains(draft.key())
                  ? over(stored.get(draft.key()), draft)
                  : Write.put(draft.blind()));
        }
      } catch (ConflictException stale) {
        outcomes.put(draft, new WriteResult(draft.key(), stale));
      }
    }
    Iterator<WriteResult> replies = stages.get().write(writes.values()).iterator();
    for (Draft<T> draft : writes.keySet()) {
      WriteResult reply = replies.next();
      outcomes.put(
          draft,
          reply.error() instanceof ConflictException ? mergeAlone(stages.get(), draft) : reply);
    }
    List<WriteResult> results =
        drafts.stream()
            .map(draft -> requireNonNull(outcomes.get(last.getOrDefault(draft.key(), draft))))
            .toList();
    if (!results.stream().allMatch(WriteResult::applied)) {
      throw new BatchException(results);
    }
    return results.stream().map(WriteResult::key).toList();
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
  public <V> Optional<T> findUnique(Getter<T, V> field, V value) {
    Query query = query().eq(field, requireNonNull(value, "value"));
    Filter filter = query.filters().get(0);
    Index wanted = Index.on(mapper.kind()).equalTo(filter.property()).unique();
    Index index =
        store.schema().indexes().stream()
            .filter(
                each ->
                    each.isUnique()
                        && each.kind().equals(wanted.kind())
                        && each.equalities().equals(wanted.equalities()))
            .findAny()
            .orElseThrow(
                () ->
                    new InvalidQueryException(
                        "findUnique needs " + wanted + " in the schema. Declare it, or use list."));
    Supplier<Engine> stages = store.stages();
    Optional<Entity> found = stages.get().list(query.limit(1)).stream().findFirst();
    // A query can miss a value that is moving from one entity to another. Its claim cannot.
    Key claim = Claims.key(index, query.namespace(), List.of(requireNonNull(filter.operand())));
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
              .filter(holder -> Values.at(holder, filter.property()).contains(filter.operand()));
    }
    return found.map(mapper::fromEntity);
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
    return store.getVersioned(mapper.check(key)).map(mapper::fromVersioned);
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
      Optional<Versioned<Entity>> stored =
          draft.dependsOnStored() ? stages.get().getVersioned(key) : Optional.empty();
      entity =
          stored
              .filter(found -> found.version().equals(version))
              .map(found -> draft.changing(found.value()))
              .orElseGet(draft::blind);
    }
    stages.get().putIfUnchanged(entity, version);
    draft.done(key, true);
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
