package dev.kindred.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.AlreadyExistsException;
import dev.kindred.CompositeName;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.TransactionOptions;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The examples of the pages on entities, queries and transactions. */
class GuideTest {
  // doc:start guide-schema
  static final Schema SCHEMA =
      Schema.of(
          Index.on("Order").equalTo("status").desc("total").reversible(),
          Index.on("Order").equalTo("tags"),
          Index.builtIn("Customer", "name"),
          Schema.guarded("Booking"));
  // doc:end

  private final Store store = Store.open("mem:", SCHEMA);

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void entities() {
    // doc:start guide-entities
    Key key = Key.of("Customer", "ann").child("Order", 7);
    store.put(
        Entity.builder(key)
            .set("total", 1250)
            .set("tags", List.of("gift", "rush"))
            .setUnindexed("note", "x".repeat(5_000))
            .build());
    Key generated = store.put(Entity.builder(Key.incomplete("Order")).build());

    Versioned<Entity> read = store.getVersioned(key).orElseThrow();
    store.putIfUnchanged(read.value().toBuilder().set("total", 1300).build(), read.version());
    // doc:end
    assertThat(store.get(key).orElseThrow().getLong("total")).isEqualTo(1300);
    assertThat(store.get(generated)).isPresent();
  }

  @Test
  void compositeNames() {
    // doc:start guide-composite
    Key night = Key.of("Night", CompositeName.of("seaview", LocalDate.of(2027, 3, 1)));
    store.put(Entity.builder(night).set("free", 4).build());
    List<Entity> nights =
        store.list(Query.of("Night").keyPrefix(Key.of("Night", CompositeName.of("seaview"))));
    LocalDate date = nights.get(0).key().compositeName().part(1, LocalDate.class);
    // doc:end
    assertThat(date).isEqualTo(LocalDate.of(2027, 3, 1));
  }

  @Test
  void pages() {
    store.putAll(
        IntStream.rangeClosed(1, 50)
            .mapToObj(
                i ->
                    Entity.builder(Key.of("Order", i))
                        .set("status", i % 2 == 0 ? "open" : "held")
                        .set("total", i)
                        .build())
            .toList());
    // doc:start guide-paging
    Query open = Query.of("Order").eq("status", "open").orderByDesc("total");
    Page<Entity> first = store.page(open, 20);
    String token = first.next().orElseThrow().toString(); // URL-safe
    Page<Entity> second = store.page(open, 20, Cursor.parse(token));
    Page<Entity> back = store.page(open, 20, second.previous().orElseThrow());
    // doc:end
    assertThat(second.items()).hasSize(5);
    assertThat(back.items()).isEqualTo(first.items());

    // doc:start guide-union
    Query orders = Query.of("Order").orderByDesc("total");
    List<Entity> largest = store.list(orders.unionOver("status", List.of("open", "held")).limit(3));
    // doc:end
    assertThat(largest).extracting(order -> order.getLong("total")).containsExactly(50L, 49L, 48L);
  }

  @Test
  void listScreens() {
    // doc:start guide-list-indexes
    Schema schema =
        Index.on("Ticket")
            .equalTo("state", "assignee", "labels")
            .desc("opened")
            .asc("priority")
            .anyCombination();
    // doc:end
    try (Store store = Store.open("mem:", schema)) {
      for (int n = 1; n <= 3; n++) {
        store.put(
            Entity.builder(Key.of("Ticket", n))
                .set("state", "open")
                .set("labels", List.of("bug"))
                .set("opened", n)
                .build());
      }
      // doc:start guide-list-query
      Query newest =
          Query.of("Ticket").eq("state", "open").eq("labels", "bug").orderByDesc("opened");
      Page<Entity> oldest = store.page(newest.reversed(), 20);
      // doc:end
      assertThat(oldest.items())
          .extracting(ticket -> ticket.key().id())
          .containsExactly(1L, 2L, 3L);
      assertThat(schema.indexes()).hasSize(8);
    }
  }

  @Test
  void aGuardedGroupCanBeQueriedInATransaction() {
    Key hotel = Key.of("Hotel", "seaview");

    for (int guest = 0; guest < 5; guest++) {
      // doc:start guide-guarded
      store.transact(
          tx -> {
            if (tx.count(Query.of("Booking").ancestor(hotel)) < 4) {
              tx.put(Entity.builder(hotel.incompleteChild("Booking")).build());
            }
          });
      // doc:end
    }

    assertThat(store.count(Query.of("Booking"))).isEqualTo(4);
  }

  @Test
  void whichQueriesTheIndexesServe() {
    // doc:start guide-served
    Query open = Query.of("Order").eq("status", "open");
    store.list(open.orderByDesc("total"));
    store.list(open.gt("total", 100).orderByDesc("total"));
    store.list(open.eq("total", 100));
    store.list(Query.of("Order").eq("tags", "gift").eq("tags", "rush")); // merges two ranges
    Query refused = Query.of("Order").orderByDesc("total"); // it does not fix the status
    // doc:end

    assertThatThrownBy(() -> store.list(refused)).isInstanceOf(MissingIndexException.class);
  }

  @Test
  void aBatchSaysWhatBecameOfEachKey() {
    Entity taken = Entity.builder(Key.of("Order", 1)).build();
    Entity fresh = Entity.builder(Key.of("Order", 2)).build();
    store.put(taken);

    // doc:start guide-batch
    List<WriteResult> results = store.write(List.of(Write.insert(taken), Write.put(fresh)));
    StoreException first = results.get(0).error(); // AlreadyExistsException
    boolean second = results.get(1).applied(); // true
    // doc:end

    assertThat(first).isInstanceOf(AlreadyExistsException.class);
    assertThat(second).isTrue();
  }

  @Test
  void aRepeatedTransferHappensOnce() {
    Key from = store.put(Entity.builder(Key.of("Account", "ann")).set("cents", 800).build());
    Key to = store.put(Entity.builder(Key.of("Account", "bob")).set("cents", 0).build());
    String requestId = "request-1";

    for (int call = 0; call < 2; call++) {
      // doc:start guide-transfer
      store.transact(
          TransactionOptions.defaults().idempotencyKey(requestId), // optional
          tx -> {
            if (tx.get(from).orElseThrow().getLong("cents") < 300) {
              throw new IllegalStateException("Too little money"); // writes nothing
            }
            tx.patch(Patch.of(from).add("cents", -300));
            tx.patch(Patch.of(to).add("cents", 300));
          });
      // doc:end
    }

    assertThat(store.list(Query.of("Account")))
        .extracting(account -> account.getLong("cents"))
        .containsExactly(500L, 300L);
  }
}
