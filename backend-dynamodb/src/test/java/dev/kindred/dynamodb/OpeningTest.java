package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.SystemKeys;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.Reply;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;

class OpeningTest {
  @RegisterExtension static final TestServer DYNALITE = TestServers.dynalite();

  private final TableStorage storage = new TableStorage(DYNALITE);
  private final String url = storage.url(DYNALITE.hostAndPort());
  private final DynamoDbClient client = TableStorage.client(DYNALITE.endpoint()).build();
  private final Entity order =
      Entity.builder(Key.of("Order", 7)).set("status", "open").set("customer", "ann").build();

  @AfterEach
  void dropTable() {
    client.close();
    storage.close();
  }

  @Test
  void aUrlAClientAndAModuleReachTheSameTable() {
    String table = storage.table();
    // doc:start dynamodb-open
    Schema schema =
        Schema.of(
            Index.on("Order").equalTo("customer"), // strong
            Index.on("Event").equalTo("device").desc("at").eventual()); // on a GSI

    try (Store store = Store.open(url, schema)) { // dynamodb://TABLE?region=R
      store.applySchema(); // creates the table
      store.put(order);
    }

    // With the application's own client, directly or through Guice:
    Store direct = Store.open(DynamoDbBackend.of(client, table), schema);
    Injector injector = Guice.createInjector(new DynamoDbModule(client, table, schema));
    // doc:end
    Store byUrl = Guice.createInjector(new DynamoDbModule(url, schema)).getInstance(Store.class);
    for (Store each : List.of(direct, injector.getInstance(Store.class), byUrl)) {
      try (each) {
        assertThat(each.list(Query.of("Order").eq("customer", "ann"))).containsExactly(order);
      }
    }
    assertThat(client.listTables().tableNames()).contains(table);
  }

  @Test
  void aListScreenReadsACarryingIndexOfAShardedKind() {
    // doc:start dynamodb-carrying
    Schema schema =
        Schema.of(
            Index.on("Ticket").equalTo("project").desc("at").carrying("title"),
            Schema.sharded("Ticket", 32));
    Query list =
        Query.of("Ticket").eq("project", "kindred").orderByDesc("at").project("title", "at");
    // doc:end
    try (Store store = Store.open(url, schema)) {
      store.applySchema();
      store.put(
          Entity.builder(Key.of("Ticket", 1))
              .set("project", "kindred")
              .set("at", 1)
              .set("title", "a")
              .build());
      assertThat(store.list(list)).extracting(row -> row.get("title")).containsExactly("a");
      assertThat(store.admin().storedSchema()).isEqualTo(schema);
    }
  }

  @Test
  void aMissingTableSaysWhatToDo() {
    try (Store store = Store.open(url, Schema.of())) {
      assertThatThrownBy(() -> store.get(order.key()))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContainingAll(storage.table(), "applySchema()");
    }
  }

  @Test
  void aTableWithOtherKeysIsLeftAlone() {
    createTable("id", "range");
    try (Store store = Store.open(url, Schema.of())) {
      assertThatThrownBy(store::applySchema).hasMessageContaining("is not one of Kindred's");
    }
    assertThat(client.scan(request -> request.tableName(storage.table())).items()).isEmpty();
  }

  @Test
  void aTableWithoutGsisServesOnlyStrongIndexes() {
    createTable("_pk", "_sk");
    try (Store store = Store.open(url, Schema.of(Index.on("Order").equalTo("status").eventual()))) {
      assertThatThrownBy(store::applySchema).hasMessageContaining("need the GSI gsi0");
    }
    try (Store store = Store.open(url, Schema.of(Index.on("Order").equalTo("status")))) {
      store.applySchema();
      store.put(order);
      assertThat(store.list(Query.of("Order").eq("status", "open"))).containsExactly(order);
    }
  }

