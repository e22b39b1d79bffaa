package dev.kindred.system;

import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServers;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** The six backends, each on its server, which starts when it is first needed. */
public enum Backends {
  MEMORY,
  SQLITE,
  DATASTORE,
  DYNAMODB,
  SPANNER,
  POSTGRESQL;

  /** The Spanner client prints all its options when it is built. */
  private static final Logger GOOGLE = Logger.getLogger("com.google.cloud");

  /** The URL of storage that nothing has used. */
  public String emptyUrl(Path folder) {
    GOOGLE.setLevel(Level.WARNING);
    String name = "test-" + UUID.randomUUID().toString().substring(0, 8);
    return switch (this) {
      case MEMORY -> "mem:";
      case SQLITE -> "sqlite:" + folder.resolve(name + ".db");
      case DATASTORE ->
          "datastore://" + name + "?endpoint=" + TestServers.datastore().hostAndPort();
      case DYNAMODB -> "dynamodb://" + name + "?endpoint=" + TestServers.dynalite().hostAndPort();
      case SPANNER ->
          "spanner://test-project/test-instance/"
              + name
              + "?endpoint="
              + TestServers.spanner().hostAndPort();
      case POSTGRESQL ->
          "postgresql://"
              + TestServers.postgresql().hostAndPort()
              + "/postgres?user=postgres&schema="
              + name.replace('-', '_');
    };
  }

  /** The {@code HOST:PORT} in one of these URLs, unless the backend runs in the process. */
  static Optional<String> serverOf(String url) {
    return Pattern.compile("(?:endpoint=|^postgresql://)([^/&]+)")
        .matcher(url)
        .results()
        .map(found -> found.group(1))
        .findFirst();
  }

  /** A proxy that speaks this backend's protocol. */
  FaultProxy proxyTo(String server) {
    URI endpoint = URI.create("http://" + server);
    return switch (this) {
      case DYNAMODB -> FaultProxy.http(endpoint);
      case POSTGRESQL -> FaultProxy.postgresql(endpoint);
      default -> FaultProxy.grpc(endpoint);
    };
  }

  /**
   * Runs a test on a new store behind a proxy. No test outlives its lease, so no renewal is
   * counted.
   */
  void behindProxy(Schema schema, BiConsumer<Store, FaultProxy> test) {
    String url = emptyUrl(Path.of(""));
    String server = serverOf(url).orElseThrow();
    StoreOptions options =
        StoreOptions.defaults().catalogLease(Duration.ofHours(1), Duration.ofMinutes(1));
    try (FaultProxy proxy = proxyTo(server);
        Store store = Store.open(url.replace(server, proxy.hostAndPort()), schema, options)) {
      store.applySchema();
      test.accept(store, proxy);
    }
  }
}
