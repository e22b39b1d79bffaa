package dev.kindred;

import dev.kindred.spi.support.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one transaction runs. Immutable. */
public final class TransactionOptions {
  private static final TransactionOptions DEFAULTS =
      new TransactionOptions(Integer.MAX_VALUE, null);

  private final int maxAttempts;
  private final @Nullable String idempotencyKey;

  private TransactionOptions(int maxAttempts, @Nullable String idempotencyKey) {
    this.maxAttempts = maxAttempts;
    this.idempotencyKey = idempotencyKey;
  }

  /** No idempotency key, and as many attempts as fit before the deadline. */
  public static TransactionOptions defaults() {
    return DEFAULTS;
  }

  /** Runs the body at most this often. The last conflict is raised at once, with no backoff. */
  public TransactionOptions maxAttempts(int attempts) {
    if (attempts < 1) {
      throw new InvalidInputException("A transaction needs at least 1 attempt, not " + attempts);
    }
    return new TransactionOptions(attempts, idempotencyKey);
  }

  /**
   * Commits at most once for this key, over all calls and processes, by storing a receipt in the
   * same commit. A later call skips the body and returns the first result, which must therefore be
   * null or of a class in {@link ValueType}.
   */
  public TransactionOptions idempotencyKey(String key) {
    Text.checkName("idempotency key", key);
    return new TransactionOptions(maxAttempts, key);
  }

  /** The most runs of the body. */
  public int maxAttempts() {
    return maxAttempts;
  }

  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(idempotencyKey);
  }
}
