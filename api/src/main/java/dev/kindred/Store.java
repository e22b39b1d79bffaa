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
 * A connection to one database, through which entities are read, written and queried. Thread-safe:
 * open one for the life of the application.
 *
 * <pre>{@code
 * Schema schema = Schema.of(Index.on("Order").equalTo("status"));
 * try (Store store = Store.open("sqlite:shop.db", schema)) {
 *   store.applySchema();
 *   store.put(Entity.builder(Key.of("Order", 7)).set("status", "open").build());
 *   List<Entity> open = store.list(Query.of("Order").eq("status", "open"));
 * }
 * }</pre>
 *
 * <p>To work with your own classes in place of entities, use {@link #repository}. {@link
 * EntityOperations} states what holds for all reads and writes. A method that returns "a view"
 * gives the same open store with one setting changed: it costs nothing to make, and closing it
 * closes the store.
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

  /** The methods that change and inspect the schema, and list what the store holds. */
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
   * <pre>{@code
   * Versioned<Entity> read = store.getVersioned(key).orElseThrow();
   * store.putIfUnchanged(read.value().toBuilder().set("status", "paid").build(), read.version());
   * }</pre>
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
   * <pre>{@code
   * Page<Entity> first = store.page(query, 20);
   * first.next().ifPresent(cursor -> show(store.page(query, 20, cursor)));
   * }</pre>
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
   * The mean of the values that {@link #sum} adds; empty if there are none. As consistent as {@link
   * #list}, and safe to repeat.
   */
  OptionalDouble average(Query query, String property);

  /** How the query would run. It fails as the query would, and reads no entity. */
  QueryPlan explain(Query query);

  /**
   * Runs the body as a transaction: all its writes are applied or none is, and only if nothing that
   * it read has changed. That includes keys that it found absent, so transactions are serializable.
   *
   * <pre>{@code
   * store.transact(tx -> {
   *   Entity account = tx.get(key).orElseThrow();
   *   tx.put(account.toBuilder().set("cents", account.getLong("cents") - 500).build());
   * });
   * }</pre>
   *
   * <p>If another writer got in between, the body runs again, whether it returned or threw. So it
   * must have no other effects, and a write through this store is refused inside it. A run that is
   * then discarded may have seen a mix of older and newer entities.
   *
   * <p>After a {@link CommitUnknownException} it is safe to call again only with an idempotency
   * key. After any other error it always is.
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

  /** The same calls, returning futures. They keep this view's timeout, tenant and meter. */
  AsyncStore async();

  /** A view on which each whole call, batch or stream must end within the given time. */
  Store withTimeout(Duration timeout);

  /**
   * A view that is confined to one tenant's namespace. It puts keys and queries that name no
   * namespace into the tenant's, and refuses those that name another.
   *
   * <pre>{@code
   * Store acme = store.inNamespace("acme");
   * acme.get(Key.of("Order", 7)); // reads acme@Order:7
   * }</pre>
   *
   * <p>Its repositories, transactions, idempotency keys, counters, queues and jobs are the tenant's
   * too. A key that is stored as a property's value is kept as it is given.
   */
  Store inNamespace(String namespace);

  /**
   * A view whose gets outside transactions may miss the latest writes, where that is cheaper: at
   * half the price on DynamoDB.
   */
  Store eventual();

  /**
   * A view through which a transaction's body may write directly, as for an audit record. Such a
   * write is not part of the transaction: it happens on every run of the body, and stays if the
   * transaction fails.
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

  /**
   * For extensions: a view that may also use the reserved namespace, which holds Kindred's own
   * records.
   */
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
