package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.CompositeName;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexRecorder;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.cli.exports.RecordLog;
import dev.kindred.cli.files.Origin;
import dev.kindred.cli.gql.Gql;
import dev.kindred.cli.input.Importer;
import dev.kindred.cli.input.IonDocuments;
import dev.kindred.cli.input.JsonTree;
import dev.kindred.cli.output.KeyNames;
import dev.kindred.datastore.ExportedEntities;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.CursorToken;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Jazzer's target. The first byte picks a parser, which may throw only the library's own errors.
 * What it accepts must then work, or be refused in the same way.
 */
public final class ParserFuzzer {
  private static final Query ORDERED = Query.of("A").orderBy("a");
  private static final Origin ORIGIN = new Origin("input", "place");

  /** Fixed, so that the seeds are the same in every run, and open in the fuzzer's process. */
  private static final String SECRET = "s".repeat(32);

  private static final Store STORE = store();

  /** A start for each parser. */
  static final List<String> SEEDS =
      List.of(
          "0SELECT DISTINCT ON (a) a FROM A WHERE (a >= -1.5e3 AND 'x\\n' IN `b`.c) ORDER BY a DESC LIMIT 1, 2",
          "0AGGREGATE COUNT_UP_TO(3) AS n, SUM(a), AVG(a) OVER (SELECT * FROM A WHERE a IS NULL OFFSET 1)",
          "0SELECT __key__ FROM A WHERE __key__ HAS ANCESTOR KEY(NAMESPACE('n'), A, 1) AND __key__ > KEY(A, 'x')",
          "0SELECT COUNT(*) FROM A WHERE a < DATETIME('2024-03-01T00:00:00Z') AND b CONTAINS BLOB('AQ')",
          "1shop@Customer:\"a\\\"n\"/\"O r\":-7/Note:?",
          "2spanner://p/i/d?endpoint=localhost:9010&x=%20",
          "3" + cursor(),
          "4" + new String(body(), java.nio.charset.StandardCharsets.ISO_8859_1),
          "5{\"__format__\":1,\"__key__\":\"A:1\",\"__unindexed__\":[\"b\"],\"a\":[1e2,{\"__geo__\":\"1,2\"}],\"b\":{\"c\":{\"__timestamp__\":\"2024-03-01T00:00:00Z\"}}}",
          "6{\"a\":{\"__datetime__\":\"1 Mar 2024 1:00 PM\"},\"b\":[1.5,{\"__key__\":[\"A\",1]},{\"__int__\":\"5\"}]}",
          "7" + CompositeName.of("a", 5L, Instant.EPOCH),
          "8" + new String(Exports.entity(7, "text"), ISO_8859_1),
          "8" + new String(nested(), ISO_8859_1),
          "9"
              + new String(
                  Arrays.copyOf(Exports.log(List.of(new byte[] {1}, new byte[] {2, 3})), 30),
                  ISO_8859_1),
          ":$ion_1_0 {Item:{a:1.5d2,b:$dynamodb_SS::[\"x\"],c:{{AQI=}},d:null}} {Record:{Keys:{a:1.},Metadata:{}}}",
          ";A:ann/B:(\"x\\\"\", -5, 2024-03-01, true, y)/C:\"z\"");

  private ParserFuzzer() {}

  private static Store store() {
    Store store =
        Store.open(
            "mem:?seed=1",
            Schema.of(Index.on("A").asc("a").reversible()),
            StoreOptions.defaults()
                .cursorSecret(SECRET)
                .recordIndexes(new IndexRecorder(index -> {})));
    store.applySchema();
    for (int id = 1; id <= 3; id++) {
      store.put(Entity.builder(Key.of("A", id)).set("a", List.of(id, "x")).set("b", 0.5).build());
    }
    return store;
  }

