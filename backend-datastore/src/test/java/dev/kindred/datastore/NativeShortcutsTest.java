package dev.kindred.datastore;

import static dev.kindred.datastore.RequestsTest.row;
import static dev.kindred.datastore.RequestsTest.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.datastore.v1.RunQueryRequest;
import com.google.datastore.v1.RunQueryResponse;
import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is done natively, and at what price. The Firestore emulator is the one that can. */
class NativeShortcutsTest {
  private static final Key KEY = Key.of("Row", 1);
  private static final Query ROWS = Query.of("Row");
  private static final Query OPEN = ROWS.eq("v", "open");
  private static final Schema SCHEMA = Index.builtIn("Row", "v", "n");
  private static final byte[] OPEN_BYTES = {'o', 'p', 'e', 'n'};

  @AutoClose private final Fixture fixture = new Fixture(Emulators.FIRESTORE);
  private final FaultProxy proxy = fixture.proxy;

  private Usage cost(Store store, Consumer<Store> call) {
    Usage usage = new Usage();
    proxy.clearLog();
    call.accept(store.metered(usage));
    return usage;
  }

  @Test
  void settingAndRemovingTakeOneRequest() {
    Store store = fixture.open(SCHEMA);
    store.put(
        row(1, "open").toBuilder()
            .set("old", 1)
            .set("place", Entity.embedded().set("a", 1).build())
            .build());
    Entity place = Entity.embedded().set("b", 2).build();
    cost(
        store,
        s ->
            assertThat(
                    s.patch(
                        Patch.of(KEY).set("place", place).setUnindexed("note", "x").remove("old")))
                .isTrue());
    assertThat(proxy.operations()).containsExactly("Commit");
    assertThat(store.list(OPEN))
        .containsExactly(
            row(1, "open").toBuilder().set("place", place).setUnindexed("note", "x").build());

    cost(store, s -> s.patch(Patch.of(KEY).add("views", 1).onlyIf("note", "x")));
    assertThat(proxy.operations()).containsExactly("Lookup", "Commit");
    assertThat(store.patch(Patch.of(Key.of("Row", 2)).set("note", "x"))).isFalse();
  }

  @Test
  void theEmulatorThatIgnoresMasksAndReadTimesGetsNeither() {
    try (Fixture other = new Fixture(Emulators.DATASTORE);
        Backend backend = Backend.open(other.url())) {
      Store store = other.open(Schema.of());
      store.put(row(1, 1));
      other.proxy.clearLog();
      store.patch(Patch.of(KEY).set("note", "x"));
      assertThat(other.proxy.operations()).containsExactly("Lookup", "Commit");
      assertThat(backend.snapshot(Call.within(Duration.ofMinutes(1)))).isEmpty();
    }
  }

  @Test
  void aSnapshotSaysWhenItIsGone() {
    Store store = fixture.open(SCHEMA);
    Call call = Call.within(Duration.ofMinutes(1));
    try (Backend backend = Backend.open(fixture.url());
        Backend snapshot = backend.snapshot(call).orElseThrow()) {
      store.put(row(1, 1));
      assertThat(Reads.get(snapshot, KEY, call)).isNull();
      proxy.on("Lookup").once(Fault.error("INVALID_ARGUMENT", "read_time is too old"));
      assertThatThrownBy(() -> Reads.get(snapshot, KEY, call))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("for an hour");
    }
  }

  @Test
  void aCountOnAStringCostsTwoReadsInOneRoundTrip() {
    Store store = fixture.open(SCHEMA);
    store.putAll(rows(120, n -> n % 2 == 0 ? "open" : "paid"));
    store.count(OPEN);
    // Neither request is answered until both have come.
    CountDownLatch both = new CountDownLatch(2);
    proxy
        .onAny()
        .times(
            2,
            (request, server) -> {
              both.countDown();
              both.await();
              return server.send(request.body());
            });
    assertThat(cost(store, s -> assertThat(s.count(OPEN)).isEqualTo(60)).reads()).isEqualTo(2);
    assertThat(proxy.operations()).containsExactlyInAnyOrder("Lookup", "RunAggregationQuery");
    assertThat(cost(store, s -> assertThat(s.list(OPEN.keysOnly())).hasSize(60)).reads())
        .isEqualTo(2);
    assertThat(cost(store, s -> assertThat(s.count(ROWS.gt("n", 20))).isEqualTo(100)).reads())
        .isEqualTo(3);
    assertThat(cost(store, s -> assertThat(s.count(ROWS.orderByDesc("v"))).isEqualTo(120)).reads())
        .isEqualTo(2);
  }

