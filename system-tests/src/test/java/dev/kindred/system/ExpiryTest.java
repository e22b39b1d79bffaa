package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.TransactionOptions;
import dev.kindred.Unindexed;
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
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.support.FeedRecords;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.SystemRecords;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Expiry beside repositories, jobs, the cache, feeds and a move, and how its space is freed. */
class ExpiryTest {
  private static final Instant END = Instant.parse("2200-01-01T00:00:00Z");
  private static final Schema SCHEMA = Schema.expiring("Session", "until");
  private static final Query SESSIONS = Query.of("Session");

  private volatile Instant now = END.minusSeconds(1);
  private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  private final StoreOptions options =
      StoreOptions.defaults()
          .clock(clock)
          .catalogLease(Duration.ofMillis(100), Duration.ofSeconds(2));

  // doc:start expiry-class
  record Session(@Id String token, String user, @Unindexed Instant until) {}

  // doc:end

  private static Entity session(long id, Instant until) {
    return Entity.builder(Key.of("Session", id)).set("until", until).build();
  }

  /** The keys of a kind that take space. */
  private static List<Key> stored(Store store, String namespace, String kind) {
    KindName name = new KindName(namespace, kind);
    return store
        .admin()
        .toolkit()
        .withExpired()
        .ranges(() -> List.of(name), true)
        .keys(KeyRange.of(name), 10_000);
  }

  private static void await(BooleanSupplier condition) {
    Pauses.sleep(Duration.ofMinutes(1), condition);
    assertThat(condition.getAsBoolean()).isTrue();
  }

  @Test
  void aRepositorysObjectEndsAndItsKeyIsFreeAgain() {
    // doc:start expiry-declare
    Schema schema = Schema.expiring(Session.class, Session::until); // or ("Session", "until")
    // doc:end
    assertThat(schema).isEqualTo(SCHEMA);
    try (Store store = Store.open("mem:", schema, options)) {
      // doc:start expiry-use
      Repository<Session> sessions = store.repository(Session.class);
      sessions.put(new Session("t1", "ann", store.clock().instant().plus(Duration.ofHours(8))));
      Optional<Session> found = sessions.findById("t1"); // empty once the eight hours are over
      // doc:end
      now = found.orElseThrow().until();
      assertThat(sessions.findById("t1")).isEmpty();
      assertThat(store.admin().kinds("")).isEmpty();
      sessions.insert(new Session("t1", "bob", now.plusSeconds(1)));
      assertThat(sessions.findById("t1").orElseThrow().user()).isEqualTo("bob");
    }
  }

  @Test
  void aKindHasOneExpiryAndIsNotShared() {
    assertThatThrownBy(() -> Schema.of(SCHEMA, Schema.expiring("Session", "other")))
        .hasMessageContaining("only one property");
    assertThatThrownBy(() -> Schema.of(SCHEMA, Schema.shared("Session")))
        .hasMessageContaining("cannot be shared");
  }

  @Test
  void anExpiryIsNotAddedOverEndsThatAreNoInstants() {
    Storage storage = Storage.of(new InMemoryBackend());
    try (Store old = Store.open(storage.open(), Schema.of(), options);
        Store store = Store.open(storage.open(), SCHEMA, options)) {
      Key key = old.put(Entity.builder(Key.of("Session", 1)).set("until", 1_900_000_000L).build());
      assertThatThrownBy(store::applySchema)
          .isInstanceOf(IndexNotReadyException.class)
          .hasMessageContaining("Session:1");
      assertThat(old.admin().storedSchema()).isEqualTo(Schema.of());
      old.put(session(1, END));
      store.applySchema();
      now = END;
      assertThat(old.get(key)).isEmpty();
    }
  }