  @Test
  void aNewTableThatSeemsMissingOrIsStillBeingCreatedIsWaitedFor() {
    FaultProxy proxy = storage.proxy();
    proxy.on("DescribeTable").times(2, Fault.error("ResourceNotFoundException", "Not yet"));
    proxy
        .on("DescribeTable")
        .once(
            (request, server) -> {
              Reply reply = server.send(request.body());
              return reply.withBody(reply.text().replace("ACTIVE", "CREATING"));
            });
    proxy.on("CreateTable").once(Fault.dropReply());
    try (Backend backend = Backend.open(storage.url(proxy.hostAndPort()))) {
      backend.prepare(Schema.of(), Call.within(Duration.ofMinutes(1)));
    }
    assertThat(proxy.operations())
        .containsExactly(
            "DescribeTable",
            "CreateTable",
            "CreateTable",
            "DescribeTable",
            "DescribeTable",
            "DescribeTable");
  }

  @ParameterizedTest
  @CsvSource({"IndexStatus, CREATING", "TableStatus, DELETING"})
  void aGsiThatIsBeingFilledOrATableThatIsGoingIsWaitedFor(String field, String status) {
    Schema schema = Schema.of(Index.on("Order").equalTo("status").eventual());
    FaultProxy proxy = storage.proxy();
    try (Backend backend = Backend.open(storage.url(proxy.hostAndPort()))) {
      backend.prepare(schema, Call.within(Duration.ofMinutes(1)));
      proxy.clearLog();
      proxy
          .on("DescribeTable")
          .times(
              2,
              (request, server) -> {
                Reply reply = server.send(request.body());
                return reply.withBody(
                    reply.text().replace(field + "\":\"ACTIVE", field + "\":\"" + status));
              });
      backend.prepare(schema, Call.within(Duration.ofMinutes(1)));
    }
    assertThat(proxy.operations())
        .containsExactly("DescribeTable", "DescribeTable", "DescribeTable");
  }

  @Test
  void tooManyTablesBeingCreatedAtOnceIsWaitedOut() {
    FaultProxy proxy = storage.proxy();
    proxy.on("CreateTable").once(Fault.error("LimitExceededException", "Too many operations"));
    try (Backend backend = Backend.open(storage.url(proxy.hostAndPort()))) {
      backend.prepare(Schema.of(), Call.within(Duration.ofMinutes(1)));
    }
    assertThat(proxy.count("CreateTable")).isEqualTo(2);
  }

