package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.migration.Migration;
import dev.kindred.migration.Phase;
import dev.kindred.system.Backends;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Stores that the first release wrote open whole. Users hold such data: never change the samples.
 */
@Execution(ExecutionMode.CONCURRENT)
class ReleasedDataTest {
  static final Path SAMPLES = Path.of("src/test/samples/39bf578");
  private static final Path CURSORS = SAMPLES.resolve("cursors.properties");
  private static final Path BACKUP = SAMPLES.resolve("backup.jsonl.gz");

  @TempDir Path folder;

  @OnReleasedBackends
  void aStoreOpens(Backends backend) throws Exception {
    try (Store store = Steps.open(load(backend, "store"), 2)) {
      store.applySchema();
      Sample.checkJobResumes(store);
      Sample.check(store, Steps.load(CURSORS));
    }
  }

  @OnReleasedBackends
  void aStoreIsWholeAfterItsUpgrade(Backends backend) throws Exception {
    try (Store store = Steps.open(load(backend, "store"), 2)) {
      store.admin().upgrade();
      Sample.checkJobResumes(store);
      Sample.check(store, Steps.load(CURSORS));
    }
  }

  @OnReleasedBackends
  void aMoveGoesOn(Backends backend) throws Exception {
    String target = load(backend, "target");
    String source = load(backend, "source");
    try (Migration move = Migration.open(source, target);
        Store store = Steps.open(Steps.adapter(source, target), 0)) {
      assertThat(move.status("all").phase()).isEqualTo(Phase.DUAL_WRITE);
      store.put(Entity.builder(Key.of("Late", 2)).build());
      move.backfill("all");
      assertThat(move.verify("all").examples()).isEmpty();
      move.cutover("all");
      assertThat(store.count(Query.of("Late"))).isEqualTo(2);
      move.finish("all");
    }
    try (Store store = Steps.open(target, 2)) {
      Sample.check(store, Steps.load(CURSORS));
    }
  }

  @Test
  void aBackupRestores() throws Exception {
    String url = Backends.SQLITE.emptyUrl(folder);
    Jvm.today(folder).kindred("restore", BACKUP, "--store", url);
    try (Store store = Steps.open(url, 2)) {
      Sample.check(store, Steps.load(CURSORS));
    }
  }

  @OnReleasedBackends
  @EnabledIfSystemProperty(named = "release.record", matches = "true")
  void recordSamples(Backends backend) throws Exception {
    Jvm released = Jvm.released(folder);
    String url = backend.emptyUrl(folder);
    String target = backend.emptyUrl(folder);
    Files.createDirectories(SAMPLES);
    released.step("write", url, CURSORS);
    Dump.of(backend, url).saveTo(file(backend, "store"));
    if (backend == Backends.SQLITE) {
      released.kindred("backup", BACKUP, "--store", url, "--yes");
    }
    released.step("begin-move", url, target);
    Dump.of(backend, url).saveTo(file(backend, "source"));
    Dump.of(backend, target).saveTo(file(backend, "target"));
  }

  private String load(Backends backend, String sample) throws Exception {
    String url = backend.emptyUrl(folder);
    Dump.of(backend, url).loadFrom(file(backend, sample));
    return url;
  }

  private static Path file(Backends backend, String sample) {
    return SAMPLES.resolve(backend.name().toLowerCase(Locale.ROOT) + "-" + sample + ".txt.gz");
  }
}
