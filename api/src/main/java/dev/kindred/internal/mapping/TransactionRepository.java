package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.RepositoryOperations;
import dev.kindred.Transaction;
import dev.kindred.internal.core.Scope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A repository inside one attempt of a transaction, which reads no key twice. */
public final class TransactionRepository<T> extends MappedOperations<T> {
  private final Transaction transaction;

  public TransactionRepository(Transaction transaction, Scope scope, ClassMapper<T> mapper) {
    super(transaction, scope, mapper);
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
  Key merge(Draft<T> draft) {
    return transaction.put(draft.over(transaction.get(draft.key()).orElse(null)));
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
    Draft<T> draft = draft(changed, Draft.Verb.PUT);
    if (!draft.key().equals(key)) {
      throw new InvalidInputException(
          "The update of " + key + " changed its key to " + draft.key() + ". Use put and delete.");
    }
    draft.done(transaction.put(draft.changing(stored.get())), changed == loaded);
    return Optional.of(draft.stored());
  }
}
