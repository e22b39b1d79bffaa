package dev.kindred.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Spanner;
import com.scalar.db.api.DistributedTransactionManager;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.datastore.Peer;
import dev.kindred.benchmarks.dynamodb.LocalClient;
import dev.kindred.benchmarks.peers.MultiCloudJ;
import dev.kindred.benchmarks.peers.ScalarDb;
import dev.kindred.spanner.SpannerBackend;
import dev.kindred.testing.DelayProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * YCSB's workloads A to F, in operations per second. The parts are memory, sqlite, dynamodb,
 * datastore and spanner.
 *
 * <p>Embedded, the target is twice the peer's rate. On a server, with 5 ms added to each round
 * trip, no client can take less than one request for an operation, so the target is to be level.
 */
public final class YcsbSuite implements Suite {
  private static final double TWICE = 2;
  private static final double LEVEL = 0.9;
  private static final Duration DELAY = Duration.ofMillis(5);
  private static final int THREADS = 16;
  private static final int SERVER_RECORDS = 1_000;
  private static final int SERVER_CHECKS = 300;
  private static final Rounds ON_SERVER = new Rounds(60, 30, new WallClock(0, 5), LEVEL);

  /**
   * How a backend is timed.
   *
   * @param operations for each thread in a round
   * @param scans the same in workload E, whose operations read 50 records on average
   */
  private record Rounds(int operations, int scans, WallClock clock, double target) {
    void report(Results results, String backend, Contest contest, Workload workload, int threads)
        throws Exception {
      int count = threads * (workload.scans() ? scans : operations);
      Map<String, Double> rates = contest.rates(workload, count, threads, clock);
      double ours = requireNonNull(rates.remove(KindredBinding.NAME));
      String name = backend + ", " + workload + (threads > 1 ? ", " + threads + " threads" : "");
      rates.forEach(
          (peer, theirs) -> results.higherIsBetter(name, peer, ours, theirs, "ops/s", target));
    }
  }

  @Override
  public void run(Results results) throws Exception {
    if (Selection.wants("memory")) {
      memory(results);
    }
    if (Selection.wants("sqlite")) {
      sqlite(results);
    }
    if (Selection.wants("dynamodb")) {
      dynamoDb(results);
    }
    if (Selection.wants("datastore")) {
      datastore(results);
    }
    if (Selection.wants("spanner")) {
      spanner(results);
    }
  }

  private static void memory(Results results) throws Exception {
    try (Store store = Store.open("mem:", Schema.of());
        Connection h2 = DriverManager.getConnection("jdbc:h2:mem:")) {
      Contest contest = new Contest(List.of(new KindredBinding(store), new H2Binding(h2)), 100_000);
      embedded(results, "memory", contest, new Rounds(50_000, 5_000, new WallClock(3, 7), TWICE));
    }
  }

  private static void sqlite(Results results) throws Exception {
    try (TempFolder folder = new TempFolder();
        Store store = Store.open("sqlite:" + folder.file("kindred"), Schema.of());
        DistributedTransactionManager consensus = scalarDb(ScalarDb.CONSENSUS_COMMIT, folder);
        DistributedTransactionManager jdbc = scalarDb(ScalarDb.JDBC, folder)) {
      List<Binding> sides =
          List.of(
              new KindredBinding(store), new ScalarDbBinding(consensus), new ScalarDbBinding(jdbc));
      Rounds rounds = new Rounds(1_000, 200, new WallClock(3, 7), TWICE);
      embedded(results, "SQLite", new Contest(sides, 10_000), rounds);
    }
  }

  private static DistributedTransactionManager scalarDb(ScalarDb setup, TempFolder folder)
      throws Exception {
    return setup.open(folder, Binding.TABLE, ScalarDbBinding.columns());
  }

