package dev.kindred.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.SystemKeys;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A sample of format 1, which must stay readable as it is: the plan, gates, progress, a stamp, a
 * marker and the checkpoint of a move that stopped in its backfill.
 */
class StoredMoveTest extends TwoStores {
  private void load(String sample, Store into) throws IOException {
    try (var lines = getClass().getResourceAsStream(sample)) {
      for (Entity entity :
          new String(lines.readAllBytes(), UTF_8).lines().map(EntityJson::read).toList()) {
        (SystemKeys.isSystem(entity.key()) ? into.system() : into).put(entity);
      }
    }
  }

  @Test
  void theMoveGoesOn() throws IOException {
    load("source-1.jsonl", source);
    load("target-1.jsonl", target);
    assertThat(phase("items")).isEqualTo(Phase.DUAL_WRITE);
    assertThat(migration.status("items").pending()).isEqualTo(1);

    migration.backfill("items");
    assertThat(migration.status("items").copied()).as("those past the checkpoint").isEqualTo(4);
    assertThat(operator.toTarget.reserved()).doesNotContain(Key.of("Item", 2));
    assertThat(migration.verify("items").examples()).isEmpty();
    migration.cutover("items");
    assertThat(target.list(Query.of("Item").orderBy("value")))
        .extracting(item -> item.getLong("value"))
        .containsExactly(2L, 3L, 4L, 6L, 50L);
  }

  @Test
  void aPlainProcessDoesNotTakeItsTargetForANewStore() throws IOException {
    load("target-1.jsonl", target);
    target.system().delete(SystemKeys.CATALOG);
    Store plain = closeLater(Store.open(targetBackend, SCHEMA));
    plain.applySchema();

    assertThat(plain.admin().toolkit().catalog().era()).isEqualTo(Catalog.Era.RELEASED);
  }

  /** A backend trusts its list of kinds, and the like, in a store that says it is current. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itsTargetIsNotTakenForANewStore(boolean queriedBefore) throws IOException {
    load("source-1.jsonl", source);
    load("target-1.jsonl", target);
    if (!queriedBefore) {
      target.system().delete(SystemKeys.CATALOG);
    }
    migration.backfill("items");
    migration.verify("items");
    migration.cutover("items");

    assertThat(Catalog.fromEntity(target.system().get(SystemKeys.CATALOG).orElseThrow()).era())
        .isEqualTo(Catalog.Era.RELEASED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itRefusesPlainProcessesFromTheUpgradeOn(boolean cutOver) throws IOException {
    load("source-1.jsonl", source);
    load("target-1.jsonl", target);
    Catalog released = Catalog.fromEntity(source.system().get(SystemKeys.CATALOG).orElseThrow());
    source
        .system()
        .put(released.withTimes(Duration.ofMillis(50), Duration.ofMillis(950)).toEntity());
    migration.start(KindGroup.of("items", "Item"));
    migration.backfill("items");
    migration.verify("items");
    if (cutOver) {
      migration.cutover("items");
    }
    Store old = closeLater(Store.open(sourceBackend, SCHEMA));
    assertThat(old.admin().toolkit().catalog().era()).isEqualTo(Catalog.Era.RELEASED);
    assertThatThrownBy(() -> old.admin().upgrade()).hasMessageContaining("migrate:?source=");

    store.admin().upgrade();

    for (Store plain : List.of(old, closeLater(Store.open(targetBackend, SCHEMA)))) {
      assertThatThrownBy(() -> plain.put(item(K, 1))).isInstanceOf(FeatureRequiredException.class);
    }
    store.put(item(K, 1));
    assertThat(migration.verify("items").examples()).isEmpty();
  }
}
