package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Write;
import dev.kindred.conformance.Faults.Fault;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.TallyRule;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A tally gives the counts, sums and averages that reading the entities would. */
final class TalliesTopic extends Topic {
  private static final String KIND = "Tallied";
  private static final Index BY_STATUS =
      Index.on(KIND).equalTo("status").tallied("cents", "tax.cents");
  private static final Index WHOLE = Index.on("TalliedWhole").tallied();
  private static final Index SORTED =
      Index.on("TalliedSorted").equalTo("status").desc("at").tallied();

  @Override
  Schema schema() {
    return Schema.of(BY_STATUS, WHOLE, SORTED);
  }

  @Override
  Schema freshStorageIndexes() {
    return Schema.of(BY_STATUS);
  }

  private Entity order(long id, @Nullable Object status, @Nullable Object cents) {
    return entity(key(KIND, id), "status", status, "cents", cents);
  }

  private Query having(@Nullable Object status) {
    return query(KIND).eq("status", status);
  }

  /** Asserts that a tally answers the query, and as its entities do. Returns the count. */
  private long assertExact(Store store, Query query) {
    Query read = query.filter(entity -> true);
    assertThat(store.explain(query).description()).contains("tallied(");
    assertThat(store.explain(read).description()).doesNotContain("tallied(");
    assertThat(store.sum(query, "cents")).isEqualTo(store.sum(read, "cents"));
    assertThat(store.average(query, "cents")).isEqualTo(store.average(read, "cents"));
    long count = store.count(query);
    assertThat(count).isEqualTo(store.count(read));
    return count;
  }

  @Rule
  void everyWayToWriteKeepsATallyExact() {
    Store store = store();
    store.putAll(numbered(60, id -> order(id, "open", id)));
    store.put(order(1, "paid", 5));
    store.patch(Patch.of(key(KIND, 2)).add("cents", 1_000));
    store.patch(Patch.of(key(KIND, 3)).setUnindexed("cents", 7));
    store.patch(Patch.of(key(KIND, 4)).remove("status"));
    store.putIfUnchanged(order(5, "open", null), version(key(KIND, 5)));
    store.deleteAll(List.of(key(KIND, 6), key(KIND, 99)));
    store.async().put(entity(incomplete(KIND), "status", null, "cents", -3)).join();
    store.write(List.of(Write.insert(order(7, "paid", 1)), Write.insert(order(61, "paid", 1))));
    other()
        .transact(
            tx -> {
              tx.patch(Patch.of(key(KIND, 8)).set("status", "paid"));
              tx.put(order(9, "paid", 9));
              tx.delete(key(KIND, 10));
            });
    assertThat(assertExact(store, having("open"))).isEqualTo(54);
    assertThat(assertExact(other(), having("paid"))).isEqualTo(4);
    assertThat(assertExact(store, having(null))).isEqualTo(1);
    assertThat(assertExact(store, having("none"))).isZero();
    assertThat(assertExact(store, query(KIND).unionOver("status", List.of("open", "paid", "open"))))
        .isEqualTo(58);
    assertThat(
            store.count(
                query(KIND).unionOver("status", List.of("open", "paid")).filter(entity -> false)))
        .isZero();
    assertThat(assertExact(store, having("open").offset(50).limit(3))).isEqualTo(3);
    assertThat(store.count(having("open").inNamespace(namespace() + "-other"))).isZero();
  }

  @Rule
  void aTallyCountsJustWhatItsIndexHolds() {
    given(
        entity(key("TalliedWhole", 1)),
        entity(key("TalliedWhole", 1).child("TalliedWhole", 2)),
        entity(key("TalliedSorted", 1), "status", "open", "at", List.of(1, 2)),
        entity(key("TalliedSorted", 2), "status", "open", "at", null),
        entity(key("TalliedSorted", 3), "status", "open"),
        order(1, 1, 1),
        order(2, 1.0, 1));
    assertThat(assertExact(store(), query("TalliedWhole"))).isEqualTo(2);
    assertThat(store().count(query("TalliedWhole").gt(Query.KEY, key("TalliedWhole", 1))))
        .isEqualTo(1);
    Query sorted = query("TalliedSorted").eq("status", "open").orderByDesc("at");
    assertThat(assertExact(store(), sorted)).isEqualTo(2);
    assertThat(store().count(sorted.gt("at", 0))).isEqualTo(1);
    assertThat(assertExact(store(), having(1))).isEqualTo(1);
  }