  private static void dynamoDb(Results results) throws Exception {
    try (TestServer server = TestServers.dynalite().unshared();
        DelayProxy proxy = DelayProxy.tcp(server.endpoint(), Duration.ZERO);
        Store store = open("dynamodb://kindred", proxy);
        DynamoDbClient client = LocalClient.on(proxy.port());
        MultiCloudJ docstore = new MultiCloudJ(proxy.port(), MultiCloudJBinding.ID, null)) {
      List<Binding> sides =
          List.of(
              new KindredBinding(store),
              new EnhancedBinding(client),
              new MultiCloudJBinding(docstore.client()));
      onServer(results, "DynamoDB", proxy, sides);
    }
  }

  private static void datastore(Results results) throws Exception {
    // The JDK keeps five idle connections by default, which would slow the peer's threads.
    System.setProperty("http.maxConnections", String.valueOf(THREADS));
    try (TestServer server = TestServers.datastore().unshared();
        DelayProxy proxy = DelayProxy.tcp(server.endpoint(), Duration.ZERO);
        Store store = open("datastore://ours", proxy)) {
      Binding objectify = new ObjectifyBinding(Peer.objectify("peer", proxy.port()));
      onServer(results, "Datastore", proxy, List.of(new KindredBinding(store), objectify));
    }
  }

  /**
   * The emulator's reads slow with every request that it has served, so the checks and each
   * workload get a new one. It runs one transaction at a time, so there are no rows for several
   * threads.
   */
  private static void spanner(Results results) throws Exception {
    onNewSpanner(
        (contest, proxy) -> {
          for (Workload workload : contest.workloads()) {
            contest.check(workload, SERVER_CHECKS / 2);
          }
        });
    for (Workload workload : Workload.values()) {
      onNewSpanner(
          (contest, proxy) -> {
            proxy.delay(DELAY);
            ON_SERVER.report(results, "Spanner", contest, workload, 1);
          });
    }
  }

  private interface Session {
    void run(Contest contest, DelayProxy proxy) throws Exception;
  }

  private static void onNewSpanner(Session session) throws Exception {
    try (TestServer server = TestServers.spanner().unshared();
        DelayProxy proxy = DelayProxy.tcp(server.endpoint(), Duration.ZERO);
        Spanner client = SpannerBackend.emulatorClient("bench", "127.0.0.1:" + proxy.port());
        Store store =
            Store.open(
                SpannerBackend.using(client, DatabaseId.of("bench", "bench", "kindred")),
                Schema.of())) {
      Binding ours = new KindredBinding(store);
      client
          .getDatabaseAdminClient()
          .createDatabase("bench", "vendor", List.of(SpannerBinding.DDL))
          .get();
      Binding theirs =
          new SpannerBinding(client.getDatabaseClient(DatabaseId.of("bench", "bench", "vendor")));
      Contest contest = new Contest(List.of(ours, theirs), SERVER_RECORDS);
      session.run(contest, proxy);
      contest.checkContents();
    }
  }

  private static Store open(String url, DelayProxy proxy) {
    return Store.open(url + "?endpoint=127.0.0.1:" + proxy.port(), Schema.of());
  }

  private static void embedded(Results results, String backend, Contest contest, Rounds rounds)
      throws Exception {
    for (Workload workload : contest.workloads()) {
      contest.check(workload, workload.scans() ? rounds.scans() : rounds.operations());
      rounds.report(results, backend, contest, workload, 1);
    }
    contest.checkContents();
  }

  private static void onServer(
      Results results, String backend, DelayProxy proxy, List<Binding> sides) throws Exception {
    Contest contest = new Contest(sides, SERVER_RECORDS);
    for (Workload workload : contest.workloads()) {
      contest.check(workload, SERVER_CHECKS);
    }
    proxy.delay(DELAY);
    for (Workload workload : contest.workloads()) {
      ON_SERVER.report(results, backend, contest, workload, 1);
    }
    for (Workload workload : List.of(Workload.A, Workload.C)) {
      new Rounds(40, 0, new WallClock(1, 3), LEVEL)
          .report(results, backend, contest, workload, THREADS);
    }
    proxy.delay(Duration.ZERO);
    contest.checkContents();
  }
}
