package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransferTest extends CliTestBase {

  private static final Schema SCHEMA =
      Schema.of(
          Index.on("T").equalTo("s").desc("n").reversible(),
          Index.on("T").equalTo("n").unique(),
          Schema.guarded("T"));
  private static final Key TASK = SystemKeys.of("Task", "mail");
  private static final Entity EVERYTHING =
      Entity.builder(Key.of("P", "a\"b\n").child("T", Long.MAX_VALUE).inNamespace("shop"))
          .set("s", "\0é😀\u2028")
          .set("n", Long.MIN_VALUE)
          .set(
              "list",
              Arrays.asList(
                  1.0, -0.0, Double.NaN, null, Instant.EPOCH, new GeoPoint(1, 2), Key.of("K", 1)))
          .setUnindexed("bytes", new byte[2_000])
          .set("inner", Entity.embedded().setUnindexed("x", "y").set("empty", List.of()).build())
          .build();

  @BeforeEach
  void fill() {
    try (Store store = Store.open(cli.url(), SCHEMA)) {
      store.applySchema();
      store.put(EVERYTHING);
      store
          .system()
          .putAll(
              List.of(
                  Entity.builder(TASK).build(),
                  Entity.builder(SystemKeys.of("Migration.Plan", "old")).build()));
    }
  }

  private static void assertHoldsAll(Cli target) {
    try (Store store = target.open()) {
      assertThat(
              store.list(
                  Query.of("T").inNamespace("shop").eq("s", EVERYTHING.get("s")).orderByDesc("n")))
          .containsExactly(EVERYTHING);
      assertThat(store.admin().storedSchema()).isEqualTo(SCHEMA);
      assertThat(store.system().admin().kinds(SystemKeys.NAMESPACE))
          .contains("Task")
          .doesNotContain("Migration.Plan");
      assertThatThrownBy(() -> store.put(EVERYTHING.withKey(EVERYTHING.key().withId(1))))
          .isInstanceOf(DuplicateValueException.class);
    }
  }

  @Test
  void aBackupRestoresEverythingButWhatBelongsToOneStore() {
    String file = folder.resolve("all.jsonl.gz").toString();
    cli.out("backup", file);
    cli.run("backup", file).failed(Exit.NOT_CONFIRMED, "replaces the file");
    Cli target = cli.other("target.db");
    target.out("restore", file);
    target.out("restore", file);
    assertHoldsAll(target);
  }

  @Test
  void copiesTheWholeStore() {
    Cli target = cli.other("target.db");
    cli.out("copy", "--to", target.url());
    assertHoldsAll(target);
    cli.run("copy", "--to", target.url()).failed(Exit.NOT_CONFIRMED, "already holds");
  }

  @Test
  void anExportCanBeImportedIntoAnotherNamespace() {
    cli.load("x.jsonl", cli.out("export", "--namespace", "shop"), "--namespace", "test")
        .succeeded();
    try (Store store = cli.open()) {
      Key key = EVERYTHING.key().inNamespace("test");
      assertThat(store.get(key)).contains(EVERYTHING.withKey(key));
    }
  }

  @Test
  void aProjectionCannotBeImportedOverTheWholeEntity() {
    String keys =
        cli.out("query", "SELECT __key__ FROM T", "--namespace", "shop", "--format", "jsonl");
    cli.load("keys.jsonl", keys, "-y").failed(Exit.BAD_INPUT, "comes from a projection");
    cli.run(keys, false, "put", EVERYTHING.key().toString(), "-", "-y")
        .failed(Exit.BAD_INPUT, "projection");
    try (Store store = cli.open()) {
      assertThat(store.get(EVERYTHING.key())).contains(EVERYTHING);
    }
  }

  @Test
  void anExportCannotReachKindredsOwnRecords() {
    cli.run("export", "SELECT * FROM Task", "--namespace", SystemKeys.NAMESPACE)
        .failed(Exit.BAD_INPUT, "reserved");
  }

  @Test
  void aCutOffOrChangedBackupIsRefused() {
    String whole = cli.out("backup", "-");
    assertThat(whole.lines())
        .as("the header, the cursor secret, the task, the entity and the end")
        .hasSize(5);
    Cli target = cli.other("target.db");
    for (int length :
        List.of(
            30,
            whole.indexOf('\n') + 1,
            whole.length() / 2,
            whole.lastIndexOf("{"),
            whole.length() - 2)) {
      target
          .run(whole.substring(0, length), false, "restore", "-")
          .failed(Exit.BAD_INPUT, "cut off");
    }
    target
        .run(whole.replace("\"y\"", "\"z\""), false, "restore", "-")
        .failed(Exit.BAD_INPUT, "damaged");
    target
        .run(whole.replace("__archive__\":1", "__archive__\":2"), false, "restore", "-")
        .failed(Exit.BAD_INPUT, "format 1");
    assertThat(folder.resolve("target.db")).doesNotExist();
    target.run(whole.replace("\n", "\r\n"), false, "restore", "-").succeeded();
  }

  @Test
  void theSampleOfFormatOneRestoresAndIsWrittenAlike() throws IOException {
    Path sample = Path.of("src/test/resources/backup-1.jsonl");
    Cli target = cli.other("target.db");
    target.out("restore", sample.toString());
    assertHoldsAll(target);
    try (Store store = Store.open(cli.url(), Schema.of())) {
      Query secrets = Query.of(CursorSeal.KIND).inNamespace(SystemKeys.NAMESPACE);
      store.system().list(secrets).forEach(random -> store.system().delete(random.key()));
    }
    String timeAndChecksum =
        "\"started\":\"[^\"]+\"|\"crc32\":\\d+|,\"whole\":true,\"snapshot\":true";
    assertThat(cli.out("backup", "-").replaceAll(timeAndChecksum, ""))
        .isEqualToNormalizingNewlines(Files.readString(sample).replaceAll(timeAndChecksum, ""));
  }

  @Test
  void theExampleInTheManualRestores() {
    String lines =
        """
        {"__archive__":1,"started":"2027-01-01T00:00:00Z","schema":"indexes:\\n- kind: U\\n  properties:\\n  - name: n\\n"}
        {"__format__":1,"__key__":"U:1","n":5}
        {"__end__":1,"crc32":1136686025}
        """;
    cli.run(lines, false, "restore", "-").succeeded();
    assertThat(cli.out("query", "SELECT n FROM U WHERE n > 4", "--format", "csv"))
        .isEqualTo("__key__,n\nU:1,5\n");
  }

  @Test
  void aBackupOrAnExportNeverReplacesADatabase() {
    String own = folder.resolve("store.db").toString();

    cli.run("backup", own, "-y").failed(Exit.BAD_INPUT, "is a SQLite database");
    cli.run("export", "-o", own, "-y").failed(Exit.BAD_INPUT, "is a SQLite database");

    assertThat(cli.out("kinds", "--namespace", "shop")).isEqualTo("T\n");
  }
}
