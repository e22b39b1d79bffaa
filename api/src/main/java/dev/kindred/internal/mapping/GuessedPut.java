package dev.kindred.internal.mapping;

import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.MappingException;
import dev.kindred.StoreException;
import dev.kindred.internal.core.Engine;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.Seen.State;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A put that depends on the stored entity, tried without first reading that. It writes under the
 * version that was last {@link Seen}; or, for a key that was not, under "absent" with the read
 * beside it, so that a wrong guess costs no further round trip.
 */
record GuessedPut(Supplier<Engine> stages, Draft<?> draft, MappedKind kind) {

  /** False if nothing was written, and a transaction has to find out why. */
  boolean apply(@Nullable State seen) {
    if (Seen.WRITTEN.equals(seen) || (seen == null && draft.isRevised())) {
      return false;
    } else if (seen != null) {
      return writeOver(seen);
    } else if (!kind.expectsNewKeys()) {
      State read = read();
      kind.met(read.entity() == null);
      return writeOver(read);
    }
    AtomicBoolean inserted = new AtomicBoolean();
    AtomicReference<State> read = new AtomicReference<>();
    Runnable write = () -> inserted.set(writeOver(State.of(null)));
    Runnable beside =
        () -> {
          try {
            read.set(read());
          } catch (StoreException ignored) {
            // The write may have been applied, and must not be reported as failed.
          }
        };
    Scope scope = stages.get().scope();
    scope.threads().parallel().forEach(List.of(write, beside), Runnable::run);
    kind.met(inserted.get());
    return inserted.get() || (read.get() != null && writeOver(read.get()));
  }

  private State read() {
    return State.of(stages.get().getVersioned(draft.key()).orElse(null));
  }

  private boolean writeOver(State state) {
    Entity entity;
    try {
      entity = draft.over(state.entity());
    } catch (ConflictException | MappingException perhapsOutOfDate) {
      return false;
    }
    try {
      stages.get().putIfUnchanged(entity, state.version());
      return true;
    } catch (ConflictException | InvalidInputException perhapsOutOfDate) {
      return false;
    }
  }
}
