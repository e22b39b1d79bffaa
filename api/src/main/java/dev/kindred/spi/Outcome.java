package dev.kindred.spi;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import org.jspecify.annotations.Nullable;

/** What became of a commit, or of one key of a batch write. */
public record Outcome(Status status, @Nullable Throwable cause) {
  private static final Outcome APPLIED = new Outcome(Status.APPLIED, null);
  private static final Outcome UNCHANGED = new Outcome(Status.UNCHANGED, null);
  private static final Outcome CONFLICT = new Outcome(Status.CONFLICT, null);

  private static final Outcome STALE_CATALOG =
      notApplied(new UnavailableException("The store's catalog has changed", null));

  private static final Outcome DECLINED =
      notApplied(new UnavailableException("The backend declined the patch", null));

  /** The answers that a write can get. */
  public enum Status {
    /** Durably written. */
    APPLIED,
    /** Only from {@link Backend#reindex}: the entries were right already. */
    UNCHANGED,
    /** An expected version was found not to hold. Nothing was written. */
    CONFLICT,
    /** Certainly not written, and worth sending again: throttled, aborted, or never sent. */
    NOT_APPLIED,
    /** Certainly not written, and sending it again will not help. */
    REFUSED,
    /** It may have been written, or may still be. */
    UNKNOWN
  }

  public static Outcome applied() {
    return APPLIED;
  }

  public static Outcome unchanged() {
    return UNCHANGED;
  }

  public static Outcome conflict() {
    return CONFLICT;
  }

  public static Outcome notApplied(@Nullable Throwable cause) {
    return new Outcome(Status.NOT_APPLIED, cause);
  }

  /** Not applied, because {@link Catalog#isStale}. The Store reads the catalog, and plans anew. */
  public static Outcome staleCatalog() {
    return STALE_CATALOG;
  }

  /**
   * The error reaches the caller as it is. Throwing it from a write means the same for all keys.
   */
  public static Outcome refused(StoreException error) {
    return new Outcome(Status.REFUSED, error);
  }

  /**
   * The outcome of a write that failed before it could land. It is worth resending if a read is.
   */
  public static Outcome unwritten(StoreException error) {
    return error instanceof UnavailableException ? notApplied(error) : refused(error);
  }

  public static Outcome unknown(@Nullable Throwable cause) {
    return new Outcome(Status.UNKNOWN, cause);
  }

  /**
   * Not applied, because the backend leaves this {@link Mutation.Update} to the Store, which reads,
   * changes and writes.
   */
  public static Outcome declined() {
    return DECLINED;
  }

  /** The error that a refused write raises. */
  public StoreException refusal() {
    return cause instanceof StoreException error
        ? error
        : new StoreException("The backend refused the write", cause);
  }

  /** Whether it was applied; a refusal is thrown. */
  public boolean appliedOrThrow() {
    if (status == Status.REFUSED) {
      throw refusal();
    }
    return status == Status.APPLIED;
  }
}
