package dev.kindred.examples.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.patterns.ChangeFeed;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyncTest {
  private static final Query ITEMS = Query.of("Item");

  @Test
  @SuppressWarnings("try")
  void theSecondStoreCatchesUpAfterWriterAndWorkerAreKilled(@TempDir Path folder) throws Exception {
    String url = "sqlite:" + folder.resolve("first.db");
    String secondUrl = "sqlite:" + folder.resolve("second.db");
    try (Store store = Sync.open(url, Sync.SCHEMA);
        Store second = Sync.open(secondUrl, Schema.of())) {
      ChangeFeed feed = ChangeFeed.of(store, "sync");
      Process writer = start(folder, "write", url);
      Process worker = start(folder, "follow", url, secondUrl);
      try {
        await(() -> second.count(ITEMS) >= 50 || !writer.isAlive() || !worker.isAlive());
        assertThat(List.of(writer, worker)).allMatch(Process::isAlive);
        worker.destroyForcibly().waitFor();
        await(() -> feed.status().backlog() >= 50);
      } finally {
        worker.destroyForcibly().waitFor();
        writer.destroyForcibly().waitFor();
      }
      assertThat(copies(second)).isNotEqualTo(store.list(ITEMS));
      try (TaskWorker next = Sync.follow(store, second)) {
        await(() -> feed.status().backlog() == 0);
      }
      assertThat(copies(second)).isNotEmpty().isEqualTo(store.list(ITEMS));
    }
  }

  private static List<Entity> copies(Store second) {
    return second.stream(ITEMS)
        .filter(copy -> copy.get("item") != null)
        .map(copy -> copy.getEntity("item"))
        .toList();
  }

  /**
   * The SQLite driver unpacks itself into the folder, as a killed process cannot clear that away.
   */
  private static Process start(Path folder, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                Sync.class.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static void await(BooleanSupplier condition) {
    for (Backoff backoff = new Backoff(Call.within(Duration.ofMinutes(2)));
        !condition.getAsBoolean(); ) {
      assertThat(backoff.pause()).as("time left to wait").isTrue();
    }
  }
}
