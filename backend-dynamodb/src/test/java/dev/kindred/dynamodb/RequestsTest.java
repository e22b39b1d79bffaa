package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.testing.FaultRule;
import dev.kindred.testing.Hold;
import dev.kindred.testing.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The requests and capacity units of each operation, as the documentation lists them. */
class RequestsTest extends ProxiedTable {
  private final Entity eventual = entity("Eventual", 1);
  private final Entity strong = entity("Strong", 1);

  private static Consumer<Store> update(String property, Object value, Key... keys) {
    return store ->
        store.transact(
            tx ->
                tx.getAll(List.of(keys))
                    .values()
                    .forEach(entity -> tx.put(with(entity, property, value))));
  }

  @Test
  void withEventualIndexesEachOperationIsOneRequest() {
    assertCost(store -> store.put(eventual), 0, 2, "PutItem");
    assertCost(store -> store.put(with(eventual, "rank", 2)), 0, 3, "PutItem");
    assertCost(store -> store.get(eventual.key()), 1, 0, "GetItem");
    assertCost(
        store -> assertThat(store.page(open("Eventual"), 20).items()).hasSize(1), 1, 0, "Query");
    assertCost(update("note", "seen", eventual.key()), 1, 2, "GetItem", "PutItem");
    assertCost(store -> store.delete(eventual.key()), 0, 2, "DeleteItem");
  }

  @Test
  void withStrongIndexesAPutAndAPageAreTwoRequests() {
    assertCost(store -> store.put(strong), 0, 2, "BatchWriteItem", "PutItem");
    assertCost(store -> store.put(strong), 0, 3, "BatchWriteItem", "PutItem", "BatchWriteItem");
    store.putAll(entities("Strong", 30));
    assertCost(
        store -> assertThat(store.page(open("Strong"), 20).next()).isPresent(),
        22,
        0,
        "Query",
        "BatchGetItem");
    assertCost(store -> store.delete(strong.key()), 0, 2, "DeleteItem", "BatchWriteItem");
  }

  @Test
  void aPutReturnsBeforeTheRowsThatItReplacedAreRemoved() throws InterruptedException {
    store.put(strong);
    Hold cleanup = Hold.request();
    proxy.on(request -> request.text().contains("DeleteRequest")).always(cleanup);
    Entity moved = with(strong, "rank", 9);
    store.put(moved);
    cleanup.awaitArrival();
    assertThat(store.list(open("Strong"))).containsExactly(moved);
    assertThat(store.count(open("Strong").lt("rank", 5))).isZero();
    cleanup.release();
    assertThat(stored(Addresses.ROW)).hasSize(1);
  }

  @Test
  void aTransactionWritesOnlyTheRowsThatChange() {
    store.putAll(entities("Strong", 2));
    Key other = Key.of("Strong", 2);
    assertCost(update("note", "a", strong.key()), 1, 1, "GetItem", "PutItem");
    assertCost(
        update("note", "b", strong.key(), other), 2, 4, "BatchGetItem", "TransactWriteItems");
    assertCost(
        update("rank", 7, strong.key()),
        1,
        3,
        "GetItem",
        "BatchWriteItem",
        "PutItem",
        "BatchWriteItem");
  }

  @Test
  void aTransactionThatOnlyReadsIsValidatedWithoutWriting() {
    store.put(strong);
    assertCost(
        store -> store.transact(tx -> tx.getAll(List.of(strong.key(), eventual.key()))),
        6,
        0,
        "BatchGetItem",
        "TransactGetItems");
  }

  @Test
  void aBatchWithoutStrongIndexesSharesItsRequests() {
    assertCost(store -> store.putAll(entities("Eventual", 25)), 1, 50, "GetItem", "BatchWriteItem");
    assertCost(
        store -> store.putAll(entities("Eventual", 50)),
        0,
        100,
        "BatchWriteItem",
        "BatchWriteItem");
  }

