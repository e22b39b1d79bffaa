package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.StoreException;
import dev.kindred.TransactionOptions;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Backoff;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies patches outside a transaction: in one request where the backend can, and else by reading,
 * changing and writing. Patches that wait for one key share the next commit, so a hot key costs no
 * conflicts within a process. Thread-safe.
 */
public final class Patches {
  /** Larger values are written with their entity, whose size is then checked. */
  private static final int NATIVE_BYTES = 4_096;

  /** One call that waits for its turn. Guarded by the monitor of its key's queue. */
  private static final class Waiter {
    final Patch patch;
    final Consumer<Entity> check;
    boolean sending;
    @Nullable Supplier<Boolean> outcome;

    Waiter(Patch patch, Consumer<Entity> check) {
      this.patch = patch;
      this.check = check;
    }
  }

  /** The calls on one key; those being sent come first. */
  private static final class Queue {
    final List<Waiter> waiters = new ArrayList<>();

    /** How many calls hold this queue. Changed only inside the map's compute. */
    int users;
  }

  private final Map<Key, Queue> queues = new ConcurrentHashMap<>();

  /**
   * See {@link dev.kindred.Store#patch}.
   *
   * @param check if not null, sees the patched entity and may refuse it, so the patch is not native
   */
  public boolean apply(Scope scope, Patch given, @Nullable Consumer<Entity> check) {
    Patch patch = given.withKey(scope.admit(given.key()));
    Call call = scope.call();
    Commit.Result result =
        check == null && scope.backend().traits().patches()
            ? natively(scope, patch, call)
            : Commit.Result.DECLINED;
    return result == Commit.Result.DECLINED
        ? inTurn(scope, new Waiter(patch, check == null ? entity -> {} : check), call)
        : result == Commit.Result.APPLIED;
  }

  private static Commit.Result natively(Scope scope, Patch patch, Call call) {
    try {
      return Commit.send(
          scope,
          catalog -> {
            if (!isPlain(scope, patch, catalog)) {
              throw new CommitPlan.Stale();
            }
            return List.of(new Mutation.Update(patch));
          },
          call);
    } catch (CommitPlan.Stale e) {
      return Commit.Result.DECLINED;
    }
  }

  /** Whether the patch changes something, and nothing depends on the rest of the entity. */
  private static boolean isPlain(Scope scope, Patch patch, Catalog catalog) {

    Stream<Index> declared = scope.schema().indexes(patch.key().kind()).stream();
    if (Mutation.Update.changed(patch).isEmpty()
        || CommitPlan.hasRiders(patch.key(), catalog)
        || Rules.expiry(KindName.of(patch.key()), catalog) != null
        || SearchTokens.areKept(patch.key(), catalog)
        || scope.lease().unappliedRule(patch.key()) != null
        || Stream.concat(declared, catalog.indexes(KindName.of(patch.key())).stream())
            .anyMatch(
                index ->
                    Mutation.Update.touches(patch, index.properties())
                        && !backendKeeps(index, scope, catalog))) {
      return false;
    }
    try {
      return Catalog.EMPTY.put(patch.values().withKey(patch.key())).bytes() <= NATIVE_BYTES;
    } catch (InvalidInputException e) {
      return false; // The error is due only if the entity exists and meets the conditions.
    }
  }

  private static boolean backendKeeps(Index index, Scope scope, Catalog catalog) {
    return scope.backend().traits().patchesEventual()
        && index.isEventual()
        && index.types().isEmpty()
        && catalog.isReady(index);
  }

  private boolean inTurn(Scope scope, Waiter own, Call call) {
    Key key = own.patch.key();
    Queue queue =
        queues.compute(
            key,
            (unused, known) -> {
              Queue held = known == null ? new Queue() : known;
              held.users++;
              return held;
            });
    try {
      List<Waiter> group = await(queue, own, call);
      if (!group.isEmpty()) {
        send(scope, queue, own, group, call);
      }
      return requireNonNull(own.outcome).get();
    } finally {
      queues.computeIfPresent(key, (unused, held) -> --held.users == 0 ? null : held);
    }
  }

