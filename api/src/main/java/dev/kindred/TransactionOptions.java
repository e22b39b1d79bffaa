package dev.kindred;

import dev.kindred.spi.support.Copyable;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How one transaction runs. Immutable. */
public final class TransactionOptions {
  private static final TransactionOptions DEFAULTS = new TransactionOptions(new State());

  private static final class State extends Copyable<State> {
    int maxAttempts = Integer.MAX_VALUE;
    @Nullable String idempotencyKey;
    @Nullable String scope;
    boolean scopedToStore;
    @Nullable Duration receiptLifetime;
  }

  private final State state;

  private TransactionOptions(State state) {
    this.state = state;
  }

  private TransactionOptions with(Consumer<State> change) {
    return new TransactionOptions(state.with(change));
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
    return with(copy -> copy.maxAttempts = attempts);
  }

  /**
   * Makes the transaction commit at most once for this key, over all calls and processes. A receipt
   * with the body's result is stored in the same commit. A later call finds the receipt, skips the
   * body and returns that result.
   *
   * <pre>{@code
   * TransactionOptions once = TransactionOptions.defaults().idempotencyKey(requestId);
   * Key order = store.transactAndGet(once, tx -> tx.put(newOrder)); // safe to repeat
   * }</pre>
   *
   * <p>The result must be null, of a class in {@link ValueType}, a record, an object with an {@link
   * Id}, or a list of those.
   */
  public TransactionOptions idempotencyKey(String key) {
    Text.checkName("idempotency key", key);
    return with(copy -> copy.idempotencyKey = key);
  }

  /**
   * Confines the idempotency key to one namespace, so that other namespaces may use the same text.
   * A {@linkplain Store#inNamespace tenant view} does so by itself. A transaction whose key has no
   * scope may write only in the default namespace.
   */
  public TransactionOptions scopedTo(String namespace) {
    return scoped(Text.checkNamespace(namespace));
  }

  /**
   * Makes the idempotency key count for the whole store, whichever namespaces the transaction
   * writes in. No two tenants may then use the same text. Keys of the default namespace have this
   * scope too.
   */
  public TransactionOptions scopedToStore() {
    return scoped(null);
  }

  private TransactionOptions scoped(@Nullable String namespace) {
    return with(
        copy -> {
          copy.scope = namespace;
          copy.scopedToStore = namespace == null;
        });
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
    return with(copy -> copy.receiptLifetime = lifetime);
  }

  public Optional<Duration> receiptLifetime() {
    return Optional.ofNullable(state.receiptLifetime);
  }

  /** The namespace given to {@link #scopedTo}. */
  public Optional<String> scope() {
    return Optional.ofNullable(state.scope);
  }

  public boolean isScopedToStore() {
    return state.scopedToStore;
  }

  /** The most runs of the body. */
  public int maxAttempts() {
    return state.maxAttempts;
  }

  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(state.idempotencyKey);
  }
}
