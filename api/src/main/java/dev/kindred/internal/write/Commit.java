package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.internal.core.CatalogLease;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Text;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends one atomic commit until it has an answer, resending only where that is safe. */
final class Commit {
  /** How a commit ended, if not by an exception. */
  enum Result {
    APPLIED,
    CONFLICT,
    /** A resend met a conflict, which may be with the first send. */
    CONFLICT_AFTER_LOST_REPLY,
    /** The backend left a patch to the Store, and wrote nothing. */
    DECLINED
  }

  /** An error names a user's key, if there is one, rather than a record of the library's. */
  static final Comparator<Key> USERS_FIRST = Comparator.comparing(SystemKeys::isSystem);

  /** What a caller wants committed. */
  interface Source {
    /** The mutations under the catalog of the moment. */
    List<Mutation> mutations(Catalog catalog);

    /** Whether the commit, once applied, is sure to fail its own checks or be harmless. */
    default boolean resendable() {
      return false;
    }

    /** The {@link Receipt} to store, if any. The mutations have a check of its key. */
    default @Nullable Entity receipt() {
      return null;
    }

    /** An entity that the caller has read, under the version that it expects; else null. */
    default @Nullable Versioned<Entity> known(Key key) {
      return null;
    }
  }

  private final Scope scope;
  private final Source source;
  private final Call call;

  /** What was last sent. */
  private List<Mutation> sent = List.of();

  /** See {@link CommitPlan#careful}. */
  private boolean careful;

  private Commit(Scope scope, Source source, Call call) {
    this.scope = scope;
    this.source = source;
    this.call = call;
  }

  /**
   * Commits what the source gives for the current catalog, with all that rides with it.
   *
   * @throws CommitUnknownException if a reply was lost and nothing resolved the outcome
   */
  static Result send(Scope scope, Source source, Call call) {
    return new Commit(scope, source, call).run();
  }

  /** Whether the versions all hold at one instant. */
  static boolean holds(Scope scope, List<Mutation> checks, Call call) {
    return checks.isEmpty() || send(scope, catalog -> checks, call) == Result.APPLIED;
  }

  /** Tells the reclaimer of what was put, and the store's watchers of the library's records. */
  static void announce(Scope scope, List<Mutation> applied) {
    for (Mutation mutation : applied) {
      if (mutation instanceof Mutation.Put put) {
        scope.reclaimer().stored(put.entity(), scope);
        if (SystemKeys.isSystem(put.key())) {
          scope.watchers().forEach(watcher -> watcher.accept(put.entity()));
        }
      }
    }
  }

  /** A check for each expected version. */
  static List<Mutation> checksOf(List<Mutation> mutations) {
    return mutations.stream()
        .filter(mutation -> mutation.expected() != null)
        .map(mutation -> Mutation.check(mutation.key(), requireNonNull(mutation.expected())))
        .toList();
  }

  private Result run() {
    CommitUnknownException unknown = null;
    Backoff backoff = null;
    try {
      while (true) {
        CatalogLease.Held held = scope.lease().current(call);
        boolean guessing = !careful;
        Outcome outcome = planAndSend(held);
        switch (outcome.status()) {
          case APPLIED, UNCHANGED -> {
            announce(scope, sent);
            return Result.APPLIED;
          }
          case CONFLICT -> {
            return unknown == null ? Result.CONFLICT : Result.CONFLICT_AFTER_LOST_REPLY;
          }
          case REFUSED -> {
            // A fenced catalog is held until it is found stale, and may refuse for an index that is
            // gone.
            if (!held.catalog().fenced() || !scope.lease().hasNewer(held, outcome, call)) {
              throw outcome.refusal();
            }
            continue;
          }
          case UNKNOWN -> {
            Key written = firstWritten(sent);
            unknown = written == null ? null : new CommitUnknownException(written, outcome.cause());
            if (unknown != null && !source.resendable()) {
              throw unknown;
            }
          }
          case NOT_APPLIED -> {
            if (outcome.equals(Outcome.declined())) {
              return Result.DECLINED;
            } else if ((guessing && careful) || scope.lease().hasNewer(held, outcome, call)) {
              continue;
            }
          }
        }
        backoff = backoff == null ? new Backoff(call) : backoff;
        backoff.pauseAfter(outcome.cause());
      }
    } catch (StoreException e) {
      throw unknown == null ? e : unknown;
    }
  }

