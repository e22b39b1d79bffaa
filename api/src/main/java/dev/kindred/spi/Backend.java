package dev.kindred.spi;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/**
 * Storage under a {@link Store}. A backend translates and classifies errors; validation, planning,
 * retries and batching are done above it. Implementations are thread-safe.
 *
 * <p>A read that may succeed later throws {@link UnavailableException}, and is retried; any other
 * failure is a {@link StoreException} with the native cause. A write reports an {@link Outcome}. No
 * method may outlast its {@link Call}, or send again a write that may have landed unless the server
 * itself recognises the repeat. Keys are complete, and distinct within a call.
 */
public interface Backend extends AutoCloseable {
  /** Opens the backend that a {@link BackendProvider} on the class path offers for the URL. */
  static Backend open(String url) {
    StoreUrl parsed = StoreUrl.parse(url);
    Set<String> known = new TreeSet<>();
    for (BackendProvider provider : ServiceLoader.load(BackendProvider.class)) {
      if (provider.scheme().equals(parsed.scheme())) {
        return provider.open(parsed);
      }
      known.add(provider.scheme());
    }
    throw new InvalidInputException(
        "No backend takes the URL scheme "
            + parsed.scheme()
            + "; those on the class path take "
            + known
            + ". Check the spelling, or add the backend's kindred-backend-* artifact.");
  }

  /** How to drive this backend. It never changes. */
  Traits traits();

  /** Creates whatever storage is missing for the schema. Safe to repeat, also concurrently. */
  void prepare(Schema schema, Call call);

  /** Reads at most {@link Traits#lookupKeys()} keys. The result need not be a snapshot. */
  Lookup lookup(List<Key> keys, Consistency consistency, Call call);

  /**
   * Applies all mutations or none, serializably: every expected version must hold at one instant,
   * even when there are only checks. There are at most {@link Traits#commitKeys()}, with at most 3
   * MB and 10,000 entries.
   */
  Outcome commit(List<Mutation> mutations, Catalog catalog, Call call);

  /**
   * Applies puts and deletes, each atomically and under its own expected version, and returns one
   * outcome for each, in order. The batch is within the {@link Traits}.
   */
  default List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return mutations.stream().map(mutation -> commit(List.of(mutation), catalog, call)).toList();
  }

  /**
   * Returns a row for each entry in the scan's range, in the order of their positions, until the
   * scan {@linkplain Scan#isFull is full}. It sees every write acknowledged before it, unless the
   * index is eventual.
   */
  ScanResult scan(Scan scan, Call call);

  /** The number of distinct entities in the range, if the backend can tell without reading them. */
  default OptionalLong count(Scan scan, Call call) {
    return OptionalLong.empty();
  }

  /** Every kind that holds an entity, the reserved namespace included. It may name emptied ones. */
  Set<KindName> kinds(Call call);

  /** Ascending keys that cut a kind into about so many parts, or none if it has no native way. */
  default List<Key> split(KindName kind, int parts, Call call) {
    return List.of();
  }

  /** Keeps the server's own id generator, which other clients may use, from handing these out. */
  default void reserveIds(List<Key> keys, Call call) {}

  /**
   * Makes the stored index entries of each entity exactly those of its mutation, under the expected
   * version. The mutations are puts of entities as they were read, their marks aside, within the
   * write {@link Traits}. A backend that finds nothing to change may skip the write and answer
   * {@link Outcome#unchanged()}.
   */
  default List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return write(mutations, catalog, call);
  }

  /**
   * As {@link #reindex}, where each entity is exactly as it was read, and only its entries in the
   * given indexes can be missing. So a backend may add those and look at nothing else. It may
   * answer {@link Outcome#unchanged()} in place of a conflict.
   */
  default List<Outcome> fill(
      List<Mutation> mutations, List<Index> indexes, Catalog catalog, Call call) {
    return reindex(mutations, catalog, call);
  }

  /**
   * A view on which lookups, scans, counts and kinds all see the store as it is now; empty if the
   * backend cannot give one. Nothing is written through it, and closing it leaves this backend
   * open. Once the server no longer keeps that state, its reads throw a {@link StoreException} that
   * says so.
   */
  default Optional<Backend> snapshot(Call call) {
    return Optional.empty();
  }

  /** Removes the entries of an index that nobody writes any more. Safe to repeat. */
  void dropIndex(Index index, Call call);

  /**
   * Removes what no live entity owns, such as the entries left by a writer that crashed, and
   * returns how many items that was. Safe beside running and stalled writers. An upgrade calls it
   * too, once older writers are shut out, to complete whatever they did not keep up.
   */
  default long sweep(Catalog catalog, Call call) {
    return 0;
  }

  /** Releases what this backend opened itself. A client that it was given stays open. */
  @Override
  void close();
}
