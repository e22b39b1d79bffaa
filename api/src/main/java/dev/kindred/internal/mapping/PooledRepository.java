package dev.kindred.internal.mapping;

import dev.kindred.AsyncRepository;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Getter;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Engine;
import dev.kindred.spi.Consistency;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Hands each verb of a repository to the store's threads. */
final class PooledRepository<T> implements AsyncRepository<T> {
  private final Engine store;
  private final ClassMapper<T> mapper;

  PooledRepository(Engine store, ClassMapper<T> mapper) {
    this.store = store;
    this.mapper = mapper;
  }

  private StoreRepository<T> on(Engine view) {
    return new StoreRepository<>(view, mapper);
  }

  @Override
  public CompletableFuture<Optional<T>> get(Key key) {
    return store.lookupAsync(() -> mapper.check(key), Consistency.CACHED, this::load);
  }

  @Override
  public CompletableFuture<Optional<Versioned<T>>> getVersioned(Key key) {
    return store.lookupAsync(
        () -> mapper.check(key), Consistency.STRONG, found -> found.map(mapper::fromVersioned));
  }

  @Override
  public CompletableFuture<Map<Key, T>> getAll(Collection<Key> keys) {
    List<Key> copy = new ArrayList<>(keys);
    return store.submit(view -> on(view).getAll(copy));
  }

  @Override
  public CompletableFuture<Optional<T>> findById(Object id) {
    return store.lookupAsync(() -> mapper.keyFor(null, id), Consistency.CACHED, this::load);
  }

  private Optional<T> load(Optional<Versioned<Entity>> found) {
    found.ifPresent(entity -> on(store).saw(entity.value().key(), entity));
    return found.map(Versioned::value).map(mapper::fromEntity);
  }

  @Override
  public CompletableFuture<Boolean> exists(Key key) {
    return store.lookupAsync(() -> mapper.check(key), Consistency.CACHED, Optional::isPresent);
  }

  @Override
  public <V> CompletableFuture<Optional<T>> findUnique(Getter<T, V> field, V value) {
    return store.submit(view -> on(view).findUnique(field, value));
  }

  @Override
  public CompletableFuture<Boolean> patch(Patch patch) {
    return store.submit(view -> on(view).patch(patch));
  }

  @Override
  public CompletableFuture<T> save(T object) {
    return store.submit(view -> on(view).save(object));
  }

  @Override
  public CompletableFuture<Key> put(T object) {
    return store.submit(view -> on(view).put(object));
  }

  @Override
  public CompletableFuture<List<Key>> putAll(Collection<? extends T> objects) {
    List<T> copy = new ArrayList<>(objects);
    return store.submit(view -> on(view).putAll(copy));
  }

  @Override
  public CompletableFuture<Key> insert(T object) {
    return store.submit(view -> on(view).insert(object));
  }

  @Override
  public CompletableFuture<@Nullable Void> putIfUnchanged(T object, Version version) {
    return store.submitVoid(view -> on(view).putIfUnchanged(object, version));
  }

  @Override
  public CompletableFuture<@Nullable Void> delete(Key key) {
    return store.submitVoid(view -> on(view).delete(key));
  }

  @Override
  public CompletableFuture<@Nullable Void> deleteAll(Collection<Key> keys) {
    List<Key> copy = new ArrayList<>(keys);
    return store.submitVoid(view -> on(view).deleteAll(copy));
  }

  @Override
  public CompletableFuture<@Nullable Void> deleteIfUnchanged(Key key, Version version) {
    return store.submitVoid(view -> on(view).deleteIfUnchanged(key, version));
  }

  @Override
  public CompletableFuture<List<T>> list(Query query) {
    return store.submit(view -> on(view).list(query));
  }

  @Override
  public CompletableFuture<Page<T>> page(Query query, int size) {
    return store.submit(view -> on(view).page(query, size));
  }

  @Override
  public CompletableFuture<Page<T>> page(Query query, int size, @Nullable Cursor cursor) {
    return store.submit(view -> on(view).page(query, size, cursor));
  }

  @Override
  public CompletableFuture<Long> count(Query query) {
    return store.submit(view -> on(view).count(query));
  }

  @Override
  public CompletableFuture<Number> sum(Query query, String property) {
    return store.submit(view -> on(view).sum(query, property));
  }

  @Override
  public CompletableFuture<OptionalDouble> average(Query query, String property) {
    return store.submit(view -> on(view).average(query, property));
  }

  @Override
  public CompletableFuture<Key> replace(T object) {
    return store.submit(view -> on(view).replace(object));
  }

  @Override
  public CompletableFuture<List<Key>> replaceAll(Collection<? extends T> objects) {
    List<T> copy = new ArrayList<>(objects);
    return store.submit(view -> on(view).replaceAll(copy));
  }

  @Override
  public CompletableFuture<Optional<T>> update(Key key, UnaryOperator<T> change) {
    return store.submit(view -> on(view).update(key, change));
  }

  @Override
  public CompletableFuture<List<Key>> keys(Query query) {
    return store.submit(view -> on(view).keys(query));
  }
}
