package dev.kindred.internal.write;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The guards that keep phantoms out of the ancestor queries of transactions. */
final class Guards implements Rider {

  /** The guard that a write of the key must renew, or null if its group is not guarded. */
  static @Nullable Key of(Key key, Catalog catalog) {
    Map<String, Catalog.State> guarded = catalog.guarded();
    if (guarded.isEmpty() || SystemKeys.isSystem(key) || catalog.shared().contains(key.kind())) {
      return null;
    }
    return guarded.containsKey(key.kind()) || guarded.containsKey(key.root().kind())
        ? SystemKeys.guard(key.root(), key.kind())
        : null;
  }

  /** Whether every writer renews the guards of a kind under a root. */
  static boolean ready(String kind, Key root, Catalog catalog) {
    return catalog.guarded().get(kind) == Catalog.State.READY
        || catalog.guarded().get(root.kind()) == Catalog.State.READY;
  }

  @Override
  public boolean rides(Key key, Catalog catalog) {
    return of(key, catalog) != null;
  }

  /** Puts a fresh nonce in the guard of each key written, under the version that a query read. */
  @Override
  public void add(List<Mutation> writes, CommitPlan plan) {
    // A guard's name is a hash, so it says whose it is: a wipe of that namespace deletes it.
    Map<Key, String> namespaces = new LinkedHashMap<>();
    writes.forEach(write -> namespaces.put(of(write.key(), plan.catalog), write.key().namespace()));
    namespaces.forEach(
        (guard, namespace) ->
            plan.putAsRead(
                Entity.builder(guard)
                    .setUnindexed("nonce", UUID.randomUUID().toString())
                    .setUnindexed("namespace", namespace)
                    .build()));
  }
}
