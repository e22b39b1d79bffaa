package dev.kindred.internal.async;

import dev.kindred.AsyncRepository;
import dev.kindred.AsyncStore;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.Engine;
import dev.kindred.spi.Consistency;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands each verb of a store to its threads. */
public final class PooledStore implements AsyncStore {
  private final Engine store;

  public PooledStore(Engine store) {
    this.store = store;
  }

  @Override
  public <T> AsyncRepository<T> repository(Class<T> type) {
    return store.repository(type).async();
  }

  @Override
  public CompletableFuture<Optional<Entity>> get(Key key) {
    return store.lookupAsync(() -> key, Consistency.CACHED, found -> found.map(Versioned::value));
  }

  @Override
  public CompletableFuture<Optional<Versioned<Entity>>> getVersioned(Key key) {
    return store.lookupAsync(() -> key, Consistency.STRONG, found -> found);
  }

  @Override
  public CompletableFuture<Map<Key, Entity>> getAll(Collection<Key> keys) {
    List<Key> copy = new ArrayList<>(keys);
    return store.submit(view -> view.getAll(copy));
  }

  @Override
  public CompletableFuture<Key> put(Entity entity) {
    return store.submit(view -> view.put(entity));
  }

  @Override
  public CompletableFuture<List<Key>> putAll(Collection<Entity> entities) {
    List<Entity> copy = new ArrayList<>(entities);
    return store.submit(view -> view.putAll(copy));
  }

  @Override
  public CompletableFuture<Key> insert(Entity entity) {
    return store.submit(view -> view.insert(entity));
  }

  @Override
  public CompletableFuture<@Nullable Void> putIfUnchanged(Entity entity, Version version) {
    return store.submitVoid(view -> view.putIfUnchanged(entity, version));
  }

  @Override
  public CompletableFuture<Boolean> patch(Patch patch) {
    return store.submit(view -> view.patch(patch));
  }

  @Override
  public CompletableFuture<@Nullable Void> delete(Key key) {
    return store.submitVoid(view -> view.delete(key));
  }

  @Override
  public CompletableFuture<@Nullable Void> deleteAll(Collection<Key> keys) {
    List<Key> copy = new ArrayList<>(keys);
    return store.submitVoid(view -> view.deleteAll(copy));
  }

  @Override
  public CompletableFuture<@Nullable Void> deleteIfUnchanged(Key key, Version version) {
    return store.submitVoid(view -> view.deleteIfUnchanged(key, version));
  }

  @Override
  public CompletableFuture<List<Entity>> list(Query query) {
    return store.submit(view -> view.list(query));
  }

  @Override
  public CompletableFuture<Page<Entity>> page(Query query, int size) {
    return store.submit(view -> view.page(query, size));
  }

  @Override
  public CompletableFuture<Page<Entity>> page(Query query, int size, @Nullable Cursor cursor) {
    return store.submit(view -> view.page(query, size, cursor));
  }

  @Override
  public CompletableFuture<Long> count(Query query) {
    return store.submit(view -> view.count(query));
  }

  @Override
  public CompletableFuture<Number> sum(Query query, String property) {
    return store.submit(view -> view.sum(query, property));
  }

  @Override
  public CompletableFuture<OptionalDouble> average(Query query, String property) {
    return store.submit(view -> view.average(query, property));
  }

  @Override
  public CompletableFuture<List<WriteResult>> write(Collection<Write> writes) {
    List<Write> copy = new ArrayList<>(writes);
    return store.submit(view -> view.write(copy));
  }

  @Override
  public CompletableFuture<Key> allocateId(Key incomplete) {
    return store.submit(view -> view.allocateId(incomplete));
  }

  @Override
  public CompletableFuture<@Nullable Void> transact(
      TransactionOptions options, Consumer<Transaction> body) {
    return store.submitVoid(view -> view.transact(options, body));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> transactAndGet(
      TransactionOptions options, Function<Transaction, T> body) {
    return store.submit(view -> view.transactAndGet(options, body));
  }
}
