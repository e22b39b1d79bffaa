package dev.kindred.dynamodb;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Outcome;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughputExceededException;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ThrottlingException;
import software.amazon.awssdk.services.dynamodb.model.ThrottlingReason;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;
import software.amazon.awssdk.services.dynamodb.model.TransactionInProgressException;

/** Says what an error of the SDK means for the request that got it. */
final class Failures {
  /** Codes of requests that were turned away and may pass later, beside those for throttling. */
  private static final Set<String> TRANSIENT =
      Set.of(
          "TransactionConflictException",
          "ReplicatedWriteConflictException",
          "LimitExceededException");

  /** Codes that the SDK retries whatever their status. They do not say that nothing was done. */
  private static final Set<String> UNFINISHED =
      Set.of(
          "RequestTimeout", "RequestTimeoutException", "InternalError", "PriorRequestNotComplete");

  /** Reasons for a cancelled transaction that another attempt would meet again. */
  private static final Set<String> LASTING_REASONS =
      Set.of("ValidationError", "ItemCollectionSizeLimitExceeded");

  /** By name, as each of the SDK's HTTP clients has its own. */
  private static final Set<String> NEVER_CONNECTED =
      Set.of(
          "ConnectTimeoutException",
          "ConnectionRequestTimeoutException",
          "ConnectionPoolTimeoutException");

  private Failures() {}

  /** What became of a write that was sent once. */
  static Outcome outcome(SdkException error, String table) {
    if (error instanceof AwsServiceException answer) {
      return answered(answer, table);
    }
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof Credentials.Missing missing) {
        return missing.onRenewal
            ? Outcome.notApplied(error)
            : Outcome.refused(
                new StoreException(
                    "Found no AWS credentials for DynamoDB table "
                        + table
                        + ": "
                        + missing.getMessage(),
                    error));
      } else if (cause instanceof ConnectException
          || cause instanceof UnknownHostException
          || cause instanceof NoRouteToHostException
          || cause instanceof SSLHandshakeException
          || NEVER_CONNECTED.contains(cause.getClass().getSimpleName())) {
        return Outcome.notApplied(error);
      }
    }
    return Outcome.unknown(error);
  }

  private static Outcome answered(AwsServiceException error, String table) {
    String code = code(error);
    if (error instanceof TransactionInProgressException
        || UNFINISHED.contains(code)
        || error.statusCode() >= 500
        || error.statusCode() == 408) {
      return Outcome.unknown(error);
    } else if (error.isThrottlingException()) {
      return Outcome.notApplied(
          new UnavailableException("DynamoDB throttled table " + table + hotSpots(error), error));
    } else if (error.isClockSkewException() || TRANSIENT.contains(code)) {
      return Outcome.notApplied(error);
    } else if (error instanceof TransactionCanceledException cancelled
        && cancelled.cancellationReasons().stream()
            .noneMatch(reason -> LASTING_REASONS.contains(String.valueOf(reason.code())))) {
      return Outcome.notApplied(error);
    } else if (error instanceof ResourceNotFoundException) {
      return Outcome.refused(
          new StoreException(
              "DynamoDB has no active table "
                  + table
                  + " in this region. Check the name, or call applySchema() to create it.",
              error));
    }
    // The text of a validation error may quote values.
    boolean quotable = !isInvalid(error) && !(error instanceof TransactionCanceledException);
    return Outcome.refused(
        new StoreException(
            "DynamoDB refused a request to table "
                + table
                + " with "
                + code
                + (quotable ? ": " + error.getMessage() : "; see the cause"),
            error));
  }

  /** What DynamoDB says was too busy: the table or a GSI, as a whole or in one range of keys. */
  private static String hotSpots(AwsServiceException error) {
    List<ThrottlingReason> reasons =
        error instanceof ThrottlingException throttled
            ? throttled.throttlingReasons()
            : error instanceof ProvisionedThroughputExceededException exceeded
                ? exceeded.throttlingReasons()
                : List.of();
    return reasons.stream()
        .map(reason -> ": " + reason.reason() + " on " + reason.resource())
        .collect(Collectors.joining());
  }

  /** Whether the service itself said that it failed, so that the request is no longer under way. */
  static boolean isServerError(SdkException error) {
    return error instanceof AwsServiceException answer
        && (code(answer).equals("InternalServerError")
            || code(answer).equals("ServiceUnavailable"));
  }

  static boolean isExpiredToken(AwsServiceException error) {
    return code(error).equals("ExpiredTokenException");
  }

  /** The error to raise for a request that is safe to send again. */
  static StoreException ofRepeatable(SdkException error, String table) {
    Outcome outcome = outcome(error, table);
    return outcome.cause() instanceof StoreException refusal
        ? refusal
        : new UnavailableException(
            "DynamoDB table " + table + " is unavailable: " + error.getMessage(), error);
  }

  static boolean isInvalid(@Nullable Throwable error) {
    return error instanceof AwsServiceException answer
        && code(answer).equals("ValidationException");
  }

  private static String code(AwsServiceException error) {
    return error.awsErrorDetails() == null || error.awsErrorDetails().errorCode() == null
        ? "status " + error.statusCode()
        : error.awsErrorDetails().errorCode();
  }
}
