package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that belong together, and files that join what a kind holds. */
class SeveralFilesTest extends CliTestBase {
  private static final String FIRST_PAGE =
      "{\"Items\": [{\"id\": {\"N\": \"1\"}}], \"Count\": 1, \"LastEvaluatedKey\": {\"id\": {\"N\": \"1\"}}}\n";
  private static final String LAST_PAGE = "{\"Items\": [{\"id\": {\"N\": \"2\"}}], \"Count\": 1}\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a.csv   | id,price/1,10          | b.csv   | id;price/2;9,5
      a.jsonl | {"id": 1, "price": 10} | b.jsonl | {"id": 2, "price": 9.5}
      a.csv   | id,price/1,10          | b.yaml  | - {id: 2, price: 9.5}
      a.json  | {"id": 1, "price": 10} | b.csv   | id,price/2,9.5
      """)
  void oneSurveyCoversAFolder(String first, String one, String second, String two)
      throws IOException {
    Path data = Files.createDirectories(folder.resolve("data/more")).getParent();
    cli.file("data/" + first, one.replace('/', '\n'));
    cli.file("data/more/" + second, two.replace('/', '\n'));
    cli.file("data/README.md", "Prices");
    cli.file("data/.hidden.csv", "x");
    assertThat(cli.run("import", data.toString(), "--kind", "T", "--key", "id").succeeded().err())
        .contains("Left out", "README.md");
    assertThat(cli.column("T", "price")).containsExactly(10.0, 9.5);
  }

  @Test
  void kindsKeepTheirOwnTypesAndKeysAgreeAcrossFiles() {
    cli.out(
        "import",
        cli.file("A.csv", "sku,n\n100,1\n"),
        cli.file("B.csv", "sku,n\nA7,1.5\n"),
        "--key",
        "sku");
    assertThat(cli.column("A", "n")).containsExactly(1L);
    cli.out(
        "import",
        folder.resolve("A.csv").toString(),
        folder.resolve("B.csv").toString(),
        "--kind",
        "T",
        "--key",
        "sku");
    assertThat(cli.all("T"))
        .extracting(Entity::key)
        .containsExactly(Key.of("T", "100"), Key.of("T", "A7"));
    cli.run(
            "import",
            cli.file("c.csv", "id\n1\n"),
            cli.file("d.csv", "id\n2\n1\n"),
            "--kind",
            "U",
            "--key",
            "id")
        .failed(Exit.BAD_INPUT, "d.csv, line 3: the key U:1 is also in", "c.csv, line 2");
  }

  @Test
  void numbersTakeTheTypeThatTheKindHoldsOrAreRefused() {
    cli.load("T.csv", "id,price,count,zip\n1,9.5,1,0123\n", "--key", "id").succeeded();
    cli.load("T.csv", "id,price,count\n2,10,2.0\n", "--key", "id").succeeded();
    assertThat(cli.column("T", "price")).containsExactly(9.5, 10.0);
    assertThat(cli.column("T", "count")).containsExactly(1L, 2L);
    String more = "id,count,zip\n3,2.5,1234\n";
    cli.load("T.csv", more, "--key", "id")
        .failed(Exit.BAD_INPUT, "holds int under count", "--type 'zip=string'");
    assertThat(cli.all("T")).hasSize(2);
    cli.load("T.csv", more, "--key", "id", "--type", "zip=string", "--type", "count=float")
        .succeeded();
  }

  @Test
  void aKeyColumnCannotSwitchBetweenIdsAndNames() {
    cli.load("Stock.csv", "sku\n100\n", "--key", "sku").succeeded();
    cli.load("Stock.csv", "sku\n100\nA7\n", "--key", "sku")
        .failed(Exit.BAD_INPUT, "Stock:100", "Stock:\"100\"");
    cli.load("Part.csv", "sku\n100\nA7\n", "--key", "sku").succeeded();
    cli.load("Part.csv", "sku\n100\n", "--key", "sku")
        .failed(Exit.BAD_INPUT, "--type 'sku=string'");
    cli.load("Part.csv", "sku\n100\n", "--key", "sku", "--type", "sku=string").succeeded();
    assertThat(cli.all("Part")).hasSize(2);
  }

  @Test
  void thePagesOfAScanMustIncludeTheLast() {
    cli.load("T.json", FIRST_PAGE, "--key", "id")
        .failed(Exit.BAD_INPUT, "one page", "--rows Items");
    cli.load("T.json", "[" + FIRST_PAGE + "," + LAST_PAGE + "]")
        .failed(Exit.BAD_INPUT, "a page of a DynamoDB scan");
    cli.load("A.json", FIRST_PAGE, "--key", "id", "--rows", "Items").succeeded();
    cli.load("B.json", FIRST_PAGE + LAST_PAGE, "--key", "id").succeeded();
    cli.load("C.jsonl", FIRST_PAGE + LAST_PAGE, "--key", "id").succeeded();
    cli.out(
        "import",
        cli.file("1.json", FIRST_PAGE),
        cli.file("2.json", LAST_PAGE),
        "--kind",
        "D",
        "--key",
        "id");
    assertThat(cli.column("A", "id")).containsExactly(1L);
    for (String kind : List.of("B", "C", "D")) {
      assertThat(cli.column(kind, "id")).containsExactly(1L, 2L);
    }
  }

  @Test
  void refusedRowsGoToAFileAndTheOthersAreWritten() throws IOException {
    cli.out("index", "build", "T", "--eq", "mail", "--unique");
    cli.load("T.csv", "id\n1\n", "--rejects", folder.resolve("no/bad").toString())
        .failed(Exit.BAD_INPUT, "no file or folder");
    Path rejects = folder.resolve("bad.jsonl");
    String said =
        cli.load(
                "T.csv",
                "id,mail\n1,a\n,b\n1,c\n2,a\n3,d\n",
                "--key",
                "id",
                "--rejects",
                rejects.toString())
            .succeeded()
            .err();
    assertThat(said).contains("Imported 2 entities", "Refused 3 rows");
    assertThat(cli.column("T", "mail")).containsExactly("a", "d");
    assertThat(Files.readAllLines(rejects))
        .satisfiesExactly(
            line -> assertThat(line).contains("\"line\":3", "is empty", "\"row\":[\"\",\"b\"]"),
            line -> assertThat(line).contains("\"line\":4", "is also on line 2", "\"mail\":\"c\""),
            line -> assertThat(line).contains("\"line\":5", "has the same mail"));
  }

  @Test
  void ofRowsOnOneLineOnlyTheRefusedOneIsLeftOut() {
    cli.load(
            "T.json",
            "[{\"id\": 1}, {\"id\": 1}, {\"id\": 2}]",
            "--key",
            "id",
            "--rejects",
            folder.resolve("bad").toString())
        .succeeded();
    assertThat(cli.column("T", "id")).containsExactly(1L, 2L);
  }

  @Test
  void anImportThatRefusesEveryRowFails() {
    String rejects = folder.resolve("bad.jsonl").toString();
    cli.out(
        "schema",
        "apply",
        cli.file("schema.yaml", "version: 1\ntallies:\n- kind: T\n  sums: [n]\n"));

    for (String rows : List.of("id,n\n,1\n", "id,n\n1,0.5\n")) {
      cli.load("T.csv", rows, "--key", "id", "--rejects", rejects)
          .failed(Exit.BAD_INPUT, "Every row was refused", "Refused 1 row");
    }
  }
}
