package dev.kindred.inmemory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A feature from a later release, of which this process knows only what the catalog says. */
class RequiredFeaturesTest {
  private static final Entity COVERED = Entity.builder(Key.of("Covered", 1)).build();
  private static final Entity FREE = Entity.builder(Key.of("Free", 1)).build();

  private final Backend backend = new InMemoryBackend();
  private final Store store = Store.open(backend, Schema.of());

  @AfterEach
  void close() {
    store.close();
  }

  private void change(UnaryOperator<Catalog> change) {
    new SystemRecords(backend)
        .update(
            SystemKeys.CATALOG,
            stored -> Catalog.changeFeatures(stored, change),
            Call.within(Duration.ofMinutes(1)));
  }

  private void require(boolean allBut, boolean reads) {
    Set<String> kinds = Set.of(allBut ? "Free" : "Covered");
    Feature feature =
        new Feature("later", "1", kinds, allBut, reads, "Upgrade.", Entity.embedded().build());
    change(catalog -> catalog.withFeature(feature));
  }

  private static void assertRefused(Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(FeatureRequiredException.class)
        .hasMessageEndingWith("Covered. Upgrade.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itRefusesTheWritesThatItCoversAndWithThemTheirTransactions(boolean allBut) {
    store.put(COVERED);
    require(allBut, false);

    assertRefused(() -> store.delete(COVERED.key()));
    assertRefused(() -> store.patch(Patch.of(COVERED.key()).set("a", 1)));
    assertRefused(() -> store.transact(tx -> tx.putAll(List.of(FREE, COVERED))));

    assertThat(store.getAll(List.of(COVERED.key(), FREE.key())).values()).containsExactly(COVERED);
    store.put(FREE);
  }

  @Test
  void itRefusesReadsIfItSaysSoAndItsEndTakesEffectAtOnce() {
    require(false, true);
    assertRefused(() -> store.get(COVERED.key()));
    assertRefused(() -> store.list(Query.of("Covered")));
    assertRefused(() -> store.count(Query.of("Covered")));
    store.put(FREE);

    change(catalog -> catalog.withoutFeature("later", "1"));

    assertThat(store.get(COVERED.key())).isEmpty();
    store.put(COVERED);
  }

  @Test
  void theFirstGetFetchesTheCatalogInItsOwnRequest() {
    require(false, true);
    Usage usage = new Usage();

    assertThat(store.metered(usage).get(FREE.key())).isEmpty();

    assertThat(usage.requests()).isEqualTo(1);
  }
}
