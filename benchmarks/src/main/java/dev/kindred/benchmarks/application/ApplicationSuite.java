package dev.kindred.benchmarks.application;

import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Spanner;
import com.google.common.io.Closer;
import dev.kindred.Index;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.application.Contest.Targets;
import dev.kindred.benchmarks.datastore.Peer;
import dev.kindred.benchmarks.dynamodb.LocalClient;
import dev.kindred.spanner.SpannerBackend;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServers;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * An issue tracker's day with Kindred's defaults, beside each store's own mapper. The parts are
 * {@code datastore}, {@code dynamodb} and {@code spanner}, each with {@code counts} and {@code
 * latency}, and {@code counter}.
 */
public final class ApplicationSuite implements Suite {
  private static final int ADDERS = 16;
  private static final int ADDS_EACH = 3;

  private final Closer opened = Closer.create();

  @Override
  public void run(Results results) throws Exception {

    // The JDK keeps five idle connections by default, which would slow Objectify's threads.
    System.setProperty("http.maxConnections", String.valueOf(ADDERS));
    try (opened) {
      List<Contest> contests = new ArrayList<>();
      if (wants("datastore")) {
        contests.add(datastore(results));
      }
      if (wants("dynamodb")) {
        contests.add(dynamoDb(results));
      }
      if (wants("spanner")) {
        contests.add(spanner(results));
      }
      for (Contest contest : contests) {
        contest.count();
      }
      if (Stream.of("datastore", "dynamodb", "spanner")
          .anyMatch(server -> Selection.wants(server + " latency"))) {
        WallClock.inParallel(contests.size(), each -> contests.get(each).timeDays()).run();
        for (Contest contest : contests) {
          contest.timeStalls();
        }
      }
      if (Selection.wants("counter")) {
        counter(results);
      }
    }
  }

  private static boolean wants(String server) {
    return Selection.wants(server + " counts") || Selection.wants(server + " latency");
  }

  /** Of the two emulators only Firestore's counts and patches as the service does. */
  private Contest datastore(Results results) {
    URI server = TestServers.firestoreInDatastoreMode().endpoint();
    return new Contest(results, objectify(server))
        .with(onDatastore(server), new Targets(step -> 1, 1.5));
  }

  /**
   * This runs on the Datastore emulator: Firestore's would make Objectify wait two seconds for each
   * conflict.
   */
  private void counter(Results results) throws Exception {
    URI server = TestServers.datastore().endpoint();
    List<Side> sides = List.of(onDatastore(server), objectify(server));
    Issue hot = new Day(0).backlog().get(0);
    var adds =
        Collections.nCopies(
            ADDERS,
            Collections.nCopies(
                ADDS_EACH,
                new Day.Action(Step.COUNT_VIEW, tracker -> tracker.countView(hot.id()))));
    WallClock clock = new WallClock(1, 3);
    sides.forEach(side -> side.tracker.open(hot));
    WallClock.Medians times =
        clock.compare(() -> sides.get(0).together(adds), () -> sides.get(1).together(adds));
    long added = (long) ADDERS * ADDS_EACH;
    sides.forEach(
        side ->
            Day.expect(
                added * (clock.warmUps() + clock.rounds()), side.tracker.view(hot.id()).views()));
    results.higherIsBetter(
        "Datastore, 16 threads count views",
        sides.get(1).name,
        added * 1000.0 / times.oursMillis(),
        added * 1000.0 / times.theirsMillis(),
        "adds/s",
        3);
  }

  private Side onDatastore(URI server) {
    FaultProxy proxy = keep(FaultProxy.grpc(server));
    return new Side(
        "Datastore",
        kindred("datastore://ours", proxy, index -> index),
        proxy,
        new DatastoreMeter());
  }

  private Side objectify(URI server) {
    FaultProxy proxy = keep(FaultProxy.http(server));
    return new Side(
        "Objectify",
        new ObjectifyTracker(Peer.objectify("peer", proxy.port())),
        proxy,
        new DatastoreMeter());
  }

  private Contest dynamoDb(Results results) throws Exception {
    URI server = TestServers.dynalite().endpoint();
    FaultProxy proxy = keep(FaultProxy.http(server));
    DynamoDbClient client = LocalClient.on(proxy.port());
    opened.register(client::close);
    Side peer =
        new Side(
            "Enhanced client",
            new EnhancedTracker(client),
            proxy,
            new DynamoDbMeter(server, EnhancedTracker.TABLE));
    return new Contest(results, peer)
        .with(onDynamoDb(server, "eventual", Index::eventual), new Targets(step -> 1, 1))
        .with(onDynamoDb(server, "strong", index -> index), new Targets(step -> 1, 1));
  }

  private Side onDynamoDb(URI server, String table, UnaryOperator<Index> form)
      throws IOException, InterruptedException {
    FaultProxy proxy = keep(FaultProxy.http(server));
    return new Side(
        "DynamoDB " + table,
        kindred("dynamodb://" + table, proxy, form),
        proxy,
        new DynamoDbMeter(server, table));
  }

  private Contest spanner(Results results) throws Exception {
    URI server = TestServers.spanner().endpoint();
    FaultProxy ourProxy = keep(FaultProxy.grpc(server));
    Side ours =
        new Side(
            "Spanner",
            kindred("spanner://bench/bench/kindred", ourProxy, index -> index),
            ourProxy,
            null);
    FaultProxy proxy = keep(FaultProxy.grpc(server));
    Spanner client = SpannerBackend.emulatorClient("bench", proxy.hostAndPort());
    opened.register(client::close);
    client.getDatabaseAdminClient().createDatabase("bench", "vendor", SpannerTracker.DDL).get();
    Side peer =
        new Side(
            "vendor's client",
            new SpannerTracker(client.getDatabaseClient(DatabaseId.of("bench", "bench", "vendor"))),
            proxy,
            null);
    // An optimistic transaction is allowed a third round trip to the peer's two.
    Set<Step> transactions = EnumSet.of(Step.COMMENT, Step.ASSIGN);
    double peerWrites =
        2.0 * Stream.of(Step.values()).filter(Step::writes).mapToInt(step -> step.times).sum();
    double allowed = transactions.stream().mapToInt(step -> step.times).sum();
    return new Contest(results, peer)
        .with(
            ours,
            new Targets(
                step -> transactions.contains(step) ? 2.0 / 3 : 1,
                peerWrites / (peerWrites + allowed)));
  }

  private Tracker kindred(String url, FaultProxy proxy, UnaryOperator<Index> form) {
    Store store = Store.open(url + "?endpoint=" + proxy.hostAndPort(), KindredTracker.schema(form));
    opened.register(store::close);
    return new KindredTracker(store);
  }

  private FaultProxy keep(FaultProxy proxy) {
    opened.register(proxy::close);
    return proxy;
  }
}
