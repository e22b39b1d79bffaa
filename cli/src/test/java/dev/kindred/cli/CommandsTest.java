package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Query;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest extends CliTestBase {
  @BeforeEach
  void loadOrders() {
    cli.load(
            "Order.csv",
            "id,status,total\n1,open,10.5\n2,paid,20\n3,open,30\n",
            "--key",
            "id",
            "--index",
            "total")
        .succeeded();
  }

  private String ids(String clauses) {
    return cli.out("query", "SELECT __key__ FROM Order " + clauses, "--format", "csv")
        .replaceAll("\\D", "");
  }

  @Test
  void printsTablesAndAggregates() {
    assertThat(cli.out("query", "SELECT total, status FROM Order WHERE total > 15"))
        .isEqualTo(
            """
        __key__  total  status
        -------  -----  ------
        Order:2  20.0   paid
        Order:3  30.0   open
        """);
    assertThat(
            cli.out(
                "query",
                "SELECT SUM(total) AS s, COUNT(*), COUNT_UP_TO(2), AVG(id) FROM Order",
                "--format",
                "csv"))
        .isEqualTo("s,count,count_up_to,avg_id\n60.5,3,2,2.0\n");
    assertThat(cli.out("query", "SELECT * FROM Order ORDER BY total", "--explain"))
        .contains("total")
        .doesNotContain("open");
  }

  @Test
  void theCommandForAMissingIndexMakesTheQueryRun() {
    String clauses = "WHERE status = 'open' ORDER BY total DESC";
    String err =
        cli.run("query", "SELECT * FROM Order " + clauses).failed(Exit.NO_INDEX, "--scan").err();
    assertThat(cli.out("query", "SELECT * FROM Order " + clauses, "--scan"))
        .contains("Order:3", "Order:1");
    String command = err.lines().toList().get(1).strip();
    assertThat(command)
        .isEqualTo("kindred index build Order --eq=status --sort=total:desc --store " + cli.url());
    cli.out(command.replaceAll("^kindred | --store.*", "").split(" ", -1));
    assertThat(ids(clauses)).isEqualTo("31");
    assertThat(cli.out("index", "list")).contains("READY    Order --eq=status --sort=total:desc");
    cli.out("index", "scrub");
    cli.run("index", "drop", "Order", "--eq=status", "--sort=total:desc")
        .failed(Exit.NOT_CONFIRMED, "This drops");
    cli.out("index", "drop", "Order", "--eq=status", "--sort=total:desc", "-y");
    cli.run("query", "SELECT * FROM Order " + clauses).failed(Exit.NO_INDEX, "index build");
  }

  @Test
  void theCommandForAMissingIndexLeavesOutThePassword() {
    Cli secret =
        new Cli(folder, HookedProvider.hook(cli, backend -> backend).url() + "?password=hunter2");

    assertThat(
            secret
                .run("query", "SELECT * FROM Order ORDER BY status")
                .failed(Exit.NO_INDEX, "--store hooked:")
                .err())
        .doesNotContain("hunter2");
  }

  @Test
  void anEmptyResultNamesItsLikelyCause() {
    assertThat(cli.run("query", "SELECT * FROM order").succeeded().err())
        .contains("The kinds are [Order]");
    assertThat(
            cli.run(
                    "query",
                    "SELECT COUNT(*) FROM Order WHERE id = '1' AND Status = 'open'",
                    "--scan")
                .succeeded()
                .err())
        .contains("id is a STRING", "has [Status]");
  }

  @Test
  void writesFollowTheTypesThatTheStoreDeclares() {
    cli.out("put", "Order:4", "{\"total\": 40}");
    cli.load("Order.csv", "id,total\n5,50\n", "--key", "id").succeeded();
    cli.run("put", "Order:6", "{\"total\": \"60\"}").failed(Exit.BAD_INPUT, "types it DOUBLE");
    cli.load("Order.csv", "id,total\n7,many\n", "--key", "id")
        .failed(Exit.BAD_INPUT, "line 2: Property total");
    assertThat(ids("WHERE total > 30")).isEqualTo("45");
  }

  @Test
  void pagesWithACursor() {
    String cursor =
        cli.run("query", "SELECT * FROM Order", "--page-size", "2")
            .succeeded()
            .err()
            .replace("Next page: --cursor", "")
            .strip();
    assertThat(cli.out("query", "SELECT * FROM Order", "--cursor", cursor))
        .contains("Order:3")
        .doesNotContain("Order:2");
  }

  @Test
  void aResumedBulkDeleteAlsoTakesWhatHasComeBack() {
    try (Store store = cli.open()) {
      Query orders = Query.of("Order");
      BulkOptions stopped =
          BulkOptions.defaults().workers(1).batchSize(1).cancelWhen(() -> store.count(orders) < 3);
      Jobs.on(store).with(stopped).run(Job.wipe("bulk-delete ", ""));
    }
    cli.out("put", "Order:1", "{}");
    cli.out("bulk-delete", "--all", "--yes");
    assertThat(cli.all("Order")).isEmpty();
  }

  @Test
  void putsGetsAndDeletes() {
    assertThat(cli.out("put", "Customer:ann/Note:?", "{}", "--namespace", "shop"))
        .matches("shop@Customer:\"ann\"/Note:\\d+\n");
    assertThat(cli.out("kinds", "--namespace", "shop")).isEqualTo("Note\n");
    assertThat(cli.out("kinds", "Order")).contains("total [DOUBLE]");
    cli.run(cli.out("get", "Order:1", "--format", "jsonl"), false, "put", "Order:4", "-")
        .succeeded();
    assertThat(cli.column("Order", "total")).endsWith(30.0, 10.5);
    cli.run("put", "Order:4", "{}").failed(Exit.NOT_CONFIRMED, "replaces");
    cli.run("get", "Order:9").failed(Exit.NOT_FOUND, "Order:9");
    cli.run("delete", "Order:1", "Order:9", "-y").failed(Exit.NOT_FOUND, "Nothing was deleted");
    cli.run("n\n", true, "delete", "Order:1").failed(Exit.NOT_CONFIRMED, "Order:1");
    cli.run("y\n", true, "delete", "Order:2").succeeded();
    assertThat(ids("")).isEqualTo("134");
  }

  @Test
  void storedTextCannotSteerTheTerminal() {
    cli.out("put", "T:1", "{\"a\": \"x\\n\\u001b[2J\"}");
    assertThat(cli.out("get", "T:1")).contains("x\\n\\u001b[2J");
  }

  @Test
  void bulkDeleteShowsWhatItWillDo() {
    String query = "SELECT * FROM Order WHERE total >= 20";
    cli.out("put", "T:1", "{}", "--namespace", "other");
    cli.run("bulk-delete").failed(Exit.BAD_INPUT, "Say what to delete");
    cli.run("bulk-delete", query).failed(Exit.NOT_CONFIRMED, "2 entities of Order");
    cli.out("bulk-delete", query, "--yes");
    assertThat(ids("")).isEqualTo("1");
    cli.out("bulk-delete", "--all", "--yes");
    assertThat(cli.out("kinds", "--namespaces")).isEqualTo("other\n");
  }

  @Test
  void appliesShowsAndComparesSchemas() {
    String file =
        cli.file(
            "index.yaml",
            "indexes:\n- kind: Order\n  properties:\n  - name: status\n  - name: id\n    direction: desc\n");
    Cli.Result diff = cli.run("schema", "diff", file);
    assertThat(diff.code()).isEqualTo(Exit.DIFFERENT);
    assertThat(diff.out()).contains("+ Order --sort=status --sort=id:desc", "- Order --sort=total");
    cli.out("schema", "apply", file);
    assertThat(cli.out("schema", "diff", cli.file("all.yaml", cli.out("schema", "show"))))
        .isEmpty();
    assertThat(SchemaFiles.parseYaml(cli.out("schema", "show", "--format", "index-yaml")))
        .isEqualTo(SchemaFiles.read(Path.of(file)));
    assertThat(cli.out("schema", "show", "--format", "spanner-ddl"))
        .contains("CREATE TABLE", "OrderView");
    assertThat(cli.out("schema", "show", "--format", "postgresql-views"))
        .contains("VIEW \"kindred\".\"orderview\"");
  }

  @Test
  void aMistakeGetsAMessage() {
    cli.run("qeury").failed(Exit.BAD_INPUT, "query");
    cli.run("import", "nowhere.csv").failed(Exit.BAD_INPUT, "nowhere.csv");
    cli.run("get", "Order").failed(Exit.BAD_INPUT, "Malformed key");
    cli.other("none.db").run("kinds").failed(Exit.FAILED, "There is no store", "import");
    new Cli(folder, "postgres://x").run("kinds").failed(Exit.BAD_INPUT, "sqlite");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "query",
        "get",
        "put",
        "delete",
        "kinds",
        "import",
        "export",
        "backup",
        "restore",
        "schema",
        "index",
        "bulk-delete",
        "copy",
        "migrate"
      })
  void helpHasExamples(String command) {
    assertThat(cli.out(command, "--help"))
        .contains("Examples:", "kindred " + command + " ", "--store");
  }
}
