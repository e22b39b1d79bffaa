package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.support.Pauses;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a schema has every writer keep holds for the commands too. */
class DeclarationsTest extends CliTestBase {
  private static final Instant PAST = Instant.parse("2020-01-01T00:00:00Z");

  @Test
  void expiredEntitiesAreInNoOutputOrBackupAndReclaimDeletesThem() {
    String yaml = "version: 1\nindexes:\nexpiring:\n- kind: Session\n  property: until\n";
    cli.out("schema", "apply", cli.file("schema.yaml", yaml));
    assertThat(cli.out("schema", "show")).isEqualTo(yaml);
    Entity lasting = Entity.builder(Key.of("Session", 2)).build();
    StoreOptions earlier =
        StoreOptions.defaults().clock(Clock.fixed(PAST.minusSeconds(1), ZoneOffset.UTC));
    try (Store store = Store.open(cli.url(), Schema.of(), earlier)) {
      store.putAll(
          List.of(Entity.builder(Key.of("Session", 1)).set("until", PAST).build(), lasting));
    }
    cli.run("get", "Session:1").failed(Exit.NOT_FOUND, "Session");

    String backup = folder.resolve("backup.jsonl").toString();
    assertThat(cli.run("backup", backup).succeeded().err()).contains("1 entity");
    Cli restored = cli.other("restored.db");
    restored.out("restore", backup);
    assertThat(restored.out("schema", "show")).isEqualTo(yaml);
    cli.out("diff", cli.url(), restored.url());
    assertThat(cli.run("reclaim").succeeded().err()).contains("Deleted 1 entity");
    assertThat(cli.all("Session")).containsExactly(lasting);
  }

  @Test
  void whatExpiredAfterABackupIsNeitherADifferenceNorRestored() {
    String backup = folder.resolve("backup.jsonl").toString();
    Schema schema = Schema.expiring("Session", "until");
    Key key = Key.of("Session", 1);
    Instant end;
    try (Store store = Store.open(cli.url(), schema)) {
      store.applySchema();
      // On a busy machine the entity may expire before it is backed up; then try with more time.
      for (long millis = 300; ; millis *= 2) {
        end = Instant.now().plusMillis(millis);
        store.put(Entity.builder(key).set("until", end).build());
        cli.out("backup", backup, "--yes");
        if (store.get(key).isPresent()) {
          break;
        }
      }
      Pauses.sleep(Duration.between(Instant.now(), end).plusMillis(1), () -> false);
      cli.out("diff", cli.url(), backup);
      store.put(Entity.builder(key).build());
      cli.out("restore", backup);
      assertThat(store.get(key)).isPresent();
    }
  }

  @Test
  void aTallyIsCountedOnceByEachRestoreAndCopy() {
    String yaml = "version: 1\nindexes:\ntallies:\n- kind: Order\n  sums: [cents]\n";
    cli.out("put", "Order:1", "{\"cents\": 5}");
    cli.out("schema", "apply", cli.file("schema.yaml", yaml));
    assertThat(cli.out("schema", "show")).isEqualTo(yaml);
    cli.out("put", "Order:2", "{\"cents\": 7}");
    String backup = folder.resolve("backup.jsonl").toString();
    assertThat(cli.run("backup", backup).succeeded().err()).contains("2 entities");

    Cli fresh = cli.other("fresh.db");
    Cli used = cli.other("used.db");
    used.out("put", "Order:1", "{\"cents\": 100}");
    used.out("put", "Order:3", "{\"cents\": 100}");
    fresh.out("restore", backup);
    fresh.out("restore", backup, "--yes");
    cli.out("copy", "--to", used.url(), "--replace", "--yes");
    for (Cli each : List.of(cli, fresh, used)) {
      each.out("diff", each.url(), backup);
      try (Store store = each.open()) {
        assertThat(store.explain(Query.of("Order")).description()).contains("tallied(");
        assertThat(store.count(Query.of("Order"))).isEqualTo(2);
        assertThat(store.sum(Query.of("Order"), "cents")).isEqualTo(12L);
      }
    }
  }

