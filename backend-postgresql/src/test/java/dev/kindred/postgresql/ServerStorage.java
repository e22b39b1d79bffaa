package dev.kindred.postgresql;

import dev.kindred.conformance.Faults;
import dev.kindred.conformance.Storage;
import dev.kindred.conformance.WireFaults;
import dev.kindred.spi.Backend;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** A schema of its own on a test server, which the first {@code prepare} creates. */
final class ServerStorage implements Storage {
  final String schema = "s" + UUID.randomUUID().toString().replace("-", "");

  private final TestServer server;
  private final List<FaultProxy> proxies = new CopyOnWriteArrayList<>();

  ServerStorage(TestServer server) {
    this.server = server;
  }

  String url(String hostAndPort) {
    return "postgresql://" + hostAndPort + "/postgres?user=postgres&schema=" + schema;
  }

  String url() {
    return url(server.hostAndPort());
  }

  /** A proxy that is closed with this storage. */
  FaultProxy proxy() {
    FaultProxy proxy = FaultProxy.postgresql(server.endpoint());
    proxies.add(proxy);
    return proxy;
  }

  /** A session in which this storage's tables need no prefix. */
  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://%s/postgres?user=postgres&currentSchema=%s"
            .formatted(server.hostAndPort(), schema));
  }

  /** Runs SQL, and returns the values of all its rows as text. */
  List<String> sql(String text) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      List<String> values = new ArrayList<>();
      for (ResultSet row = statement.execute(text) ? statement.getResultSet() : null;
          row != null && row.next(); ) {
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
          values.add(row.getString(i));
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public Backend open() {
    return Backend.open(url());
  }

  @Override
  public Backend open(Faults faults) {
    Set<String> reads = Set.of("lookup", "scan_keys", "scan_index", "count_range", "kinds");
    FaultProxy proxy = WireFaults.inject(faults, proxy(), reads, Set.of("apply", "patch"));
    return Backend.open(url(proxy.hostAndPort()));
  }

  @Override
  public void close() {
    proxies.forEach(FaultProxy::close);
  }
}
