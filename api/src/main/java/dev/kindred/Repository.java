package dev.kindred;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verbs of a {@link Store} for objects of one class; each gives the guarantees of the verb of
 * that name there. Thread-safe.
 */
public interface Repository<T> extends RepositoryOperations<T> {
  @Override
  Repository<T> strict();

  @Override
  Repository<T> inNamespace(String namespace);

  /** This repository, with its mode and namespace, as part of a transaction. */
  RepositoryOperations<T> in(Transaction transaction);

  /** The same verbs, without blocking. */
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
