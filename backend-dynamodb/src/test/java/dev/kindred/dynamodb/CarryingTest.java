package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.testing.Hold;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a carrying index costs, and that its rows stay true where they cannot carry. */
class CarryingTest extends ProxiedTable {
  private static final Query LIST = open("Ticket").project("title", "rank");

  private static Entity ticket(long id, String title) {
    return sized(with(entity("Ticket", id), "title", title), 700);
  }

  private static List<Entity> tickets(int count, String title) {
    return LongStream.rangeClosed(1, count).mapToObj(id -> ticket(id, title)).toList();
  }

  private List<Object> titles() {
    return store.stream(LIST).map(row -> row.get("title")).toList();
  }

  @Test
  void aListACountAndKeysAreOneRequest() {
    store.putAll(tickets(100, "A title of some length"));
    assertCost(store -> assertThat(store.page(LIST, 20).items()).hasSize(20), 1, 0, "Query");
    assertCost(
        store -> assertThat(store.page(open("Ticket").keysOnly(), 20).items()).hasSize(20),
        1,
        0,
        "Query");
    assertCost(store -> assertThat(store.count(open("Ticket"))).isEqualTo(100), 4, 0, "Query");
    assertCost(
        store -> assertThat(store.sum(open("Ticket"), "rank")).isEqualTo(5050L), 4, 0, "Query");
    assertCost(
        store ->
            assertThat(store.page(open("Ticket").project("body"), 20).items())
                .allMatch(row -> row.has("body")),
        22,
        0,
        "Query",
        "BatchGetItem");
  }

  @Test
  void aWriteIsATransactionOnlyIfARowChanges() {
    store.put(ticket(2, "a"));
    Entity ticket = ticket(1, "a");
    assertCost(store -> store.insert(ticket), 0, 4, "TransactWriteItems");
    assertCost(store -> store.put(with(ticket, "note", "b")), 1, 1, "GetItem", "PutItem");
    assertCost(store -> store.patch(Patch.of(ticket.key()).set("note", "c")), 0, 1, "UpdateItem");
    assertCost(
        store -> store.patch(Patch.of(ticket.key()).set("title", "d")),
        1,
        4,
        "GetItem",
        "TransactWriteItems");
    assertThat(titles()).containsExactly("d", "a");
    assertCost(store -> store.put(with(ticket, "rank", 3)), 1, 6, "GetItem", "TransactWriteItems");
    assertCost(store -> store.delete(ticket.key()), 1, 4, "GetItem", "TransactWriteItems");
    assertThat(stored(Addresses.ROW)).hasSize(1);
  }

  @Test
  void rowsForWhichATransactionHasNoRoomAreBareUntilAScrub() {
    store.putAll(tickets(80, "a"));
    store.transact(
        tx ->
            tickets(80, "b")
                .forEach(
                    ticket ->
                        tx.put(
                            ticket.key().id() % 2 == 0
                                ? ticket
                                : with(ticket, "rank", -ticket.key().id()))));
    assertThat(titles()).hasSize(80).containsOnly("b");
    assertThat(stored(Addresses.ROW)).hasSize(80).anyMatch(row -> !row.has(Item.CARRIED));
    store.admin().scrub(BulkOptions.defaults());
    assertThat(titles()).hasSize(80).containsOnly("b");
    assertThat(stored(Addresses.ROW)).hasSize(80).allMatch(row -> row.has(Item.CARRIED));
  }

  @Test
  void aRowIsBaredBeforeTheCommitThatWouldMakeItUntrue() {
    store.putAll(tickets(80, "a"));
    Hold cleanup = Hold.request();
    proxy.on(request -> request.text().contains("DeleteRequest")).always(cleanup);
    store.transact(tx -> keys(tickets(80, "a")).forEach(tx::delete));
    assertThat(store.count(open("Ticket"))).isZero();
    cleanup.release();
  }

  @Test
  void largeValuesAndLargeEntitiesAreReadFromTheEntity() {
    String longTitle = "t".repeat(9_000);
    for (Entity ticket :
        List.of(
            ticket(1, "a"),
            sized(ticket(1, "a"), 500_000),
            sized(ticket(1, "b"), 500_000),
            ticket(1, "c"),
            ticket(1, "c").toBuilder().setUnindexed("title", longTitle).build(),
            ticket(1, "d"))) {
      store.put(ticket);
      assertThat(titles()).containsExactly(ticket.get("title"));
    }
    assertThat(stored(Addresses.ROW)).singleElement().matches(row -> row.has(Item.CARRIED));
  }

  @Test
  void aBuildFillsTheRowsAndShutsOutTheFirstRelease() {
    store.putAll(entities("Later", 3));
    Catalog released =
        catalog()
            .withEra(Catalog.Era.RELEASED)
            .withTimes(Duration.ofMillis(1), Duration.ofSeconds(2))
            .next();
    new SystemRecords(backend).update(SystemKeys.CATALOG, stored -> released.toEntity(), call());
    try (Store later =
        Store.open(storage.open(), Schema.of(Index.on("Later").equalTo("status").carrying()))) {
      later.applySchema();
    }
    assertThat(catalog().toEntity().getLong("format")).isEqualTo(2);
    assertThat(stored(Addresses.ROW)).hasSize(3).allMatch(row -> row.has(Item.CARRIED));
  }
}
