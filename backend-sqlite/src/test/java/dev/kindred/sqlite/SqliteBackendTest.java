package dev.kindred.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteBackendTest {
  private static final Schema SCHEMA = Schema.of(Index.on("Note").asc("rank"));
  private static final Entity NOTE = note(1);

  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void nameTheFile() {
    file = folder.resolve("notes.db");
  }

  @Test
  void dataOutlivesTheStoreAndIsOneFileOnceClosed() {
    Schema schema = SCHEMA;
    // doc:start sqlite-open
    try (Store store = Store.open("sqlite:" + file, schema)) {
      store.applySchema(); // creates the file
      store.put(Entity.builder(Key.of("Note", 1)).set("rank", 1).build());
    }
    // doc:end
    assertThat(folder.toFile().list()).containsExactly("notes.db");
    try (Store store =
        Guice.createInjector(new SqliteModule(file, schema)).getInstance(Store.class)) {
      assertThat(store.list(Query.of("Note").orderBy("rank"))).containsExactly(NOTE);
    }
  }

  @Test
  void aMistypedPathIsAnErrorAndNotAnEmptyStore() {
    try (Store store = open()) {
      assertThatThrownBy(() -> store.get(NOTE.key()))
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(file.toString(), "applySchema()");
    }
    assertThat(file).doesNotExist();
  }

  @Test
  void aFileNameIsTakenLiterally() {
    file = folder.resolve("new folder/50%41 #1?mode=memory&'.db");
    try (Store store = Store.open(new SqliteBackend(file), SCHEMA)) {
      store.applySchema();
    }
    assertThat(file).isNotEmptyFile();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite:", "sqlite::memory:", "sqlite:a.db?mode=ro", "sqlite:a\0b"})
  void aMalformedUrlIsRefused(String url) {
    assertThatThrownBy(() -> Store.open(url, SCHEMA))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Malformed sqlite store URL");
  }

  @Test
  void aFileThatIsNoDatabaseIsLeftAlone() throws Exception {
    Files.writeString(file, "Not a database. ".repeat(100));
    assertRefusedAndUnchanged("not a database");
  }

  @Test
  void anotherApplicationsDatabaseIsLeftAlone() throws Exception {
    sql("CREATE TABLE invoices (id)");
    assertRefusedAndUnchanged("another application");
  }

  @Test
  void aLaterFormatIsLeftAlone() throws Exception {
    createWith(List.of());
    sql("PRAGMA user_version = 2");
    assertRefusedAndUnchanged("format 2");
  }

  @Test
  void aLockedFileCanBeReadAndStopsWritersAtTheirDeadline() throws Exception {
    createWith(List.of(NOTE));
    try (Store store = open()) {
      try (Session other = new Session(file, false)) {
        other.update("BEGIN IMMEDIATE");
        store.transact(tx -> assertThat(tx.getAll(List.of(NOTE.key(), note(2).key()))).hasSize(1));
        assertThatThrownBy(() -> store.withTimeout(Duration.ofMillis(200)).delete(NOTE.key()))
            .isInstanceOf(DeadlineExceededException.class);
      }
      assertThat(store.get(NOTE.key())).contains(NOTE);
    }
  }

  @Test
  void aFailureInsideACommitLeavesNoneOfIt() throws Exception {
    createWith(List.of());
    sql(
        """
        CREATE TRIGGER failing BEFORE INSERT ON entries WHEN (SELECT count(*) FROM entries) > 0
        BEGIN SELECT RAISE(FAIL, 'out of order'); END""");
    try (Store store = open()) {
      assertThatThrownBy(() -> store.transact(tx -> tx.putAll(List.of(note(1), note(2)))))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("out of order");
      store.put(note(3));
      assertThat(store.list(Query.of("Note"))).containsExactly(note(3));
    }
  }

  @Test
  void aBatchIsOneTransaction() {
    Usage usage = new Usage();
    try (Store store = open()) {
      store.applySchema();
      store.put(NOTE);
      store.metered(usage).putAll(IntStream.rangeClosed(1, 500).mapToObj(i -> note(i)).toList());
    }
    assertThat(usage.writes()).isEqualTo(500);
    assertThat(usage.requests()).isEqualTo(1);
  }

  @Test
  void readersThatAlwaysOverlapDoNotLetTheLogGrow() throws Exception {
    createWith(List.of());
    AtomicBoolean done = new AtomicBoolean();
    FutureTask<Integer> readers = new FutureTask<>(() -> readInRelay(done));
    new Thread(readers).start();
    try (Store store = open()) {
      for (int i = 0; i < 80; i++) {
        store.put(NOTE.toBuilder().setUnindexed("text", (i % 10 + "x").repeat(450_000)).build());
      }
      assertThat(Files.size(folder.resolve("notes.db-wal"))).isLessThan(40_000_000);
    } finally {
      done.set(true);
    }
    assertThat(readers.get()).isPositive();
  }

  /** Begins each read before the last one ends, and says how many there were. */
  private int readInRelay(AtomicBoolean done) throws Exception {
    try (Session first = new Session(file, false);
        Session second = new Session(file, false)) {
      List<Session> sessions = List.of(first, second);
      second.update("BEGIN");
      int reads = 0;
      for (; !done.get(); reads++) {
        Session next = sessions.get(reads % 2);
        next.waitAtMost(Duration.ofSeconds(1));
        next.update("BEGIN");
        next.number("SELECT count(*) FROM entities");
        sessions.get((reads + 1) % 2).update("COMMIT");
        Thread.sleep(30);
      }
      return reads;
    }
  }

  @Test
  void aSnapshotHoldsTheFileOnlyUntilItIsClosed() {
    createWith(List.of(NOTE));
    try (Store store = open();
        Store snapshot = store.admin().toolkit().snapshot().orElseThrow()) {
      store.delete(NOTE.key());
      assertThat(snapshot.get(NOTE.key())).contains(NOTE);
    }
    assertThat(folder.toFile().list()).containsExactly("notes.db");
  }

  @Test
  void anIndexBuildKeepsTheVersionsOfEntities() {
    createWith(List.of(NOTE));
    Schema newer = Schema.of(SCHEMA, Index.on("Note").desc("rank"));
    try (Store store = Store.open("sqlite:" + file, newer)) {
      Version before = store.getVersioned(NOTE.key()).orElseThrow().version();
      store.applySchema();
      assertThat(store.list(Query.of("Note").orderByDesc("rank"))).containsExactly(NOTE);
      assertThat(store.getVersioned(NOTE.key()).orElseThrow().version()).isEqualTo(before);
    }
  }

  private void assertRefusedAndUnchanged(String cause) throws Exception {
    byte[] before = Files.readAllBytes(file);
    try (Store store = open()) {
      assertThatThrownBy(store::applySchema)
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(file.toString(), cause);
      assertThatThrownBy(() -> store.put(NOTE)).hasMessageContaining(cause);
    }
    assertThat(file).hasBinaryContent(before);
  }

  private void createWith(List<Entity> notes) {
    try (Store store = open()) {
      store.applySchema();
      store.putAll(notes);
    }
  }

  private void sql(String statement) throws SQLException {
    try (Session session = new Session(file, true)) {
      session.update(statement);
    }
  }

  private Store open() {
    return Store.open("sqlite:" + file, SCHEMA);
  }

  private static Entity note(int rank) {
    return Entity.builder(Key.of("Note", rank)).set("rank", rank).build();
  }
}
