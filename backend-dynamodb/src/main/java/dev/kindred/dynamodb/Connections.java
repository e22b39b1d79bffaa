package dev.kindred.dynamodb;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.utils.AttributeMap;

/**
 * A pool of connections that is replaced when one of them stays silent. What silences a connection,
 * such as a gateway that has forgotten it, mostly silences the idle ones too, and each of those
 * would cost another request its patience. Thread-safe.
 */
final class Connections implements SdkHttpClient {
  /** A request that is given up sooner says nothing about its connection. */
  private static final long SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(900);

  /** By then the requests that were using a replaced pool have ended. */
  private static final long RETIREMENT_NANOS = TimeUnit.MINUTES.toNanos(2);

  /** Lets the SDK's client make the pool, and close it. */
  record Factory(SdkHttpClient.Builder<?> pools) implements SdkHttpClient.Builder<Factory> {
    @Override
    public SdkHttpClient buildWithDefaults(AttributeMap defaults) {
      return new Connections(() -> pools.buildWithDefaults(defaults));
    }
  }

  private record Retired(SdkHttpClient pool, long at) {}

  private final Supplier<SdkHttpClient> pools;
  private final Deque<Retired> retired = new ArrayDeque<>();
  private volatile SdkHttpClient current;
  private boolean closed;

  private Connections(Supplier<SdkHttpClient> pools) {
    this.pools = pools;
    this.current = pools.get();
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    SdkHttpClient pool = current;
    ExecutableHttpRequest prepared = pool.prepareRequest(request);
    long start = System.nanoTime();
    return new ExecutableHttpRequest() {
      private volatile boolean aborted;

      @Override
      public HttpExecuteResponse call() throws IOException {
        try {
          return prepared.call();
        } finally {
          if (aborted && System.nanoTime() - start > SILENCE_NANOS) {
            replace(pool);
          }
        }
      }

      @Override
      public void abort() {
        aborted = true;
        prepared.abort();
      }
    };
  }

  private synchronized void replace(SdkHttpClient silent) {
    long now = System.nanoTime();
    while (!retired.isEmpty() && now - retired.element().at > RETIREMENT_NANOS) {
      retired.remove().pool.close();
    }
    if (!closed && silent.equals(current)) {
      retired.add(new Retired(silent, now));
      current = pools.get();
    }
  }

  @Override
  public String clientName() {
    return current.clientName();
  }

  @Override
  public synchronized void close() {
    closed = true;
    retired.forEach(each -> each.pool.close());
    retired.clear();
    current.close();
  }
}
