package dev.kindred.patterns;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.IndexState;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.ValueType;
import dev.kindred.Versioned;
import dev.kindred.spi.support.Claims;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entity that has given values in a {@linkplain Index#unique() unique} index.
 * Thread-safe.
 */
public final class UniqueLookup {
  private final Store store;
  private final Index index;
  private final String namespace;

  private UniqueLookup(Store store, Index index, String namespace) {
    this.store = store;
    this.index = index;
    this.namespace = namespace;
  }

  /**
   * A lookup in the default namespace, or that of a tenant view. The index must be in the store's
   * schema.
   */
  public static UniqueLookup of(Store store, Index index) {
    if (!index.isUnique()
        || store.schema().indexes().stream()
            .noneMatch(declared -> declared.id().equals(index.id()))) {
      throw new InvalidInputException(index + " is not a unique index of the store's schema");
    }
    return new UniqueLookup(store, index, Tenants.of(store));
  }

  /** The same lookup in another namespace, where the values are unique on their own. */
  public UniqueLookup inNamespace(String namespace) {
    return new UniqueLookup(store, index, namespace.isEmpty() ? Tenants.of(store) : namespace);
  }

  /**
   * The entity with one value for each of the index's properties; strongly consistent, also while
   * the value moves from one entity to another, and safe to repeat.
   */
  public Optional<Entity> find(Object... values) {
    Query query = query(values);
    if (store.admin().toolkit().traits().indexesNatively()) {
      // The server reads such an index and its entities at one instant.
      return store.list(query.limit(1)).stream().findFirst();
    }
    Key key = claim(query);
    Predicate<Entity> matches = store.admin().toolkit().matcher(query);
    Optional<Versioned<Entity>> claim = store.system().getVersioned(key);
    while (claim.isPresent()) {
      Optional<Entity> holder =
          store
              .getVersioned(Claims.holder(claim.get().value()))
              .map(Versioned::value)
              .filter(matches);
      if (holder.isPresent()) {
        return holder;
      }
      // The value has moved on since the claim was read, unless the claim is as it was.
      Optional<Versioned<Entity>> stale = claim;
      claim = store.system().getVersioned(key).filter(again -> !again.equals(stale.get()));
    }
    return Optional.empty();
  }

  /**
   * The same inside a transaction, which then conflicts with any write that takes or releases the
   * values. It takes two keys. It does not find values that this transaction has only just given.
   */
  public Optional<Entity> findIn(Transaction tx, Object... values) {
    if (namespace.isEmpty() && !tx.namespace().orElse("").isEmpty()) {
      return inNamespace(tx.namespace().orElseThrow()).findIn(tx, values);
    }
    Query query = query(values);
    return tx.system()
        .get(claim(query))
        .map(Claims::holder)
        .flatMap(tx::get)
        .filter(store.admin().toolkit().matcher(query));
  }

  private Key claim(Query query) {
    Map<String, ValueType> types = new HashMap<>(built(query).types());
    types.putAll(store.schema().types(index.kind()));
    List<@Nullable Object> typed =
        query.filters().stream().map(filter -> asStored(filter, types)).toList();
    return Claims.key(index, namespace, typed);
  }

  /**
   * The index as the catalog holds it, perhaps with types that newer code gave it. It must be
   * ready, as claims are missing until then. The query's plan shows that without a read, unless it
   * uses another index.
   */
  private Index built(Query query) {
    return store.explain(query).indexes().stream()
        .filter(this::isThis)
        .findAny()
        .or(
            () ->
                store.admin().status().entrySet().stream()
                    .filter(entry -> isThis(entry.getKey()) && entry.getValue() == IndexState.READY)
                    .map(Map.Entry::getKey)
                    .findAny())
        .orElseThrow(
            () -> new IndexNotReadyException(index + " is not ready. applySchema() builds it."));
  }

  private boolean isThis(Index other) {
    return other.id().equals(index.id());
  }

  /** The query was planned, so the operand converts. */
  private static @Nullable Object asStored(Filter filter, Map<String, ValueType> types) {
    ValueType type = types.get(filter.property());
    return type == null ? filter.operand() : type.convert(requireNonNull(filter.operand()));
  }

  private Query query(Object... values) {
    if (values.length != index.equalities().size() || Stream.of(values).anyMatch(Objects::isNull)) {
      throw new InvalidInputException(
          "A lookup in " + index + " takes one value, not null, for each of " + index.equalities());
    }
    Query query = Query.of(index.kind()).inNamespace(namespace);
    for (int i = 0; i < values.length; i++) {
      query = query.eq(index.equalities().get(i), values[i]);
    }
    return query;
  }
}
