package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.UnavailableException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a process that opens one side by its own URL, or the adapter on a wrong one. */
class PlainProcessesTest extends TwoStores {
  private static final KindGroup ITEMS = KindGroup.of("items", "Item");
  private static final Key OTHER = Key.of("Other", 1);

  private Store plain(Backend side) {
    return closeLater(Store.open(side, SCHEMA));
  }

  private static void assertLacksAdapter(Runnable call, String... reasons) {
    assertThatThrownBy(call::run)
        .isInstanceOf(FeatureRequiredException.class)
        .hasMessageContaining("migrate:?source=")
        .hasMessageContainingAll(reasons);
  }

  private static void assertCannotWrite(Store plain) {
    assertLacksAdapter(() -> plain.put(item(K, 9)), "write Item");
    assertLacksAdapter(() -> plain.delete(K), "write Item");
    assertLacksAdapter(() -> plain.transact(tx -> tx.put(item(K, 9))), "Item");
    assertThat(plain.write(items(2).stream().map(Write::put).toList()))
        .noneMatch(WriteResult::applied);
  }

  private static void assertCannotRead(Store plain, String reason) {
    assertLacksAdapter(() -> plain.get(K), "read Item", reason);
    assertLacksAdapter(() -> plain.list(Query.of("Item")), "read Item", reason);
    assertLacksAdapter(() -> plain.count(Query.of("Item")), "read Item", reason);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyThePrimaryIsReadAndNeitherSideWrittenUntilTheFinish(boolean allKinds) {
    KindGroup group = allKinds ? KindGroup.all() : ITEMS;
    Store old = plain(sourceBackend);
    Store early = plain(targetBackend);
    old.put(item(K, 1));
    early.applySchema();

    migration.start(group);
    List.of(old, early).forEach(PlainProcessesTest::assertCannotWrite);
    assertThat(value(old, K)).isEqualTo(1);
    assertCannotRead(early, "not its primary");

    prepare(group);
    migration.cutover(group.name());
    List.of(old, early).forEach(PlainProcessesTest::assertCannotWrite);
    assertCannotRead(old, "not its primary");
    assertThat(value(early, K)).isEqualTo(1);

    migration.rollback(group.name());
    List.of(old, early).forEach(PlainProcessesTest::assertCannotWrite);
    assertThat(value(old, K)).isEqualTo(1);
    assertCannotRead(early, "not its primary");

    migration.cutover(group.name());
    migration.finish(group.name());
    early.put(item(K, 2));
    assertThat(value(store, K)).isEqualTo(2);
    assertCannotWrite(old);
    assertCannotRead(old, "has moved");
  }

  @Test
  void aRemoteReaderStopsWithinALeaseAndAsksTheGateOnceInEach() throws InterruptedException {
    Duration lease = Duration.ofMillis(200);
    Entity catalog = source.system().get(SystemKeys.CATALOG).orElseThrow();
    source.system().put(Catalog.fromEntity(catalog).withTimes(lease, lease).toEntity());
    store.put(item(K, 1));
    prepareAll();
    AtomicInteger gateReads = new AtomicInteger();
    Store reader =
        plain(
            new ForwardingBackend(sourceBackend) {
              @Override
              public Traits traits() {
                return super.traits().roundTrips(true).fenced(false);
              }

              @Override
              public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                gateReads.addAndGet(keys.get(0).kind().endsWith("Gate") ? 1 : 0);
                return super.lookup(keys, consistency, call);
              }
            });
    long startedAt = System.nanoTime();
    IntStream.range(0, 100).forEach(i -> assertThat(value(reader, K)).isEqualTo(1));
    assertThat(gateReads.longValue())
        .isBetween(1L, 1 + (System.nanoTime() - startedAt) / lease.toNanos());

    migration.cutover(ALL);
    Thread.sleep(lease.toMillis());

    assertCannotRead(reader, "not its primary");
  }