  @Test
  void aReaderThatSawTheStoreWithoutACatalogHonoursTheFirstOne() {
    Storage storage = Storage.of(new InMemoryBackend());
    try (Store reader =
            Store.open(storage.open(), Schema.of(), StoreOptions.defaults().clock(clock));
        Store writer = Store.open(storage.open(), SCHEMA, options)) {
      assertThat(reader.list(SESSIONS)).isEmpty();
      Key key = writer.put(session(1, END));
      now = END;
      assertThat(reader.get(key)).isEmpty();
    }
  }

  @Test
  void jobsPassOverExpiredEntitiesAndAWipeAndDeleteExpiredRemoveThem() {
    try (Store store =
        Store.open("mem:", Schema.of(SCHEMA, Schema.feed("sync", "Session")), options)) {
      for (Store view : List.of(store, store.inNamespace("acme"), store.inNamespace("other"))) {
        view.putAll(List.of(session(1, END), session(2, END.plusSeconds(1))));
      }
      store.inNamespace("gone").put(session(1, END));
      store.transact(
          TransactionOptions.defaults()
              .idempotencyKey("short")
              .receiptLifetime(Duration.ofMinutes(1)),
          tx -> {});
      store.transact(TransactionOptions.defaults().idempotencyKey("lasting"), tx -> {});
      now = END;
      Queue<Entity> visited = new ConcurrentLinkedQueue<>();
      Jobs.on(store)
          .run(Job.forEach("visit", SESSIONS, visited::add).inAllNamespaces())
          .requireComplete();
      assertThat(visited).hasSize(3).allMatch(session -> session.key().id() == 2);

      Jobs.on(store).run(Job.wipe("leave", "gone")).requireComplete();
      assertThat(stored(store, "gone", "Session")).isEmpty();
      BulkOptions bulk = BulkOptions.defaults();
      assertThat(store.inNamespace("acme").admin().deleteExpired(bulk).count("deleted"))
          .isEqualTo(1);
      String notices = new FeedRecords("sync", "Session").noticeKind();
      store.system().deleteAll(stored(store, SystemKeys.NAMESPACE, notices));
      assertThat(store.admin().deleteExpired(bulk).count("deleted")).isEqualTo(2);
      assertThat(stored(store, "", "Session")).containsExactly(Key.of("Session", 2));
      assertThat(stored(store, SystemKeys.NAMESPACE, notices)).hasSize(2);

      now = END.plusSeconds(60);
      store.admin().deleteExpired(bulk);
      assertThat(stored(store, SystemKeys.NAMESPACE, SystemKeys.RECEIPT)).hasSize(1);
      store.transact(
          TransactionOptions.defaults().idempotencyKey("lasting"), tx -> fail("It ran again"));
    }
  }

  @Test
  void theBackgroundGetsThroughALargeKindInRoundsAndTakesReceiptsToo() {
    Storage storage = Storage.of(new InMemoryBackend());
    try (Store filler = Store.open(storage.open(), SCHEMA, options);
        Store store =
            Store.open(storage.open(), SCHEMA, options.reclaimInterval(Duration.ofMillis(5)))) {
      filler.putAll(
          LongStream.rangeClosed(1, 1_500)
              .mapToObj(id -> session(id, id % 3 == 0 ? END : null))
              .toList());
      store.put(session(9_999, END));
      store.transact(
          TransactionOptions.defaults()
              .idempotencyKey("short")
              .receiptLifetime(Duration.ofMinutes(1)),
          tx -> {});
      now = END.plusSeconds(60);
      await(() -> stored(store, "", "Session").size() == 1_000);
      await(() -> stored(store, SystemKeys.NAMESPACE, SystemKeys.RECEIPT).isEmpty());
      await(() -> stored(store, SystemKeys.NAMESPACE, "Local.Reclaiming").isEmpty());
    }
  }