  @Rule
  void aSumMayPassSixtyFourBitsOrReachIntoAnEmbeddedEntity() {
    given(order(1, "big", Long.MAX_VALUE), order(2, "big", Long.MAX_VALUE));
    assertExact(store(), having("big"));
    given(
        order(2, "big", -1),
        entity(key(KIND, 3), "status", "big", "tax", entity(null, "cents", 4)));
    assertThat(store().sum(having("big"), "cents")).isEqualTo(Long.MAX_VALUE - 1);
    assertThat(store().sum(having("big"), "tax.cents")).isEqualTo(4L);
    store().deleteAll(keys(store().list(having("big"))));
    assertThat(assertExact(store(), having("big"))).isZero();
  }

  @Rule
  void aListOrAFractionIsRefused() {
    for (Entity bad :
        List.of(
            order(1, List.of("a", "b"), 1),
            order(1, "open", 1.5),
            order(1, "open", List.of(1)),
            entity(key(KIND, 1), "tax", List.of(entity(null, "cents", 4))))) {
      assertRefused(KIND, InvalidInputException.class, () -> store().put(bad))
          .hasMessageContaining("cannot count");
    }
  }

  @Rule
  void writersThatRaceForTheSameRecordsLoseNothing() {
    inParallel(
        4,
        thread -> {
          Store store = thread % 2 == 0 ? store() : other();
          for (int i = 0; i < 2; i++) {
            long first = 20L * thread + 10L * i;
            store.putAll(numbered(8, id -> order(first + id, "open", id)));
            store.put(order(1, "open", thread));
          }
        });
    assertThat(assertExact(store(), having("open"))).isEqualTo(64);
  }

  @Rule
  void aLostMessageLeavesATallyExact() {
    given(order(1, "open", 1));
    long cents = 1;
    for (Fault fault : List.of(Fault.DROP_REQUEST, Fault.DROP_REPLY)) {
      for (Write write :
          List.of(
              Write.put(order(2, "open", cents *= 10)),
              Write.put(order(1, "open", cents)).ifUnchanged(version(key(KIND, 1))))) {
        AtomicBoolean struck = new AtomicBoolean();
        faulty(writes -> writes && !struck.getAndSet(true) ? fault : Fault.NONE)
            .write(List.of(write));
        assertThat(struck).isTrue();
        assertExact(store(), having("open"));
      }
    }
  }

  @Rule(heavy = true)
  void aTallyBuiltBesideOlderCodeIsExactAndLeavesNothingWhenDropped() {
    Storage storage = freshStorage();
    Schema plain = Schema.of(Index.on(KIND).equalTo("status"));
    Store old = open(storage.open(), plain, SHORT_LEASES);
    old.applySchema();
    old.putAll(numbered(30, id -> order(id, "open", id)));

    Store store = open(storage.open(), Schema.of(BY_STATUS), SHORT_LEASES);
    assertThat(store.admin().diff().missing()).isEqualTo(Schema.of(BY_STATUS.tally()));
    AtomicLong steps = new AtomicLong();
    store
        .admin()
        .applySchema(
            BulkOptions.defaults()
                .onProgress(
                    progress -> {
                      long id = steps.incrementAndGet();
                      old.put(order(1_000 + id, "open", id));
                      old.put(order(id, "paid", id));
                    }));
    assertThat(store.admin().diff().isApplied()).isTrue();
    // Each report adds an open order, and pays one of the first 30. A slow machine makes more
    // reports.
    long open = Math.max(30, steps.get());
    assertThat(assertExact(store, having("open"))).isEqualTo(open);
    assertThat(assertExact(store, having("paid"))).isEqualTo(steps.get());
    assertThat(store.admin().scrub(BulkOptions.defaults()).count("recounted")).isZero();
    assertThat(ownKinds(store)).containsExactly("Tally:" + KIND);

    store.admin().drop(BY_STATUS.tally());
    old.put(order(999, "open", 1.5));
    assertThat(old.count(having("open"))).isEqualTo(open + 1);
    assertThat(old.admin().storedSchema()).isEqualTo(plain);
    assertThat(ownKinds(store)).isEmpty();
  }

  private static List<String> ownKinds(Store store) {
    return store.system().admin().kinds(SystemKeys.NAMESPACE).stream()
        .filter(TallyRule::isKind)
        .toList();
  }
}
