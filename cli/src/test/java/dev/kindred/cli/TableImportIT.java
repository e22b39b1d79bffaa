package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Pauses;
import dev.kindred.testing.Fault;
import dev.kindred.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Imports of a table on moto. */
@Timeout(180)
class TableImportIT extends CliTestBase {
  private final SourceTable table = new SourceTable();

  @AfterEach
  void drop() {
    table.close();
  }

  private String[] command(String... options) {
    return Stream.concat(Stream.of("import", table.url(), "--kind", "Order"), Stream.of(options))
        .toArray(String[]::new);
  }

  private Cli.Result follow(String... options) {
    return cli.run(
        command(
            Stream.concat(Stream.of("--follow", "--until-idle", "1"), Stream.of(options))
                .toArray(String[]::new)));
  }

  private void assertStoreHasTheTable() {
    assertThat(
            cli.all("Order").stream()
                .collect(
                    Collectors.toMap(order -> order.getString("sk"), order -> order.get("total"))))
        .isEqualTo(table.totals());
  }

  @Test
  void aDraftMapsTheTableWhichIsOnlyRead() {
    table.put(1, "\"status\": \"open\", \"total\": 9.5");
    table.put(2, "\"status\": \"open\", \"total\": 10");
    String mapping = cli.file("shop.yaml", cli.out("import", table.url(), "--plan"));
    cli.run("import", table.url(), "--mapping", mapping, "--follow")
        .failed(Exit.BAD_INPUT, "no stream", "update-table");
    cli.out("import", table.url(), "--mapping", mapping);
    assertThat(
            cli.out(
                "query",
                "SELECT __key__ FROM Order WHERE status = 'open' AND total > 9 ORDER BY total"))
        .containsSubsequence("Customer:\"c1\"/Order:\"1\"", "Customer:\"c2\"/Order:\"2\"");
    cli.run("import", table.url(), "--mapping", mapping)
        .failed(Exit.NOT_CONFIRMED, "replaces the entities of Order");
    cli.run("import", table.url(), "--mapping", cli.file("bad.yaml", "rules: [{kind: A, key: pk}]"))
        .failed(Exit.BAD_INPUT, "leaves sk");
    String misspelt = cli.file("bad.yaml", "rules: [{kind: A, key: [pk, sk], drop: [Status]}]");
    cli.run("import", table.url(), "--mapping", misspelt).failed(Exit.BAD_INPUT, "spell it status");
    assertThat(cli.all("A")).isEmpty();
    assertThat(table.proxy.operations()).containsOnly("DescribeTable", "Scan");
    new Cli(folder, table.url())
        .run("kinds")
        .failed(Exit.FAILED, "not one of Kindred's", "kindred import");
  }

  @Test
  void aScanGoesOnWhereItStoppedAndWidensNumbers() throws IOException {
    for (int id = 1; id <= 12; id++) {
      table.put(id, "\"total\": " + id);
    }
    String[] slowly = command("--workers", "1", "--rate", "8");
    table.proxy.on("Scan").skip(2).once(Fault.error("AccessDenied", "No"));
    cli.run(slowly).failed(Exit.FAILED, "AccessDenied");
    assertThat(cli.all("Order")).hasSize(8).allMatch(order -> order.get("total") instanceof Long);
    table.put(6, "\"total\": 0.5");
    assertThat(cli.run(command()).succeeded().err())
        .contains("after 8 items", "wider type", "Read 12 items");
    assertStoreHasTheTable();

    table.put(13, "\"__bad__\": 1");
    cli.run(command("--yes")).failed(Exit.BAD_INPUT, "ORDER#13", "--rejects");
    Path rejects = folder.resolve("bad.jsonl");
    cli.out(command("--rejects", rejects.toString()));
    assertThat(Files.readAllLines(rejects))
        .singleElement()
        .asString()
        .contains("ORDER#13", "__bad__");
  }