  @Test
  void oneProcessADayFindsWhatHasExpiredInKindsThatNobodyWrites() {
    Storage storage = Storage.of(new InMemoryBackend());
    AtomicInteger listings = new AtomicInteger();
    Supplier<Store> process =
        () ->
            Store.open(
                new ForwardingBackend(storage.open()) {
                  @Override
                  public Set<KindName> kinds(Call call) {
                    listings.incrementAndGet();
                    return super.kinds(call);
                  }
                },
                SCHEMA,
                options.reclaimInterval(Duration.ofMillis(5)));
    try (Store gone = Store.open(storage.open(), SCHEMA, options)) {
      gone.putAll(List.of(session(1, END), session(2, null)));
      gone.inNamespace("acme").put(session(1, END));
    }
    try (Store first = process.get();
        Store second = process.get()) {
      first.put(Entity.builder(Key.of("Other", 1)).build());
      second.put(Entity.builder(Key.of("Other", 2)).build());

      now = END.plus(Duration.ofHours(2));

      await(() -> stored(first, "acme", "Session").isEmpty());
      await(() -> stored(first, "", "Session").equals(List.of(Key.of("Session", 2))));
      assertThat(listings).hasValue(1);
    }
  }

  @Test
  void aListedKindThatTheProcessMayNotWriteIsNotReadInEveryRound() {
    AtomicInteger scans = new AtomicInteger();
    Backend backend =
        new ForwardingBackend(new InMemoryBackend()) {
          @Override
          public ScanResult scan(Scan scan, Call call) {
            scans.addAndGet(scan.range().kind().kind().equals("Session") ? 1 : 0);
            return super.scan(scan, call);
          }
        };
    Feature lacking =
        new Feature("later", "1", Set.of("Session"), false, false, "", Entity.embedded().build());
    Schema schema = Schema.of(SCHEMA, Schema.expiring("Ticket", "until"));
    try (Store store = Store.open(backend, schema, options.reclaimInterval(Duration.ofMillis(5)))) {
      store.put(session(1, END));
      new SystemRecords(backend)
          .update(
              SystemKeys.CATALOG,
              stored -> Catalog.changeFeatures(stored, known -> known.withFeature(lacking)),
              Call.within(Duration.ofMinutes(1)));
      now = END.plus(Duration.ofHours(2));
      await(() -> scans.get() > 0);

      for (int round = 0; round < 3; round++) {
        store.put(session(1, now.plusSeconds(1)).withKey(Key.of("Ticket", 1)));
        now = now.plusSeconds(1);
        await(() -> stored(store, "", "Ticket").isEmpty());
      }
      assertThat(scans).hasValue(1);
    }
  }

  @Test
  void aCachedEntityEndsOnTime() {
    CacheOptions hour = CacheOptions.tolerating(Duration.ofHours(1), "Session");
    try (Store store =
        Store.open(new CachingBackend(new InMemoryBackend(), hour), SCHEMA, options)) {
      Key key = store.put(session(1, END));
      assertThat(store.get(key)).isPresent();
      assertThat(store.get(key)).isPresent();
      now = END;
      assertThat(store.get(key)).isEmpty();
      store.insert(session(1, null));
      assertThat(store.get(key)).contains(session(1, null));
    }
  }

  @Test
  void itHoldsThroughAMoveAndAfterIt() {
    Backend source = new InMemoryBackend();
    Backend target = new InMemoryBackend();
    try (Store store = Store.open(new MigratingBackend(source, target), SCHEMA, options);
        Migration migration = Migration.open(source, target)) {
      store.putAll(List.of(session(1, END), session(2, END), session(3, END.plusSeconds(1))));
      migration.start(KindGroup.all());
      now = END;
      migration.backfill("all");
      store.insert(session(2, null));
      assertThat(store.count(SESSIONS)).isEqualTo(2);
      assertThat(migration.verify("all").isClean()).isTrue();
      migration.cutover("all");
      assertThat(store.get(Key.of("Session", 1))).isEmpty();
      assertThat(store.admin().deleteExpired(BulkOptions.defaults()).count("deleted")).isEqualTo(1);
      migration.finish("all");
    }
    now = END.plusSeconds(1);
    try (Store alone = Store.open(target, Schema.of(), options)) {
      assertThat(alone.list(SESSIONS)).containsExactly(session(2, null));
    }
  }
}
