package dev.kindred;

import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one transaction runs. Immutable. */
public final class TransactionOptions {
  private static final TransactionOptions DEFAULTS =
      new TransactionOptions(Integer.MAX_VALUE, null, null, false, null);

  private final int maxAttempts;
  private final @Nullable String idempotencyKey;

  private final @Nullable String scope;
  private final boolean scopedToStore;
  private final @Nullable Duration receiptLifetime;

  private TransactionOptions(
      int maxAttempts,
      @Nullable String idempotencyKey,
      @Nullable String scope,
      boolean scopedToStore,
      @Nullable Duration receiptLifetime) {
    this.receiptLifetime = receiptLifetime;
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
    return new TransactionOptions(attempts, idempotencyKey, scope, scopedToStore, receiptLifetime);
  }

  /**
   * Commits at most once for this key, over all calls and processes, by storing a receipt in the
   * same commit. A later call skips the body and returns the first result, which must therefore be
   * null or of a class in {@link ValueType}.
   */
  public TransactionOptions idempotencyKey(String key) {
    Text.checkName("idempotency key", key);
    return new TransactionOptions(maxAttempts, key, scope, scopedToStore, receiptLifetime);
  }

  /**
   * Makes the idempotency key one of a namespace, so that other namespaces may use the same text. A
   * {@linkplain Store#inNamespace tenant view} does so by itself. A transaction whose key has no
   * scope may write only in the default namespace.
   */
  public TransactionOptions scopedTo(String namespace) {
    return new TransactionOptions(
        maxAttempts, idempotencyKey, Text.checkNamespace(namespace), false, receiptLifetime);
  }

  /**
   * Makes the idempotency key one of the whole store, which is also the scope of the default
   * namespace. No two tenants may then use the same text.
   */
  public TransactionOptions scopedToStore() {
    return new TransactionOptions(maxAttempts, idempotencyKey, null, true, receiptLifetime);
  }

  /**
   * Lets the receipt of the idempotency key expire so long after the commit, by {@link
   * Store#clock()}. The key then applies anew, and the receipt is deleted in the background. By
   * default it stays until {@link Admin#deleteReceipts} removes it.
   *
   * @param lifetime from a minute to a hundred years; longer than any caller may repeat the call
   */
  public TransactionOptions receiptLifetime(Duration lifetime) {
    if (lifetime.toMinutes() < 1 || lifetime.toDays() > 36_525) {
      throw new InvalidInputException(
          "A receipt's lifetime must lie between a minute and a hundred years, not " + lifetime);
    }
    return new TransactionOptions(maxAttempts, idempotencyKey, scope, scopedToStore, lifetime);
  }

  public Optional<Duration> receiptLifetime() {
    return Optional.ofNullable(receiptLifetime);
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
