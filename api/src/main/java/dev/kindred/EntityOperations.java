package dev.kindred;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The reads and writes that a {@link Store} and a {@link Transaction} share. On a store each write
 * is applied before it returns; in a transaction all are applied together, when it commits.
 *
 * <p><b>Reads</b> are strongly consistent: each entity is whole, and no older than the last write
 * acknowledged before the call. Only an {@code eventual} index or view, or a cache that tolerates
 * staleness, may lag. Reads are safe to repeat.
 *
 * <p><b>Writes</b> are checked against the {@link Limits} before anything is written, and Kindred
 * never applies one twice. If the reply to a write is lost and it cannot safely be sent again, the
 * call raises {@link CommitUnknownException}: the write may have been applied, or may be shortly
 * after. Each method says what happens if you then repeat it. A {@link BatchException} says what
 * became of each key. After any other error nothing was written, and calling again is safe.
 */
public interface EntityOperations {
  /** The entity under a key; strongly consistent, and safe to repeat. */
  Optional<Entity> get(Key key);

  /**
   * The entities found, in the order of their keys. On a store any number of keys is read in
   * parallel: each entity is current, but the result is not a snapshot. Safe to repeat.
   */
  Map<Key, Entity> getAll(Collection<Key> keys);

  /**
   * Stores an entity atomically, replacing any under its key, and returns the key. An incomplete
   * key gets a scattered id below 2^53 that overwrites nothing.
   *
   * <p>Repeating it also replaces what others wrote in between, and with an incomplete key may
   * store a second entity.
   */
  Key put(Entity entity);

  /**
   * Stores the entities and returns their keys in order; of several with one key the last wins. On
   * a store this takes any number and is atomic only key by key. Repeating it is as for {@link
   * #put}.
   *
   * @throws BatchException on a store, if any was not stored; it says which to send again
   */
  List<Key> putAll(Collection<Entity> entities);

  /**
   * Stores an entity atomically if its key is free, and returns the key. Repeating it never
   * overwrites, but may find the key taken by the first call; an incomplete key gets another id.
   *
   * @throws AlreadyExistsException if it is taken
   */
  Key insert(Entity entity);

  /**
   * Atomically changes some properties of an entity, and leaves the others as they are. Returns
   * whether the entity existed and met the conditions; it never creates one. On a store it takes
   * one request where the backend can. Repeating it adds again.
   *
   * @throws InvalidInputException if an addition meets what is no number, or passes 64 bits
   */
  boolean patch(Patch patch);

  /**
   * Atomically deletes the entity under a key, if there is one. Its descendants stay. Repeating it
   * also deletes what others wrote in between.
   */
  void delete(Key key);

  /**
   * Deletes the entities under the keys. On a store this takes any number and is atomic only key by
   * key. Repeating it is as for {@link #delete}.
   *
   * @throws BatchException on a store, if any was not deleted
   */
  void deleteAll(Collection<Key> keys);

  /**
   * All results. On a store each entity is current unless its index is {@code eventual}, but the
   * list is not a snapshot. A transaction runs only ancestor queries on {@linkplain Schema#guarded
   * guarded groups}, and they see its own writes. Safe to repeat.
   *
   * @throws MissingIndexException if no declared index serves the query
   */
  List<Entity> list(Query query);

  /**
   * The number of results that {@link #list} would give. As consistent as that, and safe to repeat.
   */
  long count(Query query);

  /**
   * Reads and writes the objects of a class in place of entities. It is cheap to ask for again.
   *
   * @throws MappingException if the class cannot be mapped, or an index needs an unindexed field
   */
  <T> RepositoryOperations<T> repository(Class<T> type);

  /** The namespace of a {@linkplain Store#inNamespace tenant view}, or of a transaction on one. */
  Optional<String> namespace();
}
