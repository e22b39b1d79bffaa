package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.LookupResponse;
import com.google.datastore.v1.RunQueryRequest;
import com.google.datastore.v1.RunQueryResponse;
import com.google.iam.v1.TestIamPermissionsResponse;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.google.spanner.v1.CommitResponse;
import com.google.spanner.v1.PartialResultSet;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.Version;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.Reply;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.io.BufferedReader;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The check on each server, and the backends' own probes with faults planted at the wire. */
class CheckServersIT extends CliTestBase {
  private final String name = "c" + UUID.randomUUID().toString().substring(0, 8);
  private FaultProxy proxy;
  private Cli server;
  private Map<Key, Version> before;

  /** Fills a store behind a proxy, whose address ends the URL. */
  private void open(FaultProxy opened, String url) {
    proxy = opened;
    server = new Cli(folder, url + "?endpoint=" + proxy.hostAndPort());
    CheckTest.fill(server);
    before = CheckTest.everything(server);
  }

  @AfterEach
  void nothingIsLeft() {
    if (proxy != null) {
      try (FaultProxy closing = proxy) {
        closing.clearFaults();
        assertThat(CheckTest.everything(server)).isEqualTo(before);
      }
    }
  }

  /** The report of a whole check that passes, however slow the machine is. */
  private static String passes(Cli cli) {
    Cli.Result result = cli.run("check", "--timeout", "300");
    assertThat(result.code()).as(result.out() + result.err()).isZero();
    return result.out();
  }

  /** The report of some probes under the faults planted so far, which then end. */
  private String probe(String names, int code) {
    Cli.Result result = server.run("check", "--only", names, "--timeout", "300");
    proxy.clearFaults();
    assertThat(result.code()).as(result.out() + result.err()).isEqualTo(code);
    return result.out();
  }

  @Test
  void theDatastoreEmulatorThatRequiresIndexesAndCountsSizes() {
    TestServer strict =
        TestServers.datastoreRequiringIndexes(SchemaFiles.toIndexYaml(CheckTest.SCHEMA)).strict();
    open(FaultProxy.grpc(strict.endpoint()), "datastore://" + name);
    assertThat(passes(server))
        .contains("held      indexes", "held      descending", "was refused", "an emulator");

    proxy
        .on(request -> request.is("Commit") && request.text().contains("mode26"))
        .always(Fault.error("INVALID_ARGUMENT", "operating on too many entity groups"));
    assertThat(probe("mode", Exit.DIFFERENT)).contains("OPTIMISTIC_WITH_ENTITY_GROUPS");
    proxy.on("Commit").always(Fault.error("PERMISSION_DENIED", "Missing permissions"));
    assertThat(probe("mode", Exit.DIFFERENT)).contains("FAILED    write", "Missing permissions");

    Cli undeployed = new Cli(folder, server.url().replace(name, name + "x"));
    try (Store store =
        Store.open(undeployed.url(), Schema.of(Index.on("Order").equalTo("shop").asc("at")))) {
      store.applySchema();
    }
    assertThat(
            undeployed.run("check", "--only", "indexes").failed(Exit.DIFFERENT, "1 failed").out())
        .contains("shop", "Deploy the schema's index.yaml");
  }

  @Test
  void theFirestoreEmulator() {
    open(FaultProxy.grpc(TestServers.firestoreInDatastoreMode().endpoint()), "datastore://" + name);
    assertThat(passes(server))
        .contains("held      patch", "held      snapshot", "held      count")
        .contains("It does.", "It did.", "was stored", "It cannot, so");

    proxy
        .on("Lookup")
        .always(
            (request, real) -> {
              Reply reply = real.send(request.body());
              var found = LookupResponse.parseFrom(reply.body()).toBuilder();
              if (LookupRequest.parseFrom(request.body()).hasPropertyMask()) {
                found.getFoundBuilderList().forEach(each -> each.clearVersion());
              }
              return reply.withBody(found.build().toByteArray());
            });
    proxy
        .on("RunQuery")
        .always(
            (request, real) -> {
              var query = RunQueryRequest.parseFrom(request.body()).toBuilder().clearReadOptions();
              if (request.text().contains("mixed") || request.text().contains("tags")) {
                query.getQueryBuilder().clearOrder().clearFilter();
              }
              return real.send(query.build().toByteArray());
            });
    assertThat(probe("masked-lookup,mixed-order,list-range,past-kinds", Exit.DIFFERENT))
        .contains("It does not", "FAILED    mixed-order", "It can bound", "It did not");

    RunQueryResponse.Builder billed = RunQueryResponse.newBuilder();
    billed.getExplainMetricsBuilder().getExecutionStatsBuilder().setReadOperations(1);
    proxy
        .on(request -> request.is("RunQuery") && request.text().contains("absent"))
        .always(Fault.answer(billed.build().toByteArray()));
    assertThat(probe("billing", Exit.OK)).contains("Reads billed: 1.");
  }

