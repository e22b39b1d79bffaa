package dev.kindred.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What can happen to a file under an open store. */
class MishapsTest {
  private static final Index UP = Index.on("Note").asc("rank");
  private static final Index DOWN = Index.on("Note").desc("rank");

  @TempDir Path folder;
  private Path file;
  private Path copy;

  @BeforeEach
  void create() {
    file = folder.resolve("notes.db");
    copy = folder.resolve("copy.db");
    declare(file, UP);
  }

  @Test
  void aStoreFollowsARestoredCatalogOfALowerRevision() throws SQLException {
    sql("backup to '" + copy + "'");
    declare(file, DOWN);
    try (Store store = open(file, Schema.of())) {
      store.put(note(1));
      sql("restore from '" + copy + "'");
      store.withTimeout(Duration.ofSeconds(20)).put(note(2));
      assertThatThrownBy(() -> store.list(Query.of("Note").orderByDesc("rank")))
          .isInstanceOf(MissingIndexException.class);
      assertThat(store.list(Query.of("Note").orderBy("rank"))).containsExactly(note(2));
    }
  }

  @Test
  void aStoreFollowsARestoredCatalogOfTheSameRevision() throws SQLException {
    declare(copy, DOWN);
    try (Store store = open(file, Schema.of())) {
      store.put(note(1));
      sql("restore from '" + copy + "'");
      store.put(note(2));
    }
    try (Store store = open(file, Schema.of())) {
      assertThat(store.list(Query.of("Note").orderByDesc("rank"))).containsExactly(note(2));
    }
  }

  @Test
  void anIndexThatAnotherProcessDropsRefusesNothingMore() {
    Index typed = Index.on("Note").asc("size").typed("size", ValueType.LONG);
    declare(file, typed);
    try (Store store = open(file, Schema.of());
        Store other = open(file, Schema.of())) {
      store.put(note(1));
      other.admin().drop(Schema.of(typed, UP));
      Entity unfit =
          note(2).toBuilder().set("size", "large").setUnindexed("rank", "x".repeat(2_000)).build();
      store.put(unfit);
      assertThat(store.get(unfit.key())).contains(unfit);
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "An open file cannot be replaced there")
  void noWriteGoesToAFileThatWasReplacedOrDeleted() throws IOException {
    declare(copy, UP);
    try (Store store = open(file, Schema.of())) {
      store.put(note(1));
      Files.delete(file);
      assertThatThrownBy(() -> store.put(note(2))).hasMessageContaining("no store");
      Files.move(copy, file);
      assertThatThrownBy(() -> store.put(note(2))).hasMessageContaining("was replaced");
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "It limits the size of files through sh")
  void aDiskThatTakesNoMoreFailsTheWriteAtOnceAndLosesNothing() throws Exception {
    Process filler =
        new ProcessBuilder(
                "sh",
                "-c",
                "ulimit -f 6000 && exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Filler.class.getName(),
                file.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    List<String> said = filler.inputReader().lines().toList();
    assertThat(said.get(1)).contains("StoreException", "The disk of " + file + " is full");
    try (Store store = open(file, Schema.of())) {
      assertThat(store.count(Query.of("Note"))).isPositive().isEqualTo(Long.parseLong(said.get(0)));
    }
  }

  /** Writes until that fails, and prints how many writes were made, and the error. */
  static final class Filler {
    public static void main(String[] args) {
      int made = 0;
      try (Store store = open(Path.of(args[0]), Schema.of())) {
        for (; made < 200; made++) {
          store.put(note(made + 1).toBuilder().setUnindexed("text", new byte[200_000]).build());
        }
      } catch (StoreException e) {
        System.out.println(made + "\n" + e);
      }
    }
  }

  @Test
  void aDriverThatCanCorruptTheFileIsRefused() {
    for (String old : List.of("3.51.2", "3.49.1", "3.9.0")) {
      assertThatThrownBy(() -> Session.checkDriver(old))
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(old, "3.51.3", "sqlite-jdbc.version");
    }
    List.of("3.51.3", "3.100.0", "4.0.0").forEach(Session::checkDriver);
  }

  private void sql(String command) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(command);
    }
  }

  private static void declare(Path file, Index index) {
    try (Store store = open(file, Schema.of(index))) {
      store.applySchema();
    }
  }

  private static Store open(Path file, Schema schema) {
    return Store.open("sqlite:" + file, schema);
  }

  private static Entity note(long rank) {
    return Entity.builder(Key.of("Note", rank)).set("rank", rank).build();
  }
}
