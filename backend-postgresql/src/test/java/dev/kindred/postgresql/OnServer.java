package dev.kindred.postgresql;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a schema of its own, and closes what it opens. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class OnServer {
  @RegisterExtension static final TestServer SERVER = TestServers.postgresql();

  static final Schema SCHEMA = Schema.of(Index.on("Order").equalTo("status").desc("total"));
  static final Query OPEN = Query.of("Order").eq("status", "open").orderByDesc("total");

  /** No test outlives its lease, so no renewal is counted. */
  static final StoreOptions OPTIONS =
      StoreOptions.defaults().catalogLease(Duration.ofHours(1), Duration.ofMinutes(1));

  final ServerStorage storage = new ServerStorage(SERVER);
  private final List<Store> opened = new ArrayList<>();

  @AfterEach
  void closeAll() {
    opened.forEach(Store::close);
    storage.close();
  }

  Store open(Backend backend, Schema schema) {
    Store store = Store.open(backend, schema, OPTIONS);
    opened.add(store);
    store.applySchema();
    return store;
  }

  Store open(String url) {
    return open(Backend.open(url), SCHEMA);
  }

  static Key key(long id) {
    return Key.of("Order", id);
  }

  static Entity order(long id, long total) {
    return Entity.builder(key(id)).set("status", "open").set("total", total).build();
  }

  static Call call() {
    return Call.within(Duration.ofSeconds(30));
  }

  /** Waits until so many sessions wait for a lock inside a function of this test's schema. */
  void awaitBlocked(int sessions) {
    String count =
        "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%"
            + storage.schema
            + "%'";
    while (!storage.sql(count).equals(List.of("" + sessions)) && !Thread.interrupted()) {
      LockSupport.parkNanos(5_000_000);
    }
  }
}
