package dev.kindred.internal.store;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Reads;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads by key outside a transaction. */
final class Gets {
  private Gets() {}

  static @Nullable Versioned<Entity> one(Scope scope, Key key, Consistency consistency) {
    Key meant = scope.admit(key.requireComplete());
    return Reads.lookup(scope.backend(), List.of(meant), consistency, scope.lookupCall())
        .get(meant);
  }

  /** Reads any number of keys in parallel, and gives what was found in their order. */
  static <T> Map<Key, T> all(
      Scope scope,
      Collection<Key> keys,
      Consistency consistency,
      Function<Versioned<Entity>, T> result) {
    List<Key> distinct =
        keys.stream().map(key -> scope.admit(key.requireComplete())).distinct().toList();
    Traits traits = scope.backend().traits();
    List<List<Key>> parts = Parts.of(distinct, traits.lookupKeys());
    Supplier<Call> steps = scope.steps();
    Map<Key, Versioned<Entity>> found = new ConcurrentHashMap<>(distinct.size());
    scope
        .threads()
        .parallel()
        .forEach(
            parts,
            traits.parallelism(),
            part -> found.putAll(Reads.lookup(scope.backend(), part, consistency, steps.get())));
    Map<Key, T> ordered = new LinkedHashMap<>();
    for (Key key : keys) {
      Versioned<Entity> entity = found.get(scope.admit(key));
      if (entity != null) {
        ordered.put(key, result.apply(entity));
      }
    }
    return Collections.unmodifiableMap(ordered);
  }
}
