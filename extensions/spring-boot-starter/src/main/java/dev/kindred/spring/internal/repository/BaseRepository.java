package dev.kindred.spring.internal.repository;

import dev.kindred.Cursor;
import dev.kindred.Getter;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.RepositoryOperations;
import dev.kindred.Transaction;
import dev.kindred.spring.KindredRepository;
import dev.kindred.spring.internal.ThreadStores;
import dev.kindred.spring.internal.View;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.auditing.IsNewAwareAuditingHandler;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.data.util.Streamable;
import org.springframework.util.Assert;

/** The methods that every repository has, each as one call of Kindred's own repository. */
public final class BaseRepository<T, I> implements KindredRepository<T, I> {
  private final Class<T> type;
  private final ThreadStores stores;
  private final Criteria all;
  private final IsNewAwareAuditingHandler auditing;
  private final @Nullable Versions<T> versions;

  BaseRepository(
      Class<T> type,
      Criteria all,
      ThreadStores stores,
      Metamodel metamodel,
      IsNewAwareAuditingHandler auditing) {
    this.type = type;
    this.all = all;
    this.stores = stores;
    this.auditing = auditing;
    this.versions = Versions.find(type, metamodel);
  }

  private Loader<T> loader() {
    return new Loader<>(stores.view(), type);
  }

  private T audited(T object) {
    Assert.notNull(object, "The object cannot be null");
    return type.cast(auditing.markAudited(object));
  }

  @Override
  @SuppressWarnings("unchecked")
  public <S extends T> S save(S object) {
    View view = stores.view();
    return (S)
        (versions != null && versions.isCounter()
            ? versions.save(view, audited(object))
            : view.writes().repository(type).save(audited(object)));
  }

  @Override
  @SuppressWarnings("unchecked")
  public <S extends T> List<S> saveAll(Iterable<S> objects) {
    View view = stores.view();
    List<T> audited = Streamable.of(objects).map(this::audited).toList();
    return (List<S>)
        view.writeSeveral(
            () ->
                versions != null && versions.isCounter()
                    ? versions.saveAll(view, audited)
                    : view.writes().repository(type).saveAll(audited));
  }

  @Override
  public Optional<T> findById(I id) {
    Loader<T> loader = loader();
    return loader.view.reads().repository(type).get(loader.key(id));
  }

  @Override
  public boolean existsById(I id) {
    Loader<T> loader = loader();
    return loader.view.reads().repository(type).exists(loader.key(id));
  }

  @Override
  public List<T> findAllById(Iterable<I> ids) {
    Loader<T> loader = loader();
    return new ArrayList<>(
        loader
            .view
            .reads()
            .repository(type)
            .getAll(Streamable.of(ids).map(loader::key).toList())
            .values());
  }

  @Override
  public List<T> findAll() {
    return list(query());
  }

  @Override
  public List<T> findAll(Sort sort) {
    return Loader.sortedBy(sort, () -> list(all.sorted(query(), sort)));
  }

  @Override
  public org.springframework.data.domain.Page<T> findAll(Pageable pageable) {
    Sort sort = pageable.getSort();
    return Loader.sortedBy(sort, () -> loader().countedPage(all.sorted(query(), sort), pageable));
  }

  @Override
  public long count() {
    return count(query());
  }

  @Override
  public long count(Query query) {
    return loader().count(query);
  }

  @Override
  public void deleteById(I id) {
    Loader<T> loader = loader();
    loader.view.writes().repository(type).delete(loader.key(id));
  }

  @Override
  public void delete(T object) {
    View view = stores.view();
    RepositoryOperations<T> repository = view.writes().repository(type);
    Key key = repository.mapper().keyOf(object);
    if (!key.isComplete()) {
      return;
    }
    if (versions == null) {
      repository.delete(key);
    } else {
      versions.delete(view, key, object);
    }
  }

  @Override
  public void deleteAllById(Iterable<? extends I> ids) {
    Loader<T> loader = loader();
    loader.deleteKeys(Streamable.of(ids).map(loader::key).toList());
  }

  @Override
  public void deleteAll(Iterable<? extends T> objects) {
    Loader<T> loader = loader();
    Map<Key, T> saved = new LinkedHashMap<>();
    objects.forEach(object -> saved.put(loader.repository.mapper().keyOf(object), object));
    saved.keySet().removeIf(key -> !key.isComplete());
    if (versions == null) {
      loader.deleteKeys(saved.keySet());
    } else {
      loader.view.writeSeveral(
          () -> {
            versions.deleteAll(loader.view, saved);
            return saved;
          });
    }
  }

  @Override
  public void deleteAll() {
    loader().delete(query());
  }

  @Override
  public Query query() {
    return loader().repository.query();
  }

  @Override
  public List<T> list(Query query) {
    return loader().list(query);
  }

  @Override
  public Stream<T> stream(Query query) {
    return loader().stream(query);
  }

  @Override
  public Page<T> page(Query query, int size, @Nullable Cursor cursor) {
    return loader().page(query, size, cursor);
  }

  @Override
  public Number sum(Query query, Getter<T, ?> field) {
    Loader<T> loader = loader();
    if (loader.view.reads() instanceof Transaction) {
      throw new InvalidQueryException(
          "A sum would miss the transaction's own writes. Add up a stream, or sum in a read-only transaction.");
    }
    return loader.repository.sum(query, field);
  }

  @Override
  public Key key(I id) {
    return loader().key(id);
  }

  @Override
  public boolean patch(Patch patch) {
    Loader<T> loader = loader();
    loader.key(patch.key()); // to blame the caller for a key that is not this repository's
    return loader
        .view
        .writes()
        .repository(type)
        .patch(versions == null ? patch : versions.raising(patch));
  }

  @Override
  public Mapper<T> mapper() {
    return loader().repository.mapper();
  }
}
