package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged jar, in a process of its own, on the default store and on each emulator. */
class JarIT {
  @RegisterExtension static final TestServer DATASTORE = TestServers.datastore();
  @RegisterExtension static final TestServer SPANNER = TestServers.spanner();
  @RegisterExtension static final TestServer DYNALITE = TestServers.dynalite();

  @TempDir Path folder;

  /** What a command prints on both streams. It must succeed. */
  private String jar(String... args) throws Exception {
    List<String> command =
        Cli.java("-jar", Path.of("target", "kindred.jar").toAbsolutePath().toString());
    command.addAll(List.of(args));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void importThenQueryWorksInAnEmptyFolder() throws Exception {
    Files.writeString(folder.resolve("Order.csv"), "id,total\n1,5\n2,7\n");
    jar("import", "Order.csv");
    assertThat(jar("-h")).contains("bulk-delete");
    assertThat(jar("query", "SELECT SUM(total) FROM Order", "--format", "csv"))
        .isEqualTo("sum_total\n12\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"datastore", "spanner", "dynamodb", "postgresql"})
  void restoresIntoEachBackend(String scheme) throws Exception {
    String url =
        switch (scheme) {
          case "datastore" -> "datastore://jar?endpoint=" + DATASTORE.hostAndPort();
          case "spanner" ->
              "spanner://test-project/test-instance/jar?endpoint=" + SPANNER.hostAndPort();
          case "postgresql" ->
              "postgresql://postgres@" + TestServers.postgresql().hostAndPort() + "/postgres";
          default -> "dynamodb://jar?endpoint=" + DYNALITE.hostAndPort();
        };
    Cli local = new Cli(folder);
    local.load("Order.csv", "id,total\n1,5\n2,7\n", "--key", "id", "--index", "total").succeeded();
    String backup = local.file("backup.jsonl", local.out("backup", "-"));
    assertThat(jar("restore", backup, "--store", url))
        .endsWith("Restored 2 entities and the schema.\n");
    String query = "SELECT * FROM Order ORDER BY total DESC";
    assertThat(new Cli(folder, url).out("query", query)).isEqualTo(local.out("query", query));
  }
}
