package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Index;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Indexes that come and go during a move. */
class IndexChangesTest {
  private static final String ALL = TwoStores.ALL;
  private static final Schema RANKED = Schema.of(Index.on("Item").asc("value"));
  private static final Query BY_VALUE = Query.of("Item").orderBy("value");
  private static final StoreOptions SHORT =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(50), Duration.ofMillis(500));

  private final Backend source = new InMemoryBackend();
  private final Backend target = new InMemoryBackend();
  private final Tap toSource = new Tap(source);
  private final Tap toTarget = new Tap(target);
  private final Environment clock = new TwoStores.SkippingClock();
  private final Migration migration =
      new Migration(new Stores(source, target, clock), MigrationOptions.defaults());
  private final MigratingBackend adapter =
      new MigratingBackend(new Stores(toSource, toTarget, clock), false);

  @BeforeEach
  void moveWithoutTheIndex() {
    try (Store before = Store.open(source, Schema.of(), SHORT)) {
      before.putAll(TwoStores.items(40));
    }
    migration.start(KindGroup.all());
    migration.backfill(ALL);
    migration.verify(ALL);
  }

  @Test
  void anIndexWhoseBuildMeetsTheCutoverIsCompleteOnBothSides() {
    toSource.afterScan("Item", () -> migration.cutover(ALL));
    try (Store store = Store.open(adapter, RANKED)) {
      store.applySchema();
    }
    migration.catchUp(ALL);
    assertThat(migration.status(ALL).phase()).isEqualTo(Phase.CUT_OVER);
    assertIndexed(source);
    assertIndexed(target);
  }

  @Test
  void aCopierWithAnOldCatalogKeepsTheNewIndex() {
    try (Store old = Store.open(adapter, Schema.of());
        Store builder =
            Store.open(new MigratingBackend(new Stores(source, target, clock), false), RANKED)) {
      for (int round = 0; round < 2; round++) {
        adapter.mirror().flush();
        old.put(TwoStores.items(1).get(0));
      }
      builder.applySchema();
      migration.catchUp(ALL);
      adapter.mirror().flush();
    }
    assertIndexed(target);
  }

  private static void assertIndexed(Backend side) {
    try (Store alone = Store.open(TwoStores.foreign(side), RANKED)) {
      assertThat(alone.list(BY_VALUE)).isEqualTo(TwoStores.items(40));
    }
  }
}