  @Test
  void anItemThatWaitedForAUniqueValueCanStillWidenNumbers() {
    cli.out("index", "build", "Order", "--eq", "total", "--unique");
    table.put(1, "\"total\": 1");
    table.put(2, "\"total\": 1");
    table.put(3, "\"total\": 3");
    table.proxy.on("BatchGetItem").once(Fault.error("AccessDenied", "No"));
    cli.run(command()).failed(Exit.FAILED, "AccessDenied");
    table.put(1, "\"total\": 0.5");
    table.put(2, "\"total\": 1.5");
    assertThat(cli.run(command()).succeeded().err()).contains("wider type", "Read 3 items");
    assertStoreHasTheTable();
  }

  @Test
  void aFollowerThatIsKilledEndsEqualToATableInUse() throws Exception {
    table.turnStreamOn();
    IntStream.range(0, 40).forEach(id -> table.put(id, "\"total\": 0.5"));
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> application =
        CompletableFuture.runAsync(
            () -> {
              for (Random random = new Random(1);
                  writing.get();
                  Pauses.sleep(Duration.ofMillis(30), () -> false)) {
                if (random.nextInt(4) == 0) {
                  table.delete(random.nextInt(60));
                } else {
                  table.put(random.nextInt(60), "\"total\": " + random.nextInt(1_000) + ".5");
                }
              }
            });
    try {
      killAfter("Scan", 4);
      killAfter("BatchGetItem", 3);
    } finally {
      writing.set(false);
      application.join();
    }
    assertThat(follow().succeeded().err()).contains("Going on", "Lag: ", " 0 different");
    assertStoreHasTheTable();
  }

