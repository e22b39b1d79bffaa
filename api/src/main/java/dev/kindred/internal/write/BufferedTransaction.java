package dev.kindred.internal.write;

import dev.kindred.AlreadyExistsException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.RepositoryOperations;
import dev.kindred.Transaction;
import dev.kindred.Write;
import dev.kindred.internal.core.EngineTransaction;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.TransactionRepository;
import dev.kindred.internal.query.QueryRun;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Transaction} that a body is given: a view of one attempt. */
final class BufferedTransaction implements EngineTransaction {
  private final Scope scope;
  private final Attempt attempt;

  BufferedTransaction(Scope scope, Attempt attempt) {
    this.scope = scope;
    this.attempt = attempt;
  }

  @Override
  public Optional<Entity> get(Key key) {
    Key meant = scope.admit(key);
    attempt.load(scope, List.of(meant));
    return Optional.ofNullable(attempt.visible(meant));
  }

  @Override
  public Map<Key, Entity> getAll(Collection<Key> keys) {
    attempt.load(scope, keys.stream().map(scope::admit).toList());
    Map<Key, Entity> found = new LinkedHashMap<>();
    for (Key key : keys) {
      Entity entity = attempt.visible(scope.admit(key));
      if (entity != null) {
        found.put(key, entity);
      }
    }
    return Collections.unmodifiableMap(found);
  }

  @Override
  public Key put(Entity entity) {
    return buffer(Write.put(entity));
  }

  @Override
  public List<Key> putAll(Collection<Entity> entities) {
    return buffer(entities.stream().map(Write::put));
  }

  @Override
  public Key merge(Entity draft, Function<@Nullable Entity, Entity> over) {
    Key key = scope.admit(draft.key());
    if (attempt.hasTouched(key)) {
      return put(over.apply(get(key).orElse(null)));
    }
    attempt.mergeLater(
        attempt.prepare(scope, Write.put(draft)),
        stored -> attempt.prepare(scope, Write.put(over.apply(stored))));
    return key;
  }

  /**
   * It reads the value's claim, so the commit fails if the value is taken or given up meanwhile.
   */
  @Override
  public Optional<Entity> findUnique(Index index, String namespace, Object value) {
    scope.admitNamespace(namespace);
    Key claim = Claims.key(index, namespace, List.of(value));
    Predicate<Entity> hasValue =
        entity ->
            entity.key().kind().equals(index.kind())
                && Claims.of(entity, List.of(index)).containsKey(claim);
    if (!scope.lease().current(attempt.call()).catalog().isReady(index)
        && !scope.lease().refresh(attempt.call()).catalog().isReady(index)) {
      throw QueryRun.notReady(index);
    }
    attempt.finishMerges(scope);
    Optional<Entity> written =
        attempt.writes().values().stream().filter(Objects::nonNull).filter(hasValue).findFirst();
    if (written.isPresent()) {
      return written;
    }
    attempt.loadGuards(scope, List.of(claim), catalog -> catalog.isReady(index));
    return Optional.ofNullable(attempt.visible(claim))
        .map(Claims::holder)
        .flatMap(this::get)
        .filter(hasValue);
  }

  @Override
  public Key insert(Entity entity) {
    if (entity.key().isComplete() && get(entity.key()).isPresent()) {
      throw new AlreadyExistsException(scope.admit(entity.key()));
    }
    return put(entity);
  }

  @Override
  public boolean patch(Patch patch) {
    Optional<Entity> patched = get(patch.key()).flatMap(patch::applyTo);
    patched.ifPresent(this::put);
    return patched.isPresent();
  }

  @Override
  public Optional<String> namespace() {
    return Optional.ofNullable(scope.tenant());
  }

  @Override
  public int attempt() {
    return attempt.number;
  }

  @Override
  public void delete(Key key) {
    buffer(Write.delete(key));
  }

  @Override
  public void deleteAll(Collection<Key> keys) {
    buffer(keys.stream().map(Write::delete));
  }

  private Key buffer(Write write) {
    Change change = attempt.prepare(scope, write);
    attempt.buffer(List.of(change), scope);
    return change.key();
  }

  private List<Key> buffer(Stream<Write> writes) {
    List<Change> changes = writes.map(write -> attempt.prepare(scope, write)).toList();
    attempt.buffer(changes, scope);
    return changes.stream().map(Change::key).toList();
  }

  @Override
  public List<Entity> list(Query query) {
    return run(scope.admit(query)).stream().toList();
  }

  @Override
  public long count(Query query) {
    return run(scope.admit(query)).count();
  }

  private QueryRun run(Query query) {
    List<Key> guards = query.branches().stream().map(this::guardOf).toList();
    attempt.finishMerges(scope);
    QueryRun run = QueryRun.inTransaction(scope, query, attempt.call(), attempt.writes());
    attempt.loadGuards(
        scope,
        guards,
        catalog ->
            query.branches().stream()
                .allMatch(
                    branch ->
                        Guards.ready(
                            query.kind(), branch.ancestor().orElseThrow().root(), catalog)));
    return run;
  }

  private Key guardOf(Query query) {
    String kind = query.kind();
    Key root =
        query
            .ancestor()
            .filter(key -> !SystemKeys.isSystem(key))
            .map(Key::root)
            .orElseThrow(
                () ->
                    new InvalidQueryException(
                        "Inside a transaction only ancestor queries on guarded groups can run. Give the query on "
                            + kind
                            + " an ancestor, or run it outside."));
    Catalog catalog = scope.lease().current(attempt.call()).catalog();
    if (!Guards.ready(kind, root, catalog)) {
      catalog = scope.lease().refresh(attempt.call()).catalog();
    }
    if (catalog.shared().contains(kind)) {
      throw new InvalidQueryException(
          "Kind "
              + kind
              + " is shared with other clients, which write no guards, so a transaction cannot query it");
    } else if (Guards.ready(kind, root, catalog)) {
      return SystemKeys.guard(root, kind);
    }
    for (String name : List.of(kind, root.kind())) {
      if (catalog.guarded().containsKey(name) || scope.schema().guardedKinds().contains(name)) {
        throw new IndexNotReadyException(
            "The guarded group " + name + " is not ready. applySchema() returns when it is.");
      }
    }
    throw new InvalidQueryException(
        "A transaction can query only guarded groups. Add Schema.guarded("
            + Text.quote(kind)
            + ") to the schema and call applySchema().");
  }

  @Override
  public <T> RepositoryOperations<T> repository(Class<T> type) {
    return new TransactionRepository<>(this, scope, scope.mapper(type));
  }

  @Override
  public Transaction system() {
    return new BufferedTransaction(scope.asSystem(), attempt);
  }
}
