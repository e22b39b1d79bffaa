package dev.kindred.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Patch;
import dev.kindred.RepositoryOperations;
import dev.kindred.Revision;
import dev.kindred.Transaction;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spring.internal.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.mapping.PersistentEntity;
import org.springframework.data.mapping.PersistentPropertyAccessor;
import org.springframework.util.ClassUtils;

/**
 * Checks and raises the field of a class that is marked {@code @Version}. Kindred's own {@link
 * Revision} counts as one too, but Kindred checks and renews that itself when it saves.
 */
final class Versions<T> {
  private final Class<T> type;
  private final PersistentEntity<?, Metamodel.Member> entity;
  private final Metamodel.Member field;
  private final String storedName;
  private final Class<?> boxed;

  /** Null if the class has no version. */
  static <T> @Nullable Versions<T> find(Class<T> type, Metamodel metamodel) {
    if (metamodel.getRequiredPersistentEntity(type).hasVersionProperty()) {
      return new Versions<>(type, metamodel);
    }
    for (Class<?> subtype : metamodel.profile().subtypes(type)) {
      Versions<?> own = subtype == type ? null : find(subtype, metamodel);
      if (own != null && own.isCounter()) {
        throw new MappingException(
            subtype.getSimpleName()
                + " has a @Version that a repository of "
                + type.getSimpleName()
                + " could not check. Move it to a sealed superclass, or mark a String @Revision instead.");
      }
    }
    return null;
  }

  private Versions(Class<T> type, Metamodel metamodel) {
    this.type = type;
    this.entity = metamodel.getRequiredPersistentEntity(type);
    this.field = entity.getRequiredVersionProperty();
    this.storedName = metamodel.profile().propertyName(field.getRequiredField());
    this.boxed = ClassUtils.resolvePrimitiveIfNecessary(field.getType());
    if (!isCounter() && !field.isAnnotationPresent(Revision.class)) {
      throw new MappingException(
          type.getSimpleName()
              + "."
              + field.getName()
              + " is a @Version, so it must be a long or an int. Mark a String @Revision instead.");
    }
  }

  /** Whether it is a number, which this class must check. Kindred checks a revision itself. */
  boolean isCounter() {
    return boxed == Long.class || boxed == Integer.class;
  }

  private @Nullable Object of(T object) {
    return entity.getPropertyAccessor(object).getProperty(field);
  }

  /** The object itself if its field can change, and otherwise a copy. */
  private <S extends T> S with(S object, @Nullable Object version) {
    PersistentPropertyAccessor<S> accessor = entity.getPropertyAccessor(object);
    accessor.setProperty(field, version);
    return accessor.getBean();
  }

  private boolean isUnsaved(@Nullable Object version) {
    return version == null
        || (field.getType().isPrimitive() && ((Number) version).longValue() == 0);
  }

  /**
   * The object with its next version. If it does not commit, a mutable one gets the old one back.
   */
  private T raised(View view, T object) {
    Object version = of(object);
    long next = version == null ? 0 : ((Number) version).longValue() + 1;
    view.onRollback(() -> with(object, version));
    return with(object, boxed == Long.class ? (Object) next : (Object) Math.toIntExact(next));
  }

  /** Saves an object under its next version, if it has the stored one. */
  T save(View view, T object) {
    RepositoryOperations<T> direct = view.writes().repository(type);
    Key key = direct.mapper().keyOf(object);
    Object version = of(object);
    T next = raised(view, object);
    try {
      return !key.isComplete()
          ? direct.save(next)
          : view.atomically(
              operations -> {
                RepositoryOperations<T> repository = operations.repository(type);
                T stored = repository.get(key).orElse(null);
                if (stored == null ? !isUnsaved(version) : !Objects.equals(of(stored), version)) {
                  throw isUnsaved(version) ? new AlreadyExistsException(key) : stale(key);
                }
                return repository.save(next);
              });
    } catch (RuntimeException e) {
      with(object, version);
      throw e;
    }
  }

  /** Saves in one batch if every id is to be generated, as nothing needs checking then. */
  List<T> saveAll(View view, List<T> objects) {
    RepositoryOperations<T> repository = view.writes().repository(type);
    List<Key> keys = objects.stream().map(repository.mapper()::keyOf).toList();
    if (keys.stream().noneMatch(Key::isComplete)) {
      return repository.saveAll(objects.stream().map(object -> raised(view, object)).toList());
    }
    List<T> saved = new ArrayList<>(objects);
    forEach(view, keys, i -> saved.set(i, save(view, objects.get(i))));
    return saved;
  }

  /** Deletes objects, each as {@link #delete} does. */
  void deleteAll(View view, Map<Key, T> objects) {
    List<Key> keys = List.copyOf(objects.keySet());
    forEach(view, keys, i -> delete(view, keys.get(i), requireNonNull(objects.get(keys.get(i)))));
  }

  /**
   * Runs a write for each position among the keys. A transaction first reads them all in one
   * request. Without one the writes run side by side, unless a key is there twice.
   */
  private static void forEach(View view, List<Key> keys, Consumer<Integer> write) {
    List<Key> stored = keys.stream().filter(Key::isComplete).toList();
    Toolkit toolkit = view.store().admin().toolkit();
    boolean inTurn = Set.copyOf(stored).size() < stored.size();
    if (view.writes() instanceof Transaction transaction) {
      transaction.getAll(stored);
      inTurn = true;
    }
    toolkit
        .parallel()
        .forEach(
            IntStream.range(0, keys.size()).boxed().toList(),
            inTurn ? 1 : toolkit.traits().parallelism(),
            write);
  }

  /** Deletes an object, if it has the stored version or is gone already. */
  void delete(View view, Key key, T object) {
    view.atomically(
        operations -> {
          RepositoryOperations<T> repository = operations.repository(type);
          if (repository
              .get(key)
              .filter(stored -> !Objects.equals(of(stored), of(object)))
              .isPresent()) {
            throw stale(key);
          }
          repository.delete(key);
          return key;
        });
  }

  /** The patch, also making objects that were loaded before it stale. */
  Patch raising(Patch patch) {
    return isCounter() ? patch.add(storedName, 1) : patch;
  }

  private static ConflictException stale(Key key) {
    return new ConflictException(
        key
            + " has changed since the object's version was read. Load it again; after a write, go on with the object that save returns.");
  }
}
