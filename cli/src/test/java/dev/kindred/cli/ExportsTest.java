package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportsTest extends CliTestBase {
  private static final String LONG = "é".repeat(50_000);

  private Cli.Result load(String... options) {
    return cli.run(
        Stream.concat(Stream.of("import", folder.resolve("export").toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  private void refused(String... said) {
    load().failed(Exit.BAD_INPUT, said);
    assertThat(folder.resolve("store.db")).doesNotExist();
  }

  private Path datastore() throws IOException {
    return Exports.datastore(
        folder.resolve("export"),
        List.of(
            List.of(Exports.entity(1, "a"), Exports.entity(2, LONG)),
            List.of(),
            List.of(Exports.entity(3, "c"))));
  }

  @Test
  void aManagedExportMayHavePaddedAndEmptyFiles() throws IOException {
    datastore();
    load().succeeded();
    assertThat(cli.column("T", "text")).containsExactly("a", LONG, "c");
  }

  @Test
  void aDamagedManagedExportIsNamedWithItsOffset() throws IOException {
    Path part = datastore().resolve("output-0");
    byte[] whole = Files.readAllBytes(part);
    byte[] flipped = whole.clone();
    flipped[40_000] ^= 1;
    Files.write(part, flipped);
    refused("output-0, offset 32768", "checksum");
    Files.write(part, Arrays.copyOf(whole, 65_536));
    refused("output-0, offset", "ends inside a record");
    Files.write(part, new byte[0]);
    refused("export_metadata", "3 rows, but there are 1");
    cli.run("import", part.toString()).failed(Exit.BAD_INPUT, "overall_export_metadata");
    Files.delete(part);
    refused("lacks its part", "output-0");
  }

  private static String item(String format, int id, String price) {
    return format.equals("ion")
        ? "$ion_1_0 {Item:{id:%d.,price:%s,tags:$dynamodb_SS::[\"a\"],raw:{{AQI=}},no:null,in:{ok:true}}}"
            .formatted(id, price)
        : ("{\"Item\":{\"id\":{\"N\":\"%d\"},\"price\":{\"N\":\"%s\"},\"tags\":{\"SS\":[\"a\"]},\"raw\":{\"B\":\"AQI=\"},"
                + "\"no\":{\"NULL\":true},\"in\":{\"M\":{\"ok\":{\"BOOL\":true}}}}}")
            .formatted(id, price);
  }

  /** A change without a price is a deletion. */
  private static String change(String format, int id, String price) {
    String image =
        price.isEmpty()
            ? ""
            : format.equals("ion")
                ? ",NewImage:{id:%1$d.,price:%2$s}"
                : ",\"NewImage\":{\"id\":{\"N\":\"%1$d\"},\"price\":{\"N\":\"%2$s\"}}";
    return (format.equals("ion")
            ? "$ion_1_0 {Record:{Keys:{id:%1$d.},Metadata:{WriteTimestampMicros:1.}" + image + "}}"
            : "{\"Metadata\":{\"WriteTimestampMicros\":{\"N\":\"1\"}},\"Keys\":{\"id\":{\"N\":\"%1$d\"}}"
                + image
                + "}")
        .formatted(id, price);
  }

  private Path full(String format) throws Exception {
    return Exports.dynamoDb(
        folder.resolve("export"),
        -1,
        1,
        format,
        List.of(
            List.of(item(format, 1, "10"), item(format, 2, "20")),
            List.of(),
            List.of(item(format, 3, "9.5"))));
  }

  private void changes(String format, int from, String... lines) throws Exception {
    Exports.dynamoDb(folder.resolve("export"), from, from + 1, format, List.of(List.of(lines)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "ion"})
  void aFullExportAndTheChangesAfterItAreOneInput(String format) throws Exception {
    full(format);
    changes(format, 1, change(format, 2, ""), change(format, 3, ""), change(format, 4, "1"));
    changes(format, 2, change(format, 3, "7"), change(format, 4, "2"));
    load().failed(Exit.BAD_INPUT, "incremental export", "--key");
    load("--key", "id").succeeded();
    assertThat(cli.column("shop", "price")).containsExactly(10.0, 7.0, 2.0);
    assertThat(cli.all("shop").get(0))
        .isEqualTo(
            Entity.builder(Key.of("shop", 1))
                .set("id", 1)
                .set("price", 10.0)
                .set("tags", List.of("a"))
                .set("raw", new byte[] {1, 2})
                .set("no", null)
                .set("in", Entity.embedded().set("ok", true).build())
                .build());

    changes(format, 3, change(format, 1, ""), change(format, 5, "3"));
    String later = folder.resolve("export/AWSDynamoDB/0170-95").toString();
    cli.run("import", later, "--key", "id").failed(Exit.NOT_CONFIRMED, "deletes up to 1 entity");
    cli.out("import", later, "--key", "id", "--yes");
    assertThat(cli.column("shop", "price")).containsExactly(7.0, 2.0, 3.0);
  }

  @Test
  void aGapBetweenExportsIsRefused() throws Exception {
    full("json");
    changes("json", 2, change("json", 1, ""));
    refused("No export has the changes from 1970-01-01T01:00:00Z");
  }

  @Test
  void changesThatNoManifestListsAreRefused() throws Exception {
    full("json");
    Path shared = Files.createDirectories(folder.resolve("export/AWSDynamoDB/data"));
    Path part =
        Exports.dynamoDb(
            folder.resolve("other"), 1, 2, "json", List.of(List.of(change("json", 1, ""))));
    Files.copy(part, shared.resolve(part.getFileName()));
    refused("No manifest lists", part.getFileName().toString());
  }

  @Test
  void aFolderNamedDataBesideAnExportIsImported() throws Exception {
    full("json");
    Path data = Files.createDirectories(folder.resolve("export/AWSDynamoDB/data"));
    Files.writeString(data.resolve("More.csv"), "id\n9\n");
    load("--key", "id").succeeded();
    assertThat(cli.all("More")).hasSize(1);
  }

  @Test
  void rejectsDoNotTakeChangesThatLackOnlyTheTablesKey() throws Exception {
    full("json");
    changes("json", 1, change("json", 1, ""));
    String rejects = folder.resolve("bad.jsonl").toString();
    load("--rejects", rejects).failed(Exit.BAD_INPUT, "--key");
    load("--rejects", rejects, "--mapping", cli.file("m.yaml", "rules: [{kind: A, key: price}]"))
        .failed(Exit.BAD_INPUT, "takes its key from price");
    assertThat(folder.resolve("store.db")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "int, S, 7, 007",
    "float, N, 1, 1.00000000000000000001",
    "datetime, S, 2020-01-01T00:00:00Z, 2020-01-01T01:00:00+01:00"
  })
  void theDeletionOfOneItemNeverTakesAnother(String type, String tag, String kept, String gone)
      throws Exception {
    String key = "{\"id\":{\"" + tag + "\":\"%s\"}}";
    Exports.dynamoDb(
        folder.resolve("export"),
        -1,
        1,
        "json",
        List.of(List.of("{\"Item\":" + key.formatted(kept) + "}")));
    changes("json", 1, "{\"Metadata\":{},\"Keys\":" + key.formatted(gone) + "}");
    load("--key", "id", "--type", "id=" + type).failed(Exit.BAD_INPUT, "lose its spelling");
    String mapping = "rules: [{kind: A, key: id, types: {id: " + type + "}}]";
    load("--mapping", cli.file("m.yaml", mapping)).failed(Exit.BAD_INPUT, "lose its spelling");
  }

  @Test
  void aDynamoDbExportMustMatchItsManifests() throws Exception {
    Path part = full("json");
    Path list = part.resolveSibling("../manifest-files.json");
    String listed = Files.readString(list);
    Files.writeString(
        list,
        listed
            .replace("\"itemCount\":2", "\"itemCount\":1")
            .replace("\"itemCount\":0", "\"itemCount\":1"));
    refused(part.getFileName().toString(), "1 rows, but there are 2");
    Files.writeString(list, listed.substring(listed.indexOf('\n')));
    refused("manifest-summary.json", "3 rows, but there are 1");
    Files.writeString(list, listed);
    Files.write(part, new byte[] {1}, StandardOpenOption.APPEND);
    refused(part.getFileName().toString(), "checksum");
    Files.delete(part);
    refused("lacks its part", part.getFileName().toString());
    Path summary = list.resolveSibling("manifest-summary.json");
    Files.writeString(summary, " ", StandardOpenOption.APPEND);
    refused("manifest-summary.json does not match its checksum");
    Files.delete(summary);
    refused("lacks its part", "manifest-summary.json");
  }

  @Test
  void badIonIsNamedWithItsLine() {
    cli.load("T.json", item("ion", 1, "1") + "\n$ion_1_0 {Item:{a:")
        .failed(Exit.BAD_INPUT, "line 2: not valid Ion");
    cli.load("T.ion", "{a:" + "[".repeat(10_000)).failed(Exit.BAD_INPUT, "deeply nested");
    cli.run("import", cli.file("U.ion", new byte[] {'"', -1, '"'})).failed(Exit.BAD_INPUT, "UTF-8");
  }

  @Test
  void whatTheServiceMovedOrMadeForItsIndexesIsPutBack() throws IOException {
    Object inner = Exports.message(14, Exports.message(3, "n", 5, Exports.message(1, 2)));
    byte[] record =
        Exports.message(
                13, Exports.message(13, "shop", 14, Exports.message(1, List.of(2, "T", 3, 1))),
                14, Exports.message(3, "all", 4, 1, 5, Exports.message(1, 1)),
                14, Exports.message(3, "all.n", 4, 1, 5, Exports.message(1, 2), 7, 1),
                15, Exports.message(1, 19, 3, "all", 4, 1, 5, Exports.message(3, inner), 6, 0))
            .toByteArray();
    Exports.datastore(folder.resolve("export"), List.of(List.of(record)));
    load().succeeded();
    assertThat(cli.all("T"))
        .containsExactly(
            Entity.builder(Key.of("T", 1))
                .set("all", List.of(Entity.embedded().set("n", 2).build(), 1))
                .build());
  }
}
