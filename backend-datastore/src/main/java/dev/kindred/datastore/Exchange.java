package dev.kindred.datastore;

import com.google.api.core.ApiFuture;
import com.google.api.gax.grpc.GrpcCallContext;
import com.google.api.gax.httpjson.HttpJsonCallContext;
import com.google.api.gax.rpc.ApiCallContext;
import com.google.api.gax.rpc.StatusCode.Code;
import com.google.api.gax.rpc.UnaryCallable;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.stub.HttpJsonDatastoreStub;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.RunAggregationQueryRequest;
import com.google.datastore.v1.RunQueryRequest;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.ReplySizes;
import io.grpc.CallOptions;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * One request, from its sending to its reply. If nothing at all comes over its connection
 * meanwhile, that is replaced. Only a read that met an internal error is sent again here. Not
 * thread-safe.
 */
final class Exchange<Q, R> implements AutoCloseable {
  /** A shorter wait says nothing about a connection. */
  private static final long LEAST_SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** When a request that may take longer looks at its connection. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Connection connection;
  private final Function<DatastoreClient, UnaryCallable<Q, R>> method;
  private final Q request;
  private final Call call;
  private Sent<R> sent;

  private record Sent<R>(DatastoreClient client, Silence.Watch watch, ApiFuture<R> reply) {}

  /** Sends the request. The server may work on it for the timeout, even if the call ends sooner. */
  Exchange(
      Connection connection,
      Function<DatastoreClient, UnaryCallable<Q, R>> method,
      Q request,
      Duration timeout,
      Call call)
      throws RpcFailure {
    this.connection = connection;
    this.method = method;
    this.request = request;
    this.call = call;
    this.sent = send(timeout);
  }

  private Sent<R> send(Duration timeout) throws RpcFailure {
    if (timeout.toMillis() < 1) {
      throw RpcFailure.unsent();
    }
    try {
      return connection.start(
          client -> {
            call.count(1, 0, 0);
            Silence.Watch watch = connection.watch();
            return new Sent<>(
                client,
                watch,
                method
                    .apply(client)
                    .futureCall(request, context(client, watch).withTimeoutDuration(timeout)));
          });
    } catch (StoreException closed) {
      throw RpcFailure.closed(closed);
    } catch (RuntimeException e) {
      throw RpcFailure.of(e);
    }
  }

  /** Switches off the client's own retries, even where the application has asked for them. */
  private ApiCallContext context(DatastoreClient client, Silence.Watch watch) {
    if (client.getStub() instanceof HttpJsonDatastoreStub) {
      return HttpJsonCallContext.createDefault().withRetryableCodes(Set.of());
    }
    CallOptions options = CallOptions.DEFAULT.withStreamTracerFactory(watch);
    if (request instanceof RunQueryRequest query && query.getQuery().getLimit().getValue() > 1) {
      options = options.withMaxInboundMessageSize(ReplySizes.LARGEST);
    }
    return GrpcCallContext.createDefault().withRetryableCodes(Set.of()).withCallOptions(options);
  }

  R reply() throws RpcFailure {
    try {
      return await();
    } catch (RpcFailure failure) {
      if (!failure.is(Code.INTERNAL) || !isRead()) {
        throw failure;
      }
    }
    // Google asks that an internal error be retried only once.
    call.countRetry();
    sent = send(call.remaining());
    try {
      return await();
    } catch (RpcFailure failure) {
      throw failure.is(Code.INTERNAL) ? failure.lasting() : failure;
    }
  }

  private R await() throws RpcFailure {
    try {
      return await(Math.min(PATIENCE_NANOS, call.remaining().toNanos()));
    } catch (RpcFailure failure) {
      if (!failure.is(Code.DEADLINE_EXCEEDED)) {
        throw failure;
      }
    }
    if (sent.watch.silentNanos() >= LEAST_SILENCE_NANOS) {
      connection.replace(sent.client);
    }
    return await(call.remaining().toNanos());
  }

  private R await(long nanos) throws RpcFailure {
    try {
      return sent.reply.get(nanos, TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw RpcFailure.of(e.getCause() == null ? e : e.getCause());
    } catch (TimeoutException e) {
      throw RpcFailure.of(new TimeoutException("no reply came in time"));
    } catch (CancellationException e) {
      throw RpcFailure.of(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw RpcFailure.of(e);
    }
  }

  /** A lookup that begins a transaction is no mere read: a second would lock its keys again. */
  private boolean isRead() {
    return request instanceof LookupRequest lookup
        ? !lookup.getReadOptions().hasNewTransaction()
        : request instanceof RunQueryRequest || request instanceof RunAggregationQueryRequest;
  }

  /** Cancels what is still under way. */
  @Override
  public void close() {
    sent.reply.cancel(false);
  }
}
