package dev.kindred.datastore;

import dev.kindred.conformance.Faults;
import dev.kindred.conformance.Storage;
import dev.kindred.conformance.WireFaults;
import dev.kindred.spi.Backend;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** A project of its own on an emulator, with faults injected at the wire. */
class EmulatorStorage implements Storage {
  private final TestServer server;
  final String project = newProject();
  private final List<FaultProxy> proxies = new CopyOnWriteArrayList<>();

  EmulatorStorage(TestServer server) {
    this.server = server;
  }

  static String newProject() {
    return "test-" + UUID.randomUUID().toString().substring(0, 13);
  }

  @Override
  public Backend open() {
    return open(server.hostAndPort());
  }

  @Override
  public Backend open(Faults faults) {
    FaultProxy proxy = FaultProxy.grpc(server.endpoint());
    proxies.add(proxy);
    WireFaults.inject(
        faults, proxy, Set.of("Lookup", "RunQuery", "RunAggregationQuery"), Set.of("Commit"));
    return open(proxy.hostAndPort());
  }

  private Backend open(String hostAndPort) {
    return Backend.open("datastore://" + project + "?endpoint=" + hostAndPort);
  }

  @Override
  public void close() {
    proxies.forEach(FaultProxy::close);
  }
}
