package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.BatchException;
import dev.kindred.Entity;
import dev.kindred.EntityOperations;
import dev.kindred.Filter;
import dev.kindred.Getter;
import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.Query;
import dev.kindred.RepositoryOperations;
import dev.kindred.Store;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.Draft.Verb;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The verbs that are the same for a repository on a store and in a transaction. */
abstract class MappedOperations<T> implements RepositoryOperations<T> {
  final ClassMapper<T> mapper;
  final Scope scope;
  final boolean remembers;
  private final EntityOperations entities;

  MappedOperations(EntityOperations entities, Scope scope, ClassMapper<T> mapper) {
    this.entities = entities;
    this.scope = scope;
    this.remembers = scope.backend().traits().roundTrips();
    this.mapper = mapper;
  }

  abstract @Nullable Entity read(Key key);

  abstract Map<Key, Entity> readAll(Collection<Key> keys);

  /** Atomically reads the entity under a draft's key, and stores the draft over it. */
  abstract Key merge(Draft<T> draft);

  /** Writes a draft whose object is not returned. */
  Key store(Draft<T> draft) {
    return write(draft);
  }

  /** Stores drafts, and as {@link #merge} does those under the given keys. */
  abstract List<Key> mergeAll(List<Draft<T>> drafts, Set<Key> toRead);

  /** The entity that has a value of a unique index, which is also the query's only filter. */
  abstract Optional<Entity> findUnique(Index index, Query query, Object value);

  final MappedKind kind() {
    return scope.classes().kind(mapper);
  }

  final Draft<T> draft(T object, Verb verb) {
    Draft<T> draft = new Draft<>(mapper, object, verb, scope);
    kind().admitWrite(scope);
    return draft;
  }

  @Override
  public Mapper<T> mapper() {
    return mapper;
  }

  @Override
  public Key key(Object id) {
    return mapper.keyFor(null, id);
  }

  @Override
  public Key key(Key parent, Object id) {
    return mapper.keyFor(requireNonNull(parent, "parent"), id);
  }

  @Override
  public Query query() {
    return mapper.query();
  }

  @Override
  public Optional<T> get(Key key) {
    Entity found = read(mapper.check(key));
    return found == null ? Optional.empty() : Optional.of(mapper.fromEntity(found));
  }

  @Override
  public Map<Key, T> getAll(Collection<Key> keys) {
    Map<Key, Entity> stored = readAll(checked(keys));
    Map<Key, Entity> found = new LinkedHashMap<>();
    for (Key key : keys) {
      Entity entity = stored.get(mapper.check(key));
      if (entity != null) {
        found.put(key, entity);
      }
    }
    Iterator<T> objects = mapper.fromEntities(found.values(), null).iterator();
    Map<Key, T> byKey = new LinkedHashMap<>();
    found.keySet().forEach(key -> byKey.put(key, objects.next()));
    return Collections.unmodifiableMap(byKey);
  }

  /** The keys as this repository means them, which a transaction of no tenant would not know. */
  private List<Key> checked(Collection<Key> keys) {
    return keys.stream().map(mapper::check).toList();
  }

  @Override
  public <V> Optional<T> findUnique(Getter<T, V> field, V value) {
    Query query = query().eq(field, requireNonNull(value, "value"));
    Filter filter = query.filters().get(0);
    Index wanted = Index.on(mapper.kind()).equalTo(filter.property()).unique();
    Index index =
        scope.schema().indexes(mapper.kind()).stream()
            .filter(each -> each.isUnique() && each.equalities().equals(wanted.equalities()))
            .findAny()
            .orElseThrow(
                () ->
                    new InvalidQueryException(
                        "findUnique needs " + wanted + " in the schema. Declare it, or use list."));
    return findUnique(index, query, requireNonNull(filter.operand())).map(mapper::fromEntity);
  }

  @Override
  public boolean exists(Key key) {
    return read(mapper.check(key)) != null;
  }

  @Override
  public T save(T object) {
    Draft<T> draft = draft(object, Verb.PUT);
    write(draft);
    return draft.stored();
  }

  @Override
  public Key put(T object) {
    return store(draft(object, Verb.PUT));
  }

  @Override
  public Key replace(T object) {
    return store(draft(object, Verb.REPLACE));
  }

  @Override
  public Key insert(T object) {
    return write(draft(object, Verb.INSERT));
  }

  private Key write(Draft<T> draft) {
    if (draft.inserts()) {
      return done(draft, entities.insert(draft.blind()));
    }
    return done(draft, draft.dependsOnStored() ? merge(draft) : entities.put(draft.blind()));
  }

  /** Notes what is under a key now, where reading it again would take a round trip. */
  final void saw(Key key, Seen.State state) {
    if (remembers) {
      scope.classes().seen.put(scope.admit(key), state);
    }
  }

  final Key done(Draft<T> draft, Key key) {
    saw(key, Seen.WRITTEN);
    return draft.done(key, entities instanceof Store);
  }

  @Override
  public List<Key> putAll(Collection<? extends T> objects) {
    return writeAll(drafts(objects, Verb.PUT));
  }

  @Override
  public List<T> saveAll(Collection<? extends T> objects) {
    List<Draft<T>> drafts = drafts(objects, Verb.PUT);
    writeAll(drafts);
    return drafts.stream().map(Draft::stored).toList();
  }

  @Override
  public List<Key> replaceAll(Collection<? extends T> objects) {
    return writeAll(drafts(objects, Verb.REPLACE));
  }

  private List<Draft<T>> drafts(Collection<? extends T> objects, Verb verb) {
    return objects.stream().map(object -> draft(object, verb)).toList();
  }

  private List<Key> writeAll(List<Draft<T>> drafts) {
    Set<Key> toRead = new LinkedHashSet<>();
    drafts.stream().filter(Draft::dependsOnStored).forEach(draft -> toRead.add(draft.key()));
    try {
      List<Key> keys =
          toRead.isEmpty()
              ? entities.putAll(drafts.stream().map(Draft::blind).toList())
              : mergeAll(drafts, toRead);
      for (int i = 0; i < keys.size(); i++) {
        done(drafts.get(i), keys.get(i));
      }
      return keys;
    } catch (BatchException e) {
      // Those that were stored learn their ids, or sending the batch again would copy them.
      for (int i = 0; i < drafts.size(); i++) {
        WriteResult result = e.results().get(i);
        if (result.applied()) {
          done(drafts.get(i), result.key());
        }
      }
      throw e;
    }
  }

  @Override
  public void delete(Key key) {
    entities.delete(mapper.check(key));
    saw(key, Seen.State.of(null));
  }

  @Override
  public void deleteAll(Collection<Key> keys) {
    List<Key> meant = checked(keys);
    entities.deleteAll(meant);
    meant.forEach(key -> saw(key, Seen.State.of(null)));
  }

  @Override
  public List<T> list(Query query) {
    return mapper.fromEntities(entities.list(mapper.convertWhole(query)), null);
  }

  @Override
  public List<Key> keys(Query query) {
    return entities.list(mapper.convertWhole(query).keysOnly()).stream().map(Entity::key).toList();
  }

  @Override
  public long count(Query query) {
    return entities.count(mapper.convert(query));
  }
}
