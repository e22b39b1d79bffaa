package dev.kindred;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a {@link Repository} without blocking, under the rules of {@link AsyncStore}.
 * Leave a mutable object alone until the future of its write is done. Thread-safe.
 */
public interface AsyncRepository<T> {
  /** As {@link Repository#get}: strongly consistent, and safe to repeat. */
  CompletableFuture<Optional<T>> get(Key key);

  /** As {@link Repository#getVersioned}: strongly consistent, and safe to repeat. */
  CompletableFuture<Optional<Versioned<T>>> getVersioned(Key key);

  /** As {@link Repository#getAll}: not a snapshot, and safe to repeat. */
  CompletableFuture<Map<Key, T>> getAll(Collection<Key> keys);

  /** As {@link Repository#findById}: strongly consistent, and safe to repeat. */
  CompletableFuture<Optional<T>> findById(Object id);

  /** As {@link Repository#exists}: strongly consistent, and safe to repeat. */
  CompletableFuture<Boolean> exists(Key key);

  /** As {@link Repository#findUnique}: strongly consistent, and safe to repeat. */
  <V> CompletableFuture<Optional<T>> findUnique(Getter<T, V> field, V value);

  /** As {@link Repository#patch}: atomic, and never applied twice. */
  CompletableFuture<Boolean> patch(Patch patch);

  /** As {@link Repository#save}: atomic, and never applied twice. */
  CompletableFuture<T> save(T object);

  /** As {@link Repository#put}: atomic, and never applied twice. */
  CompletableFuture<Key> put(T object);

  /** As {@link Repository#putAll}: atomic only key by key. */
  CompletableFuture<List<Key>> putAll(Collection<? extends T> objects);

  /** As {@link Repository#replace}: atomic, and never applied twice. */
  CompletableFuture<Key> replace(T object);

  /** As {@link Repository#replaceAll}: atomic only key by key. */
  CompletableFuture<List<Key>> replaceAll(Collection<? extends T> objects);

  /** As {@link Repository#insert}: atomic, and never applied twice. */
  CompletableFuture<Key> insert(T object);

  /** As {@link Repository#update}: atomic, and its change may run more than once. */
  CompletableFuture<Optional<T>> update(Key key, UnaryOperator<T> change);

  /** As {@link Repository#putIfUnchanged}: atomic, and never applied twice. */
  CompletableFuture<@Nullable Void> putIfUnchanged(T object, Version version);

  /** As {@link Repository#delete}: atomic, and never applied twice. */
  CompletableFuture<@Nullable Void> delete(Key key);

  /** As {@link Repository#deleteAll}: atomic only key by key. */
  CompletableFuture<@Nullable Void> deleteAll(Collection<Key> keys);

  /** As {@link Repository#deleteIfUnchanged}: atomic, and never applied twice. */
  CompletableFuture<@Nullable Void> deleteIfUnchanged(Key key, Version version);

  /** As {@link Repository#list}: not a snapshot, and safe to repeat. */
  CompletableFuture<List<T>> list(Query query);

  /** As {@link Repository#keys}: not a snapshot, and safe to repeat. */
  CompletableFuture<List<Key>> keys(Query query);

  /** As {@link Repository#page(Query, int)}: not a snapshot, and safe to repeat. */
  CompletableFuture<Page<T>> page(Query query, int size);

  /** As {@link Repository#page(Query, int, Cursor)}: not a snapshot, and safe to repeat. */
  CompletableFuture<Page<T>> page(Query query, int size, @Nullable Cursor cursor);

  /** As {@link Repository#count}: not a snapshot, and safe to repeat. */
  CompletableFuture<Long> count(Query query);

  /** As {@link Repository#sum}: not a snapshot, and safe to repeat. */
  CompletableFuture<Number> sum(Query query, String property);

  /** As {@link Repository#average}: not a snapshot, and safe to repeat. */
  CompletableFuture<OptionalDouble> average(Query query, String property);
}
