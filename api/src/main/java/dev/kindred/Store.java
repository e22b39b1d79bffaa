package dev.kindred;

import dev.kindred.internal.store.BackendStore;
import dev.kindred.spi.Backend;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Entities on one backend. Thread-safe: open one for the life of the application.
 *
 * <p>{@link EntityOperations} states what holds for all reads and writes.
 */
public interface Store extends EntityOperations, AutoCloseable {
  /**
   * Opens the store at a URL such as {@code mem:}, whose backend must be on the class path.
   *
   * @throws InvalidInputException if the URL is malformed or no backend takes it
   */
  static Store open(String url, Schema schema) {
    return open(url, schema, StoreOptions.defaults());
  }

  /** Opens the store at a URL, with options. */
  static Store open(String url, Schema schema, StoreOptions options) {
    return open(Backend.open(url), schema, options);
  }

  /** Opens a store on a backend, which it closes when it is closed itself. */
  static Store open(Backend backend, Schema schema) {
    return open(backend, schema, StoreOptions.defaults());
  }

  /** Opens a store on a backend, with options. */
  static Store open(Backend backend, Schema schema, StoreOptions options) {
    return BackendStore.open(backend, schema, options);
  }

  /**
   * Creates the tables, adds what the schema declares to the store's catalog, and returns when its
   * indexes are built. It drops nothing. Not atomic, but safe to repeat, and to run while others
   * write; see {@link Admin}.
   */
  void applySchema();

  /** Index builds with progress, drops, scrubs, and what the store holds. */
  Admin admin();

  /** The schema that this store was opened with. */
  Schema schema();

  /**
   * The entity under a key with its version, read together from the backend and never from a cache.
   * Strongly consistent, and safe to repeat.
   */
  Optional<Versioned<Entity>> getVersioned(Key key);

  /**
   * Stores an entity atomically if its key still has the given version. Repeating it cannot
   * overwrite a later write, but may conflict with the first call.
   *
   * @throws ConflictException if the key has another version
   */
  void putIfUnchanged(Entity entity, Version version);

  /**
   * Deletes an entity atomically if its key still has the given version. Repeating it cannot delete
   * a later write, but may conflict with the first call.
   *
   * @throws ConflictException if the key has another version
   */
  void deleteIfUnchanged(Key key, Version version);

  /**
   * Applies any number of writes in parallel, each atomically, and says what became of each, in
   * order. Invalid input refuses the whole batch before anything is written. A key may repeat only
   * among unconditional writes, of which the last wins. The batch is not atomic; send again only
   * what failed, as {@link WriteResult} tells.
   */
  List<WriteResult> write(Collection<Write> writes);

  /** The first page of a query, as consistent as {@link #list}. Safe to repeat. */
  Page<Entity> page(Query query, int size);

  /**
   * The page at a cursor, or the first if it is null. An entity whose indexed values do not change
   * during paging appears exactly once, but pages are not a snapshot. A cursor can be used any
   * number of times.
   *
   * @throws InvalidInputException if the cursor belongs to another query
   */
  Page<Entity> page(Query query, int size, @Nullable Cursor cursor);

  /**
   * The results, fetched in batches as they are consumed, as consistent as {@link #list}. It holds
   * nothing that needs closing. After an error, start it again; to resume, use {@link #page}.
   */
  Stream<Entity> stream(Query query);

  /** As {@link #stream}, with the version of each entity. */
  Stream<Versioned<Entity>> streamVersioned(Query query);

  /**
   * The sum of a property over the results, leaving out all that is not a long or a double, lists
   * too. It is a {@code Long} if every term is one and the sum fits, and otherwise a {@code
   * Double}. As consistent as {@link #list}, and safe to repeat.
   */
  Number sum(Query query, String property);

  /**
   * The mean of the values that {@link #sum} adds; empty if there are none. It has the guarantees
   * of that.
   */
  OptionalDouble average(Query query, String property);

  /** How the query would run. It fails as the query would, and reads no entity. */
  QueryPlan explain(Query query);

  /**
   * Runs the body and commits its writes atomically, serializable over the keys that it read,
   * absent ones included. The body runs again when its reads prove stale, whether it returned or
   * threw, so it must have no other effects (a write through this store is refused), and may see a
   * mix of states in an attempt that is then discarded.
   *
   * <p>Calling again is safe after any error but an unknown outcome, and with an idempotency key
   * after that too.
   *
   * @throws ConflictException if no attempt got through
   * @throws CommitUnknownException if the outcome is unknown; see {@link
   *     TransactionOptions#idempotencyKey(String)}
   */
  default void transact(Consumer<Transaction> body) {
    transact(TransactionOptions.defaults(), body);
  }

  /** As {@link #transact(Consumer)}, with options. */
  default void transact(TransactionOptions options, Consumer<Transaction> body) {
    this.<@Nullable Object>transactAndGet(
        options,
        tx -> {
          body.accept(tx);
          return null;
        });
  }

  /** As {@link #transact(Consumer)}, returning the result of the attempt that committed. */
  default <T extends @Nullable Object> T transactAndGet(Function<Transaction, T> body) {
    return transactAndGet(TransactionOptions.defaults(), body);
  }

  /** As {@link #transactAndGet(Function)}, with options. */
  <T extends @Nullable Object> T transactAndGet(
      TransactionOptions options, Function<Transaction, T> body);

  /**
   * Completes a key with a generated id, without writing. Safe to repeat, for another id. The id is
   * not reserved, so store it with {@link #insert}.
   */
  Key allocateId(Key incomplete);

  @Override
  <T> Repository<T> repository(Class<T> type);

  /** The same verbs without blocking, with this view's timeout and meter. */
  AsyncStore async();

  /** A view on which each whole call, batch or stream must end within the given time. */
  Store withTimeout(Duration timeout);

  /**
   * A view for one tenant. Keys and queries of the default namespace mean the tenant's, and those
   * of any other are refused. Its repositories, transactions, idempotency keys, counters, queues
   * and jobs are the tenant's too. A key that is stored as a value is kept as it is given.
   */
  Store inNamespace(String namespace);

  /**
   * A view whose gets outside transactions may miss the latest writes, where that is cheaper: at
   * half the price on DynamoDB.
   */
  Store eventual();

  /**
   * A view that may write from inside a transaction's body. Such a write is no part of the
   * transaction: it happens on every run of the body, and stays if that fails.
   */
  Store outsideTransactions();

  /**
   * Makes one strong read, for a health check.
   *
   * @throws StoreException if the store cannot be read within the timeout
   */
  void ping();

  /** A view that adds what its calls cost to {@code usage}. */
  Store metered(Usage usage);

  /** For extensions: a view that may use the reserved namespace too. */
  Store system();

  /** The clock for stored times, which tests can replace. */
  Clock clock();

  /**
   * Waits, up to the timeout, for asynchronous calls; then closes the backend and ends this store's
   * threads, for all its views. Safe to repeat.
   */
  @Override
  void close();
}
