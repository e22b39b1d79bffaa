package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A write planned before an index was added, which arrives once the fill pass has ended. */
class LateWriteTest {
  private static final StoreOptions OPTIONS =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(50), Duration.ofMillis(500));

  private final List<String> steps = new ArrayList<>();
  private final List<Outcome> late = new ArrayList<>();

  @Test
  void underALeaseTheVerifyPassIndexesIt() {
    Backend leased =
        new ForwardingBackend(new InMemoryBackend()) {
          @Override
          public Traits traits() {
            return super.traits().fenced(false).roundTrips(true).hotSpots(true);
          }
        };
    assertThat(indexedAfterBuild(leased)).isEqualTo(2);
    assertThat(late).containsExactly(Outcome.applied());
    assertThat(steps).contains("fill Order", "verify Order");
  }

  @Test
  void underAFenceItIsTurnedAwaySoOnePassDoes() {
    assertThat(indexedAfterBuild(new InMemoryBackend())).isEqualTo(1);
    assertThat(late).containsExactly(Outcome.staleCatalog());
    assertThat(steps).containsOnly("fill Order");
  }

  private long indexedAfterBuild(Backend backend) {
    Call call = Call.within(Duration.ofMinutes(1));
    try (Store old = Store.open(backend, Schema.of(), OPTIONS)) {
      old.put(order(1));
    }
    Catalog stale =
        Catalog.fromEntity(Reads.get(backend, SystemKeys.CATALOG, call).value())
            .withFence(backend.traits().fenced());
    List<Mutation> write = List.of(stale.put(order(2)));
    try (Store store = Store.open(backend, Schema.of(Index.on("Order").asc("total")), OPTIONS)) {
      store
          .admin()
          .applySchema(
              BulkOptions.defaults()
                  .onProgress(
                      progress -> {
                        steps.add(progress.step());
                        if (progress.step().equals("fill Order")
                            && progress.done() > 0
                            && late.isEmpty()) {
                          late.add(backend.commit(write, stale, call));
                        }
                      }));
      return store.count(Query.of("Order").orderBy("total"));
    }
  }

  private static Entity order(long id) {
    return Entity.builder(Key.of("Order", id)).set("total", 5).build();
  }
}