  @Test
  void equalitiesAreMergedOnTheServer() {
    Store store = fixture.open(SCHEMA);
    store.putAll(
        LongStream.range(0, 120)
            .mapToObj(n -> row(n + 1, "v" + n % 4).toBuilder().set("n", n % 5).build())
            .toList());
    Query both = ROWS.eq("v", "v1").eq("n", 2);
    assertThat(cost(store, s -> assertThat(s.list(both)).hasSize(6)).reads()).isEqualTo(6);
    assertThat(proxy.operations()).containsExactly("RunQuery");
    cost(store, s -> assertThat(s.count(both)).isEqualTo(6));
    assertThat(proxy.operations()).containsExactlyInAnyOrder("Lookup", "RunAggregationQuery");
  }

  @Test
  void aValueThatWouldMatchByMistakeEndsTheShortcutInEveryProcess() {
    Store store = fixture.open(SCHEMA);
    store.putAll(List.of(row(1, "open"), row(2, 5)));
    List<Query> queries = List.of(OPEN, ROWS.eq("v", 5), ROWS.gt("n", 0));
    assertThat(queries).map(store::count).containsExactly(1L, 1L, 2L);

    Store other = fixture.open(SCHEMA);
    Entity list =
        row(4, Instant.EPOCH.plusNanos(5_000)).toBuilder().set("n", List.of(1, 2)).build();
    assertThat(cost(other, s -> s.putAll(List.of(row(3, OPEN_BYTES), list))).writes())
        .isEqualTo(2 + 3);
    assertThat(proxy.operations()).containsExactly("Commit");
    assertThat(cost(other, s -> s.put(list)).writes()).isEqualTo(1);

    assertThat(store.list(OPEN.keysOnly())).map(Entity::key).containsExactly(KEY);
    assertThat(queries).map(store::count).containsExactly(1L, 1L, 4L);
    cost(store, s -> s.count(OPEN));
    assertThat(proxy.operations()).containsExactly("RunQuery");
  }

  @ParameterizedTest
  @ValueSource(strings = {"built", "adopted", "shared", "upgraded"})
  void bytesThatNoCommitRecordedAreNotCounted(String history) {
    boolean declaredFirst = history.equals("shared") || history.equals("upgraded");
    Store first =
        fixture.open(
            !declaredFirst
                ? Schema.of()
                : history.equals("shared") ? Schema.of(SCHEMA, Schema.shared("Row")) : SCHEMA,
            Fixture.BRIEF);
    if (history.equals("upgraded")) {
      makeReleased();
    }
    fixture.putNative(KEY, "properties { key: 'v' value { string_value: 'open' } }");
    fixture.putNative(Key.of("Row", 2), "properties { key: 'v' value { blob_value: 'open' } }");
    if (history.equals("adopted")) {
      first.admin().adopt(SCHEMA);
    }
    assertThat(fixture.open(SCHEMA, Fixture.BRIEF).count(OPEN)).isEqualTo(1);
    first.admin().upgrade();
    if (history.equals("shared")) {
      first.admin().drop(Schema.shared("Row"));
    }
    assertThat(fixture.open(SCHEMA, Fixture.BRIEF).count(OPEN)).isEqualTo(1);
  }

  private void makeReleased() {
    try (Backend backend = Backend.open(fixture.url())) {
      new SystemRecords(backend)
          .update(
              SystemKeys.CATALOG,
              stored -> Catalog.fromEntity(stored).withEra(Catalog.Era.RELEASED).next().toEntity(),
              Call.within(Duration.ofMinutes(1)));
    }
  }

  @Test
  void noPatchTakesAnEntityOfTheFirstReleasePastTheLimit() {
    Schema schema = Schema.of(SCHEMA, Index.builtIn("Small", "v"));
    fixture.open(schema, Fixture.BRIEF);
    makeReleased();
    List<Key> large = List.of(KEY, Key.of("Unindexed", 1));
    Key small = Key.of("Small", 1);
    fixture.putNative(Entity.builder(small).build());
    for (Key key : large) {
      fixture.putNative(Entity.builder(key).setUnindexed("bytes", new byte[999_900]).build());
    }

    Catalog current = Catalog.EMPTY.withTimes(Duration.ofHours(1), Duration.ofHours(1));

    assertThat(patchUnread(small, current.withEra(Catalog.Era.RELEASED)))
        .isEqualTo(Outcome.declined());
    fixture.open(schema, Fixture.BRIEF).admin().upgrade();
    assertThat(large).map(key -> patchUnread(key, current)).containsOnly(Outcome.declined());
    assertThat(patchUnread(small, current)).isEqualTo(Outcome.applied());
  }

