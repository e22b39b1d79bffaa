package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.IndexState;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Progress;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Indexes that are added to, and dropped from, a store in use. */
final class IndexBuildsTopic extends Topic {
  private static final Index BY_RANK = Index.on("Built").equalTo("tags").desc("rank");
  private static final Schema NEW = Schema.of(BY_RANK);
  private static final Query ALL = Query.of("Built");
  private static final Query RANKED = ALL.eq("tags", "a").orderByDesc("rank");
  private static final BulkOptions SMALL_STEPS =
      BulkOptions.defaults().batchSize(5).workers(3).rate(Rate.unlimited());

  @Override
  Schema freshStorageIndexes() {
    return NEW;
  }

  @Rule
  void anIndexBuiltBesideOlderWritersEqualsAFreshOne() {
    Storage storage = freshStorage();
    Store old = filled(storage, 40);
    old.put(item(1, 1).withKey(key("Built", 1)));
    Schema added = Schema.of(NEW, Schema.guarded("Group"));
    List<Store> builders =
        Stream.generate(() -> open(storage.open(), added, SHORT_LEASES)).limit(2).toList();
    assertThat(builders.get(0).admin().diff().missing()).isEqualTo(added);
    AtomicInteger building = new AtomicInteger(builders.size());
    inParallel(
        3,
        thread -> {
          if (thread < builders.size()) {
            try {
              builders.get(thread).admin().applySchema(SMALL_STEPS);
            } finally {
              building.decrementAndGet();
            }
          } else {
            for (Random random = new Random(1); building.get() > 0; ) {
              old.put(item(random.nextInt(30) + 1, random.nextInt(100)));
              old.delete(Key.of("Built", random.nextInt(20) + 1));
              LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            }
          }
        });
    old.applySchema();
    old.put(item(99, 50));

    Store store = builders.get(0);
    assertComplete(store);
    assertThat(ids(store.list(RANKED.inNamespace(namespace())))).containsExactly(1L);
    assertThat(store.admin().diff().isApplied()).isTrue();
    assertThat(old.admin().storedSchema()).isEqualTo(added);
    assertThat(old.admin().diff().undeclared()).isEqualTo(added);
    assertThat(store.admin().unfinishedWork()).isEmpty();
  }

  @Rule
  void aBuildResumesAfterACrashAndNamesAnEntityThatItCannotIndex() {
    Storage storage = freshStorage();
    Store old = filled(storage, 40);
    Key tooLong = Key.of("Built", 41);
    old.put(Entity.builder(tooLong).set("rank", 1).setUnindexed("tags", "x".repeat(2_000)).build());
    Store crashing = open(new Dying(storage.open()), NEW, SHORT_LEASES);
    BulkOptions oneByOne = SMALL_STEPS.workers(1).checkpointInterval(Duration.ofMillis(20));
    assertThatThrownBy(() -> crashing.admin().applySchema(oneByOne)).hasMessage("crashed");

    Store store = open(storage.open(), NEW, SHORT_LEASES);
    assertThat(store.admin().status()).isEqualTo(Map.of(BY_RANK, IndexState.BUILDING));
    assertThat(store.admin().diff().unfinished()).isEqualTo(NEW);
    assertThat(store.admin().unfinishedWork().values())
        .extracting(Progress::done)
        .containsExactly(20L);
    assertThatThrownBy(() -> store.list(RANKED)).isInstanceOf(IndexNotReadyException.class);
    List<Progress> reports = new ArrayList<>();
    assertThatThrownBy(() -> store.admin().applySchema(SMALL_STEPS.onProgress(reports::add)))
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining(tooLong.toString());
    assertThat(reports.get(reports.size() - 1).toString())
        .startsWith("fill Built: 41 of about 41, 1 failed");

    old.delete(tooLong);
    store.applySchema();
    assertComplete(store);
  }