  @Test
  void closingLeavesNoThread() throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Store store = Store.open(url, Schema.of(Index.on("Order").equalTo("status")))) {
      store.applySchema();
      store.put(order);
      store.put(order);
      assertThat(store.list(Query.of("Order"))).containsExactly(order);
    }
    Set<Thread> left = new HashSet<>(Thread.getAllStackTraces().keySet());
    left.removeAll(before);
    assertThat(left).noneMatch(thread -> thread.getName().startsWith("kindred"));
    for (Thread ofTheSdk : left) {
      ofTheSdk.join(5_000);
    }
    assertThat(left).noneMatch(Thread::isAlive);
  }

  @Test
  void aClientThatTheApplicationClosedGivesAClearError() {
    try (Store store = Store.open(DynamoDbBackend.of(client, storage.table()), Schema.of())) {
      store.applySchema();
      client.close();
      assertThatThrownBy(() -> store.get(order.key()))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("closed");
      assertThatThrownBy(() -> store.put(order))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("closed");
    }
  }

  @Test
  void aServerThatIsDownLeavesNoDoubtAboutAWrite() {
    FaultProxy gone = storage.proxy();
    gone.close();
    try (Backend backend = Backend.open(storage.url(gone.hostAndPort()))) {
      Outcome outcome =
          backend.commit(
              List.of(Mutation.delete(SystemKeys.CATALOG)),
              Catalog.EMPTY,
              Call.within(Duration.ofMinutes(1)));
      assertThat(outcome.status()).isEqualTo(Outcome.Status.NOT_APPLIED);
    }
  }

  @Test
  void badUrlsAreRefusedBeforeAnyClientIsBuilt() {
    String endpoint = "?endpoint=" + DYNALITE.hostAndPort();
    for (String bad :
        List.of(
            "dynamodb://" + endpoint,
            "dynamodb://ab" + endpoint,
            "dynamodb://one/two" + endpoint,
            url + "&regoin=x",
            url + "&region=a.b/c")) {
      assertThatThrownBy(() -> Backend.open(bad)).as(bad).isInstanceOf(InvalidInputException.class);
    }
  }

  @Test
  void anEmulatorComesFromTheUrlOrAPlainHttpVariable() {
    StoreUrl plain = StoreUrl.parse("dynamodb://orders");
    Map<String, String> both =
        Map.of(
            "AWS_ENDPOINT_URL",
            "http://127.0.0.1:1",
            "AWS_ENDPOINT_URL_DYNAMODB",
            "http://127.0.0.1:2");
    assertThat(Emulator.address(plain, Map.of())).isEmpty();
    assertThat(Emulator.address(plain, Map.of("AWS_ENDPOINT_URL", "https://127.0.0.1:1")))
        .isEmpty();
    assertThat(Emulator.address(plain, both)).contains(URI.create("http://127.0.0.1:2"));
    assertThat(Emulator.address(StoreUrl.parse(url), both)).contains(DYNALITE.endpoint());
  }

  @Test
  void anEmulatorsClientHasFixedCredentialsAndRegion() {
    try (DynamoDbClient opened =
        Clients.open(StoreUrl.parse(url), new TableName(storage.table()))) {
      var configuration = opened.serviceClientConfiguration();
      assertThat(configuration.credentialsProvider()).isInstanceOf(StaticCredentialsProvider.class);
      assertThat(configuration.region()).isEqualTo(Region.US_EAST_1);
      assertThat(configuration.endpointOverride()).contains(DYNALITE.endpoint());
    }
  }

  private void createTable(String partition, String sort) {
    client.createTable(
        request ->
            request
                .tableName(storage.table())
                .billingMode(BillingMode.PAY_PER_REQUEST)
                .attributeDefinitions(TableSetup.string(partition), TableSetup.string(sort))
                .keySchema(TableSetup.keys(partition, sort)));
  }

  @Test
  void aTableMayBeNamedByItsArn() {
    String arn = "arn:aws:dynamodb:eu-west-1:123456789012:table/" + storage.table();
    String byArn = url.replace(storage.table(), arn);
    try (Store store = Store.open(byArn, Schema.of());
        Store direct = Store.open(DynamoDbBackend.of(client, arn), Schema.of())) {
      store.applySchema();
      store.putAll(List.of(order, order.withKey(Key.of("Order", 8))));
      direct.transact(
          tx -> tx.getAll(List.of(order.key(), Key.of("Order", 8))).values().forEach(tx::put));
      assertThat(direct.list(Query.of("Order"))).hasSize(2);
    }
    try (DynamoDbClient opened = Clients.open(StoreUrl.parse(byArn), new TableName(arn))) {
      assertThat(opened.serviceClientConfiguration().region()).isEqualTo(Region.EU_WEST_1);
    }
    assertThatThrownBy(() -> Backend.open(byArn + "&region=us-east-1"))
        .hasMessageContaining("another region");
  }

  @Test
  void anHttpsEndpointIsNoEmulator() {
    StoreUrl secure = StoreUrl.parse("dynamodb://orders?endpoint=https://127.0.0.1:1");
    assertThat(Emulator.address(secure, Map.of("AWS_ENDPOINT_URL", "http://127.0.0.1:2")))
        .isEmpty();
    assertThat(Clients.privateEndpoint(secure)).contains(URI.create("https://127.0.0.1:1"));
  }

  @Test
  void onlyAnEmulatorIsAskedAgainForAnItemThatAFailedConditionLacks() {
    Item stored = Item.at("e#", "a");
    try (DynamoDbClient secure = TableStorage.client(URI.create("https://127.0.0.1:1")).build()) {
      assertThat(new Emulator(secure).failedItem(Item.NONE, () -> stored)).isEqualTo(Item.NONE);
    }
    Emulator emulator = new Emulator(client);
    assertThat(emulator.failedItem(Item.NONE, () -> stored)).isEqualTo(stored);
    assertThat(emulator.failedItem(stored, () -> Item.NONE)).isEqualTo(stored);
    assertThat(emulator.failedItem(Item.NONE, () -> stored)).isEqualTo(Item.NONE);
  }

  @Test
  void aWebIdentityIsNotPassedOverForWantOfItsModule() {
    assertThatThrownBy(() -> Clients.requireSts(Map.of("AWS_WEB_IDENTITY_TOKEN_FILE", "token")))
        .hasMessageContaining("software.amazon.awssdk:sts");
  }

  @Test
  void onLambdaACleanupEndsBeforeItsCallReturns() {
    try (Background background = Background.suiting(Map.of("AWS_LAMBDA_FUNCTION_NAME", "orders"))) {
      List<Thread> ran = new ArrayList<>();
      background.run(() -> ran.add(Thread.currentThread()));
      assertThat(ran).containsExactly(Thread.currentThread());
    }
  }

  @Test
  void manyBulkCallsAtOnceUseFewThreads() throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Store store = Store.open(url, Schema.of(Index.on("Order").equalTo("status")))) {
      store.applySchema();
      List<Thread> callers = new ArrayList<>();
      AtomicInteger done = new AtomicInteger();
      for (int caller = 0; caller < 64; caller++) {
        long from = 1 + caller * 10L;
        List<Entity> orders =
            LongStream.range(from, from + 6)
                .mapToObj(id -> order.withKey(Key.of("Order", id)))
                .toList();
        callers.add(
            new Thread(
                () -> {
                  store.putAll(orders);
                  store.putAll(orders); // This one leaves rows to clean up.
                  done.incrementAndGet();
                }));
      }
      callers.forEach(Thread::start);
      for (Thread caller : callers) {
        caller.join();
      }
      assertThat(done).hasValue(64);
      // Idle threads stay for a minute, so these are all that the store and the SDK have started.
      Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
      started.removeAll(before);
      assertThat(started).hasSizeBetween(16, 100);
    }
  }

  private static Fault describing(String fields) {
    return (request, server) -> {
      Reply reply = server.send(request.body());
      return reply.withBody(reply.text().replace("\"TableStatus\"", fields + ",\"TableStatus\""));
    };
  }

  @Test
  void aGlobalTableIsWrittenInOneRegionUntilItIsFailedOver() {
    FaultProxy proxy = storage.proxy();
    String global = storage.url(proxy.hostAndPort());
    StoreOptions unleased =
        StoreOptions.defaults().catalogLease(Duration.ofMillis(1), Duration.ofMinutes(1));
    DynamoDbBackend replica = DynamoDbBackend.open(StoreUrl.parse(global + "&region=eu-west-1"));
    try (Store first = Store.open(Backend.open(global), Schema.of(), unleased);
        Store second = Store.open(replica, Schema.of(), unleased)) {
      first.applySchema();
      first.put(order);
      try (Store restored = Store.open(global + "&region=eu-north-1", Schema.of())) {
        restored.put(order); // A table without replicas may be written wherever it is.
      }
      proxy
          .on("DescribeTable")
          .always(
              describing(
                  "\"Replicas\":[{\"RegionName\":\"us-east-1\"},{\"RegionName\":\"eu-west-1\"}]"));
      assertThat(second.transactAndGet(tx -> tx.get(order.key())).orElseThrow()).isEqualTo(order);
      for (ThrowingCallable write :
          List.<ThrowingCallable>of(
              () -> second.put(order),
              () -> second.patch(Patch.of(order.key()).add("views", 1)),
              () -> second.admin().scrub(BulkOptions.defaults()))) {
        assertThatThrownBy(write).hasMessageContainingAll("written in us-east-1", "makeHome()");
      }
      assertThatThrownBy(() -> second.deleteAll(List.of(order.key(), Key.of("Order", 8))))
          .isInstanceOf(StoreException.class);
      assertThat(first.get(order.key())).contains(order);
      replica.makeHome();
      second.put(order);
      assertThatThrownBy(() -> first.put(order)).hasMessageContaining("written in eu-west-1");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"MultiRegionConsistency\":\"STRONG\"|transactions",
        "\"LocalSecondaryIndexes\":[{}]|10 GB"
      })
  void aNewStoreIsRefusedATableThatWouldFailItLater(String fields, String reason) {
    createTable("_pk", "_sk");
    FaultProxy proxy = storage.proxy();
    proxy.on("DescribeTable").always(describing(fields));
    try (Store store = Store.open(storage.url(proxy.hostAndPort()), Schema.of())) {
      assertThatThrownBy(store::applySchema).hasMessageContaining(reason);
      store.put(order);
      store.applySchema();
    }
  }
}
