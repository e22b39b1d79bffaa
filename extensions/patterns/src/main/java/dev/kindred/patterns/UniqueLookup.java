package dev.kindred.patterns;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.IndexState;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Claims;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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

  /** A lookup in the default namespace. The index must be in the store's schema. */
  public static UniqueLookup of(Store store, Index index) {
    if (!index.isUnique()
        || store.schema().indexes().stream()
            .noneMatch(declared -> declared.id().equals(index.id()))) {
      throw new InvalidInputException(index + " is not a unique index of the store's schema");
    }
    return new UniqueLookup(store, index, "");
  }

  /** The same lookup in another namespace, where the values are unique on their own. */
  public UniqueLookup inNamespace(String namespace) {
    return new UniqueLookup(store, index, namespace);
  }

  /**
   * The entity with one value for each of the index's properties; strongly consistent, and safe to
   * repeat.
   */
  public Optional<Entity> find(Object... values) {
    return store.list(query(values).limit(1)).stream().findFirst();
  }

  /**
   * The same inside a transaction, which then conflicts with any write that takes or releases the
   * values. It takes two keys. It does not find values that this transaction has only just given.
   */
  public Optional<Entity> findIn(Transaction tx, Object... values) {
    Query query = query(values);
    Map<String, ValueType> types = new HashMap<>(built(query).types());
    types.putAll(store.schema().types(index.kind()));
    List<@Nullable Object> typed =
        query.filters().stream().map(filter -> asStored(filter, types)).toList();
    return tx.system()
        .get(Claims.key(index, namespace, typed))
        .map(Claims::holder)
        .flatMap(tx::get)
        .filter(store.admin().toolkit().matcher(query));
  }

  /**
   * The index as the catalog holds it, perhaps with types that newer code gave it. Until its build
   * ends it lacks claims. Planning tells without a read, unless another index serves.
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
