package dev.kindred;

import dev.kindred.spi.bulk.Toolkit;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * Changes and inspects a store's schema while it is in use. Thread-safe.
 *
 * <p>No change is atomic, but each is safe beside other readers and writers, whatever schema they
 * were opened with, and safe to repeat: after a crash, an error or a cancellation, call it again to
 * resume. On a remote backend a change first waits until every process has seen it; see {@link
 * StoreOptions#catalogLease(Duration, Duration)}.
 *
 * <p>The methods that inspect write nothing and are safe to repeat. Those on the catalog read it at
 * one instant, strongly consistent; those on entities are as consistent as {@link Store#list}.
 */
public interface Admin {
  /**
   * As {@link Store#applySchema()}, with progress, rate control and cancellation. If another
   * process is building the same indexes, this waits for it, and takes over if it dies.
   *
   * @throws IndexNotReadyException if an entity cannot be indexed; the message names it
   */
  void applySchema(BulkOptions options);

  /**
   * Marks indexes ready without reading any entity, on a backend that keeps indexes itself
   * (Datastore). You vouch that the native indexes exist, and that no entity holds one of their
   * properties unindexed.
   *
   * @throws InvalidInputException on any other backend, where the entries must be built
   */
  void adopt(Declaration indexes);

  /**
   * Removes indexes with their entries, tallies, guarded groups, shared kinds, and feeds with their
   * undelivered changes, from the catalog. Queries that need them fail from then on. Dropping an
   * expiry first deletes what has expired. What the catalog does not hold is ignored.
   */
  default void drop(Declaration declaration) {
    drop(declaration, BulkOptions.defaults());
  }

  /** As {@link #drop(Declaration)}, with progress and cancellation. */
  void drop(Declaration declaration, BulkOptions options);

  /**
   * Checks every indexed kind and every tally against the entities, and repairs what is wrong. The
   * result has these counts:
   *
   * <ul>
   *   <li>{@code rewritten}: entities whose index entries were missing or out of date
   *   <li>{@code swept}: leftover items that belonged to no entity, and were removed
   *   <li>{@code recounted}: tallies that were wrong, and were built again
   *   <li>{@code unchecked}: records of tallies that changed during the check, without a snapshot
   * </ul>
   *
   * @throws ConflictException if another process is scrubbing
   */
  BulkResult scrub(BulkOptions options);

  /**
   * Brings a store that the first release created up to the newest formats. Run it once every
   * process runs a later release: from then on, those of the first are refused. It waits until none
   * of them can still write, and then adds the records that they did not write. A new store needs
   * no upgrade.
   */
  default void upgrade() {
    upgrade(BulkOptions.defaults());
  }

  /** As {@link #upgrade()}, with progress and cancellation. */
  void upgrade(BulkOptions options);

  /** Every index in the catalog now, in the order added. */
  Map<Index, IndexState> status();

  /** How the catalog now differs from {@link Store#schema()}. */
  SchemaDiff diff();

  /** What the catalog holds now, but for what is being dropped. */
  Schema storedSchema();

  /** The last checkpoint of each build, scrub and job that is running or stopped early, by name. */
  SortedMap<String, Progress> unfinishedWork();

  /** The namespaces that hold an entity. Kindred's own is listed only on {@link Store#system()}. */
  SortedSet<String> namespaces();

  /** The kinds that hold an entity in a namespace; the default one is the empty string. */
  SortedSet<String> kinds(String namespace);

  /**
   * The properties of a query's results, with the types found. Those of embedded entities appear as
   * dotted paths, and a list adds the types of its elements. It reads every result, so give the
   * query a limit to sample a large kind.
   */
  SortedMap<String, Set<ValueType>> properties(Query query);

  /**
   * Deletes the receipts of transactions that committed more than so long ago by {@link
   * Store#clock()}, and counts them as {@code deleted}. Their idempotency keys then apply anew. A
   * tenant view deletes only that tenant's.
   */
  BulkResult deleteReceipts(Duration age, BulkOptions options);

  /**
   * Deletes the entities and receipts that have {@linkplain Schema#expiring expired}, in every
   * namespace that this view reaches, and counts them as {@code deleted}. It reads the expiring
   * kinds whole, and only frees space.
   *
   * @throws ConflictException if another process is deleting them
   */
  BulkResult deleteExpired(BulkOptions options);

  /**
   * For extensions and tools: access to ranges, snapshots and the catalog, which applications do
   * not need.
   */
  Toolkit toolkit();
}
