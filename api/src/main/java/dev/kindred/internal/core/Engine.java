package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Store;
import dev.kindred.Versioned;
import dev.kindred.spi.Consistency;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A view of a store, with what repositories and asynchronous calls need beyond its verbs. */
public interface Engine extends Store {
  /** The parts of the store, as this view sees them. */
  Scope scope();

  /** As {@link #get}, with the version. */
  @Nullable Versioned<Entity> lookup(Key key, Consistency consistency);

  /** As {@link #getAll}, with the versions. */
  Map<Key, Versioned<Entity>> lookupAll(Collection<Key> keys, Consistency consistency);

  /** As {@link #patch(Patch)}. A check, if given, sees the patched entity and may refuse it. */
  boolean patch(Patch patch, @Nullable Consumer<Entity> check);

  /**
   * For one user's call that makes several calls on the store. Each view from the supplier has what
   * is left of the timeout.
   */
  Supplier<Engine> stages();

  /** Runs blocking work on one of the store's threads. */
  <T extends @Nullable Object> CompletableFuture<T> submit(Function<Engine, T> work);

  /** As {@link #submit}, for work without a result. */
  default CompletableFuture<@Nullable Void> submitVoid(Consumer<Engine> work) {
    return this.<@Nullable Void>submit(
        engine -> {
          work.accept(engine);
          return null;
        });
  }

  /** Reads one key without blocking, and applies a function to the answer. */
  <T> CompletableFuture<T> lookupAsync(
      Supplier<Key> key, Consistency consistency, Function<Optional<Versioned<Entity>>, T> finish);
}
