package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads more entities of 1 MB than a heap of 128 MB holds. {@code -Dlarge.backend=DYNAMODB} runs it
 * on an emulator.
 */
class LargeEntitiesTest {
  private static final String BACKEND = System.getProperty("large.backend", "SQLITE");

  /** The Spanner emulator holds a whole table in 128 MB to join it, whatever the query's limit. */
  private static final int COUNT = BACKEND.equals("SPANNER") ? 80 : 160;

  private static final Schema SCHEMA =
      Schema.of(Index.on("File").equalTo("owner"), Index.on("File").asc("tags"));

  @Test
  void streamsCountsAndSumsFitInASmallHeap(@TempDir Path folder) throws Exception {
    String url = Backends.valueOf(BACKEND).emptyUrl(folder);
    byte[] bytes = new byte[990_000];
    new Random(1).nextBytes(bytes);
    try (Store store = Store.open(url, SCHEMA)) {
      store.applySchema();
      Blob content = Blob.of(bytes);
      store.putAll(
          IntStream.rangeClosed(1, COUNT)
              .mapToObj(
                  n ->
                      Entity.builder(Key.of("File", n))
                          .set("owner", n % 4)
                          .set("tags", List.of("a", "b"))
                          .set("size", 1)
                          .setUnindexed("content", content)
                          .build())
              .toList());
    }
    Path log = folder.resolve("log.txt");
    Process reader =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-Dlarge.backend=" + BACKEND,
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Reader.class.getName(),
                url)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(reader.waitFor(5, TimeUnit.MINUTES)).isTrue();
      assertThat(reader.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      reader.destroyForcibly();
    }
  }

  static final class Reader {
    private Reader() {}

    public static void main(String[] args) {
      Logger.getLogger("").setLevel(Level.WARNING);
      Query files = Query.of("File");
      try (Store store = Store.open(args[0], SCHEMA)) {
        assertThat(store.stream(files).count()).isEqualTo(COUNT);
        assertThat(store.count(files.orderBy("tags").filter(file -> file.has("content"))))
            .isEqualTo(COUNT);
        assertThat(store.sum(files.unionOver("owner", List.of(0, 1, 2, 3)), "size"))
            .isEqualTo((long) COUNT);
        assertThat(store.sum(files.eq("owner", 0), "size")).isEqualTo(COUNT / 4L);
      }
    }
  }
}
