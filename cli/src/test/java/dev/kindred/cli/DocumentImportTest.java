package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentImportTest extends CliTestBase {
  private static final List<Entity> ROWS =
      List.of(
          Entity.builder(Key.of("T", 1))
              .set("id", 1)
              .set("n", 2.0)
              .set("tags", List.of("a"))
              .build(),
          Entity.builder(Key.of("T", 2)).set("id", 2).set("n", 2.5).set("tags", null).build());

  static Stream<String> layouts() {
    String one = "{\"id\": 1, \"n\": 2, \"tags\": [\"a\"]}";
    String two = "{\"id\": 2, \"n\": 2.5, \"tags\": null}";
    String first = "{\"id\": {\"N\": \"1\"}, \"n\": {\"N\": \"2\"}, \"tags\": {\"SS\": [\"a\"]}}";
    String second = "{\"id\": {\"N\": \"2\"}, \"n\": {\"N\": \"2.5\"}, \"tags\": {\"NULL\": true}}";
    String batch =
        "{\"T\": [{\"PutRequest\": {\"Item\": "
            + first
            + "}}, {\"PutRequest\": {\"Item\": "
            + second
            + "}}]}";
    return Stream.of(
        one + "\n\n" + two,
        "\uFEFF[" + one + "," + two + ",]",
        "{\"rows\": [" + one + "," + two + "]}",
        "{\"Item\": " + first + "}\n{\"Item\": " + second + "}\n",
        "{\"Items\": [" + first + "," + second + "], \"Count\": 2}",
        batch,
        "{\"RequestItems\": " + batch + "}",
        "- {id: 1, n: 2, tags: [a]}\n- &two {id: 2, <<: {n: 2.5}, tags: }\n");
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void everyLayoutGivesTheSameEntities(String text) {
    cli.load("T", text, "--key", "id").succeeded();
    assertThat(cli.all("T")).isEqualTo(ROWS);
  }

  @Test
  void numbersThatWouldLoseDigitsStayText() {
    cli.load("T.jsonl", "{\"a\": {\"n\": 1}}\n{\"a\": {\"n\": 12345678901234567890}}").succeeded();
    assertThat(cli.all("T"))
        .extracting(row -> row.getEntity("a").get("n"))
        .containsExactly("1", "12345678901234567890");
  }

  @Test
  void severalKeyColumnsMakeACompositeName() {
    cli.load(
            "T.json",
            "{\"Item\": {\"pk\": {\"S\": \"a\"}, \"sk\": {\"N\": \"5\"}}}",
            "--key",
            "pk,sk")
        .succeeded();
    assertThat(cli.all("T").get(0).key()).isEqualTo(Key.of("T", CompositeName.of("a", 5L)));
  }

  @Test
  void readsDsiosYamlWithTheSchemeAnywhere() {
    cli.load(
            "books.yaml",
            """
        entities:
          - __key__: [Shelf, 3, Book, "1"]
            isbn: 0123
            year: 1932
            at: "1932-01-01"
            pages: {__float__: 5, __noindex__: true}
            country: NO
          - __key__: [Shelf, 3, Book]
            open: true
        default: {open: false}
        scheme:
          kind: Book
          namespace: dev
          time-locale: "+01:00"
          properties: {year: [string, noindex], at: datetime}
        """)
        .succeeded();
    try (Store store = cli.open()) {
      List<Entity> books =
          store.list(Query.of("Book").ancestor(Key.of("Shelf", 3).inNamespace("dev")));
      assertThat(books.get(0).getBoolean("open")).isTrue();
      assertThat(books.get(1))
          .isEqualTo(
              Entity.builder(Key.parse("dev@Shelf:3/Book:\"1\""))
                  .set("isbn", "0123")
                  .setUnindexed("year", "1932")
                  .set("at", Instant.parse("1931-12-31T23:00:00Z"))
                  .setUnindexed("pages", 5.0)
                  .set("country", "NO")
                  .set("open", false)
                  .build());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      T.jsonl | {"a": 1}/{"a": }                        | line 2: not valid JSON
      T.jsonl | {"a": 1}/{"a": 1, "a": 2}               | line 2: not valid JSON: Duplicate
      T.jsonl | {"a": 1}/5                              | line 2: each row must be an object
      T.jsonl | {"__key__": 1}/{"__key__": "T:1"}       | line 2: the key T:1 is also on line 1
      T.jsonl | {"a": [[1]]}                            | line 1
      T.json  | {"count": 1, "data": [{"a": 1}]}        | --rows
      T.json  | {"T": [{"DeleteRequest": {"Key": {}}}]} | never deletes
      T.json  | {"Item": {"a": {"N": "five"}}}          | line 1: a is not a DynamoDB value
      T.yaml  | entities:/- a: 1/- a: [                 | not valid YAML
      T.yaml  | entities:/- a: 1/  a: 2                 | line 3: a appears twice
      T.yaml  | - &a {b: *a}                            | has no anchor
      T.yaml  | rows:/- a: 1                            | line 1: expected scheme, default or entities
      """)
  void aBadFileIsReportedAndNothingIsWritten(String name, String lines, String message) {
    cli.load(name, lines.replace('/', '\n')).failed(Exit.BAD_INPUT, message);
    assertThat(folder.resolve("store.db")).doesNotExist();
  }

  @Test
  void sizeAndNestingAreBounded() {
    cli.load("T.json", "[".repeat(10_000)).failed(Exit.BAD_INPUT, "nesting depth");
    cli.load("T.yaml", "- " + "[".repeat(10_000)).failed(Exit.BAD_INPUT, "deeply nested");
    String aliases =
        IntStream.range(1, 40)
            .mapToObj(i -> "  a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1))
            .collect(Collectors.joining());
    cli.load("T.yaml", "- a0: &a0 x\n" + aliases).failed(Exit.BAD_INPUT, "larger");
  }

  @Test
  void anyItemOfDynamoDbCanBeImported() {
    String items =
        """
        {"Item": {"pk": {"B": "Af8="}, "sk": {"N": "9.50"}, "grid": {"L": [{"L": [{"N": "1"}]}, {"SS": ["a"]}]}}}
        {"Item": {"pk": {"B": "Ag=="}, "sk": {"N": "0"}}}
        """;
    cli.load("T.json", items, "--key", "pk,sk").succeeded();
    assertThat(cli.all("T"))
        .extracting(row -> row.key().compositeName().parts())
        .containsExactly(List.of("01ff", "9.5"), List.of("02", 0L));
    assertThat(cli.all("T").get(0).getList("grid", Entity.class))
        .extracting(inner -> inner.get("values"))
        .containsExactly(List.of(1L), List.of("a"));
    cli.load("U.json", items, "--key", "sk").succeeded();
    assertThat(cli.all("U"))
        .extracting(Entity::key)
        .containsExactly(Key.of("U", "0"), Key.of("U", "9.5"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"key\": {\"path\": [{\"kind\": \"A\", \"id\": \"1\"}]}, \"properties\": {\"a\": {\"stringValue\": \"x\"}}}",
        "{\"batch\": {\"entityResults\": [{\"entity\": {\"key\": {\"path\": [{\"kind\": \"A\"}]}}}]}}",
        "{\"found\": [{\"entity\": {\"key\": {\"path\": [{\"kind\": \"A\"}]}}}]}"
      })
  void datastoresRestJsonIsRefusedByName(String text) {
    cli.load("T.json", text).failed(Exit.BAD_INPUT, "REST API");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      02/01/2006                  | 03/04/2024                    | 2024-04-03T00:00:00Z
      01/02/06 3:04PM             | 03/04/24 1:30PM               | 2024-03-04T13:30:00Z
      20060102150405              | 20240304013000                | 2024-03-04T01:30:00Z
      2006-01-02T15:04:05Z07:00   | 2024-03-04T01:30:00.25+01:00  | 2024-03-04T00:30:00.25Z
      Mon Jan _2 15:04:05.000 2006 | Mon Mar  4 01:30:00.500 2024 | 2024-03-04T01:30:00.5Z
      """)
  void dsiosTimesAreReadAsDsioReadsThem(String layout, String text, Instant expected) {
    String file =
        "scheme: {time-format: '%s', properties: {at: datetime}}\nentities:\n- {at: '%s', day: '2024-03-01', note: '1 March'}";
    cli.load("T.yaml", file.formatted(layout, text)).succeeded();
    assertThat(cli.column("T", "at")).containsExactly(expected);
    assertThat(cli.column("T", "day")).containsExactly(Instant.parse("2024-03-01T00:00:00Z"));
    assertThat(cli.column("T", "note")).containsExactly("1 March");
    cli.load("T.yaml", file.formatted(layout, "2024-31-12")).failed(Exit.BAD_INPUT, "time-format");
  }

  @Test
  void aCompositeKeyIsShownAndTypedAsItsParts() {
    Key key =
        Key.of("A", "x:(y)")
            .child("T", CompositeName.of("a \"b\", c)", -5L, LocalDate.of(2024, 3, 1)));
    String shown = "A:\"x:(y)\"/T:(\"a \\\"b\\\", c)\", -5, 2024-03-01)";
    assertThat(cli.out("put", key.toString(), "{}")).isEqualTo(shown + "\n");
    assertThat(cli.out("get", shown)).contains(shown);
    cli.out("put", "A:ann/T:(USER#1,7)", "{\"n\": 1}");
    assertThat(cli.out("query", "SELECT * FROM T WHERE __key__ = KEY(A, 'ann', T, ('USER#1', 7))"))
        .contains("A:\"ann\"/T:(\"USER#1\", 7)");
  }

  @Test
  void theWaysOutArePlainJsonAndDynamoDbJson() {
    cli.out(
        "put",
        "T:1",
        "{\"at\": {\"__timestamp__\": \"2024-03-01T00:00:00Z\"}, \"in\": {\"b\": {\"__blob__\": \"AQ==\"}}, \"n\": [1.5, NaN, null]}");
    assertThat(cli.out("export", "--format", "plain"))
        .isEqualTo(
            "{\"__key__\":\"T:1\",\"at\":\"2024-03-01T00:00:00Z\",\"in\":{\"b\":\"AQ==\"},\"n\":[1.5,\"NaN\",null]}\n");
    String items = cli.out("export", "--format", "dynamodb");
    assertThat(items)
        .isEqualTo(
            "{\"Item\":{\"__key__\":{\"S\":\"T:1\"},\"at\":{\"S\":\"2024-03-01T00:00:00Z\"},\"in\":{\"M\":{\"b\":{\"B\":\"AQ==\"}}},"
                + "\"n\":{\"L\":[{\"N\":\"1.5\"},{\"S\":\"NaN\"},{\"NULL\":true}]}}}\n");
    Cli other = cli.other("other.db");
    other
        .run(items, false, "import", "-", "--type", "at=datetime", "--type", "n=float")
        .succeeded();
    assertThat(other.all("T")).isEqualTo(cli.all("T"));
  }

  @Test
  void errorsSpeakOfCommands() {
    assertThat(cli.run("kinds").err()).contains("create it with import").doesNotContain("()");
    cli.load("T.csv", "id,a\n1,x\n2,x\n", "--key", "id").succeeded();
    assertThat(cli.run("index", "build", "T", "--eq", "a", "--unique").err())
        .contains("T --eq=a --unique")
        .doesNotContain("()", "Index.on");
  }

  @Test
  void datesThatStayTextAreNamed() {
    assertThat(
            cli.load("T.yaml", "entities:\n- {a: '14/03/2024', b: '2024-03-14', c: x}")
                .succeeded()
                .err())
        .contains("The dates under a are text");
  }
}