  /**
   * Plans and sends the commit once. A conflict over a rider's record comes back as not applied, to
   * be planned again. So the caller hears only of conflicts over its own versions, on which a
   * transaction reruns its body.
   */
  private Outcome planAndSend(CatalogLease.Held held) {
    List<Mutation> given = source.mutations(held.catalog());
    if (source.receipt() == null
        && given.stream()
            .noneMatch(
                each ->
                    (each.writes() && CommitPlan.hasRiders(each.key(), held.catalog()))
                        || ExpiredVersions.concern(each, scope, held.catalog()))) {
      return send(given, held);
    }
    CommitPlan plan = new CommitPlan(scope, held.catalog(), given, source::known, careful, call);
    boolean guessed;
    try {
      guessed = ExpiredVersions.restate(plan);
      plan.addRiders(source.receipt());
    } catch (CommitPlan.Again e) {
      return Outcome.notApplied(null);
    } catch (CommitPlan.Stale e) {
      return Outcome.conflict();
    } catch (DuplicateValueException e) {
      return holds(scope, checksOf(given), call) ? Outcome.refused(e) : Outcome.conflict();
    }
    Outcome outcome = send(plan.mutations(), held);
    if (outcome.status() == Outcome.Status.CONFLICT
        && (guessed || (plan.hasOwnConditions() && holds(scope, checksOf(given), call)))) {
      careful = true;
      return Outcome.notApplied(null);
    }
    return outcome;
  }

  private Outcome send(List<Mutation> mutations, CatalogLease.Held held) {
    checkLimits(mutations);
    if (call.expired()) {
      throw Backoff.timedOut(null);
    }
    sent = mutations;
    return scope.backend().commit(mutations, held.catalog(), held.bound(call));
  }

  private static @Nullable Key firstWritten(List<Mutation> mutations) {
    return mutations.stream()
        .filter(Mutation::writes)
        .map(Mutation::key)
        .min(USERS_FIRST)
        .orElse(null);
  }

  static void checkLimits(List<Mutation> mutations) {
    long bytes = 0;
    int entries = 0;
    for (int i = 0; i < mutations.size(); i++) {
      Mutation mutation = mutations.get(i);
      bytes += mutation instanceof Mutation.Put ? mutation.bytes() : 0;
      entries += mutation.entries().size();
      checkLimits(mutation.key(), i + 1, bytes, entries);
    }
  }

  /** Refuses the key that brings a transaction to these totals, if they are too high. */
  static void checkLimits(Key key, int keys, long bytes, int entries) {
    if (keys > Limits.TRANSACTION_KEYS) {
      throw exceeded(
          key,
          Limits.TRANSACTION_KEYS,
          "keys read or written, guards, unique values and receipt included");
    } else if (bytes > Limits.TRANSACTION_BYTES) {
      throw exceeded(key, Limits.TRANSACTION_BYTES, "bytes (3 MB)");
    } else if (entries > Limits.TRANSACTION_INDEX_ENTRIES) {
      throw exceeded(key, Limits.TRANSACTION_INDEX_ENTRIES, "index entries");
    }
  }

  private static LimitExceededException exceeded(Key key, int limit, String what) {
    return new LimitExceededException(
        Text.format(
            "%s brings the transaction over the limit of %,d %s. Split it, or use putAll, which has no limit but is not atomic.",
            key, limit, what));
  }
}
