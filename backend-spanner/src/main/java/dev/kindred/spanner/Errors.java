package dev.kindred.spanner;

import com.google.api.gax.rpc.ApiException;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.SessionNotFoundException;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerExceptionFactory;
import com.google.common.base.Throwables;
import dev.kindred.LimitExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;

/**
 * Classifies the client's errors. Spanner's own text can quote values, so it stays in the cause.
 */
final class Errors {
  /** An overfull commit has no code of its own. */
  private static final Pattern OVERFULL =
      Pattern.compile("too many mutations|maximum total bytes-size");

  private Errors() {}

  /** The error for a request that wrote nothing; an {@link UnavailableException} may pass. */
  static StoreException translate(SpannerException e, DatabaseId database) {
    String answer = "Spanner answered " + e.getErrorCode() + " for " + database.getName();
    if (isTransient(e)) {
      return new UnavailableException(answer, e);
    } else if (e.getErrorCode() == ErrorCode.INVALID_ARGUMENT
        && OVERFULL.matcher(String.valueOf(e.getMessage())).find()) {
      StoreException tooMany = new LimitExceededException(answer + ": " + Rows.TOO_MANY);
      tooMany.initCause(e);
      return tooMany;
    }
    return new StoreException(
        answer
            + switch (e.getErrorCode()) {
              case NOT_FOUND ->
                  ". Check that the instance and the database exist, and call applySchema() to create the tables.";
              case UNAUTHENTICATED, PERMISSION_DENIED ->
                  ". Check the credentials, and that they have roles/spanner.databaseUser.";
              default -> "; the cause has its reason.";
            },
        e);
  }

  /** Whether a translated error came from this answer. */
  static boolean is(StoreException error, ErrorCode code) {
    return error.getCause() instanceof SpannerException cause && cause.getErrorCode() == code;
  }

  /**
   * Whether a translated error can mean that a query names a table or an index that is not ready.
   */
  static boolean isAboutSchema(StoreException error) {
    return is(error, ErrorCode.INVALID_ARGUMENT)
        || is(error, ErrorCode.FAILED_PRECONDITION)
        || is(error, ErrorCode.NOT_FOUND);
  }

  private static boolean isTransient(SpannerException e) {
    return switch (e.getErrorCode()) {
      case ABORTED, CANCELLED, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, INTERNAL, UNKNOWN -> true;
      case UNAVAILABLE ->
          Throwables.getCausalChain(e).stream().noneMatch(SSLHandshakeException.class::isInstance);
      default -> e instanceof SessionNotFoundException;
    };
  }

  /** Waits for the client's own work until the deadline, and throws its error as it is. */
  static <T> T await(Future<T> future, Call call) {
    try {
      return future.get(call.remaining().toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      if (cause instanceof StoreException own) {
        throw own;
      }
      throw cause instanceof ApiException
          ? SpannerExceptionFactory.newSpannerException(cause)
          : SpannerExceptionFactory.asSpannerException(cause);
    } catch (TimeoutException e) {
      throw Backoff.timedOut(null);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Backoff.timedOut(e);
    }
  }
}
