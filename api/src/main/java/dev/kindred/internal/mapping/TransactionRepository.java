package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.RepositoryOperations;
import dev.kindred.Transaction;
import dev.kindred.internal.core.EngineTransaction;
import dev.kindred.internal.core.Scope;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A repository inside one attempt of a transaction, which reads no key twice. */
public final class TransactionRepository<T> extends MappedOperations<T> {
  private final Transaction transaction;

  public TransactionRepository(Transaction transaction, Scope scope, ClassMapper<T> mapper) {
    super(transaction, scope, mapper.forTenant(transaction.namespace().orElse(null)));
    this.transaction = transaction;
  }

  @Override
  public RepositoryOperations<T> strict() {
    return new TransactionRepository<>(transaction, scope, mapper.strict());
  }

  @Override
  public RepositoryOperations<T> inNamespace(String namespace) {
    return new TransactionRepository<>(transaction, scope, mapper.inNamespace(namespace));
  }

  @Override
  @Nullable Entity read(Key key) {
    return transaction.get(key).orElse(null);
  }

  @Override
  Map<Key, Entity> readAll(Collection<Key> keys) {
    return transaction.getAll(keys);
  }

  /** Leaves the read to the transaction, which makes one for all its puts. */
  @Override
  Key store(Draft<T> draft) {
    return transaction instanceof EngineTransaction own
            && draft.dependsOnStored()
            && !draft.learnsFromStored()
        ? done(draft, own.merge(draft.blind(), draft::over))
        : super.store(draft);
  }

  @Override
  Optional<Entity> findUnique(Index index, Query query, Object value) {
    if (!(transaction instanceof EngineTransaction own)) {
      throw new InvalidInputException(
          "findUnique needs the Transaction that the store gave the body, not a wrapper of it");
    }
    scope.classes().admit(query, scope);
    return own.findUnique(index, query.namespace(), value);
  }

  @Override
  public boolean patch(Patch patch) {
    Entity stored = read(mapper.check(patch.key()));
    if (stored == null) {
      return false;
    }
    // It applies to the object, with its defaults and whatever it loads from former names.
    T loaded = mapper.fromEntity(stored);
    Shape shape = mapper.shapeOf(loaded);
    MappedPatch mapped = new MappedPatch(patch, mapper, shape);
    Optional<Entity> patched = mapped.converted().applyTo(mapper.toEntity(shape, loaded));
    if (patched.isPresent()) {
      mapped.checkRanges(patched.get());
      Draft<T> draft = draftUnder(patch.key(), mapper.lenient().fromEntity(patched.get()));
      saw(transaction.put(draft.regardless(stored)), Seen.WRITTEN);
    }
    return patched.isPresent();
  }

  private Draft<T> draftUnder(Key key, T changed) {
    Draft<T> draft = draft(changed, Draft.Verb.PUT);
    if (!draft.key().equals(mapper.check(key))) {
      throw new InvalidInputException(
          "The update of " + key + " changed its key to " + draft.key() + ". Use put and delete.");
    }
    return draft;
  }

  @Override
  Key merge(Draft<T> draft) {
    return transaction.put(draft.over(read(draft.key())));
  }

  @Override
  List<Key> mergeAll(List<Draft<T>> drafts, Set<Key> toRead) {
    Map<Key, Entity> stored = transaction.getAll(toRead);
    return transaction.putAll(
        drafts.stream()
            .map(
                draft ->
                    toRead.contains(draft.key())
                        ? draft.over(stored.get(draft.key()))
                        : draft.blind())
            .toList());
  }

  @Override
  public Optional<T> update(Key key, UnaryOperator<T> change) {
    Optional<Entity> stored = transaction.get(mapper.check(key));
    if (stored.isEmpty()) {
      return Optional.empty();
    }
    T loaded = mapper.fromEntity(stored.get());
    T changed = change.apply(loaded);
    Draft<T> draft = draftUnder(key, changed);
    saw(draft.done(transaction.put(draft.changing(stored.get())), changed == loaded), Seen.WRITTEN);
    return Optional.of(draft.stored());
  }
}