  /** A record of a managed export with a list of an embedded entity, a key, a point and a user. */
  private static byte[] nested() {
    List<Object> fields =
        new ArrayList<>(
            List.of(13, Exports.message(13, "p", 14, Exports.message(1, List.of(2, "T", 4, "a")))));
    for (Object value :
        List.of(
            Exports.message(
                3, Exports.message(14, Exports.message(1, 7, 3, "at", 5, Exports.message(1, 9)))),
            Exports.message(12, List.of(13, "p", 14, List.of(15, "T", 16, 1))),
            Exports.message(5, List.of(6, 1.0, 7, 2.0)),
            Exports.message(8, List.of(9, "a@b", 10, "b")))) {
      fields.addAll(List.of(14, Exports.message(1, 19, 3, "all", 4, 1, 5, value)));
    }
    return Exports.message(fields.toArray()).toByteArray();
  }

  private static String cursor() {
    return STORE.page(ORDERED, 1).next().orElseThrow().toString();
  }

  /** A cursor without its seal and checksum, so that changes to it reach the query. */
  private static byte[] body() {
    CursorSeal seal = new CursorSeal(SECRET.getBytes(UTF_8));
    byte[] token =
        Base64.getUrlDecoder().decode(CursorToken.decode(cursor(), id -> seal).encode(null));
    return Arrays.copyOf(token, token.length - 4);
  }

  /** A token with a right checksum, which the fuzzer would never find by itself. */
  private static String signed(byte[] body) {
    CRC32 checksum = new CRC32();
    checksum.update(body);
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(
            ByteBuffer.allocate(body.length + 4)
                .put(body)
                .putInt((int) checksum.getValue())
                .array());
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    byte[] bytes = Arrays.copyOfRange(input, 1, input.length);
    String text = new String(bytes, UTF_8);
    try {
      switch (input[0] & 15) {
        case 0 -> run(Gql.parse(text, ""));
        case 1 -> roundTrip(Key.parse(text), Key::toString, Key::parse);
        case 2 -> {
          // Only parsed: a made-up URL must never be opened.
          StoreUrl url = StoreUrl.parse(text);
          url.endpoint().ifPresent(endpoint -> url.allowOnly("endpoint").segments(1, 3, "a/b/c"));
        }
        case 3 -> STORE.page(ORDERED, 1, Cursor.parse(text));
        case 4 -> {
          Page<Entity> page = STORE.page(ORDERED, 1, Cursor.parse(signed(bytes)));
          Stream.concat(page.next().stream(), page.previous().stream())
              .forEach(cursor -> STORE.page(ORDERED, 1, cursor));
        }
        case 5 -> roundTrip(EntityJson.read(text), EntityJson::write, EntityJson::read);
        case 6 ->
            roundTrip(Importer.entity(text, Key.of("A", 1)), EntityJson::write, EntityJson::read);
        case 8, 12, 13 -> EntityJson.write(new ExportedEntities().decode(bytes));
        case 9 -> RecordLog.read(new ByteArrayInputStream(bytes), ORIGIN, (offset, record) -> {});
        case 10, 14 -> IonDocuments.read(new StringReader(text), ORIGIN, JsonTree::text);
        case 11, 15 -> roundTrip(KeyNames.parse(text), KeyNames::show, KeyNames::parse);
        default ->
            roundTrip(CompositeName.parse(text), CompositeName::toString, CompositeName::parse);
      }
    } catch (InvalidInputException refused) {
      requireNonNull(refused.getMessage());
    }
  }

  private static void run(Gql gql) {
    STORE.list(gql.query());
    gql.aggregates().forEach(aggregate -> aggregate.over(gql.query(), STORE));
  }

  private static <T> void roundTrip(T value, Function<T, String> write, Function<String, T> read) {
    try {
      if (!read.apply(write.apply(value)).equals(value)) {
        throw new AssertionError("Reads back as another value: " + value);
      }
    } catch (StoreException e) {
      throw new AssertionError("Does not read back: " + value, e);
    }
  }
}
