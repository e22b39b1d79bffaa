package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.cache.CacheOptions;
import dev.kindred.cache.CachingBackend;
import dev.kindred.conformance.Storage;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What tallies cost, and tallies beside repositories, scrubs, jobs, the cache and a move. */
class TalliesTest {
  private static final Index PLAIN = Index.on("Order").equalTo("status");
  private static final Schema SCHEMA = Schema.of(PLAIN.tallied("cents"));
  private static final Query OPEN = Query.of("Order").eq("status", "open");
  private static final Query RECORDS = Query.of("Tally:Order").inNamespace(SystemKeys.NAMESPACE);
  private static final BulkOptions BULK = BulkOptions.defaults();

  record Order(@Id Long id, String status, long cents) {}

  private static Entity order(long id, long cents) {
    return Entity.builder(Key.of("Order", id)).set("status", "open").set("cents", cents).build();
  }

  /** Orders of one cent each. */
  private static List<Entity> orders(int count) {
    return LongStream.rangeClosed(1, count).mapToObj(id -> order(id, 1)).toList();
  }

  private static void assertTally(Store store, long count, long cents) {
    assertThat(store.explain(OPEN).description()).contains("tallied(");
    assertThat(store.count(OPEN)).isEqualTo(count);
    assertThat(store.sum(OPEN, "cents")).isEqualTo(cents);
  }

  @Test
  void aClassIsTalliedByItsGetters() {
    // doc:start tally-declare
    Schema schema = Schema.of(Index.on(Order.class).equalTo(Order::status).tallied(Order::cents));
    // doc:end
    assertThat(schema).isEqualTo(SCHEMA);
    try (Store store = Store.open("mem:", schema)) {
      Repository<Order> orders = store.repository(Order.class);
      orders.putAll(List.of(new Order(1L, "open", 250), new Order(null, "open", 50)));
      // doc:start tally-use
      Query open = orders.query().eq(Order::status, "open");
      long count = store.count(open);
      Number cents = store.sum(open, "cents");
      OptionalDouble mean = store.average(open, "cents");
      // doc:end
      assertThat(List.of(count, cents, mean.orElseThrow())).isEqualTo(List.of(2L, 300L, 150.0));
      assertThat(store.explain(open).description()).contains("tallied(");
    }
  }