  @Test
  void dynaliteInStrictMode() throws Exception {
    TestServer strict = TestServers.dynalite().strict();
    open(FaultProxy.http(strict.endpoint()), "dynamodb://" + name);
    String items = items(strict.endpoint());
    proxy.clearLog();
    assertThat(passes(server))
        .contains("held      actions", "held      table", "held      batch", "It is.")
        .contains("held      large-write", "held      large-reads");
    assertThat(proxy.operations()).doesNotContain("CreateTable");

    Fault denied = Fault.error("AccessDeniedException", "not authorized");
    proxy.on("Scan").always(denied);
    assertThat(probe("scan", Exit.OK)).contains("It is not.");
    for (String action :
        List.of(
            "GetItem",
            "BatchGetItem",
            "Query",
            "PutItem",
            "UpdateItem",
            "DeleteItem",
            "BatchWriteItem")) {
      proxy.on(action).always(denied);
      assertThat(probe("values", Exit.DIFFERENT)).contains("Refused: " + action + ".");
    }
    proxy.on("TransactWriteItems").always(denied);
    assertThat(probe("values", Exit.DIFFERENT)).contains("Refused: ConditionCheckItem.");

    proxy
        .on("DescribeTable")
        .always(Fault.answer("{\"Table\":{\"MultiRegionConsistency\":\"STRONG\"}}"));
    proxy
        .on("TransactWriteItems")
        .always(Fault.answer("{\"ConsumedCapacity\":[{\"CapacityUnits\":2.0}]}"));
    assertThat(probe("table,check-billing", Exit.DIFFERENT))
        .contains("rules out transactions.", "cost 2.0 units");
    assertThat(items(strict.endpoint())).isEqualTo(items);
  }

  @Test
  void aProvisionedTableIsSparedTheLargeWrites() {
    open(FaultProxy.http(TestServers.dynalite().endpoint()), "dynamodb://" + name);
    proxy
        .on("DescribeTable")
        .always(
            (request, real) -> {
              Reply reply = real.send(request.body());
              String table = new String(reply.body(), UTF_8);
              return request.success(
                  table.replace("PAY_PER_REQUEST", "PROVISIONED").getBytes(UTF_8));
            });

    assertThat(passes(server)).contains("untested  large-write", "untested  large-reads");
  }

  @Test
  void aCopyIntoDatastoreNamesWhatItWouldRefuseBeforeItWrites() {
    String url =
        "datastore://" + name + "?endpoint=" + TestServers.firestoreInDatastoreMode().hostAndPort();
    List<Entity> points = Collections.nCopies(26_000, Entity.embedded().set("x", 1).build());
    CheckTest.fill(cli);
    try (Store store = cli.open()) {
      store.put(Entity.builder(Key.of("Track", 7)).setUnindexed("points", points).build());
    }

    cli.run("copy", "--to", url).failed(Exit.BAD_INPUT, "Track:7", "1,048,572");
    assertThat(new Cli(folder, url).all("Order")).isEmpty();
    assertThat(cli.run("migrate", "preflight", "--to", url).out()).contains("Track:7", "1,048,572");
  }