  @Test
  void aBatchWithStrongIndexesSharesTheRequestsForItsRows() {
    store.putAll(entities("Strong", 25));
    assertCost(
        store -> store.putAll(entities("Strong", 25)),
        0,
        75,
        Stream.of(
                List.of("BatchWriteItem"),
                Collections.nCopies(25, "PutItem"),
                List.of("BatchWriteItem"))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  @Test
  void aPageInKeyOrderQueriesAllShardsAtOnce() throws InterruptedException {
    store.putAll(entities("Eventual", 100));
    proxy.clearLog();
    Hold queries = Hold.request();
    proxy.on("Query").always(queries);
    CompletableFuture<Page<Entity>> page =
        CompletableFuture.supplyAsync(() -> store.page(Query.of("Eventual"), 20));
    for (int shard = 0; shard < Addresses.SHARDS; shard++) {
      queries.awaitArrival();
    }
    queries.release();
    assertThat(page.join().items()).isEqualTo(entities("Eventual", 20));
    assertThat(proxy.operations()).isEqualTo(Collections.nCopies(Addresses.SHARDS, "Query"));
  }

  @Test
  void aKeysOnlyQueryFetchesNoPropertiesButPaysForThem() {
    store.put(sized(eventual, 40_000));
    List<String> replies = new CopyOnWriteArrayList<>();
    proxy
        .on("Query")
        .always(
            (request, server) -> {
              Reply reply = server.send(request.body());
              replies.add(reply.text());
              return reply;
            });
    Query byKey = Query.of("Eventual").ancestor(eventual.key());
    assertCost(store -> assertThat(store.list(byKey.keysOnly())).hasSize(1), 10, 0, "Query");
    assertCost(store -> assertThat(store.count(open("Eventual"))).isOne(), 5, 0, "Query");
    assertThat(replies).noneMatch(reply -> reply.contains("body"));
  }

  @Test
  void noQueryScansTheTable() {
    store.putAll(List.of(strong, eventual));
    for (Query query :
        List.of(
            open("Strong"),
            open("Eventual"),
            Query.of("Strong"),
            Query.of("Strong").ancestor(strong.key()))) {
      assertThat(store.count(query)).isOne();
      assertThat(store.sum(query, "rank")).isEqualTo(1L);
    }
    assertThat(proxy.count("Scan")).isZero();
  }

  record Note(@Id long id, String text) {}

  private static void putTen(Store store) {
    store.transact(
        tx ->
            LongStream.rangeClosed(1, 10)
                .forEach(id -> tx.repository(Note.class).put(new Note(id, "ten"))));
  }

  @Test
  void aRepositorysPutWaitsForNoRead() throws InterruptedException {
    Repository<Note> notes = store.repository(Note.class);
    store.put(Entity.builder(notes.key(1)).set("unknown", "kept").build());
    Note loaded = notes.findById(1).orElseThrow();

    assertCost(view -> view.repository(Note.class).put(loaded), 0, 1, "PutItem");
    Hold read = Hold.request();
    Hold write = Hold.request();
    proxy.on("GetItem").once(read);
    proxy.on("PutItem").once(write);
    var put = notes.async().put(new Note(2, "new"));
    read.awaitArrival();
    write.awaitArrival(); // both are under way at once
    read.release();
    write.release();
    put.join();
    assertCost(RequestsTest::putTen, 10, 20, "BatchGetItem", "TransactWriteItems");
    assertThat(store.get(notes.key(1)).orElseThrow().get("unknown")).isEqualTo("kept");
  }

  @Test
  void theSecretForAProcesssFirstCursorTakesOneQuery() {
    store.putAll(entities("Eventual", 2));
    try (Store fresh =
        Store.open("dynamodb://" + storage.table() + "?endpoint=" + proxy.hostAndPort(), SCHEMA)) {
      proxy.clearLog();
      assertThat(fresh.page(open("Eventual"), 1).next()).isPresent();
      assertThat(proxy.operations()).containsExactly("GetItem", "Query", "Query");
    }
  }

  @Test
  void anEventualGetCostsHalf() {
    store.putAll(entities("Strong", 10));
    FaultRule strongReads =
        proxy
            .on(request -> request.text().contains("\"ConsistentRead\":true"))
            .always((request, server) -> server.send(request.body()));
    assertCost(
        store -> assertThat(store.eventual().getAll(keys(entities("Strong", 10)))).hasSize(10),
        5,
        0,
        "BatchGetItem");
    assertCost(
        store ->
            List.of(1, 2)
                .forEach(id -> assertThat(store.eventual().get(Key.of("Strong", id))).isPresent()),
        1,
        0,
        "GetItem",
        "GetItem");
    assertThat(strongReads.hits()).isZero();
    store.eventual().transact(tx -> tx.get(strong.key()));
    assertThat(strongReads.hits()).isPositive();
  }

  @Test
  void editingOneOfManyIndexedWordsWritesOnlyItsRows() {
    List<String> words =
        new ArrayList<>(IntStream.range(0, 200).mapToObj(n -> "word" + n).toList());
    store.put(with(strong, "status", words));
    words.set(7, "edited");
    assertCost(
        store -> store.put(with(strong, "status", words)),
        2,
        10,
        "GetItem",
        "BatchWriteItem",
        "PutItem",
        "BatchWriteItem");
    assertThat(stored(Addresses.ROW)).hasSize(200);
    assertThat(store.count(Query.of("Strong").eq("status", "edited").orderBy("rank"))).isOne();
    assertThat(store.count(Query.of("Strong").eq("status", "word7").orderBy("rank"))).isZero();
  }

  @Test
  void aDeleteUnderAVersionIsATransactionOfOneItem() {
    Key key = store.put(entity("Plain", 1));
    Version version = store.getVersioned(key).orElseThrow().version();
    assertCost(store -> store.deleteIfUnchanged(key, version), 0, 2, "TransactWriteItems");
  }

  @Test
  void aStreamOfLargeEntitiesLearnsNotToReadPastItsBoundInBytes() {
    store.putAll(entities("Strong", 60).stream().map(each -> sized(each, 40_000)).toList());
    Range byKey = Range.ofKeys(KindName.of(strong.key()));
    Range byIndex = Range.of(byKey.kind(), STRONG, null, List.of("open"), Range.Bounds.NONE);
    for (Range range : List.of(byKey, byIndex)) {
      Scan scan = range.scan().within(400_000);
      assertThat(backend.scan(scan, call()).rows()).hasSize(10);
      Usage usage = new Usage();
      assertThat(backend.scan(scan, Call.within(Duration.ofMinutes(1), usage)).rows()).hasSize(10);
      assertThat(usage.reads()).as("Ten units for each entity").isLessThan(200);
    }
  }
}