  private Outcome patchUnread(Key key, Catalog catalog) {
    try (Backend backend = Backend.open(fixture.url())) {
      Mutation patch = new Mutation.Update(Patch.of(key).set("note", "x"));
      return backend.commit(List.of(patch), catalog, Call.within(Duration.ofMinutes(1)));
    }
  }

  @Test
  void anUpgradeThatIsStoppedGoesOnWhereItWas() {
    Schema schema = Schema.of(SCHEMA, Index.builtIn("First", "v"));
    Store store = fixture.open(schema, Fixture.BRIEF);
    fixture.putNative(Entity.builder(Key.of("First", 1)).set("v", 1).build());
    fixture.putNative(rows(1_100, n -> "paid"));
    fixture.putNative(Key.of("Row", 2_000), "properties { key: 'v' value { blob_value: 'open' } }");
    makeReleased();
    BulkOptions fast = BulkOptions.defaults().rate(Rate.unlimited());

    proxy
        .on(request -> request.is("Commit") && request.text().contains("KindredShape"))
        .once(Fault.error("PERMISSION_DENIED", "stopped"));
    assertThatThrownBy(() -> store.admin().upgrade(fast)).hasMessageContaining("stopped");

    List<Key> read = new CopyOnWriteArrayList<>();
    proxy
        .on("RunQuery")
        .always(
            (request, server) -> {
              var reply = server.send(request.body());
              for (var row :
                  RunQueryResponse.parseFrom(reply.body()).getBatch().getEntityResultsList()) {
                if (row.getEntity().containsProperties("v")) {
                  read.add(Database.decode(row.getEntity().getKey()));
                }
              }
              return reply;
            });
    store.admin().upgrade(fast);
    assertThat(read).contains(Key.of("Row", 2_000)).doesNotContain(KEY, Key.of("First", 1));
    assertThat(store.admin().toolkit().kinds())
        .map(KindName::kind)
        .contains("Local.KindredShape")
        .doesNotContain("Local.KindredUpgrade");
    assertThat(fixture.open(schema, Fixture.BRIEF).count(OPEN)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"patch", "patch that reads", "transaction", "put", "put if unchanged"})
  void anEntityThatAnotherClientTookPastTheLimitCanBeBroughtBack(String way) {
    Store store = fixture.open(SCHEMA);
    Entity full = row(1, "open").toBuilder().setUnindexed("bytes", new byte[999_900]).build();
    fixture.putNative(full.toBuilder().set("note", "x".repeat(1_000)).build());
    Versioned<Entity> over = store.getVersioned(KEY).orElseThrow();
    assertThatThrownBy(() -> store.put(over.value())).isInstanceOf(LimitExceededException.class);

    Patch shrink = Patch.of(KEY).remove("note");
    switch (way) {
      case "patch" -> store.patch(shrink);
      case "patch that reads" -> store.patch(shrink.onlyIf("v", "open"));
      case "transaction" -> store.transact(tx -> tx.patch(shrink));
      case "put" -> store.put(full);
      default -> store.putIfUnchanged(full, over.version());
    }
    assertThat(store.get(KEY)).contains(full);
  }

  @Test
  void largeEntitiesComeAFewAtATime() {
    Store store = fixture.open(Schema.of());
    for (long n = 1; n <= 20; n++) {
      store.put(Entity.builder(Key.of("Row", n)).setUnindexed("blob", new byte[990_000]).build());
    }
    List<Integer> limits = new CopyOnWriteArrayList<>();
    proxy
        .on("RunQuery")
        .always(
            (request, server) -> {
              limits.add(
                  RunQueryRequest.parseFrom(request.body()).getQuery().getLimit().getValue());
              return server.send(request.body());
            });
    assertThat(
            cost(
                    store,
                    s ->
                        assertThat(s.stream(ROWS).map(entity -> entity.key().id()))
                            .doesNotHaveDuplicates()
                            .hasSize(20))
                .reads())
        .isLessThan(25);
    // The reply to the first is dropped unread.
    assertThat(limits.subList(1, limits.size())).isNotEmpty().allMatch(limit -> limit < 8);
  }

  @Test
  void aSortOnAListThatIsAlsoFixedIsMadeHere() {
    Store store = fixture.open(Schema.of(Index.on("Row").equalTo("v").asc("v")));
    store.put(row(1, List.of("a", "z")));
    Query query = ROWS.eq("v", "a").ge("v", "m");
    assertThat(store.list(query)).hasSize(1);
    assertThat(store.count(query)).isEqualTo(1);
    assertThat(Server.SERVICE.sortsByFixedProperty()).isFalse();
  }
}
