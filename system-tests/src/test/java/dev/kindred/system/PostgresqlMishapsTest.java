package dev.kindred.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Crashes, a failover and live moves on a real server, under {@link Teller} processes. Nothing that
 * was acknowledged is lost, and nothing applies twice.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@EnabledIfSystemProperty(named = "postgresql.long", matches = "true")
class PostgresqlMishapsTest {
  private static final int ENTITIES = Integer.getInteger("postgresql.entities", 1_000_000);

  private final TestServer server = TestServers.postgresql().unshared();
  private final Map<Process, Thread> tellers = new HashMap<>();
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();

  @TempDir Path folder;

  @BeforeEach
  void syncToDisk() throws SQLException {
    sql(server, "ALTER SYSTEM SET fsync = on", "SELECT pg_reload_conf()");
  }

  @AfterEach
  void stop() {
    tellers.keySet().forEach(Process::destroyForcibly);
    server.stop();
  }

  @Test
  void theServerIsKilledThreeTimes() throws Exception {
    // The store must be durable even where the server's default is not.
    sql(server, "ALTER SYSTEM SET synchronous_commit = off", "SELECT pg_reload_conf()");
    String url = url(server.hostAndPort());
    fill(url, 0);
    startTellers(url, 3, 0);
    for (int crash = 0; crash < 3; crash++) {
      awaitTransfers(1_000);
      server.crashAndRestart();
    }
    awaitTransfers(1_000);
    stopTellers();
    audit(url, 0);
  }

  @Test
  void aSynchronousStandbyIsPromoted() throws Exception {
    try (TestServer standby = TestServers.postgresqlStandby(server).start()) {
      sql(server, "ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()");
      String url = url(server.hostAndPort() + "," + standby.hostAndPort());
      fill(url, 0);
      assertThat(sql(server, "SELECT sync_state FROM pg_stat_replication")).isEqualTo("sync");
      startTellers(url, 3, 0);
      awaitTransfers(2_000);
      server.stop();
      assertThat(sql(standby, "SELECT pg_promote()")).isEqualTo("t");
      awaitTransfers(2_000);
      stopTellers();
      audit(url, 0);
    }
  }

  /** The Datastore emulator runs out of memory after some 20,000 transfers, so it gets fewer. */
  @ParameterizedTest
  @CsvSource({"SQLITE, 1, 50", "DATASTORE, 1000, 600"})
  void aStoreMovesInUnderWriters(Backends from, int timesFewer, int restMillis) throws Exception {
    String source = from.emptyUrl(folder);
    String target = url(server.hostAndPort());
    fill(source, ENTITIES / timesFewer);
    try (Migration migration = Migration.open(source, target)) {
      assertThat(migration.preflight(KindGroup.all()).problems()).isEmpty();
      startTellers(
          "migrate:?source=%s&target=%s"
              .formatted(URLEncoder.encode(source, UTF_8), URLEncoder.encode(target, UTF_8)),
          2,
          restMillis);
      awaitTransfers(50);
      String all = KindGroup.all().name();
      migration.start(KindGroup.all());
      migration.backfill(all);
      assertThat(migration.verify(all).examples()).isEmpty();
      migration.cutover(all);
      awaitTransfers(50);
      migration.finish(all);
      awaitTransfers(50);
      stopTellers();
    }
    audit(target, ENTITIES / timesFewer);
  }

  private static String url(String hosts) {
    return "postgresql://" + hosts + "/postgres?user=postgres";
  }

  /** Runs statements, of which the last is a query, and returns its first value. */
  private static String sql(TestServer on, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:" + url(on.hostAndPort()));
        Statement sql = connection.createStatement()) {
      for (String statement : statements) {
        sql.execute(statement);
      }
      ResultSet row = sql.getResultSet();
      return row.next() ? row.getString(1) : "";
    }
  }

  private static void fill(String url, int fillers) {
    try (Store store = Store.open(url, Teller.SCHEMA, Teller.OPTIONS)) {
      store.applySchema();
      store.putAll(
          LongStream.rangeClosed(1, Teller.ACCOUNTS)
              .mapToObj(id -> Entity.builder(Key.of("Account", id)).set("balance", 0).build())
              .toList());
      for (int done = 0; done < fillers; done += 5_000) {
        store.putAll(
            LongStream.rangeClosed(done + 1, Math.min(fillers, done + 5_000))
                .mapToObj(id -> Entity.builder(Key.of("Filler", id)).set("group", id % 2).build())
                .toList());
      }
    }
  }

  private void startTellers(String url, int processes, int restMillis) throws IOException {
    for (int i = 0; i < processes; i++) {
      Process teller =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:+UseSerialGC",
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Teller.class.getName(),
                  url,
                  Integer.toString(restMillis))
              .redirectError(ProcessBuilder.Redirect.appendTo(new File("target/tellers.log")))
              .start();
      Thread listener =
          new Thread(() -> teller.inputReader(UTF_8).lines().forEach(acknowledged::add));
      listener.start();
      tellers.put(teller, listener);
    }
  }

  private void awaitTransfers(int more) throws InterruptedException {
    for (int wanted = acknowledged.size() + more; acknowledged.size() < wanted; ) {
      assertThat(tellers.keySet()).allMatch(Process::isAlive, "see target/tellers.log");
      Thread.sleep(10);
    }
  }

  private void stopTellers() throws IOException, InterruptedException {
    for (Map.Entry<Process, Thread> teller : tellers.entrySet()) {
      teller.getKey().getOutputStream().close();
      assertThat(teller.getKey().waitFor()).as("see target/tellers.log").isZero();
      teller.getValue().join();
    }
  }

  /** Each transfer that was acknowledged has a record, and the records explain every balance. */
  private void audit(String url, int fillers) {
    try (Store store = Store.open(url, Teller.SCHEMA, Teller.OPTIONS)) {
      Map<Key, Long> balances = new HashMap<>();
      Set<String> recorded = new HashSet<>();
      for (Entity transfer : store.list(Query.of("Transfer"))) {
        recorded.add(transfer.key().name());
        balances.merge((Key) transfer.get("from"), -1L, Long::sum);
        balances.merge((Key) transfer.get("to"), 1L, Long::sum);
      }
      assertThat(recorded).isEqualTo(acknowledged);
      assertThat(store.list(Query.of("Account").orderByDesc("balance")))
          .hasSize(Teller.ACCOUNTS)
          .allMatch(each -> each.getLong("balance") == balances.getOrDefault(each.key(), 0L));
      assertThat(store.count(Query.of("Filler"))).isEqualTo(fillers);
      assertThat(store.count(Query.of("Filler").eq("group", 0))).isEqualTo(fillers / 2);
      System.out.println(recorded.size() + " transfers beside " + fillers + " other entities");
    }
  }
}