  @Rule
  void aDroppedIndexLeavesNothingBehind() {
    Storage storage = freshStorage();
    Schema schema = Schema.of(NEW, Schema.guarded("Group"), Schema.shared("Legacy"));
    Store before = open(storage.open(), schema, SHORT_LEASES);
    before.applySchema();
    before.putAll(numbered(10, id -> item(id, id)));

    Store without = open(storage.open(), Schema.of(), SHORT_LEASES);
    without.admin().drop(schema);
    assertThat(without.admin().storedSchema()).isEqualTo(Schema.of());
    assertThat(without.admin().status()).isEmpty();
    assertThatThrownBy(() -> without.list(RANKED)).isInstanceOf(MissingIndexException.class);
    assertThatThrownBy(() -> before.list(RANKED)).isInstanceOf(IndexNotReadyException.class);

    without.putAll(List.of(item(1, 20), item(11, 0)));
    without.delete(Key.of("Built", 2));
    before.applySchema();
    assertComplete(before);
    assertThat(before.count(RANKED)).isEqualTo(10);
  }

  @Rule
  void aScrubRepairsMissingAndDanglingEntries() {
    Backend backend = freshStorage().open();
    Store store = open(backend, NEW, SharedStorage.OPTIONS);
    store.applySchema();
    store.putAll(numbered(6, id -> item(id, id)));
    Catalog catalog = Catalog.fromLookup(Reads.get(backend, SystemKeys.CATALOG, call()));
    Mutation missing = Catalog.EMPTY.put(item(7, 7));
    Mutation wrong = Catalog.EMPTY.put(item(1, 0));
    Mutation dangling =
        new Mutation.Put(item(1, 0), catalog.put(item(1, 99)).entries(), null, wrong.bytes());
    write(backend, missing, catalog);
    write(backend, dangling, catalog);

    assertThat(store.admin().scrub(SMALL_STEPS).requireComplete().count("rewritten"))
        .isGreaterThanOrEqualTo(2);
    assertThat(ids(store.list(RANKED))).containsExactly(7L, 6L, 5L, 4L, 3L, 2L, 1L);
    assertThat(store.admin().unfinishedWork()).isEmpty();
  }

  @Rule
  void anIndexIsAdoptedOnlyWhereItNeedsNoBuild() {
    Backend backend = freshStorage().open();
    retrying(call -> backend.prepare(NEW, call));
    Entity existing = entity(Key.of("Built", 1), "tags", "a", "rank", 1);
    write(backend, Catalog.EMPTY.put(existing), Catalog.EMPTY);
    Store store = open(backend, NEW, SharedStorage.OPTIONS);
    if (backend.traits().indexesNatively()) {
      store.admin().adopt(BY_RANK);
    } else {
      assertThatThrownBy(() -> store.admin().adopt(BY_RANK))
          .isInstanceOf(InvalidInputException.class);
      store.applySchema();
    }
    assertThat(store.list(RANKED)).containsExactly(existing);
  }

  private static void write(Backend backend, Mutation mutation, Catalog catalog) {
    assertThat(answered(() -> backend.write(List.of(mutation), catalog, call()).get(0)))
        .isEqualTo(Outcome.Status.APPLIED);
  }

  /** A store with no index, holding items whose properties are marked unindexed. */
  private Store filled(Storage storage, int count) {
    Store store = open(storage.open(), Schema.of(), SHORT_LEASES);
    store.applySchema();
    store.putAll(numbered(count, id -> item(id, id % 7)));
    return store;
  }

  private static Entity item(long id, long rank) {
    return Entity.builder(Key.of("Built", id))
        .setUnindexed("tags", List.of("a", "b" + id % 3))
        .setUnindexed("rank", rank)
        .build();
  }

  private static void assertComplete(Store store) {
    List<Entity> expected = new ArrayList<>(store.list(ALL));
    expected.sort(Comparator.comparing(item -> -item.getLong("rank")));
    assertThat(store.list(RANKED)).isNotEmpty().isEqualTo(expected);
  }

  /** A process that dies in its fifth batch, once a checkpoint has covered the first four. */
  private static final class Dying extends ForwardingBackend {
    private final AtomicBoolean dead = new AtomicBoolean();

    Dying(Backend backend) {
      super(backend);
    }

    @Override
    public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
      if (mutations.stream().anyMatch(mutation -> mutation.key().id() > 20)) {
        while (!dead.get() && !call.expired()) {
          LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
        throw new StoreException("crashed");
      }
      return super.reindex(mutations, catalog, call);
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      if (dead.get()) {
        throw new StoreException("crashed");
      }
      Outcome outcome = super.commit(mutations, catalog, call);
      Entity record = mutations.get(0).stores();
      dead.set(
          outcome.status() == Outcome.Status.APPLIED
              && record != null
              && Objects.equals(record.get("processed"), 20L));
      return outcome;
    }
  }
}
