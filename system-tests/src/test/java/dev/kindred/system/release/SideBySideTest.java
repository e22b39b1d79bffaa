package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Index;
import dev.kindred.IndexState;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.system.Backends;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A process of the first release and one of today's share a store. See {@code side-by-side}. */
@EnabledIfSystemProperty(named = "release.classpath", matches = ".+")
class SideBySideTest {
  private static final Query TICKS = Query.of("Tick");

  @TempDir Path folder;

  private Jvm released;
  private Path cursors;

  @BeforeEach
  void compileTheSteps() throws IOException {
    released = Jvm.released(folder);
    cursors = folder.resolve("cursors.properties");
  }

  @OnReleasedBackends
  void bothWriteAndChangeTheSchema(Backends backend) throws Exception {
    String url = releasedSample(backend);
    Schema wider = Schema.of(Sample.SCHEMA, Index.on("Score").asc("round"));
    try (Store store = Store.open(url, wider, Sample.options(0))) {
      compete(
          store,
          url,
          round -> {
            if (round == 4) {
              store.applySchema();
            }
          });
      released.kindred("index", "build", "Score", "--sort", "round:desc", "--store", url);
      assertThat(store.count(Query.of("Score").orderBy("round"))).isEqualTo(2 * Contest.ROUNDS);
      assertThat(store.admin().status())
          .containsEntry(Index.on("Score").desc("round"), IndexState.READY);
      assertThat(store.admin().scrub(BulkOptions.defaults()).count("rewritten")).isZero();
      Sample.checkJobResumes(store);
      Steps.save(Sample.cursors(store), cursors);
    }
    released.step("check", url, cursors);
  }

  @OnReleasedBackends
  void bothWriteThroughAMoveThatTheReleaseBegan(Backends backend) throws Exception {
    String source = releasedSample(backend);
    String target = backend.emptyUrl(folder);
    released.step("begin-move", source, target);
    try (Migration move = Migration.open(source, target);
        Store store = Steps.open(Steps.adapter(source, target), 0)) {
      compete(
          store,
          Steps.adapter(source, target),
          round -> {
            switch (round) {
              case 2 -> move.backfill("all");
              case 4 -> assertThat(move.verify("all").examples()).isEmpty();
              case 6 -> move.cutover("all");
              case 10 -> move.finish("all");
              default -> {}
            }
          });
    }
    try (Store store = Steps.open(target, 2)) {
      Contest.audit(store);
      Sample.check(store, Steps.load(cursors));
    }
  }

  @OnReleasedBackends
  void aBackupOfTheReleaseRestores(Backends backend) throws Exception {
    Path backup = folder.resolve("backup.jsonl");
    released.kindred("backup", backup, "--store", releasedSample(backend));
    String url = backend.emptyUrl(folder);
    Jvm.today(folder).kindred("restore", backup, "--store", url);
    try (Store store = Steps.open(url, 2)) {
      Sample.check(store, Steps.load(cursors));
    }
  }

  @OnReleasedBackends
  void anUpgradeShutsTheReleaseOut(Backends backend) throws Exception {
    String url = releasedSample(backend);
    try (Store store = Steps.open(url, 2)) {
      shutsOut(url, store, store.admin()::upgrade);
      Sample.check(store, Steps.load(cursors));
    }
  }

  @OnReleasedBackends
  void aNewMoveShutsTheReleaseOut(Backends backend) throws Exception {
    String source = releasedSample(backend);
    String target = backend.emptyUrl(folder);
    try (Migration move = Migration.open(source, target);
        Store store = Steps.open(Steps.adapter(source, target), 0)) {
      shutsOut(source, store, () -> move.start(KindGroup.all()));
    }
  }

  @OnReleasedBackends
  void theReleaseRefusesANewStore(Backends backend) throws Exception {
    String url = backend.emptyUrl(folder);
    try (Store store = Steps.open(url, 0)) {
      store.applySchema();
      try (Jvm.Running writer = released.start(Steps.class.getName(), "write-until-refused", url)) {
        assertThat(acknowledgedUntilRefused(writer)).isZero();
      }
      assertThat(store.count(TICKS)).isZero();
    }
  }

  /**
   * A released process writes until the change, keeps all that it wrote, and adds nothing after.
   */
  private void shutsOut(String url, Store store, Runnable change) throws Exception {
    try (Jvm.Running writer = released.start(Steps.class.getName(), "write-until-refused", url)) {
      while (!writer.output().contains("acknowledged")) {
        assertThat(writer.process().waitFor(50, TimeUnit.MILLISECONDS))
            .withFailMessage("%s", writer.output())
            .isFalse();
      }
      change.run();
      long stored = store.count(TICKS);
      assertThat(acknowledgedUntilRefused(writer)).isEqualTo(stored).isEqualTo(store.count(TICKS));
    }
  }

  private static long acknowledgedUntilRefused(Jvm.Running writer) throws Exception {
    assertThat(writer.exitCode()).isNotZero();
    assertThat(writer.output()).contains("needs a newer Kindred");
    return writer.output().lines().filter(line -> line.startsWith("acknowledged")).count();
  }

  private String releasedSample(Backends backend) throws Exception {
    String url = backend.emptyUrl(folder);
    released.step("write", url, cursors);
    return url;
  }

  private void compete(Store store, String url, IntConsumer atRound) throws Exception {
    try (Jvm.Running rival = released.start(Steps.class.getName(), "play", url)) {
      try {
        Contest.play(store, "today", atRound);
      } catch (AssertionError e) {
        throw new AssertionError("The released process printed: " + rival.output(), e);
      }
      rival.succeeds();
    }
    Contest.audit(store);
  }
}
