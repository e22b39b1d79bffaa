package dev.kindred.dynamodb;

import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** Sends requests within a call's deadline, and repeats only those that are safe to repeat. */
final class Sender {
  /** The bounds on how long a first request is waited for, if it can be sent again. */
  private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);

  private static final Duration PATIENCE = Duration.ofSeconds(4);

  /** Each further request is waited for twice as long, up to so many times. */
  private static final int DOUBLINGS = 4;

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
  private final @Nullable Credentials credentials;
  private final String table;
  private volatile boolean closed;

  Sender(DynamoDbClient client, boolean clientRetries, String table) {
    this.client = client;
    this.clientRetries = clientRetries;
    this.credentials =
        Clients.configuration(client)
            .map(configuration -> configuration.credentialsProvider())
            .map(Credentials::new)
            .orElse(null);
    this.table = table;
  }

  /**
   * Sends a write that cannot be sent again, and lets the SDK's error pass. It waits long, but
   * leaves time to find out what became of the write.
   */
  <T> T once(Call call, Request<T> request) {
    return send(call, shorter(call.remaining().dividedBy(2), PATIENCE.multipliedBy(8)), request);
  }

  /** Like {@link #once}, for a request that can be sent again, and has been so many times. */
  <T> T attempt(Call call, int earlier, Request<T> request) {
    Duration first = shorter(call.remaining().dividedBy(4), PATIENCE);
    return send(call, first.multipliedBy(1L << Math.min(earlier, DOUBLINGS)), request);
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) < 0 ? one : other;
  }

  private <T> T send(Call call, Duration patience, Request<T> request) {
    try {
      return sendOne(call, patience, request);
    } catch (AwsServiceException e) {
      if (!Failures.isExpiredToken(e)) {
        throw e;
      }
      // A process that was frozen signs with old credentials once, and renews them when next asked.
      return sendOne(call, patience, request);
    }
  }

  private <T> T sendOne(Call call, Duration patience, Request<T> request) {
    Duration timeout =
        shorter(
            call.remaining(), patience.compareTo(LEAST_PATIENCE) < 0 ? LEAST_PATIENCE : patience);
    if (closed) {
      throw closedError(null);
    } else if (timeout.toMillis() < 1 || Thread.currentThread().isInterrupted()) {
      throw Backoff.timedOut(null);
    }
    var settings = AwsRequestOverrideConfiguration.builder().apiCallTimeout(timeout);
    if (clientRetries) {
      settings.addPlugin(NO_RETRIES);
    }
    if (credentials != null) {
      settings.credentialsProvider(credentials);
    }
    call.count(1, 0, 0);
    try {
      return request.send(client, settings.build());
    } catch (RejectedExecutionException e) {
      // The timer of the request, which is set before it is sent, belongs to the client.
      throw closedError(e);
    } catch (IllegalStateException e) {
      // The connections were shut down under the request, which may have been sent.
      throw SdkClientException.create("The client was closed during the request", e);
    }
  }

  private StoreException closedError(@Nullable Throwable cause) {
    return new StoreException("The DynamoDB client of table " + table + " is closed", cause);
  }

  /** Repeats a request that is safe to repeat until it is answered, and translates its error. */
  <T> T retrying(Call call, Request<T> request) {
    AtomicInteger earlier = new AtomicInteger();
    return Reads.retrying(
        call,
        () -> {
          try {
            return attempt(call, earlier.getAndIncrement(), request);
          } catch (SdkException e) {
            throw Failures.ofRepeatable(e, table);
          }
        });
  }

  /** Refuses every further request. */
  void close() {
    closed = true;
  }
}
