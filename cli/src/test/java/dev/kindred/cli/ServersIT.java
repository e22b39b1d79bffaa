package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.input.JsonTree;
import dev.kindred.testing.TestServers;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Copy, backup, restore and diff against the test servers. */
class ServersIT extends CliTestBase {
  @ParameterizedTest
  @CsvSource({
    "datastore, not a snapshot",
    "dynamodb, not a snapshot",
    "spanner, as a snapshot",
    "postgresql, as a snapshot"
  })
  void aStoreGoesToAServerAndIsRestoredThere(String backend, String outcome) {
    Cli server = new Cli(folder, url(backend, "t" + UUID.randomUUID().toString().substring(0, 8)));
    try (Store store =
        Store.open(cli.url(), Schema.of(Index.on("User").equalTo("mail").unique()))) {
      store.applySchema();
      store.putAll(
          List.of(user(Key.of("User", 1), "a"), user(Key.of("User", "\uD83D\uDE00"), "b")));
      store.putAll(
          List.of(user(Key.of("User", "\uFFFF"), "c"), user(Key.of("A", 7).child("User", 1), "d")));
    }
    cli.out("copy", "--to", server.url());
    String file = folder.resolve("backup.jsonl").toString();
    assertThat(server.run("backup", file).succeeded().err()).contains("4 entities", outcome);

    try (Store store = server.open()) {
      store.transact(
          tx ->
              tx.putAll(
                  List.of(
                      user(Key.of("User", 1), "b"), user(Key.of("User", "\uD83D\uDE00"), "a"))));
      store.put(user(Key.of("User", 2).inNamespace("n"), "e"));
    }
    server.run("diff", server.url(), file).failed(Exit.DIFFERENT, "2 different, 1 only in A");
    server.out("restore", file, "--replace", "--yes");
    assertThat(server.out("diff", cli.url(), server.url())).isEmpty();
  }

  private static String url(String backend, String name) {
    return switch (backend) {
      case "datastore" ->
          "datastore://" + name + "?endpoint=" + TestServers.datastore().hostAndPort();
      case "dynamodb" -> "dynamodb://" + name + "?endpoint=" + TestServers.dynalite().hostAndPort();
      case "postgresql" ->
          "postgresql://postgres@"
              + TestServers.postgresql().hostAndPort()
              + "/postgres?schema="
              + name;
      default ->
          "spanner://test-project/test-instance/"
              + name
              + "?endpoint="
              + TestServers.spanner().hostAndPort();
    };
  }

  private static Entity user(Key key, String mail) {
    return Entity.builder(key).set("mail", mail).build();
  }

  @Test
  void theEmulatorsExportImportsAsTheDatabaseReads() throws Exception {
    String project = "t" + UUID.randomUUID().toString().substring(0, 8);
    Cli server = new Cli(folder, url("datastore", project));
    Key key = Key.of("A", "a").child("B", -7).inNamespace("n");
    Entity inner =
        Entity.builder(Key.incomplete("C"))
            .set("l", List.of(1, "x"))
            .setUnindexed("u", 0.5)
            .build();
    try (Store store = server.open()) {
      store.put(user(Key.of("User", 1), "\uD83D\uDE00"));
      store.put(
          Entity.builder(key)
              .set("at", Instant.parse("1960-01-01T00:00:00.000001Z"))
              .set("bytes", new byte[] {65})
              .setUnindexed("blob", new byte[70_000])
              .setUnindexed("text", "é".repeat(2_000))
              .set("empty", List.of())
              .set("one", List.of(true))
              .set("mixed", Arrays.asList(null, 2.5, key, inner))
              .setUnindexed("hidden", List.of(1, inner))
              .set("place", new GeoPoint(1, -2))
              .set("inner", inner)
              .set("bare", Entity.embedded().build())
              .set("none", null)
              .build());
    }
    Path export = folder.resolve("export");
    HttpResponse<String> answer =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(
                        TestServers.datastore()
                            .endpoint()
                            .resolve("/v1/projects/" + project + ":export"))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("Content-Type", "application/json")
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            JsonTree.text(Map.of("output_url_prefix", export.toString()))))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    assertThat(cli.run("import", export.toString()).succeeded().err()).contains("2 entities");
    assertThat(cli.out("export", "--format", "plain", "--namespace", "n"))
        .isEqualTo(server.out("export", "--format", "plain", "--namespace", "n"));
    assertThat(cli.out("diff", cli.url(), server.url())).isEmpty();
  }
}
