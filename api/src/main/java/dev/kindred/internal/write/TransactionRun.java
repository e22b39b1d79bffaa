package dev.kindred.internal.write;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.UnavailableException;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a transaction's body until one attempt commits. */
public final class TransactionRun<T extends @Nullable Object> {
  private static final long MAX_FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Scope scope;
  private final TransactionOptions options;
  private final Function<Transaction, T> body;
  private final Call call;
  private final @Nullable Receipt receipt;

  /**
   * Set once a commit may have landed unseen. From then on only the receipt can resolve the call.
   */
  private @Nullable CommitUnknownException doubt;

  /** What an attempt that got through returned. */
  private record Done<R extends @Nullable Object>(R value) {}

  public TransactionRun(Scope scope, TransactionOptions options, Function<Transaction, T> body) {
    this(scope, options, scope.call(), body);
  }

  TransactionRun(
      Scope scope, TransactionOptions options, Call call, Function<Transaction, T> body) {
    this.scope = scope;
    this.options = options;
    this.body = body;
    this.call = call;
    this.receipt = Receipt.of(scope, options, call);
  }

  /** See {@link Store#transactAndGet(TransactionOptions, Function)}. */
  public T run() {
    try {
      return retry();
    } catch (UnavailableException | ConflictException e) {
      throw doubt == null ? e : doubt;
    }
  }

  private T retry() {
    Backoff backoff = null;
    boolean allowed = true;
    for (int attempts = 0; ; attempts++) {
      Attempt attempt = new Attempt(attempts + 1, call);
      Entity earlier = receipt == null ? null : receipt.find(attempt);
      if (receipt != null && earlier != null) {
        return receipt.result(earlier, body.getClass().getClassLoader());
      } else if (!allowed) {
        throw new ConflictException(
            "The transaction gave up after "
                + attempts
                + (attempts == 1 ? " attempt" : " attempts")
                + ": other writers kept changing what it read. Nothing was written.");
      } else if (attempts == 0 && scope.options().runsTransactionsTwice()) {
        rehearse();
      }
      long start = System.nanoTime();
      Done<T> done = attempt(attempt);
      if (done != null) {
        return done.value();
      }
      // A rival needs about as long as this attempt took.
      backoff =
          backoff != null
              ? backoff
              : new Backoff(
                  call,
                  Duration.ofNanos(
                      Math.min(2 * (System.nanoTime() - start), MAX_FIRST_PAUSE_NANOS)));
      allowed = attempts + 1 < options.maxAttempts() && backoff.pause();
    }
  }

  private void rehearse() {
    try {
      runBody(new Attempt(1, call));
    } catch (RuntimeException ignored) {
      // The attempt that counts raises it again, unless it came from a side effect.
    }
  }

  private T runBody(Attempt attempt) {
    try {
      T result = scope.runBody(() -> body.apply(new BufferedTransaction(scope, attempt)));
      attempt.checkUse();
      attempt.finishMerges(scope);
      if (receipt != null) {
        attempt.commitWith(receipt.create(attempt, result));
      }
      return result;
    } finally {
      attempt.end();
    }
  }

  /** Returns null if the reads proved stale. */
  private @Nullable Done<T> attempt(Attempt attempt) {
    T result;
    try {
      result = runBody(attempt);
    } catch (UnavailableException e) {
      throw e;
    } catch (Throwable e) {
      if (readsHold(attempt, e)) {
        throw e;
      }
      return null;
    }
    if (attempt.isTrivial()) {
      return new Done<>(result);
    }
    Commit.Result outcome = Commit.send(scope, attempt, call);
    if (outcome == Commit.Result.CONFLICT_AFTER_LOST_REPLY) {
      doubt = attempt.unknownOutcome();
      if (receipt == null) {
        throw doubt;
      }
    }
    return outcome == Commit.Result.APPLIED ? new Done<>(result) : null;
  }

  /** Whether the body threw on a state that really existed, and not on a mix of two. */
  private boolean readsHold(Attempt attempt, Throwable thrown) {
    try {
      return Commit.holds(scope, attempt.checks(), call);
    } catch (StoreException e) {
      e.addSuppressed(thrown);
      throw e;
    }
  }
}
