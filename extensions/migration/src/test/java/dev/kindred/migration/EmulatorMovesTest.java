package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.migration.CoordinatorProcess.Point;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whole moves between the emulators, under transfers, by a coordinator that is killed twice. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@Isolated
class EmulatorMovesTest {
  private static final String ALL = TwoStores.ALL;
  private static final Key ACCOUNT = Key.of("Account", 1);
  private static final StoreOptions OPTIONS =
      StoreOptions.defaults()
          .timeout(Duration.ofMinutes(2))
          .catalogLease(Duration.ofMillis(500), Duration.ofMillis(1_500));

  @RegisterExtension
  static final TestServer DATASTORE =
      TestServers.datastoreRequiringIndexes(SchemaFiles.toIndexYaml(Bank.SCHEMA));

  /** It lists kinds slowly, and keeps to the service's limits. */
  @RegisterExtension static final TestServer STRICT_DATASTORE = TestServers.datastore().strict();

  @RegisterExtension static final TestServer SPANNER = TestServers.spanner();

  /** Its transactions hold their items and cancel each other, as the service's do. */
  @RegisterExtension static final TestServer DYNAMODB = TestServers.dynalite().strict();

  private static String datastore(String name) {
    return "datastore://" + name + "?endpoint=" + DATASTORE.hostAndPort();
  }

  private static String spanner(String name) {
    return "spanner://test-project/test-instance/" + name + "?endpoint=" + SPANNER.hostAndPort();
  }

  private static String dynamoDb(String name) {
    return "dynamodb://" + name + "?endpoint=" + DYNAMODB.hostAndPort();
  }

  @Test
  void datastoreToSpanner() throws Exception {
    move("datastore://moved-first?endpoint=" + STRICT_DATASTORE.hostAndPort(), spanner("first"));
  }

  @Test
  void datastoreToDynamoDb() throws Exception {
    move(datastore("second"), dynamoDb("second"));
  }

  @Test
  void dynamoDbToSpanner() throws Exception {
    move(dynamoDb("third"), spanner("third"));
  }

  private static void move(String source, String target) throws Exception {
    try (Store one = application(source, target);
        Store another = application(source, target);
        Bank bank = new Bank(List.of(one, another));
        Migration migration = Migration.open(source, target, CoordinatorProcess.OPTIONS)) {
      bank.awaitTransfers();
      CoordinatorProcess.runAndKill(source, target, Point.MID_BACKFILL);
      assertThat(migration.status(ALL).phase()).isEqualTo(Phase.DUAL_WRITE);
      assertRefusedAlone(source, store -> store.delete(ACCOUNT));
      assertRefusedAlone(target, store -> store.get(ACCOUNT));
      CoordinatorProcess.runAndKill(source, target, Point.WRITES_FROZEN);

      migration.cutover(ALL);
      bank.awaitTransfers();
      migration.rollback(ALL);
      assertThat(migration.status(ALL).phase()).isEqualTo(Phase.VERIFIED);
      bank.awaitTransfers();
      migration.cutover(ALL);
      bank.awaitTransfers();

      List<Entity> accounts = bank.clear();
      assertThat(migration.verify(ALL).examples()).isEmpty();
      migration.finish(ALL);
      assertRefusedAlone(source, store -> store.get(ACCOUNT));
      assertHolds(TwoStores.foreign(Backend.open(source)), accounts);
      assertHolds(Backend.open(target), accounts);
    }
  }

  private static void assertRefusedAlone(String url, Consumer<Store> call) {
    try (Store alone = Store.open(url, Bank.SCHEMA)) {
      assertThatThrownBy(() -> call.accept(alone)).isInstanceOf(FeatureRequiredException.class);
    }
  }

  private static Store application(String source, String target) {
    Store store =
        Store.open(
            new MigratingBackend(Backend.open(source), Backend.open(target)), Bank.SCHEMA, OPTIONS);
    store.applySchema();
    return store;
  }

  private static void assertHolds(Backend side, List<Entity> accounts) {
    try (Store alone = Store.open(side, Bank.SCHEMA)) {
      List<Entity> richestFirst = alone.list(Query.of("Account").orderByDesc("balance"));
      assertThat(richestFirst).containsExactlyInAnyOrderElementsOf(accounts);
      assertThat(richestFirst.stream().mapToLong(account -> account.getLong("balance")).sum())
          .isEqualTo(Bank.ACCOUNTS * Bank.OPENING_BALANCE);
    }
  }

