package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MappingTest extends CliTestBase {
  private static final String CSV =
      """
      pk,sk,name,gsi1pk,total,placed
      CUSTOMER#ann,PROFILE,Ann,,,
      CUSTOMER#ann,ORDER#7,,open,10,1.5
      LOCK#a,x,,,,
      """;
  private static final String ITEMS =
      """
      {"pk": {"S": "CUSTOMER#ann"}, "sk": {"S": "PROFILE"}, "name": {"S": "Ann"}}
      {"pk": {"S": "CUSTOMER#ann"}, "sk": {"S": "ORDER#7"}, "gsi1pk": {"S": "open"}, "total": {"N": "10"}, "placed": {"N": "1.5"}}
      {"pk": {"S": "LOCK#a"}, "sk": {"S": "x"}}
      """;
  private static final Key ANN = Key.of("Customer", "ann");

  @ParameterizedTest
  @ValueSource(strings = {CSV, ITEMS})
  void theDocumentedRulesGiveRowsTheirKindsAndKeys(String rows) throws IOException {
    String documented =
        Files.readString(Path.of("..", "docs", "cli-import.md"))
            .replaceFirst("(?s).*?```yaml(.*?)```.*", "$1");
    cli.load("shop", rows, "--mapping", cli.file("shop.yaml", documented)).succeeded();
    assertThat(cli.all("Customer")).containsExactly(Entity.builder(ANN).set("name", "Ann").build());
    assertThat(cli.all("Order"))
        .containsExactly(
            Entity.builder(ANN.child("Order", 7))
                .set("status", "open")
                .set("total", 10.0)
                .set("placed", Instant.ofEpochMilli(1_500))
                .build());
    assertThat(cli.out("kinds")).isEqualTo("Customer\nOrder\n");
    assertThat(cli.out("index", "list")).contains("status", "total:desc");
  }

  @ParameterizedTest
  @ValueSource(strings = {CSV, ITEMS})
  void aDraftWritesNothingAndImportsEveryRow(String rows) {
    String draft = cli.load("shop", rows, "--key", "pk,sk", "--plan").succeeded().out();
    assertThat(folder.resolve("store.db")).doesNotExist();
    cli.load("shop", rows, "--mapping", cli.file("shop.yaml", draft)).succeeded();
    assertThat(Stream.of("Customer", "Order", "Lock").flatMap(kind -> cli.all(kind).stream()))
        .extracting(Entity::key)
        .containsExactly(ANN, ANN.child("Order", "7"), Key.of("Lock", CompositeName.of("a", "x")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop: [login.secret]", "rename: {login.secret: s}"})
  void aPathIntoAnAttributeIsNeitherDroppedNorRenamed(String field) {
    String mapping = cli.file("m.yaml", "rules: [{kind: A, " + field + "}]");
    cli.load("T.json", "{\"login\": {\"secret\": \"x\"}}", "--mapping", mapping)
        .failed(Exit.BAD_INPUT, "login.secret", "whole attributes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop: [%s]", "rename: {%s: s}", "types: {%s: string}"})
  void aNameThatNoRowHasIsReported(String field) {
    String rules = "rules: [{kind: A, key: id, " + field + "}]";
    String csv = "id,Pass Word\n1,x\n";
    cli.load("T.csv", csv, "--mapping", cli.file("m.yaml", rules.formatted("password")))
        .failed(Exit.BAD_INPUT, "names password", "spell it Pass Word");
    assertThat(folder.resolve("store.db")).doesNotExist();
    String sparse = cli.file("m.yaml", rules.formatted("pin"));
    assertThat(cli.load("T.csv", csv, "--mapping", sparse).succeeded().err())
        .contains("No row has pin");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      rules: [{kind: A, match: {pk: B}}]                          | line 2: no rule of the mapping matches
      rules: [{kind: A, keys: pk}]                                | rule 1: keys is none of the fields
      rules: [{kind: A, match: {pk: {id}}}]                       | rule 1: match: expected text
      rules: [{key: pk}]                                          | either a kind, or skip
      rules: [{kind: A, rename: {pk: n}}]                         | two attributes of this row the name n
      rules: [{kind: A, match: {pk: "A{i}"}, key: i, types: {i: int}}] | would lose its spelling
      {format: 2, rules: [{kind: A}]}                             | only mappings of format 1
      """)
  void aBadMappingIsReported(String mapping, String message) {
    cli.load("T.csv", "pk,n\nA007,1\n", "--mapping", cli.file("m.yaml", mapping))
        .failed(Exit.BAD_INPUT, message);
  }
}
