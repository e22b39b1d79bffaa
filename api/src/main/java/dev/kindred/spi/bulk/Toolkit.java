package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.OpenTransaction;
import dev.kindred.spi.support.Parallel;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What extensions and tools need of a store beyond its verbs; see {@link
 * dev.kindred.Admin#toolkit()}. Calls have the timeout and the meter of the view that it came from,
 * and are retried. Thread-safe.
 */
public interface Toolkit {
  /** Those of the backend, which also give the default pace of bulk work. */
  Traits traits();

  /** The options that the store was opened with. */
  StoreOptions options();

  /** Parallel work on the store's threads. */
  Parallel parallel();

  /**
   * Tells the watcher of each record of the reserved namespace that this open store puts from now
   * on, until the result is run. A tenant's view tells only of that tenant's records. The watcher
   * is called on the writer's thread, and must neither block nor throw.
   */
  Runnable watch(Consumer<Entity> watcher);

  /** Creates the backend's missing tables, and leaves the catalog alone. */
  void prepare();

  /**
   * The stored catalog now; its revision is 0 if there is none. {@link Catalog#put} validates an
   * entity.
   */
  Catalog catalog();

  /**
   * Tests whether an entity is a result of the query, its limit and offset aside. The query is
   * planned now, and fails as it would when run.
   */
  Predicate<Entity> matcher(Query query);

  /**
   * Keeps the server's own id generator, which other clients may use, off those of the keys that
   * have an id.
   */
  void reserveIds(Collection<Key> keys);

  /**
   * Every kind that holds an entity, the reserved namespace included. It may name emptied ones, and
   * read a whole table.
   */
  List<KindName> kinds();

  /**
   * Whole kinds in key order; see {@link RangeSource#listing}. A tenant's view reads only its own
   * namespace and the reserved one, and refuses any other.
   */
  RangeSource ranges(Supplier<List<KindName>> kinds, boolean keysOnly);

  /** This toolkit, whose {@link #ranges} also give expired entities that are still stored. */
  Toolkit withExpired();

  /** The checkpoints of the store's bulk work. */
  Checkpoints checkpoints();

  /**
   * A store that reads everything as it is now, if the backend has snapshots. That of a tenant's
   * view is a view of the same tenant. Close it after use.
   */
  Optional<Store> snapshot();

  /** Begins a transaction on this thread, for a framework that cannot pass a body. */
  OpenTransaction begin();
}