  @Test
  void aPutOnDatastoreTakesOneRequestAndIsStillGated() {
    Backend target = new InMemoryBackend();
    Stores stores =
        new Stores(Backend.open(datastore("sixth")), target, new TwoStores.SkippingClock());
    Migration migration = new Migration(stores, MigrationOptions.defaults());
    try (Backend adapter = new MigratingBackend(stores, false)) {
      migration.start(KindGroup.all());
      migration.backfill(ALL);
      migration.verify(ALL);
      ToLongFunction<Long> put =
          id -> {
            Usage usage = new Usage();
            Mutation mutation = Catalog.EMPTY.put(TwoStores.item(Key.of("Item", id), id));
            assertThat(
                    adapter.commit(
                        List.of(mutation), Catalog.EMPTY, Call.within(OPTIONS.timeout(), usage)))
                .isEqualTo(Outcome.applied());
            return usage.requests();
          };
      assertThat(put.applyAsLong(1L)).as("with the first look at the gate").isGreaterThan(1);
      // More than the gate has copies, so a rewrite that changed a version would show.
      assertThat(LongStream.rangeClosed(2, 100).boxed().mapToLong(put)).containsOnly(1L);
      migration.cutover(ALL);
      assertThat(put.applyAsLong(101L)).as("refused on Datastore").isGreaterThan(1);
      Call call = Call.within(OPTIONS.timeout());
      assertThat(stores.get(Side.SOURCE, Key.of("Item", 101), call)).isNull();
      assertThat(stores.get(Side.TARGET, Key.of("Item", 101), call)).isNotNull();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CURRENT", "UPGRADING"})
  void aKindGetsItsDeclaredShardsOnDynamoDb(Catalog.Era era) {
    Backend source = new InMemoryBackend();
    Schema sharded = Schema.sharded("Item", 32);
    try (Store store = Store.open(TwoStores.foreign(source), sharded)) {
      store.putAll(TwoStores.items(3));
      new SystemRecords(source)
          .update(
              SystemKeys.CATALOG,
              stored -> Catalogs.parse(stored).withEra(era).next().toEntity(),
              Call.within(OPTIONS.timeout()));
      Stores stores =
          new Stores(
              source, Backend.open(dynamoDb("shards-" + era)), new TwoStores.SkippingClock());
      try (Migration migration = new Migration(stores, MigrationOptions.defaults())) {
        migration.start(KindGroup.all());
        migration.backfill(ALL);

        Call call = Call.within(OPTIONS.timeout());
        stores.prepare(Side.TARGET, sharded, call);
        assertThatThrownBy(() -> stores.prepare(Side.TARGET, Schema.sharded("Item", 8), call))
            .isInstanceOf(InvalidInputException.class);
      }
    }
  }

  @Test
  void shardsDeclaredDuringAMoveReachTheMirrorOrAreRefused() {
    Stores stores =
        new Stores(
            new InMemoryBackend(), Backend.open(dynamoDb("late")), new TwoStores.SkippingClock());
    Migration migration = new Migration(stores, MigrationOptions.defaults());
    try (Store store = Store.open(new MigratingBackend(stores, false), Schema.of())) {
      store.putAll(TwoStores.items(3));
      migration.start(KindGroup.all());
      migration.backfill(ALL);
      Backend adapter = new MigratingBackend(stores, false);
      Call call = Call.within(OPTIONS.timeout());

      assertThatThrownBy(() -> adapter.prepare(Schema.sharded("Item", 32), call))
          .hasMessageContaining("has 8 shards for good");
      adapter.prepare(Schema.sharded("Event", 32), call);
      assertThatThrownBy(() -> stores.prepare(Side.TARGET, Schema.sharded("Event", 8), call))
          .hasMessageContaining("has 32 shards for good");
    }
  }

  @Test
  void aSortOverMixedTypesFollowsThePrimary() {
    Stores stores =
        new Stores(
            new InMemoryBackend(), Backend.open(datastore("fifth")), new TwoStores.SkippingClock());
    Migration migration = new Migration(stores, MigrationOptions.defaults());
    try (Store store = Store.open(new MigratingBackend(stores, false), Bank.SCHEMA)) {
      // Datastore sorts the timestamps between the longs; memory keeps the two types apart.
      List<Entity> mixed =
          LongStream.rangeClosed(1, 6)
              .mapToObj(
                  id ->
                      Entity.builder(Key.of("Account", id))
                          .set(
                              "balance",
                              id % 2 == 0 ? (Object) (id * 1_000_000) : Instant.ofEpochSecond(id))
                          .build())
              .toList();
      store.putAll(mixed);
      migration.start(KindGroup.all());
      migration.backfill(ALL);
      migration.verify(ALL);
      assertThat(oneByOne(store)).containsExactlyInAnyOrderElementsOf(mixed);
      migration.cutover(ALL);
      assertThat(oneByOne(store)).containsExactlyInAnyOrderElementsOf(mixed);
    }
  }

  private static List<Entity> oneByOne(Store store) {
    Query query = Query.of("Account").orderByDesc("balance");
    return Stream.iterate(
            store.page(query, 1),
            Objects::nonNull,
            page -> page.next().map(cursor -> store.page(query, 1, cursor)).orElse(null))
        .limit(10)
        .flatMap(page -> page.items().stream())
        .toList();
  }

  @Test
  void anIndexThatTheTargetLacksIsReportedAndStopsTheCutover() {
    Backend source = new InMemoryBackend();
    Index missing = Index.on("Account").equalTo("branch").desc("balance");
    try (Store store = Store.open(source, Schema.of(Bank.SCHEMA, missing));
        Migration migration =
            new Migration(
                new Stores(
                    source, Backend.open(datastore("fourth")), new TwoStores.SkippingClock()),
                MigrationOptions.defaults())) {
      store.put(Entity.builder(Key.of("Account", 1)).set("branch", "a").set("balance", 1).build());
      assertThat(migration.preflight(KindGroup.all()).problems())
          .singleElement()
          .asString()
          .contains(missing.toString());
      migration.start(KindGroup.all());
      migration.backfill(ALL);
      migration.verify(ALL);
      TwoStores.assertRefused(() -> migration.cutover(ALL), missing.toString());
    }
  }
}
