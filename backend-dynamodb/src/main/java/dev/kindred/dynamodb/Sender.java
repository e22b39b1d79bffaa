package dev.kindred.dynamodb;

import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** Sends requests within a call's deadline, and repeats only those that are safe to repeat. */
final class Sender {
  /** The least time that a request gets before it is given up and sent again. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final SdkPlugin NO_RETRIES =
      config ->
          config.overrideConfiguration(
              options -> options.retryStrategy(AwsRetryStrategy.doNotRetry()));

  /** One request, given the settings that it must carry. */
  interface Request<T> {
    T send(DynamoDbClient client, AwsRequestOverrideConfiguration settings);
  }

  private final DynamoDbClient client;
  private final boolean clientRetries;
  private final String table;

  Sender(DynamoDbClient client, boolean clientRetries, String table) {
    this.client = client;
    this.clientRetries = clientRetries;
    this.table = table;
  }

  /** Sends a write exactly once, with all the time that is left, and lets the SDK's error pass. */
  <T> T once(Call call, Request<T> request) {
    return send(call, call.remaining(), request);
  }

  /** Like {@link #once}, but leaves time to try again if the request is never answered. */
  <T> T attempt(Call call, Request<T> request) {
    Duration left = call.remaining();
    return send(
        call, left.compareTo(PATIENCE.multipliedBy(2)) < 0 ? left : left.dividedBy(2), request);
  }

  private <T> T send(Call call, Duration timeout, Request<T> request) {
    if (timeout.toMillis() < 1 || Thread.currentThread().isInterrupted()) {
      throw Backoff.timedOut(null);
    }
    var settings = AwsRequestOverrideConfiguration.builder().apiCallTimeout(timeout);
    if (clientRetries) {
      settings.addPlugin(NO_RETRIES);
    }
    call.count(1, 0, 0);
    try {
      return request.send(client, settings.build());
    } catch (RejectedExecutionException e) {
      // The timer of the request, which is set before it is sent, belongs to the client.
      throw new StoreException("The DynamoDB client of table " + table + " is closed", e);
    }
  }

  /** Sends a request that is safe to repeat, and translates its error. */
  <T> T repeatable(Call call, Request<T> request) {
    try {
      return attempt(call, request);
    } catch (SdkException e) {
      throw Failures.ofRepeatable(e, table);
    }
  }

  /** Repeats a request that is safe to repeat until it is answered. */
  <T> T retrying(Call call, Request<T> request) {
    return Reads.retrying(call, () -> repeatable(call, request));
  }
}
