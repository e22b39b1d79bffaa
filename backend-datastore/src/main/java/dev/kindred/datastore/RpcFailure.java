package dev.kindred.datastore;

import com.google.api.gax.rpc.AbortedException;
import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode.Code;
import com.google.common.base.Throwables;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.LimitExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Reads;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A request that failed, and what its status code says about trying again. */
final class RpcFailure extends Exception {
  private static final long serialVersionUID = 1;

  private final Code code;
  private final boolean sent;

  /** The error to raise without another try, whatever the code says. */
  private final @Nullable StoreException verdict;

  /** A read that is sent once. */
  interface Read<T> {
    T send() throws RpcFailure;
  }

  private RpcFailure(Code code, boolean sent, String message, @Nullable Throwable cause) {
    this(code, sent, message, cause, null);
  }

  private RpcFailure(
      Code code,
      boolean sent,
      @Nullable String message,
      @Nullable Throwable cause,
      @Nullable StoreException verdict) {
    super(message, cause, false, false);
    this.code = code;
    this.sent = sent;
    this.verdict = verdict;
  }

  /** Sends a read, and throws its failure {@linkplain #ofRead as the Store expects it}. */
  static <T> T reading(Read<T> read) {
    try {
      return read.send();
    } catch (RpcFailure failure) {
      throw failure.ofRead();
    }
  }

  /** As {@link #reading}, and again after each failure that may pass. */
  static <T> T retrying(Call call, Read<T> read) {
    return Reads.retrying(call, () -> reading(read));
  }

  static RpcFailure of(Throwable cause) {
    Code code =
        cause instanceof ApiException api
            ? api.getStatusCode().getCode()
            : cause instanceof TimeoutException ? Code.DEADLINE_EXCEEDED : Code.UNKNOWN;
    boolean unconnected =
        Throwables.getCausalChain(cause).stream()
            .anyMatch(
                link -> link instanceof ConnectException || link instanceof UnknownHostException);
    String message = cause.getMessage() == null ? code.name() : cause.getMessage();
    return new RpcFailure(
        unconnected ? Code.UNAVAILABLE : code,
        !unconnected,
        message.replaceFirst("^io\\.grpc\\.\\w+: ", ""),
        cause);
  }

  static RpcFailure unsent() {
    return new RpcFailure(Code.DEADLINE_EXCEEDED, false, "no time was left to send it", null);
  }

  /** A successful status with less in the reply than the protocol promises. */
  static RpcFailure incompleteReply() {
    return new RpcFailure(Code.UNKNOWN, true, "its reply was incomplete", null);
  }

  static RpcFailure closed(StoreException error) {
    return unsent().withVerdict(error);
  }

  /** This failure, not to be retried. */
  RpcFailure lasting() {
    return withVerdict(new StoreException("Datastore failed twice: " + getMessage(), getCause()));
  }

  /** This failure of a read at a past time, which the server refuses once that is too long ago. */
  RpcFailure inSnapshot() {
    return (isInvalid() || is(Code.FAILED_PRECONDITION)) && !lacksIndex()
        ? withVerdict(
            new StoreException(
                "Datastore refused to read the snapshot, which it keeps for an hour: "
                    + getMessage(),
                getCause()))
        : this;
  }

  private RpcFailure withVerdict(StoreException error) {
    return new RpcFailure(code, sent, getMessage(), getCause(), error);
  }

  /** Whether contention is why a commit was not applied. */
  static boolean wasAborted(Outcome outcome) {
    return outcome.status() == Outcome.Status.NOT_APPLIED
        && outcome.cause() != null
        && Throwables.getCausalChain(outcome.cause()).stream()
            .anyMatch(link -> link instanceof AbortedException);
  }

  /** Whether a message was over gRPC's limit on its size. */
  boolean isOversized() {
    return is(Code.RESOURCE_EXHAUSTED) && says("exceeds maximum size");
  }

  private boolean lacksIndex() {
    return is(Code.FAILED_PRECONDITION) && says("index");
  }

  boolean is(Code other) {
    return code == other;
  }

  /** Whether a mutation's precondition could be the reason. */
  boolean isPrecondition() {
    return is(Code.FAILED_PRECONDITION) || is(Code.ALREADY_EXISTS) || is(Code.NOT_FOUND);
  }

  /** Whether the content or size of the request is the reason. */
  boolean isInvalid() {
    return is(Code.INVALID_ARGUMENT) && !says("transaction has expired");
  }

  /** The error of a read, which is retried if it is an {@link UnavailableException}. */
  StoreException ofRead() {
    if (lacksIndex()) {
      return new IndexNotReadyException(
          "Datastore's own index for this query is missing or still building. Deploy the schema's index.yaml and wait until it serves. "
              + getMessage(),
          getCause());
    }
    return isRefusal()
        ? refusal()
        : new UnavailableException("Datastore did not answer: " + getMessage(), getCause());
  }

  /** The outcome of a commit when a request fails that writes none of its mutations. */
  Outcome beforeCommit() {
    return Outcome.unwritten(ofRead());
  }

  /** The outcome of an atomic commit, its preconditions aside. */
  Outcome ofCommit() {
    if (isRefusal()) {
      return Outcome.refused(refusal());
    }
    boolean turnedAway =
        is(Code.ABORTED) || is(Code.RESOURCE_EXHAUSTED) || is(Code.INVALID_ARGUMENT);
    Throwable cause = getCause() == null ? this : getCause();
    return turnedAway || !sent ? Outcome.notApplied(cause) : Outcome.unknown(cause);
  }

  private boolean isRefusal() {
    return verdict != null
        || switch (code) {
          case PERMISSION_DENIED, UNAUTHENTICATED, UNIMPLEMENTED, OUT_OF_RANGE -> true;
          case RESOURCE_EXHAUSTED -> isOversized() || says("quota exceeded");
          default -> isInvalid() || isPrecondition();
        };
  }

  /** The server's words only add advice here; the code decides what is done. */
  private StoreException refusal() {
    String message = "Datastore refused the request: " + getMessage();
    if (verdict != null) {
      return verdict;
    } else if (!isInvalid()) {
      return new StoreException(message, getCause());
    } else if (says("entity groups")) {
      return overLimit(
          message
              + " The database's concurrency mode, OPTIMISTIC_WITH_ENTITY_GROUPS, allows 25 root keys in a transaction. Change it to OPTIMISTIC or PESSIMISTIC.");
    } else if (says("too big") || says("too large")) {
      return overLimit(
          message
              + " Composite indexes that the schema does not declare count too. Write fewer values at once, or store long lists as bytes.");
    }
    return new InvalidInputException(message, getCause());
  }

  private StoreException overLimit(String message) {
    StoreException error = new LimitExceededException(message);
    error.initCause(getCause());
    return error;
  }

  private boolean says(String words) {
    return String.valueOf(getMessage()).toLowerCase(Locale.ROOT).contains(words);
  }
}
