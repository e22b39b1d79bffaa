package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each job once on each emulator, over keys of every shape that splitting must handle. */
class JobsOnServersTest {
  private static final Query ITEMS = Query.of("Item");
  private static final Schema SCHEMA = Schema.of(Index.on("Item").asc("ends"));
  private static final BulkOptions SMALL =
      BulkOptions.defaults().batchSize(10).workers(3).rate(Rate.unlimited());

  @ParameterizedTest
  @EnumSource(names = {"DATASTORE", "DYNAMODB", "SPANNER", "POSTGRESQL"})
  void eachJobRuns(Backends backend, @TempDir Path folder) {
    try (Store source = Store.open("mem:", Schema.of());
        Store store = Store.open(backend.emptyUrl(folder), SCHEMA)) {
      Random random = new Random(1);
      source.putAll(IntStream.range(0, 120).mapToObj(n -> item(n, random)).toList());
      store.applySchema();
      Jobs.on(source).with(SMALL).run(Job.copy("copy", ITEMS, store)).requireComplete();
      assertThat(store.list(ITEMS)).isEqualTo(source.list(ITEMS));

      Jobs jobs = Jobs.on(store).with(SMALL);
      assertThat(jobs.run(Job.expire("expire", ITEMS, "ends", Instant.ofEpochSecond(20))))
          .hasToString("complete: 20 read, 20 deleted");
      assertThat(jobs.run(Job.rewrite("mark", ITEMS, item -> mark(item, true))).failed())
          .isEqualTo(1);
      assertThat(jobs.run(Job.rewrite("mark", ITEMS, item -> mark(item, false))))
          .hasToString("complete: 100 read, 100 rewritten");
      assertThat(store.list(ITEMS)).hasSize(100).allMatch(item -> item.has("marked"));
      assertThat(jobs.run(Job.wipe("wipe", ""))).hasToString("complete: 100 read, 100 deleted");
      assertThat(store.admin().namespaces()).isEmpty();
      assertThat(store.admin().unfinishedWork()).isEmpty();
    }
  }

  private static Entity mark(Entity item, boolean failOne) {
    if (failOne && item.getInstant("ends").getEpochSecond() == 50) {
      throw new IllegalStateException();
    }
    return item.toBuilder().set("marked", true).build();
  }

  private static Entity item(int n, Random random) {
    Key key =
        switch (n % 4) {
          case 0 -> Key.of("Item", n + 1);
          case 1 -> Key.of("Item", random.nextLong(1, 1L << 53));
          case 2 -> Key.of("Item", "prefix/".repeat(20) + n);
          default -> Key.of("Root", "root").child("Item", n);
        };
    return Entity.builder(key).set("ends", Instant.ofEpochSecond(n)).build();
  }
}