  @Test
  void whatNoTallyCouldKeepIsRefused() {
    assertThatThrownBy(() -> Schema.of(SCHEMA, Schema.expiring("Order", "until")))
        .hasMessageContaining("cannot expire");
    assertThatThrownBy(() -> Schema.of(SCHEMA, Schema.shared("Order")))
        .hasMessageContaining("cannot be shared");
    assertThatThrownBy(() -> PLAIN.tallied().ancestor()).hasMessageContaining("Store the parent");
    assertThatThrownBy(PLAIN::tally).hasMessageContaining("has no tally");
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"MEMORY", "SQLITE"})
  void aReadIsOneRequestAndAWriteReadsOnceBeforeItsCommit(Backends backend) {
    backend.behindProxy(
        SCHEMA,
        (store, proxy) -> {
          store.putAll(orders(40));
          Usage usage = new Usage();
          proxy.clearLog();
          assertThat(store.metered(usage).count(OPEN)).isEqualTo(40);
          assertThat(proxy.operations()).hasSize(1);
          assertThat(usage.reads()).isLessThan(20);
          assertThat(store.sum(OPEN, "cents")).isEqualTo(40L);
          assertThat(store.average(OPEN, "cents")).hasValue(1);
          assertThat(proxy.operations()).hasSize(3);

          proxy.clearLog();
          store.put(order(1, 2));
          // Spanner reads the versions again, inside its transaction.
          assertThat(proxy.operations()).hasSize(backend == Backends.SPANNER ? 3 : 2);
        });
  }

  @Test
  void aBuildNamesTheEntityThatItCannotCountAndGoesOnOnceThatIsMended() {
    Storage storage = Storage.of(new InMemoryBackend());
    try (Store old = Store.open(storage.open(), Schema.of(PLAIN));
        Store store = Store.open(storage.open(), SCHEMA)) {
      old.putAll(orders(5));
      old.put(order(3, 0).toBuilder().set("cents", 0.5).build());
      assertThatThrownBy(store::applySchema)
          .isInstanceOf(IndexNotReadyException.class)
          .hasMessageContaining("Order:3");
      assertThat(store.sum(OPEN, "cents")).isEqualTo(4.5);
      old.put(order(3, 10));
      store.applySchema();
      assertTally(store, 5, 14);
      old.ping(); // reads the catalog
      assertTally(old, 5, 14);

      store.admin().drop(SCHEMA.rules().iterator().next());
      assertThat(old.count(OPEN)).as("by a catalog that still has the tally").isEqualTo(5);
      old.delete(Key.of("Order", 3));
      store.applySchema();
      assertTally(store, 4, 4);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aScrubFindsEachKindOfDamageAndCountsAgain(boolean snapshots) {
    try (Store store =
        Store.open(snapshots ? new InMemoryBackend() : withoutSnapshots(() -> {}), SCHEMA)) {
      store.putAll(orders(30));
      Store system = store.system();
      List<Consumer<Entity>> damages =
          List.of(
              record -> system.delete(record.key()),
              record ->
                  system.put(
                      record.toBuilder().setUnindexed("totals", List.of("1", "1", "77")).build()),
              record ->
                  system.put(
                      record.withKey(SystemKeys.of("Tally:Order", record.key().name() + "0"))));
      for (Consumer<Entity> damage : damages) {
        damage.accept(system.list(RECORDS).get(0));
        assertThat(store.admin().scrub(BULK).count("recounted")).isEqualTo(1);
        assertTally(store, 30, 30);
        assertThat(store.admin().scrub(BULK).count("recounted")).isZero();
      }
    }
  }

  @Test
  void aScrubWithoutASnapshotTakesNoLiveWriteForDamage() {
    AtomicReference<Runnable> write = new AtomicReference<>(() -> {});
    try (Store store = Store.open(withoutSnapshots(() -> write.get().run()), SCHEMA)) {
      store.putAll(orders(3));
      AtomicLong next = new AtomicLong(100);
      write.set(
          () -> store.putAll(List.of(order(1, next.get()), order(next.incrementAndGet(), 1))));
      BulkResult result = store.admin().scrub(BULK.workers(1));
      assertThat(result.count("recounted")).isZero();
      assertThat(result.count("unchecked")).isPositive();
    }
  }

  private static Backend withoutSnapshots(Runnable beforeReadingOrders) {
    return new ForwardingBackend(new InMemoryBackend()) {
      @Override
      public Optional<Backend> snapshot(Call call) {
        return Optional.empty();
      }

      @Override
      public ScanResult scan(Scan scan, Call call) {
        if (scan.range().kind().kind().equals("Order") && !scan.isKeysOnly()) {
          beforeReadingOrders.run();
        }
        return super.scan(scan, call);
      }
    };
  }

  @Test
  void jobsKeepItThroughTheCacheAndAWipeLeavesNoRecord() {
    CacheOptions hour = CacheOptions.tolerating(Duration.ofHours(1), "Order");
    try (Store store = Store.open(new CachingBackend(new InMemoryBackend(), hour), SCHEMA);
        Store copy = Store.open("mem:", SCHEMA)) {
      Store acme = store.inNamespace("acme");
      acme.putAll(orders(200));
      Jobs.on(acme)
          .run(Job.rewrite("raise", OPEN, order -> order.toBuilder().set("cents", 2).build()))
          .requireComplete();
      assertTally(acme, 200, 400);
      assertTally(store, 0, 0);
      for (int i = 0; i < 2; i++) {
        Jobs.on(acme).run(Job.copy("copy", OPEN, copy)).requireComplete();
        assertTally(copy.inNamespace("acme"), 200, 400);
      }
      Jobs.on(store).run(Job.wipe("leave", "acme")).requireComplete();
      assertTally(acme, 0, 0);
      assertThat(store.system().list(RECORDS)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itMovesWithItsKindAndTheOldStoreNoLongerAnswers(boolean wholeStore) {
    Storage source = Storage.of(new InMemoryBackend());
    Storage target = Storage.of(new InMemoryBackend());
    KindGroup group = wholeStore ? KindGroup.all() : KindGroup.of("orders", "Order");
    StoreOptions quick =
        StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofSeconds(2));
    try (Store store =
            Store.open(new MigratingBackend(source.open(), target.open()), SCHEMA, quick);
        Migration migration = Migration.open(source.open(), target.open())) {
      store.putAll(orders(20));
      migration.start(group);
      store.put(order(21, 10));
      migration.backfill(group.name());
      store.delete(Key.of("Order", 1));
      assertThat(migration.verify(group.name()).isClean()).isTrue();
      migration.cutover(group.name());
      store.put(order(2, 5));
      assertTally(store, 20, 33);
      migration.finish(group.name());
    }
    try (Store alone = Store.open(target.open(), Schema.of());
        Store retired = Store.open(source.open(), Schema.of())) {
      alone.put(order(22, 1));
      assertTally(alone, 21, 34);
      assertThatThrownBy(() -> retired.count(OPEN)).isInstanceOf(FeatureRequiredException.class);
    }
  }
}