  @Test
  void kindsThatStayAreLeftAlone() {
    prepare(ITEMS.withSystemKinds("Task"));
    migration.cutover("items");
    Store old = closeLater(Store.open(sourceBackend, Schema.of(Index.on("Other").asc("value"))));

    old.applySchema();
    old.put(item(OTHER, 1));

    assertThat(value(store, OTHER)).isEqualTo(1);
    assertLacksAdapter(() -> old.system().put(item(SystemKeys.of("Task", "t"), 1)), "write Task");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSchemaOfMovingKindsChangesOnlyThroughTheAdapter(boolean allKinds) {
    prepare(allKinds ? KindGroup.all() : ITEMS);
    Schema more = Schema.of(Index.on("Item").asc("other"));

    plain(sourceBackend).applySchema();
    assertLacksAdapter(() -> closeLater(Store.open(sourceBackend, more)).applySchema(), "moved");
    assertThat(source.admin().storedSchema()).isEqualTo(SCHEMA);
  }

  @Test
  void aPurgedSourceDoesNotPassForAnEmptyStore() {
    prepareAll();
    migration.cutover(ALL);
    migration.finish(ALL);
    migration.purge(ALL);

    assertLacksAdapter(() -> plain(sourceBackend).admin().kinds(""), "has moved");
  }

  @Test
  void aCancelFreesBothSides() {
    prepareAll();
    migration.cancel(ALL);

    for (Backend side : List.of(sourceBackend, targetBackend)) {
      plain(side).put(item(K, 1));
      assertThat(value(plain(side), K)).isEqualTo(1);
    }
  }

  @Test
  void dataThatMovedBackIsFreeAgain() {
    store.put(item(K, 1));
    Stores back = new Stores(targetBackend, sourceBackend, clock);
    for (Migration move : List.of(migration, new Migration(back, MigrationOptions.defaults()))) {
      move.start(ITEMS);
      move.backfill("items");
      move.verify("items");
      move.cutover("items");
      move.finish("items");
      move.purge("items");
    }

    plain(sourceBackend).transact(adding(1, K));
    assertCannotRead(plain(targetBackend), "has moved");
  }

  @Test
  void aStoreWithoutACatalogIsProtectedTooAndTheAdapterStillCreatesIt() {
    Stores blank = new Stores(new InMemoryBackend(), new InMemoryBackend(), clock);
    new Migration(blank, MigrationOptions.defaults()).start(KindGroup.all());

    for (Side side : Side.values()) {
      assertLacksAdapter(() -> plain(blank.on(side)).put(item(K, 1)), "moved");
    }
    Store adapter = plain(new MigratingBackend(blank, false));
    adapter.put(item(K, 1));
    assertThat(adapter.list(Query.of("Item").orderBy("value"))).containsExactly(item(K, 1));
    assertCannotWrite(plain(blank.source()));
  }

  @Test
  void theErrorGivesTheUrlWithoutItsPasswords() {
    Urls urls = Urls.of("sql://me:hunter2@host/db?user=me&password=hunter2", "mem:");
    new Migration(
            new Stores(sourceBackend, targetBackend, clock, urls), MigrationOptions.defaults())
        .start(KindGroup.all());

    assertLacksAdapter(
        () -> plain(sourceBackend).put(item(K, 1)),
        "migrate:?source=sql%3A%2F%2Fme%40host%2Fdb%3Fuser%3Dme&target=mem%3A");
    assertThat(source.system().get(SystemKeys.CATALOG).orElseThrow())
        .extracting(EntityJson::write)
        .asString()
        .doesNotContain("hunter2");
    assertThat(StoreUrl.withoutSecrets("cache:?store=mem:&redis=redis%3A%2F%2F%3Aa%2540b%40host"))
        .isEqualTo("cache:?store=mem:&redis=redis%3A%2F%2F%40host");
  }

  @Test
  void anAdapterOnAWrongSideIsRefused() {
    Store early =
        plain(new MigratingBackend(new Stores(new InMemoryBackend(), targetBackend, clock), false));
    early.put(item(K, 1));
    prepareAll();

    assertRefused(() -> early.put(item(K, 2)), "the source knows nothing of group all");
    Backend empty = new InMemoryBackend();
    Store wrongSource = plain(new MigratingBackend(empty, targetBackend));
    assertRefused(() -> wrongSource.put(item(K, 1)), "the source knows nothing of group all");
    assertRefused(() -> wrongSource.get(K), "the source knows nothing of group all");
    assertThat(plain(empty).get(K)).isEmpty();
    Store wrongTarget = plain(new MigratingBackend(sourceBackend, empty));
    assertRefused(() -> wrongTarget.put(item(K, 1)), "the target knows nothing of group all");
  }

  @Test
  void aTargetThatIsDownBeforeTheStartFailsNoWrite() {
    app.toTarget.setDown(true);
    store.put(item(K, 1));

    assertThat(value(source, K)).isEqualTo(1);
  }

  @Test
  void theFinishFindsWhatAnotherClientWroteAndARepairSavesIt() {
    store.put(item(K, 1));
    prepareAll();
    migration.cutover(ALL);
    source.putAll(List.of(item(K, 2), item(OTHER, 3)));

    assertRefused(() -> migration.finish(ALL), "disagree on 2 keys");
    assertThatThrownBy(
            () ->
                migration.repair(
                    ALL,
                    entity -> {
                      throw new IllegalStateException("The disk is full");
                    }))
        .hasMessageContaining("The disk is full");
    List<Entity> saved = new ArrayList<>();
    migration.repair(ALL, saved::add);

    assertThat(saved).containsExactlyInAnyOrder(item(K, 2), item(OTHER, 3));
    migration.verify(ALL);
    source.put(item(OTHER, 4));
    new Migration(operator.stores, MigrationOptions.defaults().verifiesAtFinish(false)).finish(ALL);
    assertThat(phase(ALL)).isEqualTo(Phase.FINISHED);
  }

  @Test
  void theStatusGivesTheAgeOfTheLastVerify() {
    migration.start(KindGroup.all());
    migration.backfill(ALL);
    assertThat(migration.status(ALL).verifyAge()).isEmpty();
    Instant before = Instant.now().minusMillis(1);

    migration.verify(ALL);

    assertThat(migration.status(ALL).verifyAge().orElseThrow())
        .isBetween(Duration.ZERO, Duration.between(before, Instant.now()));
  }

  @Test
  void aSnapshotThroughTheAdapterShowsThePrimary() {
    store.put(item(K, 1));
    prepare(ITEMS);
    migration.cutover("items");
    assertThat(store.admin().toolkit().snapshot()).as("with two primaries").isEmpty();
    prepareAll();
    migration.cutover(ALL);
    store.put(item(K, 2));

    try (Store then = store.admin().toolkit().snapshot().orElseThrow()) {
      store.putIfUnchanged(item(K, 3), then.getVersioned(K).orElseThrow().version());
      assertThat(then.list(Query.of("Item"))).containsExactly(item(K, 2));
      assertThat(then.admin().toolkit().kinds()).noneMatch(Records::isOwn);
    }
  }

  @Test
  void aBlankSourceIsNotWrittenBeforeTheTargetHasAnswered() {
    Backend blank = new InMemoryBackend();
    app.toTarget.setDown(true);
    Store hasty =
        plain(new MigratingBackend(blank, app.toTarget)).withTimeout(Duration.ofMillis(100));

    assertThatThrownBy(() -> hasty.put(item(K, 1))).isInstanceOf(UnavailableException.class);
    assertThat(plain(blank).get(K)).isEmpty();
  }
}
