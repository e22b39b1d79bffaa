package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.testing.TestServers;
import java.util.List;
import java.util.UUID;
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
}
