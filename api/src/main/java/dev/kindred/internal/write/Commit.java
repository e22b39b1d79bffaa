package dev.kindred.internal.write;

import dev.kindred.CommitUnknownException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.StoreException;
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
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends one atomic commit until it has an answer, resending only where that is safe. */
final class Commit {
  /** How a commit ended, if not by an exception. */
  enum Result {
    APPLIED,
    CONFLICT,
    /** A resend met a conflict, which may be with the first send. */
    CONFLICT_AFTER_LOST_REPLY
  }

  private Commit() {}

  /**
   * Commits what {@code plan} gives for the current catalog, with its guards.
   *
   * @param resendable whether the commit, once applied, is sure to fail its own checks or be
   *     harmless
   * @throws CommitUnknownException if a reply was lost and nothing settled the outcome
   */
  static Result send(
      Scope scope, Function<Catalog, List<Mutation>> plan, BooleanSupplier resendable, Call call) {
    CommitUnknownException unknown = null;
    Backoff backoff = null;
    try {
      while (true) {
        CatalogLease.Held held = scope.lease().current(call);
        List<Mutation> mutations = Guards.renewed(plan.apply(held.catalog()), held.catalog());
        checkLimits(mutations);
        if (call.expired()) {
          throw Backoff.timedOut(null);
        }
        Outcome outcome = scope.backend().commit(mutations, held.catalog(), held.bound(call));
        switch (outcome.status()) {
          case APPLIED, UNCHANGED -> {
            return Result.APPLIED;
          }
          case CONFLICT -> {
            return unknown == null ? Result.CONFLICT : Result.CONFLICT_AFTER_LOST_REPLY;
          }
          case REFUSED -> throw outcome.refusal();
          case UNKNOWN -> {
            Key written = firstWritten(mutations);
            unknown = written == null ? null : new CommitUnknownException(written, outcome.cause());
            if (unknown != null && !resendable.getAsBoolean()) {
              throw unknown;
            }
          }
          case NOT_APPLIED -> {
            if (scope.lease().hasNewer(held, outcome, call)) {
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

  static @Nullable Key firstWritten(List<Mutation> mutations) {
    return mutations.stream()
        .filter(Mutation::writes)
        .map(Mutation::key)
        .min(Comparator.comparing(SystemKeys::isSystem))
        .orElse(null);
  }

  private static void checkLimits(List<Mutation> mutations) {
    long bytes = 0;
    int entries = 0;
    for (int i = 0; i < mutations.size(); i++) {
      Mutation mutation = mutations.get(i);
      bytes += mutation instanceof Mutation.Put ? mutation.bytes() : 0;
      entries += mutation.entries().size();
      checkLimits(mutation.key(), i + 1, bytes, entries);
    }
  }

  /** Refuses a commit that has grown past the limit on keys. */
  static void checkKeys(List<Mutation> mutations) {
    checkLimits(mutations.get(0).key(), mutations.size(), 0, 0);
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
