package dev.kindred.benchmarks.migration;

import dev.kindred.spi.Backend;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;

/** A fresh emulator behind a delay, whose stores have URLs that start with the prefix. */
record Site(String name, String prefix, TestServer server, FaultProxy proxy)
    implements AutoCloseable {
  private static final Duration DELAY = Duration.ofMillis(5);

  static Site datastore() {
    TestServer server = TestServers.datastore().unshared();
    return behind("Datastore", "datastore://", server, FaultProxy.grpc(server.endpoint()));
  }

  static Site spanner() {
    TestServer server = TestServers.spanner().unshared();
    return behind(
        "Spanner",
        "spanner://test-project/test-instance/",
        server,
        FaultProxy.grpc(server.endpoint()));
  }

  static Site dynamoDb() {
    TestServer server = TestServers.dynalite().unshared();
    return behind("DynamoDB", "dynamodb://", server, FaultProxy.http(server.endpoint()));
  }

  private static Site behind(String name, String prefix, TestServer server, FaultProxy proxy) {
    proxy.delay(DELAY);
    return new Site(name, prefix, server, proxy);
  }

  Backend open(String store) {
    return Backend.open(prefix + store + "?endpoint=" + proxy.hostAndPort());
  }

  @Override
  public void close() {
    proxy.close();
    server.stop();
  }
}
