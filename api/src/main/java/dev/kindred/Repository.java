package dev.kindred;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the objects of one class. Each method gives the guarantees of the {@link
 * Store}'s method of that name. Thread-safe.
 *
 * <pre><code>
 * record Ticket(&#64;Id Long id, Status status) {}
 *
 * Repository&lt;Ticket&gt; tickets = store.repository(Ticket.class);
 * Ticket saved = tickets.save(new Ticket(null, Status.OPEN)); // with a generated id
 * List&lt;Ticket&gt; open = tickets.list(tickets.query().eq(Ticket::status, Status.OPEN));
 * </code></pre>
 */
public interface Repository<T> extends RepositoryOperations<T> {
  @Override
  Repository<T> strict();

  @Override
  Repository<T> inNamespace(String namespace);

  /**
   * This repository, with its mode and namespace, as part of a transaction.
   *
   * <pre>{@code
   * store.transact(tx -> tickets.in(tx).put(ticket));
   * }</pre>
   */
  RepositoryOperations<T> in(Transaction transaction);

  /** The same methods, without blocking. */
  AsyncRepository<T> async();

  /** The object with its version, never from a cache; strongly consistent, and safe to repeat. */
  Optional<Versioned<T>> getVersioned(Key key);

  /**
   * As {@link #put}, atomically if the key still has the given version; see {@link
   * Store#putIfUnchanged}.
   *
   * @throws ConflictException if it has not
   */
  void putIfUnchanged(T object, Version version);

  /**
   * Deletes an object atomically if it still has the version; see {@link Store#deleteIfUnchanged}.
   */
  void deleteIfUnchanged(Key key, Version version);

  /** The first page of a query, as consistent as {@link #list}. Safe to repeat. */
  Page<T> page(Query query, int size);

  /** The page at a cursor; see {@link Store#page(Query, int, Cursor)}. Safe to repeat. */
  Page<T> page(Query query, int size, @Nullable Cursor cursor);

  /**
   * The results, fetched lazily; see {@link Store#stream}. A {@link FieldMismatchException} carries
   * just its own object.
   */
  Stream<T> stream(Query query);

  /** As {@link #stream}, with the version of each object. */
  Stream<Versioned<T>> streamVersioned(Query query);

  /**
   * The sum of a field that is stored as a number; see {@link Store#sum}. That of a {@link Decimal}
   * is a {@code BigDecimal}.
   */
  Number sum(Query query, String property);

  /** As {@link #sum(Query, String)}. */
  default Number sum(Query query, Getter<T, ?> field) {
    return sum(query, mapper().propertyName(field));
  }

  /** The mean of a field that is stored as a number; see {@link Store#average}. */
  OptionalDouble average(Query query, String property);

  /** As {@link #average(Query, String)}. */
  default OptionalDouble average(Query query, Getter<T, ?> field) {
    return average(query, mapper().propertyName(field));
  }

  /** How the query would run; see {@link Store#explain}. */
  QueryPlan explain(Query query);

  /**
   * Records that every entity of the kind, in every namespace, is stored as this class saves it, so
   * that queries on its new and renamed fields can run. {@code Job.resave} does this when it is
   * complete. Call it yourself only if you have made sure in another way: nothing is checked. Safe
   * to repeat.
   */
  void markResaved();
}
