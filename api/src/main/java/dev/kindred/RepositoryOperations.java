package dev.kindred;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The methods of {@link EntityOperations} for objects of one class, with the same atomicity,
 * consistency and retry safety. On a {@link Transaction} they are part of it.
 *
 * <p>Every read may raise {@link FieldMismatchException}, and a key that the class cannot represent
 * raises {@link MappingException}. Queries are {@linkplain Mapper#convert converted}, and cannot be
 * projections. A write that generates an id also sets it in an id field that is not final.
 *
 * <p>If the class has a {@link Revision}, every write of an object reads the stored entity unless
 * it inserts, and raises {@link ConflictException} if the revision is stale.
 */
public interface RepositoryOperations<T> {
  /** The conversion between these objects and entities. */
  Mapper<T> mapper();

  /**
   * A view that raises {@link FieldMismatchException} for a stored property that has no field, and
   * for a field that has no stored property.
   */
  RepositoryOperations<T> strict();

  /** A view whose keys and queries are in the given namespace, and which refuses any other. */
  RepositoryOperations<T> inNamespace(String namespace);

  /** The key, without a parent, of the object whose {@link Id} field has this value. */
  Key key(Object id);

  /** The key, under a parent, of the object whose {@link Id} field has this value. */
  Key key(Key parent, Object id);

  /**
   * The query for every object of this repository, to narrow further. It takes getters as names,
   * converts each operand as it is given, and can run on the {@link Store} or in a job too.
   */
  Query query();

  /** The object under a key; strongly consistent, and safe to repeat. */
  Optional<T> get(Key key);

  /**
   * As {@link #get}, for the object that has no parent and whose {@link Id} field has this value.
   */
  default Optional<T> findById(Object id) {
    return get(key(id));
  }

  /**
   * Finds the object whose field has a value, through the unique index on that field alone.
   * Strongly consistent, and safe to repeat.
   *
   * <pre>{@code
   * Optional<User> user = users.findUnique(User::email, "ann@example.com");
   * }</pre>
   *
   * <p>On a store it takes one request, or two if there is no such object. In a transaction it sees
   * the transaction's own writes, and the answer still holds at the commit, even if it is empty.
   * There it reads two keys, or one if there is no such object.
   *
   * @throws InvalidQueryException if the schema has no such index
   */
  <V> Optional<T> findUnique(Getter<T, V> field, V value);

  /** Whether {@link #get} would find an entity. It reads the entity, but does not map it. */
  boolean exists(Key key);

  /** Whether {@link #findById} would find an entity. */
  default boolean existsById(Object id) {
    return exists(key(id));
  }

  /**
   * As {@link #put}, returning the object as it was stored: with its generated id, its {@link
   * Revision}, {@link Created} and {@link Updated} fields, and what its hooks changed. Go on with
   * the result, which may be a new instance.
   */
  T save(T object);

  /** As {@link #putAll}, returning each object as {@link #save} does. */
  List<T> saveAll(Collection<? extends T> objects);

  /**
   * The objects found, in the order of their keys. On a store it is not a snapshot. Safe to repeat.
   */
  Map<Key, T> getAll(Collection<Key> keys);

  /**
   * Stores an object atomically, and keeps the stored properties that its class does not know, such
   * as those of a newer version of the class. Repeating it is as for {@link EntityOperations#put}.
   *
   * <p>To keep them it must read the entity. That takes no round trip of its own if the key is new,
   * this store has just got the object by its key, or the class and those nested in it have an
   * {@link Extra} field. A transaction reads for all its puts at once, when its body ends.
   *
   * @throws MappingException if an element of a stored list has such properties, and it is unclear
   *     whether the object's list edits or replaces that element. Give the element's class an
   *     {@link Id}.
   */
  Key put(T object);

  /**
   * As {@link #put} for each object, with shared requests; of several with one key the last wins.
   * On a store it is atomic only key by key.
   *
   * @throws BatchException on a store, if any was not stored
   */
  List<Key> putAll(Collection<? extends T> objects);

  /**
   * Stores an object atomically without a read, dropping the stored properties that its class does
   * not know. Repeating it is as for {@link EntityOperations#put}.
   */
  Key replace(T object);

  /** As {@link #replace} for each object; see {@link EntityOperations#putAll}. */
  List<Key> replaceAll(Collection<? extends T> objects);

  /**
   * Stores an object atomically if its key is free. Repeating it is as for {@link
   * EntityOperations#insert}.
   *
   * @throws AlreadyExistsException if it is taken
   */
  Key insert(T object);

  /**
   * Atomically loads an object, applies a change that keeps its key, and puts the result. It
   * returns the object as it was stored, or is empty if there was no entity. The change may run
   * more than once. Repeating the call after an unknown outcome may apply it twice: to rule that
   * out, call it in a transaction with an idempotency key.
   *
   * <pre>{@code
   * tickets.update(key, ticket -> new Ticket(ticket.id(), Status.CLOSED));
   * }</pre>
   */
  Optional<T> update(Key key, UnaryOperator<T> change);

  /**
   * Atomically changes some fields of an object; see {@link EntityOperations#patch}.
   *
   * <pre>{@code
   * tickets.patch(Patch.of(key).set(Ticket::status, Status.CLOSED).add(Ticket::views, 1));
   * }</pre>
   *
   * <p>The patch may name fields by their getters, and gives values as the fields hold them.
   * Conditions and additions see what a get would show, defaults included, and {@link Updated} and
   * {@link Revision} fields are renewed. Most patches make no object, so checks in the class's
   * constructor do not see the new values.
   *
   * @return whether the object existed and met the conditions
   * @throws MappingException if it names no field of the class, or a value or a sum does not fit
   *     its field
   */
  boolean patch(Patch patch);

  /** Deletes an object atomically; see {@link EntityOperations#delete}. */
  void delete(Key key);

  /**
   * Deletes objects, on a store atomically only key by key; see {@link EntityOperations#deleteAll}.
   */
  void deleteAll(Collection<Key> keys);

  /**
   * All results, on a store not as a snapshot; see {@link EntityOperations#list}. Safe to repeat.
   */
  List<T> list(Query query);

  /** The keys of the objects that {@link #list} would give, with its guarantees. */
  List<Key> keys(Query query);

  /** The number of objects that {@link #list} would give, with its guarantees. */
  long count(Query query);
}