  @Test
  void aProcessThatIsToldToEndRemovesItsNamespaceFirst() throws Exception {
    open(FaultProxy.http(TestServers.dynalite().endpoint()), "dynamodb://" + name);
    CountDownLatch writing = new CountDownLatch(1);
    CountDownLatch stopping = new CountDownLatch(1);
    proxy
        .on(request -> request.text().contains("mode26"))
        .once(
            (request, real) -> {
              writing.countDown();
              stopping.await();
              return real.send(request.body());
            });
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "check",
                "--store",
                server.url())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      assertThat(writing.await(2, TimeUnit.MINUTES)).isTrue();
      process.toHandle().destroy();
      assertThat(output.lines().filter(line -> line.startsWith("Stopping")).findFirst())
          .isPresent();
      stopping.countDown();
      assertThat(output.lines())
          .noneMatch(line -> line.contains("atomic"))
          .contains("The scratch namespace is gone.");
    } finally {
      process.destroyForcibly();
    }
  }

  /** All items of the table, Kindred's own included. */
  private String items(URI endpoint) throws Exception {
    HttpRequest scan =
        HttpRequest.newBuilder(endpoint)
            .header("X-Amz-Target", "DynamoDB_20120810.Scan")
            .header("Content-Type", "application/x-amz-json-1.0")
            .header("X-Amz-Date", "20240101T000000Z")
            .header(
                "Authorization", "AWS4-HMAC-SHA256 Credential=x, SignedHeaders=host, Signature=x")
            .POST(HttpRequest.BodyPublishers.ofString("{\"TableName\":\"" + name + "\"}"))
            .build();
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpResponse<String> reply;
    do {
      reply = client.send(scan, HttpResponse.BodyHandlers.ofString());
    } while (reply.statusCode() == 500);
    assertThat(reply.body()).contains("Order");
    return reply.body();
  }

  @Test
  void theSpannerEmulator() {
    open(
        FaultProxy.grpc(TestServers.spanner().endpoint()),
        "spanner://test-project/test-instance/" + name);
    assertThat(passes(server))
        .contains("held      dialect", "held      backward", "held      values");

    answerWith("database_dialect", "POSTGRESQL");
    assertThat(probe("values", Exit.DIFFERENT)).contains("FAILED    dialect");

    answerWith("INDEX_STATE", "WRITE_ONLY");
    report(100, 100);
    assertThat(probe("backward,plan,mutations", Exit.DIFFERENT))
        .contains("FAILED    backward", "It read 100 rows", "Spanner counted 100");
    report(6, 7 + 4 * 7);
    assertThat(probe("plan,mutations", Exit.OK)).contains("held      plan", "held      mutations");

    var granted = TestIamPermissionsResponse.newBuilder();
    proxy.on("TestIamPermissions").always(Fault.answer(granted.build().toByteArray()));
    assertThat(probe("ddl", Exit.OK)).contains("They may not.");
    granted.addPermissions("spanner.databases.updateDdl");
    proxy.on("TestIamPermissions").always(Fault.answer(granted.build().toByteArray()));
    assertThat(probe("ddl", Exit.OK)).contains("They may.");
  }

  private void answerWith(String inQuery, String value) {
    proxy
        .on(request -> request.text().contains(inQuery))
        .always(editing(rows -> rows.clearValues().addValues(text(value))));
  }

  /** Has Spanner report how many rows a page read, and how many mutations a commit had. */
  private void report(int rowsScanned, int mutations) {
    Struct stats = Struct.newBuilder().putFields("rows_scanned", text("" + rowsScanned)).build();
    proxy
        .on(request -> request.text().contains("APPLY_JOIN"))
        .always(editing(rows -> rows.setStats(rows.getStats().toBuilder().setQueryStats(stats))));
    proxy
        .on("Commit")
        .always(
            (request, real) -> {
              Reply reply = real.send(request.body());
              var commit = CommitResponse.parseFrom(reply.body()).toBuilder();
              commit.getCommitStatsBuilder().setMutationCount(mutations);
              return reply.withBody(commit.build().toByteArray());
            });
  }

  private static Fault editing(UnaryOperator<PartialResultSet.Builder> change) {
    return (request, real) -> {
      Reply reply = real.send(request.body());
      return reply.withBody(
          change.apply(PartialResultSet.parseFrom(reply.body()).toBuilder()).build().toByteArray());
    };
  }

  private static Value text(String value) {
    return Value.newBuilder().setStringValue(value).build();
  }

  @Test
  void postgresql() {
    Cli own =
        new Cli(
            folder,
            "postgresql://"
                + TestServers.postgresql().hostAndPort()
                + "/postgres?user=postgres&schema="
                + name);
    CheckTest.fill(own);
    Map<Key, Version> filled = CheckTest.everything(own);
    assertThat(passes(own)).contains("held      isolation", "held      indexes");
    assertThat(CheckTest.everything(own)).isEqualTo(filled);
  }

  @Test
  void aCacheOnRedis() {
    CheckTest.fill(cli);
    Map<Key, Version> filled = CheckTest.everything(cli);
    String redis = TestServers.redis().hostAndPort();
    assertThat(passes(cached("redis://" + redis))).contains("held      redis", "held      atomic");
    assertThat(
            cached("redis://nobody:wrong@" + redis)
                .run("check")
                .failed(Exit.DIFFERENT, "1 failed")
                .out())
        .contains("FAILED    redis", "WRONGPASS");
    assertThat(CheckTest.everything(cli)).isEqualTo(filled);
  }

  private Cli cached(String redis) {
    return new Cli(
        folder,
        "cache:?kinds=Order&store="
            + URLEncoder.encode(cli.url(), UTF_8)
            + "&redis="
            + URLEncoder.encode(redis, UTF_8));
  }

  @Test
  void aBackupNamesAnEntityThatAnotherClientTookPastTheLimit() {
    Cli own =
        new Cli(
            folder,
            "datastore://"
                + name
                + "?endpoint="
                + TestServers.firestoreInDatastoreMode().hostAndPort());
    Key key = Key.of("Order", 2);
    String file = folder.resolve("backup.jsonl").toString();
    CheckTest.fill(own);
    Entity over =
        Entity.builder(key)
            .setUnindexed("bytes", new byte[999_900])
            .set("note", "x".repeat(1_000))
            .build();
    try (Backend unchecked = Backend.open(own.url());
        Store store = own.open()) {
      new SystemRecords(unchecked)
          .writeAll(
              List.of(new Mutation.Put(over, List.of(), null, 0)),
              Catalog.EMPTY,
              () -> Call.within(Duration.ofMinutes(1)));
      own.run("backup", file).failed(Exit.FAILED, "restore will refuse", "Order:2", "Patch or put");
      store.patch(Patch.of(key).remove("note"));
    }
    own.out("backup", file, "--yes");
    cli.out("restore", file);
    assertThat(cli.all("Order")).hasSize(2);
  }
}
