package dev.kindred.benchmarks.jobs;

import dev.kindred.testing.DelayProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;

/** A fresh PostgreSQL server that is 50 ms away, as in another cloud. */
public final class FarServer implements AutoCloseable {
  private static final String URL = "postgresql://%s/postgres?user=postgres&schema=%s";

  private final TestServer server = TestServers.postgresql().unshared().start();
  private final DelayProxy link = DelayProxy.tcp(server.endpoint(), Duration.ofMillis(50));

  /** The URL of a store through the delay. */
  public String far(String store) {
    return URL.formatted("127.0.0.1:" + link.port(), store);
  }

  /** The URL of the same store without it, for setting up and checking. */
  public String near(String store) {
    return URL.formatted(server.hostAndPort(), store);
  }

  @Override
  public void close() {
    link.close();
    server.close();
  }
}