  /** Returns those that the caller is to send, or none once another has sent its patch. */
  private static List<Waiter> await(Queue queue, Waiter own, Call call) {
    synchronized (queue) {
      queue.waiters.add(own);
      try {
        while (own.outcome == null && queue.waiters.get(0).sending && !call.expired()) {
          TimeUnit.NANOSECONDS.timedWait(queue, call.remaining().toNanos());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      if (own.outcome != null) {
        return List.of();
      } else if (queue.waiters.get(0).sending) {
        // Its sender may put it back in the queue, so one that is being sent is given an outcome.
        own.outcome = () -> false;
        if (own.sending) {
          throw new CommitUnknownException(own.patch.key(), Backoff.timedOut(null));
        }
        queue.waiters.remove(own);
        throw Backoff.timedOut(null);
      }
      queue.waiters.forEach(waiter -> waiter.sending = true);
      return List.copyOf(queue.waiters);
    }
  }

  /**
   * Sends a group. If it fails with nothing written, the failure is the sender's alone, and the
   * others wait on.
   */
  private static void send(Scope scope, Queue queue, Waiter own, List<Waiter> group, Call call) {
    Map<Waiter, Supplier<Boolean>> outcomes = new HashMap<>();
    List<Waiter> sent = new ArrayList<>();
    try {
      sent.addAll(sharing(scope, own, group, call));
      try {
        outcomes.putAll(commit(scope, sent, call));
      } catch (DuplicateValueException | InvalidInputException e) {
        // The fault may be another's.
        sent.retainAll(List.of(own));
        outcomes.putAll(commit(scope, sent, call));
      }
    } catch (CommitUnknownException e) {
      sent.forEach(waiter -> outcomes.put(waiter, failure(e)));
    } catch (StoreException e) {
      outcomes.put(own, failure(e));
    } catch (RuntimeException | Error e) {
      group.forEach(
          waiter -> outcomes.put(waiter, failure(new CommitUnknownException(own.patch.key(), e))));
      throw e;
    } finally {
      synchronized (queue) {
        for (Waiter waiter : group) {
          waiter.sending = false;
          waiter.outcome = outcomes.getOrDefault(waiter, waiter.outcome);
        }
        queue.waiters.removeIf(waiter -> waiter.outcome != null);
        queue.notifyAll();
      }
    }
  }

  /**
   * Those of a group that can share the sender's commit. A commit checks only the unique values
   * that it ends on, so it takes one patch at most that changes any.
   */
  private static List<Waiter> sharing(Scope scope, Waiter own, List<Waiter> group, Call call) {
    List<String> unique =
        scope.lease().current(call).catalog().uniqueIndexes(KindName.of(own.patch.key())).stream()
            .flatMap(index -> index.properties().stream())
            .toList();
    List<Waiter> claiming =
        group.stream().filter(waiter -> Mutation.Update.touches(waiter.patch, unique)).toList();
    if (claiming.size() < 2) {
      return group;
    }
    Waiter chosen = claiming.contains(own) ? own : claiming.get(0);
    return group.stream().filter(waiter -> waiter == chosen || !claiming.contains(waiter)).toList();
  }

  private static Map<Waiter, Supplier<Boolean>> commit(Scope scope, List<Waiter> group, Call call) {
    return new TransactionRun<>(
            scope,
            TransactionOptions.defaults(),
            call,
            tx -> {
              Map<Waiter, Supplier<Boolean>> outcomes = new HashMap<>();
              for (Waiter waiter : group) {
                try {
                  Optional<Entity> patched =
                      tx.get(waiter.patch.key()).flatMap(waiter.patch::applyTo);
                  patched.ifPresent(waiter.check.andThen(tx::put));
                  outcomes.put(waiter, patched::isPresent);
                } catch (InvalidInputException e) {
                  outcomes.put(waiter, failure(e));
                }
              }
              return outcomes;
            })
        .run();
  }

  private static Supplier<Boolean> failure(StoreException error) {
    return () -> {
      throw error;
    };
  }
}
