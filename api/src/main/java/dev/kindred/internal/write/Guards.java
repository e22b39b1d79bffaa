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
final class Guards {
  private Guards() {}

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

  /** The mutations, with a fresh nonce in the guard of each key written. */
  static List<Mutation> renewed(List<Mutation> mutations, Catalog catalog) {
    if (catalog.guarded().isEmpty()) {
      return mutations;
    }
    Map<Key, Mutation> all = new LinkedHashMap<>();
    mutations.forEach(mutation -> all.put(mutation.key(), mutation));
    for (Mutation mutation : mutations) {
      Key guard = !mutation.writes() ? null : of(mutation.key(), catalog);
      Mutation known = guard == null ? null : all.get(guard);
      if (guard != null && (known == null || !known.writes())) {
        Entity nonce =
            Entity.builder(guard).setUnindexed("nonce", UUID.randomUUID().toString()).build();
        all.put(guard, catalog.put(nonce).expecting(known == null ? null : known.expected()));
      }
    }
    return List.copyOf(all.values());
  }
}