  /** Runs the import in a process of its own, until it has sent so many requests. */
  private void killAfter(String operation, int count) throws Exception {
    List<String> words =
        Cli.java(
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "--store",
            cli.url());
    words.addAll(List.of(command("--follow", "--workers", "2", "--rate", "30")));
    table.proxy.clearLog();
    Path log = folder.resolve("import.log");
    Process process =
        new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      Pauses.sleep(
          Duration.ofMinutes(2), () -> table.proxy.count(operation) >= count || !process.isAlive());
      assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  /** Follows until the comparison, which is refused, so that the import is left unfinished. */
  private void followAndStop() {
    table.proxy.on("Scan").skip(1).once(Fault.error("AccessDenied", "No"));
    follow("--workers", "1").failed(Exit.FAILED, "Comparing");
  }

  @Test
  void aStreamThatHasExpiredIsMadeUpForByAScan() {
    table.turnStreamOn();
    IntStream.range(0, 3).forEach(id -> table.put(id, "\"total\": 0.5"));
    followAndStop();
    table.delete(0);
    table.put(1, "\"total\": 1.5");
    table.proxy.on("GetShardIterator").once(Fault.error("TrimmedDataAccessException", "Gone"));
    // What is left of the stream has nothing of those changes.
    table
        .proxy
        .on("GetRecords")
        .always(Fault.answer("{\"Records\": [], \"NextShardIterator\": \"more\"}"));
    follow().failed(Exit.NOT_CONFIRMED, "dropped changes", "deletes the others");
    try (Store store = cli.open()) {
      Entity bookmark =
          store
              .system()
              .list(Query.of("Local.TableImport").inNamespace(SystemKeys.NAMESPACE))
              .get(0);
      store
          .system()
          .put(
              bookmark.toBuilder().set("current", Instant.now().minus(Duration.ofDays(1))).build());
    }
    assertThat(follow("--yes").succeeded().err()).contains("keeps changes for a day");
    assertStoreHasTheTable();
  }

  @Test
  void theShardsOfASplitAreFollowedAndUniqueValuesMaySwap() {
    table.turnStreamOn();
    cli.out("index", "build", "Order", "--eq", "total", "--unique");
    IntStream.range(0, 3).forEach(id -> table.put(id, "\"total\": " + id + ".5"));
    followAndStop();
    table.put(0, "\"total\": 1.5");
    table.put(1, "\"total\": 0.5");
    table.delete(2);
    String shards = "{\"StreamDescription\": {\"StreamStatus\": \"ENABLED\", \"Shards\": [%s]}}";
    table
        .proxy
        .on("DescribeStream")
        .skip(1)
        .always(
            Fault.answer(shards.formatted("{\"ShardId\": \"left\"}, {\"ShardId\": \"right\"}")));
    table.proxy.on("GetShardIterator").always(Fault.answer("{\"ShardIterator\": \"first\"}"));
    table.proxy.on("GetRecords").once(Fault.error("ExpiredIteratorException", "Old"));
    Stream.of(
            records(0, ""),
            records(1, ", \"NextShardIterator\": \"more\""),
            records(2, ", \"NextShardIterator\": \"more\""))
        .forEach(answer -> table.proxy.on("GetRecords").once(Fault.answer(answer)));
    table
        .proxy
        .on("GetRecords")
        .always(Fault.answer("{\"Records\": [], \"NextShardIterator\": \"more\"}"));
    table.proxy.clearLog();
    follow("--workers", "1").succeeded();
    assertStoreHasTheTable();
    assertThat(table.proxy.count("Scan")).as("only the comparison").isEqualTo(1);
  }

  private static String records(int id, String more) {
    return ("{\"Records\": [{\"dynamodb\": {\"Keys\": {\"pk\": {\"S\": \"CUSTOMER#c%1$d\"}, \"sk\": {\"S\": \"ORDER#%1$d\"}},"
            + " \"ApproximateCreationDateTime\": %2$d, \"SequenceNumber\": \"9%1$d\"}}]%3$s}")
        .formatted(id, Instant.now().getEpochSecond(), more);
  }

  @Test
  void theComparisonOnlyReportsAndARestartMends() {
    cli =
        new Cli(
            folder,
            "dynamodb://" + table.name + "?endpoint=" + TestServers.dynalite().hostAndPort());
    table.turnStreamOn();
    table.put(1, "\"total\": 0.5");
    // Records from before the import may be dropped under it.
    table.proxy.on("GetRecords").once(Fault.error("TrimmedDataAccessException", "Gone"));
    followAndStop();
    cli.out("put", "Order:5", "{}");
    assertThat(follow().failed(Exit.DIFFERENT, "1 different", "--restart").out())
        .isEqualTo("> Order:5\n");
    assertThat(cli.all("Order")).hasSize(2);
    assertThat(cli.run("y\n\n", true, command("--follow", "--restart")).succeeded().err())
        .contains("press Enter", " 0 different");
    assertStoreHasTheTable();
  }

  @Test
  void anImportThatRefusesEveryItemFails() {
    table.turnStreamOn();
    table.put(1, "\"total\": \"many\"");
    String rejects = folder.resolve("bad.jsonl").toString();

    cli.run(command("--type", "total=int", "--rejects", rejects))
        .failed(Exit.BAD_INPUT, "Every row was refused", "bad.jsonl");
    follow("--type", "total=int", "--rejects", rejects)
        .failed(Exit.BAD_INPUT, "Every row was refused");
  }

  @Test
  void anItemThatATallyCannotCountGoesToTheRejects() {
    cli.out(
        "schema",
        "apply",
        cli.file("schema.yaml", "version: 1\ntallies:\n- kind: Order\n  sums: [total]\n"));
    table.put(1, "\"total\": \"many\"");
    table.put(2, "\"total\": 2");
    Path rejects = folder.resolve("bad.jsonl");

    cli.out(command("--rejects", rejects.toString()));

    assertThat(cli.column("Order", "total")).containsExactly(2L);
    assertThat(rejects).content().contains("ORDER#1", "cannot count");
  }

  @Test
  void aNameThatNoItemHasIsReported() {
    table.put(1, "\"total\": 1");
    String mapping = cli.file("m.yaml", "rules: [{kind: A, key: [pk, sk], drop: [pin, total]}]");

    assertThat(cli.run("import", table.url(), "--mapping", mapping).succeeded().err())
        .contains("No item that this run read has pin, which");
  }
}
