package dev.kindred.cache;

import dev.kindred.Key;
import dev.kindred.spi.Call;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Keeps bytes by key. A miss may come with a lease, which any lock or unlock of the key cancels. A
 * fill needs its lease, and none is given while the key is locked. Thread-safe.
 */
interface Tier {
  /**
   * The answer to a read.
   *
   * @param fill takes values for leased keys, loaded after the read; it never fails
   */
  record Probe(Map<Key, byte[]> hits, Set<Key> leased, Consumer<Map<Key, byte[]>> fill) {
    static final Probe BYPASS = new Probe(Map.of(), Set.of(), values -> {});
  }

  /** What a locked write did to the store. */
  enum Effect {
    NONE,
    WRITTEN,
    /** It may have been written, or may still be. */
    UNKNOWN
  }

  /**
   * The permission for one write.
   *
   * @param call the call, with a deadline no later than the lock's end
   * @param release ends the write. If it throws, the write must not be acknowledged.
   */
  record Lock(Call call, Consumer<Effect> release) {}

  /** Never fails: a tier that is in trouble has no hits. */
  Probe read(List<Key> keys, Call call);

  /** Whether writes of a kind need a lock. */
  boolean guards(String kind);

  /** If it throws, the write must not be sent. */
  Lock lock(List<Key> keys, Call call);

  /** Once it returns, nothing loaded before the call is served. */
  void clear(Call call);

  /** Called once the store's storage exists. */
  default void prepare(Set<String> cachedKinds, Call call) {}

  /** Forgets everything, and lets processes without a cache write the kinds again. */
  default void release(Set<String> kinds, Call call) {
    clear(call);
  }

  void close();
}
