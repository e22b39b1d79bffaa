package dev.kindred.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The registry of kinds, and the scans of the whole table that it spares. */
class KindsTest extends ProxiedTable {
  private static final KindName OLD = new KindName("shop", "Old");

  /** Makes the table one that the first release has written, with leases too short to wait for. */
  private Store asReleased() {
    Catalog released =
        catalog()
            .withEra(Catalog.Era.RELEASED)
            .withTimes(Duration.ofMillis(1), Duration.ofSeconds(1))
            .next();
    new SystemRecords(backend).update(SystemKeys.CATALOG, stored -> released.toEntity(), call());
    Entity old = Entity.builder(Key.of(OLD.kind(), 1).inNamespace(OLD.namespace())).build();
    Item item =
        Draft.of(
                released.put(old),
                Addresses.entity(old.key(), Addresses.SHARDS),
                null,
                released,
                Nonces.next(),
                false)
            .item();
    direct.putItem(request -> request.tableName(storage.table()).item(item.attributes()));
    return Store.open(Backend.open(storage.url(proxy.hostAndPort())), SCHEMA);
  }

  @Test
  void aKindIsRegisteredOnceAndBeforeItsFirstEntity() {
    store.put(entity("Fresh", 1));
    assertThat(proxy.operations())
        .containsExactlyInAnyOrder("UpdateItem", "BatchWriteItem", "PutItem")
        .endsWith("PutItem");
    assertCost(store -> store.put(entity("Fresh", 2)), 0, 1, "PutItem");
    String longest = "é".repeat(750);
    store.inNamespace("shop").putAll(entities(longest, 2));
    proxy.clearLog();
    assertThat(backend.kinds(call()))
        .contains(new KindName("", "Fresh"), new KindName("shop", longest));
    assertThat(proxy.operations()).containsExactly("GetItem", "Query");
  }

  @Test
  void anotherProcessReadsAndChangesAnEntityWithNoFurtherRoundTrip() {
    Key key = store.put(entity("Fresh", 1));
    try (Store other = Store.open(Backend.open(storage.url(proxy.hostAndPort())), SCHEMA)) {
      proxy.clearLog();
      other.transact(tx -> tx.put(with(tx.get(key).orElseThrow(), "rank", 2)));
      assertThat(proxy.operations()).hasSize(2);
    }
  }

  @Test
  void theRegistryOfAReleasedStoreIsTrustedOnlyAfterAnUpgrade() {
    try (Store released = asReleased()) {
      assertThat(backend.kinds(call())).contains(OLD);
      assertThat(proxy.count("Scan")).isOne();
      released.admin().upgrade();
      proxy.clearLog();
      assertThat(backend.kinds(call())).contains(OLD);
      assertThat(proxy.count("Scan")).isZero();
    }
  }

  @Test
  void aReleasedStoreThatIsTooLargeToListSaysHowToUpgrade() {
    store.putAll(entities("Plain", 8).stream().map(each -> sized(each, 300_000)).toList());
    asReleased().close();
    AtomicInteger pages = new AtomicInteger();
    Call ending =
        call()
            .pacedBy(
                units -> {
                  if (pages.incrementAndGet() > Addresses.SHARDS) {
                    throw new DeadlineExceededException(null);
                  }
                });
    assertThatThrownBy(() -> backend.kinds(ending)).hasMessageContaining("admin().upgrade()");
  }

  @Test
  void aSweepIsPacedAndGoesOnWhereItWasStopped() {
    store.putAll(entities("Plain", 60));
    List<String> scans = new CopyOnWriteArrayList<>();
    proxy
        .on("Scan")
        .always(
            (request, server) -> {
              scans.add(request.text());
              return server.send(
                  request.text().replaceFirst("\"Limit\":\\d+", "\"Limit\":3").getBytes(UTF_8));
            });
    AtomicInteger paced = new AtomicInteger();
    backend.sweep(catalog(), call().pacedBy(paced::addAndGet));
    int whole = scans.size();
    assertThat(paced.get()).isGreaterThanOrEqualTo(whole);

    for (boolean catalogChanges : List.of(false, true)) {
      scans.clear();
      Call stopped =
          Call.within(Duration.ofMinutes(1), null, Runnable::run)
              .pacedBy(
                  units -> {
                    if (scans.size() > whole / 2) {
                      throw new StoreException("Cancelled");
                    }
                  });
      assertThatThrownBy(() -> backend.sweep(catalog(), stopped)).hasMessage("Cancelled");
      scans.clear();
      backend.sweep(catalogChanges ? catalog().next() : catalog(), call());
      assertThat(scans.size() <= whole / 2 + 2).isEqualTo(!catalogChanges);
      assertThat(stored("p#")).isEmpty();
    }
  }

