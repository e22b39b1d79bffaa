package dev.kindred.datastore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What each operation sends. The Firestore emulator is the one that aggregates. */
class RequestsTest {
  private static final Key KEY = Key.of("Row", 1);
  private static final Query ROWS = Query.of("Row");
  private static final Schema SCHEMA =
      Schema.of(
          Index.builtIn("Row", "v"),
          Index.on("Row").asc("v").desc("n"),
          Index.on("Row").equalTo("typed").typed("typed", ValueType.STRING));

  @AutoClose private final Fixture fixture = new Fixture(Emulators.FIRESTORE);
  private final Store store = fixture.open(SCHEMA);

  @Test
  void aPutAndAGetTakeOneRequestEach() {
    assertThat(sent(() -> store.put(row(1, 1)))).containsExactly("Commit");
    assertThat(sent(() -> store.put(Entity.builder(Key.incomplete("Row")).build())))
        .containsExactly("Commit");
    assertThat(sent(() -> store.get(KEY))).containsExactly("Lookup");
  }

  @Test
  void aReadModifyWriteTakesTwo() {
    store.put(row(1, 1));
    assertThat(
            sent(
                () ->
                    store.transact(
                        tx -> tx.put(tx.get(KEY).orElseThrow().toBuilder().set("v", 2).build()))))
        .containsExactly("Lookup", "Commit");
  }

  @Test
  void aKeyThatIsOnlyReadCostsANativeTransactionBegunApartOnThisEmulator() {
    Runnable readOneWriteAnother =
        () -> store.transact(tx -> tx.put(row(2, tx.get(KEY).isPresent())));
    assertThat(sent(readOneWriteAnother))
        .containsExactly("Lookup", "BeginTransaction", "Lookup", "Commit");
    assertThat(store.get(KEY)).isEmpty();
    store.put(row(1, 1));
    assertThat(sent(readOneWriteAnother))
        .containsExactly("Lookup", "BeginTransaction", "Lookup", "Commit");
  }

  @Test
  void aCommitHoldsFiveHundredPutsAndALookupAThousandKeys() {
    List<Entity> rows = rows(2_000, n -> n);
    Usage usage = new Usage();
    assertThat(sent(() -> store.metered(usage).putAll(rows))).containsOnly("Commit").hasSize(4);
    List<Key> keys = LongStream.rangeClosed(1, 2_001).mapToObj(n -> Key.of("Row", n)).toList();
    assertThat(sent(() -> assertThat(store.metered(usage).getAll(keys)).hasSize(2_000)))
        .containsExactly("Lookup", "Lookup", "Lookup");
    assertThat(List.of(usage.requests(), usage.reads(), usage.writes()))
        .containsExactly(7L, 2_001L, 2_000L);
  }

  @Test
  void aPageTakesOneAlsoAmongAFewTies() {
    store.putAll(rows(50, n -> n / 7));
    assertThat(requestsPerPage(ROWS.orderBy("v"), false)).containsExactly(1, 1, 1, 1, 1);
    assertThat(requestsPerPage(ROWS.orderByDesc("v"), true)).containsExactly(1, 1, 1, 1, 1);
    assertThat(requestsPerPage(ROWS, true)).containsExactly(1, 1, 1, 1, 1);
  }

  @Test
  void aPageInALongRunOfTiesTakesAtMostOneMoreForEachSortProperty() {
    store.putAll(rows(100, n -> n <= 45 ? "open" : "paid"));
    assertThat(requestsPerPage(ROWS.orderBy("v"), false)).hasSize(10).containsOnly(1, 2);
    assertThat(requestsPerPage(ROWS.orderBy("v").orderByDesc("n"), false))
        .hasSize(10)
        .isSubsetOf(1, 2, 3);
  }

  @Test
  void aProcessThatHasNotMetTheRunTakesOneMoreOnlyWhereTheRunEnds() {
    store.putAll(rows(60, n -> n <= 45 ? "open" : "paid"));
    assertThat(requestsPerPage(ROWS.orderBy("v"), true)).containsExactly(1, 2, 2, 2, 3, 1);
  }

  @Test
  void aCountIsNativeOnlyWhereNoOtherTypeCanMatch() {
    store.putAll(rows(30, n -> n % 2 == 0));
    store.put(row(31, "a").toBuilder().set("typed", "a").build());
    store.put(row(32, new byte[] {'a'}));
    assertThat(counting(ROWS, 32)).containsExactly("RunAggregationQuery");
    assertThat(counting(ROWS.gt(Query.KEY, KEY), 31)).containsExactly("RunAggregationQuery");
    assertThat(counting(ROWS.eq("v", true), 15)).containsExactly("RunAggregationQuery");
    assertThat(counting(ROWS.eq("typed", "a"), 1)).containsExactly("RunAggregationQuery");
    assertThat(counting(ROWS.eq("v", "a"), 1)).containsExactly("RunQuery");
  }

  private List<String> counting(Query query, long expected) {
    return sent(() -> assertThat(store.count(query)).isEqualTo(expected));
  }

  private List<Integer> requestsPerPage(Query query, boolean eachInANewProcess) {
    List<Integer> requests = new ArrayList<>();
    List<Entity> seen = new ArrayList<>();
    Cursor cursor = null;
    do {
      Store reader = eachInANewProcess ? fixture.open(SCHEMA) : store;
      reader.page(ROWS, 1); // a process reads the secret of its cursors once
      fixture.proxy.clearLog();
      Page<Entity> page = reader.page(query, 10, cursor);
      requests.add(fixture.proxy.count());
      seen.addAll(page.items());
      cursor = page.next().orElse(null);
    } while (cursor != null);
    assertThat(seen).isEqualTo(store.list(query));
    return requests;
  }

  private List<String> sent(Runnable action) {
    fixture.proxy.clearLog();
    action.run();
    return fixture.proxy.operations();
  }

  static List<Entity> rows(int count, LongFunction<Object> value) {
    return LongStream.rangeClosed(1, count).mapToObj(n -> row(n, value.apply(n))).toList();
  }

  static Entity row(long id, Object value) {
    return Entity.builder(Key.of("Row", id)).set("v", value).set("n", id).build();
  }

  record Note(@Id long id, String text) {}

  private static void putTen(Store store) {
    store.transact(
        tx ->
            LongStream.rangeClosed(1, 10)
                .forEach(id -> tx.repository(Note.class).put(new Note(id, "ten"))));
  }

  @Test
  void aRepositorysPutWaitsForNoRead() {
    Repository<Note> notes = store.repository(Note.class);
    store.put(Entity.builder(notes.key(1)).set("unknown", "kept").build());
    Note loaded = notes.findById(1).orElseThrow();

    assertThat(sent(() -> notes.put(loaded))).containsExactly("Commit");
    assertThat(sent(() -> notes.put(new Note(2, "new"))))
        .containsExactlyInAnyOrder("Commit", "Lookup");
    assertThat(sent(() -> notes.patch(Patch.of(notes.key(1)).set(Note::text, "a"))))
        .containsExactly("Commit");
    assertThat(sent(() -> putTen(store))).containsExactly("Lookup", "Commit");
    assertThat(store.get(notes.key(1)).orElseThrow().get("unknown")).isEqualTo("kept");
  }
}
