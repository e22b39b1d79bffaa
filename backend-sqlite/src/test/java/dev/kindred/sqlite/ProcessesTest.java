package dev.kindred.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Query;
import dev.kindred.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProcessesTest {
  private static final int KILLED = 128 + 9;

  @TempDir Path folder;
  private final List<Process> started = new CopyOnWriteArrayList<>();

  @AfterEach
  void stopWriters() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void processesShareAFileAndEveryAcknowledgedCommitSurvivesKill9() throws Exception {
    Path file = folder.resolve("tickets.db");
    List<Long> acknowledged = new ArrayList<>();
    // The first pair races to create the file; the second, to recover it.
    for (int round = 0; round < 2; round++) {
      // Both are read at once, since one that ran on could keep the other from the counter.
      FutureTask<List<Long>> other = new FutureTask<>(() -> writeUntilKilled(file));
      new Thread(other).start();
      acknowledged.addAll(writeUntilKilled(file));
      acknowledged.addAll(other.get());
    }

    try (Store store = Store.open("sqlite:" + file, Writer.SCHEMA)) {
      long last = store.get(Writer.COUNTER).orElseThrow().getLong("last");
      List<Long> indexed =
          store.stream(Query.of("Ticket").orderBy("number"))
              .map(ticket -> ticket.getLong("number"))
              .toList();
      assertThat(acknowledged).doesNotHaveDuplicates();
      assertThat(indexed)
          .containsAll(acknowledged)
          .isEqualTo(LongStream.rangeClosed(1, last).boxed().toList());
      assertThat(store.count(Query.of("Ticket"))).isEqualTo(last);
      assertThat(Writer.issue(store)).isEqualTo(last + 1);
    }
  }

  /** Kills a writer after 30 commits, and returns the numbers that it acknowledged. */
  private List<Long> writeUntilKilled(Path file) throws Exception {
    Process writer = startWriter(file);
    BufferedReader tickets = writer.inputReader(UTF_8);
    List<Long> acknowledged = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      acknowledged.add(Long.valueOf(tickets.readLine()));
    }
    writer.toHandle().destroyForcibly(); // SIGKILL, leaving its output to be read
    assertThat(writer.waitFor()).isEqualTo(KILLED);
    tickets.lines().map(Long::valueOf).forEach(acknowledged::add);
    return acknowledged;
  }

  private Process startWriter(Path file) throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                // A killed driver leaves its unpacked library behind.
                "-Dorg.sqlite.tmpdir=" + Files.createTempDirectory(folder, "driver"),
                "-cp",
                System.getProperty("java.class.path"),
                Writer.class.getName(),
                file.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    started.add(process);
    return process;
  }
}
