package dev.kindred;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a {@link Store} without blocking, each with the atomicity, consistency and retry
 * safety that it has there. Thread-safe.
 *
 * <p>Every failure, bad input included, arrives through the future. Calls are not ordered among
 * themselves: chain a read to the write that it must see. Cancelling a future keeps a call from
 * starting, but does not stop one that runs. {@link Store#close()} waits for the calls made before
 * it.
 */
public interface AsyncStore {
  /**
   * As {@link Store#get}: strongly consistent, and safe to repeat. Holds no thread while it waits
   * for a remote backend.
   */
  CompletableFuture<Optional<Entity>> get(Key key);

  /** As {@link Store#getVersioned}: strongly consistent, and safe to repeat. */
  CompletableFuture<Optional<Versioned<Entity>>> getVersioned(Key key);

  /** As {@link Store#getAll}: not a snapshot, and safe to repeat. */
  CompletableFuture<Map<Key, Entity>> getAll(Collection<Key> keys);

  /** As {@link Store#put}: atomic, and never applied twice. */
  CompletableFuture<Key> put(Entity entity);

  /** As {@link Store#putAll}: atomic only key by key. */
  CompletableFuture<List<Key>> putAll(Collection<Entity> entities);

  /** As {@link Store#insert}: atomic, and never applied twice. */
  CompletableFuture<Key> insert(Entity entity);

  /** As {@link Store#putIfUnchanged}: atomic, and never applied twice. */
  CompletableFuture<@Nullable Void> putIfUnchanged(Entity entity, Version version);

  /** As {@link Store#patch}: atomic, and never applied twice. */
  CompletableFuture<Boolean> patch(Patch patch);

  /** As {@link Store#delete}: atomic, and never applied twice. */
  CompletableFuture<@Nullable Void> delete(Key key);

  /** As {@link Store#deleteAll}: atomic only key by key. */
  CompletableFuture<@Nullable Void> deleteAll(Collection<Key> keys);

  /** As {@link Store#deleteIfUnchanged}: atomic, and never applied twice. */
  CompletableFuture<@Nullable Void> deleteIfUnchanged(Key key, Version version);

  /** As {@link Store#write}: atomic only key by key. */
  CompletableFuture<List<WriteResult>> write(Collection<Write> writes);

  /** As {@link Store#list}: not a snapshot, and safe to repeat. */
  CompletableFuture<List<Entity>> list(Query query);

  /** As {@link Store#page(Query, int)}: not a snapshot, and safe to repeat. */
  CompletableFuture<Page<Entity>> page(Query query, int size);

  /** As {@link Store#page(Query, int, Cursor)}: not a snapshot, and safe to repeat. */
  CompletableFuture<Page<Entity>> page(Query query, int size, @Nullable Cursor cursor);

  /** As {@link Store#count}: not a snapshot, and safe to repeat. */
  CompletableFuture<Long> count(Query query);

  /** As {@link Store#sum}: not a snapshot, and safe to repeat. */
  CompletableFuture<Number> sum(Query query, String property);

  /** As {@link Store#average}: not a snapshot, and safe to repeat. */
  CompletableFuture<OptionalDouble> average(Query query, String property);

  /** As {@link Store#allocateId}: it writes nothing, and is safe to repeat. */
  CompletableFuture<Key> allocateId(Key incomplete);

  /**
   * As {@link Store#transact(Consumer)}: atomic and serializable, and its body may run more than
   * once. The body runs on one of the store's threads, and uses the transaction's blocking methods.
   */
  default CompletableFuture<@Nullable Void> transact(Consumer<Transaction> body) {
    return transact(TransactionOptions.defaults(), body);
  }

  /**
   * As {@link Store#transact(TransactionOptions, Consumer)}: atomic and serializable, and its body
   * may run more than once.
   */
  CompletableFuture<@Nullable Void> transact(
      TransactionOptions options, Consumer<Transaction> body);

  /**
   * As {@link Store#transactAndGet(Function)}: atomic and serializable, and its body may run more
   * than once.
   */
  default <T extends @Nullable Object> CompletableFuture<T> transactAndGet(
      Function<Transaction, T> body) {
    return transactAndGet(TransactionOptions.defaults(), body);
  }

  /**
   * As {@link Store#transactAndGet(TransactionOptions, Function)}: atomic and serializable, and its
   * body may run more than once.
   */
  <T extends @Nullable Object> CompletableFuture<T> transactAndGet(
      TransactionOptions options, Function<Transaction, T> body);

  /** See {@link Store#repository}. A class that cannot be mapped fails here, at once. */
  <T> AsyncRepository<T> repository(Class<T> type);
}