  private static final Schema SHARDED = Schema.sharded("Event", 32);

  @Test
  void everyProcessFindsTheEntitiesOfAKindWithDeclaredShards() {
    try (Store early = Store.open(storage.open(), SCHEMA);
        Backend declaring = storage.open()) {
      assertThat(early.get(Key.of("Event", 1))).isEmpty();
      declaring.prepare(SHARDED, call());
      store.putAll(entities("Event", 100));
      assertThat(early.get(Key.of("Event", 1))).isPresent();
    }
    assertThat(
            stored("e#").stream()
                .map(item -> item.text(Item.PARTITION))
                .filter(name -> name.endsWith("Event"))
                .distinct())
        .hasSizeBetween(20, 32);
    List<Consumer<Store>> firstCalls =
        List.of(
            fresh -> assertThat(fresh.getAll(keys(entities("Event", 100)))).hasSize(100),
            fresh -> assertThat(fresh.list(Query.of("Event"))).isEqualTo(entities("Event", 100)),
            fresh ->
                assertThat(fresh.count(Query.of("Event").ancestor(Key.of("Event", 7)))).isOne(),
            fresh -> assertThat(fresh.patch(Patch.of(Key.of("Event", 7)).add("rank", 1))).isTrue(),
            fresh ->
                assertThatThrownBy(() -> fresh.insert(entity("Event", 8)))
                    .isInstanceOf(StoreException.class),
            fresh -> fresh.delete(Key.of("Event", 9)));
    for (Consumer<Store> call : firstCalls) {
      try (Store fresh = Store.open(storage.open(), SCHEMA)) {
        call.accept(fresh);
      }
    }
    assertThat(store.count(Query.of("Event"))).isEqualTo(99);
  }

  @Test
  void theFirstWriteOfANewStoreTakesTheDeclaredShards() {
    try (TableStorage empty = new TableStorage(DYNALITE);
        Backend own = empty.open()) {
      own.prepare(Schema.of(), call());
      try (Store fresh = Store.open(empty.open(), SHARDED)) {
        fresh.put(entity("Event", 1));
        fresh.applySchema();
        assertThat(fresh.admin().storedSchema()).isEqualTo(SHARDED);
      }
      assertThatThrownBy(() -> own.prepare(Schema.sharded("Event", 8), call()))
          .hasMessageContaining("has 32 shards for good");
    }
  }

  @Test
  void shardsCannotBeDeclaredOverEntities() {
    assertThatThrownBy(() -> backend.prepare(Schema.sharded("Strong", 16), call()))
        .hasMessageContaining("has 8 shards for good");
    try (Store released = asReleased()) {
      Schema old = Schema.sharded(OLD.kind(), 16);
      assertThatThrownBy(() -> backend.prepare(old, call()))
          .hasMessageContaining("admin().upgrade()");
      released.admin().upgrade();
      assertThatThrownBy(() -> backend.prepare(old, call()))
          .hasMessageContaining("has 8 shards for good");
    }
    assertThatThrownBy(() -> Schema.sharded("Event", 65)).hasMessageContaining("1 to 64");
    assertThatThrownBy(() -> Schema.of(SHARDED, Schema.sharded("Event", 2)))
        .hasMessageContaining("two numbers");
  }

  @Test
  void aScrubsSweepCanBeCancelled() {
    store.putAll(entities("Plain", 8).stream().map(each -> sized(each, 300_000)).toList());
    BulkOptions slow = BulkOptions.defaults().cancelWhen(() -> proxy.count("Scan") > 1);
    assertThatThrownBy(() -> store.admin().scrub(slow)).hasMessageContaining("cancelled");
  }
}
