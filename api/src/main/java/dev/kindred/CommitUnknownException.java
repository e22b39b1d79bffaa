package dev.kindred;

import org.jspecify.annotations.Nullable;

/**
 * A write was sent, and its reply was lost. It may have been applied, may be shortly after, or may
 * never be; it is not applied twice. Read before you write again, or use an {@linkplain
 * TransactionOptions#idempotencyKey(String) idempotency key}.
 */
public final class CommitUnknownException extends StoreException {
  private static final long serialVersionUID = 1;

  public CommitUnknownException(Key key, @Nullable Throwable cause) {
    super(
        "The write of "
            + key
            + " may or may not have been applied. Read before you write again; a"
            + " transaction with an idempotency key is safe to call again as it is.",
        cause);
  }
}
