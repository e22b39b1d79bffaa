package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MigrateTest {
  private static final StoreOptions BRIEF =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofMillis(900));
  private static final Entity STRAY = Entity.builder(Key.of("T", 2)).set("n", 2).build();

  @TempDir Path folder;
  private Cli source;
  private Cli target;

  @BeforeEach
  void fillTheSource() {
    source = new Cli(folder);
    target = source.other("target.db");

    try (Store store = Store.open(source.url(), Schema.of(), BRIEF)) {
      store.applySchema();
      store.put(Entity.builder(Key.of("T", 1)).set("n", 1).build());
    }
  }

  private Cli.Result migrate(String... step) {
    return source.run(
        Stream.of(Stream.of("migrate"), Stream.of(step), Stream.of("--to", target.url()))
            .flatMap(part -> part)
            .toArray(String[]::new));
  }

  private void prepare() {
    List.of("preflight", "start", "backfill", "verify").forEach(step -> migrate(step).succeeded());
  }

  @Test
  void migratesStepByStep() {
    prepare();
    String refusal = source.run("put", "T:2", "{}").failed(Exit.FAILED, "migrate:?source=").err();
    new Cli(folder, refusal.substring(refusal.indexOf("migrate:?")).strip())
        .out("put", "T:2", "{\"n\": 2}");

    migrate("cutover").failed(Exit.NOT_CONFIRMED, "VERIFIED");
    migrate("purge", "-y").failed(Exit.FAILED, "all");
    migrate("cutover", "-y").succeeded();
    target.run("put", "T:3", "{}").failed(Exit.FAILED, "migrate:?source=");
    for (String step : List.of("finish", "purge")) {
      migrate(step, "-y").succeeded();
      Path backup = folder.resolve("stale.jsonl.gz");
      source.run("backup", backup.toString(), "-y").failed(Exit.FAILED, "has moved", target.url());
      assertThat(backup).doesNotExist();
    }

    assertThat(migrate("status", "--format", "jsonl").out())
        .contains("PURGED", "\"verifyAgeSeconds\":");
    assertThat(target.column("T", "n")).containsExactly(1L, 2L);
    try (Backend purged = Backend.open(source.url())) {
      assertThat(Reads.get(purged, Key.of("T", 1), Call.within(Duration.ofMinutes(1)))).isNull();
    }
  }

  @Test
  void anEmptySourceIsMovedOnlyWithConsent() {
    Cli mistyped = source.other("mistyped.db");
    try (Store empty = Store.open(mistyped.url(), Schema.of(), BRIEF)) {
      empty.applySchema();
    }

    mistyped
        .run("migrate", "start", "--to", target.url())
        .failed(Exit.NOT_CONFIRMED, "holds no entities");
    migrate("start", "--group", "g", "--kind", "Typo").failed(Exit.NOT_CONFIRMED, "Typo");

    assertThat(migrate("status").err()).contains("No migration has started");
    mistyped.out("migrate", "start", "--to", target.url(), "--allow-empty");
  }

  @Test
  void aRepairSavesWhatAnotherClientWroteSoThatItCanBeImported() {
    prepare();
    migrate("cutover", "-y").succeeded();
    writeLikeAnotherClient();
    String saved = folder.resolve("saved.jsonl").toString();

    migrate("finish", "-y").failed(Exit.FAILED, "disagree", "T:2");
    migrate("repair", "-y", "--save", saved).succeeded();
    migrate("verify").succeeded();
    writeLikeAnotherClient();
    migrate("finish", "-y", "--no-verify").succeeded();

    target.out("import", saved, "-y");
    assertThat(target.all("T")).contains(STRAY);
  }

  private void writeLikeAnotherClient() {
    try (Backend backend = Backend.open(source.url())) {
      new SystemRecords(backend)
          .update(STRAY.key(), none -> STRAY, Call.within(Duration.ofMinutes(1)));
    }
  }
}
