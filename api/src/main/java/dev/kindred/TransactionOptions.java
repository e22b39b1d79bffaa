package dev.kindred;

import dev.kindred.spi.support.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one transaction runs. Immutable. */
public final class TransactionOptions {
  private static final TransactionOptions DEFAULTS =
      new TransactionOptions(Integer.MAX_VALUE, null, null, false);

  private final int maxAttempts;
  private final @Nullable String idempotencyKey;

  private final @Nullable String scope;
  private final boolean scopedToStore;

  private TransactionOptions(
      int maxAttempts,
      @Nullable String idempotencyKey,
      @Nullable String scope,
      boolean scopedToStore) {
    this.scope = scope;
    this.scopedToStore = scopedToStore;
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
    return new TransactionOptions(attempts, idempotencyKey, scope, scopedToStore);
  }

  /**
   * Commits at most once for this key, over all calls and processes, by storing a receipt in the
   * same commit. A later call skips the body and returns the first result, which must therefore be
   * null or of a class in {@link ValueType}.
   */
  public TransactionOptions idempotencyKey(String key) {
    Text.checkName("idempotency key", key);
    return new TransactionOptions(maxAttempts, key, scope, scopedToStore);
  }

  /**
   * Makes the idempotency key one of a namespace, so that other namespaces may use the same text. A
   * {@linkplain Store#inNamespace tenant view} does so by itself. A transaction whose key has no
   * scope may write only in the default namespace.
   */
  public TransactionOptions scopedTo(String namespace) {
    return new TransactionOptions(
        maxAttempts, idempotencyKey, Text.checkNamespace(namespace), false);
  }

  /**
   * Makes the idempotency key one of the whole store, which is also the scope of the default
   * namespace. No two tenants may then use the same text.
   */
  public TransactionOptions scopedToStore() {
    return new TransactionOptions(maxAttempts, idempotencyKey, null, true);
  }

  /** The namespace given to {@link #scopedTo}. */
  public Optional<String> scope() {
    return Optional.ofNullable(scope);
  }

  public boolean isScopedToStore() {
    return scopedToStore;
  }

  /** The most runs of the body. */
  public int maxAttempts() {
    return maxAttempts;
  }

  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(idempotencyKey);
  }
}