  @Test
  void aBackupThatAnUnfinishedTallyCannotCountIsRestoredWithoutIt() {
    String file = cli.file("schema.yaml", "version: 1\ntallies:\n- kind: Order\n  sums: [cents]\n");
    cli.out("put", "Order:1", "{\"cents\": 0.5}");
    assertThat(cli.run("schema", "apply", file).err()).contains("cannot count");
    String backup = folder.resolve("backup.jsonl").toString();
    cli.out("backup", backup);

    Cli fresh = cli.other("fresh.db");
    assertThat(fresh.run("restore", backup).succeeded().err()).contains("is left out");
    assertThat(fresh.column("Order", "cents")).containsExactly(0.5);
    Cli tallied = cli.other("tallied.db");
    tallied.out("schema", "apply", file);
    tallied.run("restore", backup).failed(Exit.BAD_INPUT, "Nothing was written", "cannot count");
    tallied
        .load("orders.csv", "cents\n1\n0.5\n", "--kind", "Order")
        .failed(Exit.BAD_INPUT, "Nothing was written", "cannot count");
  }

  @Test
  void whatOutlivedAHalfDroppedExpiryIsRestored() {
    Schema expiring = Schema.of(Schema.expiring("Session", "until"));
    Entity spared = Entity.builder(Key.of("Session", 1)).set("until", PAST).build();
    StoreOptions earlier =
        StoreOptions.defaults().clock(Clock.fixed(PAST.minusSeconds(1), ZoneOffset.UTC));
    try (Store store = Store.open(cli.url(), expiring, earlier)) {
      store.applySchema();
      store.put(spared);
      BulkOptions cancelled = BulkOptions.defaults().cancelWhen(() -> true);
      assertThatThrownBy(() -> store.admin().drop(expiring, cancelled))
          .hasMessageContaining("cancelled");
    }
    assertThat(cli.all("Session")).containsExactly(spared);

    String backup = folder.resolve("backup.jsonl").toString();
    cli.out("backup", backup);
    Cli restored = cli.other("restored.db");
    restored.out("restore", backup);
    assertThat(restored.all("Session")).containsExactly(spared);
  }

  @Test
  void aBackupThatAnUnfinishedSearchCannotSplitIsRestoredWithoutIt() {
    String file =
        cli.file(
            "schema.yaml",
            "version: 1\nsearches:\n- kind: Book\n  property: words\n  over: [title]\n");
    cli.out("put", "Book:1", "{\"title\": \"Emma\"}");
    cli.out("put", "Book:2", "{\"title\": 1984}");
    assertThat(cli.run("schema", "apply", file).err()).contains("Book:2");
    String backup = folder.resolve("backup.jsonl").toString();
    cli.out("backup", backup);

    Cli fresh = cli.other("fresh.db");
    assertThat(fresh.run("restore", backup).succeeded().err()).contains("is left out");
    assertThat(fresh.column("Book", "title")).containsExactly("Emma", 1984L);
    Cli searched = cli.other("searched.db");
    searched.out("schema", "apply", file);
    searched.run("restore", backup).failed(Exit.BAD_INPUT, "Nothing was written");
    assertThat(searched.all("Book")).isEmpty();
  }

  @Test
  void aKindThatHasOtherShardsForGoodIsRestoredWithoutTheirDeclaration() {
    String yaml = "version: 1\nsharded:\n- kind: Event\n  shards: 32\n";
    cli.out("schema", "apply", cli.file("schema.yaml", yaml));
    cli.out("put", "Event:1", "{\"rank\": 1}");
    String backup = folder.resolve("backup.jsonl").toString();
    cli.out("backup", backup);

    Cli used = cli.other("used.db");
    used.out("put", "Event:2", "{\"rank\": 2}");
    Cli fixed =
        HookedProvider.hook(
            used,
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public void prepare(Schema schema, Call call) {
                    if (!schema.rules().isEmpty()) {
                      throw new InvalidInputException("Kind Event has 8 shards for good");
                    }
                    super.prepare(schema, call);
                  }
                });
    assertThat(fixed.run("restore", backup).succeeded().err()).contains("is left out", "8 shards");
    assertThat(used.column("Event", "rank")).containsExactly(1L, 2L);

    used.out("restore", backup);
    assertThat(used.out("schema", "show")).contains("shards: 32");
  }
}
