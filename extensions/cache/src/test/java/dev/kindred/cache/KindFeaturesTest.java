package dev.kindred.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KindFeaturesTest {
  @Test
  void theTargetOfAMoveThatTheFirstReleaseBeganIsGivenNoCatalog() {
    try (Backend target = new InMemoryBackend()) {
      Call call = Call.within(Duration.ofMinutes(1));
      SystemRecords records = new SystemRecords(target);
      Key plan = SystemKeys.of("Migration.Plan", "incoming");
      records.update(plan, none -> Entity.builder(plan).build(), call);
      KindFeatures features = new KindFeatures(target, "redis://127.0.0.1");

      features.prepare(Set.of("Product"), call);
      assertThat(records.get(SystemKeys.CATALOG, call)).isNull();

      features.servable(List.of(Key.of("Product", 1)), "epoch", call);
      assertThat(records.get(SystemKeys.CATALOG, call)).isNull();
    }
  }
}
