package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.TransactionOptions;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** From its instant, an entity of an expiring kind is absent to every read and write. */
final class ExpiryTopic extends Topic {
  private static final String KIND = "Expiring";
  private static final String UNIQUE = "ExpiringUnique";
  private static final Schema LATE = Schema.expiring(KIND, "until");

  /** Far ahead, so that to the stores on the system's clock nothing here has expired. */
  private static final Instant END = Instant.parse("2200-01-01T00:00:00.000123Z");

  private volatile Instant now = END.minus(1, ChronoUnit.MICROS);

  private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);

  @Override
  Schema schema() {
    return Schema.of(
        LATE,
        Index.on(KIND).equalTo("user"),
        Index.on(KIND).asc("n"),
        Schema.expiring(UNIQUE, "until"),
        Index.on(UNIQUE).equalTo("name").unique(),
        Schema.guarded(UNIQUE));
  }

  private Store timed() {
    return withOptions(options -> options.clock(clock));
  }

  private Entity ending(long id) {
    return entity(key(KIND, id), "user", "ann", "n", id, "until", END);
  }

  private Entity lasting(long id) {
    return entity(key(KIND, id), "user", "ann", "n", id);
  }

  @Rule
  void getsFindAnEntityUntilTheMicrosecondBeforeItsEnd() {
    Store store = timed();
    Key key = key(KIND, 1);
    given(ending(1), lasting(2), entity(key(KIND, 3), "until", null));
    assertThat(store.get(key)).contains(ending(1));

    now = END;
    assertThat(store.get(key)).isEmpty();
    assertThat(store.getVersioned(key)).isEmpty();
    assertThat(store.async().get(key).join()).isEmpty();
    assertThat(store.eventual().get(key)).isEmpty();
    assertThat(store.<Optional<Entity>>transactAndGet(tx -> tx.get(key))).isEmpty();
    assertThat(store.getAll(List.of(key, key(KIND, 2), key(KIND, 3))))
        .containsOnlyKeys(key(KIND, 2), key(KIND, 3));
  }

  @Rule
  void noFormOfQueryShowsAnExpiredEntity() {
    Store store = timed();
    store.putAll(numbered(120, id -> id % 40 == 0 ? lasting(id) : ending(id)));
    assertThat(store.count(query(KIND))).isEqualTo(120);

    now = END;
    for (Query query :
        List.of(query(KIND), query(KIND).eq("user", "ann"), query(KIND).orderBy("n"))) {
      assertThat(ids(store.list(query))).containsExactly(40L, 80L, 120L);
      assertThat(ids(store.list(query.keysOnly()))).containsExactly(40L, 80L, 120L);
      assertThat(ids(store.list(query.project("n")))).containsExactly(40L, 80L, 120L);
      assertThat(ids(store.list(query.offset(1).limit(1)))).containsExactly(80L);
      assertThat(store.list(query.offset(100))).isEmpty();
      assertThat(store.count(query)).isEqualTo(3);
      assertThat(store.sum(query, "n")).isEqualTo(240L);
      assertThat(store.average(query, "n")).hasValue(80);
      Page<Entity> first = store.page(query, 2);
      assertThat(ids(first.items())).containsExactly(40L, 80L);
      assertThat(ids(store.page(query, 2, first.next().orElseThrow()).items()))
          .containsExactly(120L);
    }
    assertThat(store.list(query(KIND).orderBy("n").project("n").distinct())).hasSize(3);
  }

  @Rule
  void anExpiredKeyIsFreeForEveryKindOfInsert() {
    Store store = timed();
    store.putAll(numbered(6, this::ending));
    assertThatThrownBy(() -> store.insert(lasting(1))).isInstanceOf(AlreadyExistsException.class);

    now = END;
    store.insert(lasting(1));
    store.putIfUnchanged(lasting(2), Version.ABSENT);
    store.transact(
        tx -> {
          assertThat(tx.attempt()).isEqualTo(1);
          assertThat(tx.get(key(KIND, 6))).isEmpty();
          tx.insert(lasting(3));
        });
    assertThat(store.write(List.of(Write.insert(lasting(1)), Write.insert(lasting(4)))))
        .extracting(WriteResult::applied)
        .containsExactly(false, true);
    assertThat(ids(store.list(query(KIND).eq("user", "ann")))).containsExactly(1L, 2L, 3L, 4L);
  }

  @Rule
  void ofSeveralInsertsOverAnExpiredEntityOneWins() {
    Store store = timed();
    store.put(ending(1));
    now = END;
    AtomicInteger won = new AtomicInteger();
    inParallel(
        4,
        thread ->
            won.addAndGet(store.write(List.of(Write.insert(lasting(1)))).get(0).applied() ? 1 : 0));
    assertThat(won).hasValue(1);
  }

  @Rule
  void noPatchOrConditionalWriteRevivesAnExpiredEntity() {
    Store store = timed();
    Key key = key(KIND, 1);
    store.put(ending(1));
    Version version = version(key);

    now = END;
    assertThat(store.patch(Patch.of(key).setUnindexed("until", END.plusSeconds(60)))).isFalse();
    assertThat(store.patch(Patch.of(key).remove("until"))).isFalse();
    assertThat(store.patch(Patch.of(key).add("visits", 1))).isFalse();
    assertRefused(KIND, ConflictException.class, () -> store.putIfUnchanged(lasting(1), version));
    assertRefused(KIND, ConflictException.class, () -> store.deleteIfUnchanged(key, version));
    assertThat(store.write(List.of(Write.put(lasting(1)).ifUnchanged(version))).get(0).error())
        .isInstanceOf(ConflictException.class);
    assertThat(store.get(key)).isEmpty();
  }

  @Rule
  void aTransactionRunsAgainIfWhatItReadExpiresBeforeItsCommit() {
    Store store = timed();
    store.put(ending(1));
    store.transact(
        tx -> {
          Optional<Entity> read = tx.get(key(KIND, 1));
          now = END;
          read.ifPresent(live -> tx.put(lasting(1)));
          tx.put(lasting(1 + tx.attempt()));
        });
    assertThat(ids(store.list(query(KIND)))).containsExactly(3L);
  }

  @Rule
  void aLiveEntityCanBeRenewedAndAPutOfAnExpiredOneDeletes() {
    Store store = timed();
    store.putAll(List.of(ending(1), lasting(2)));
    assertThat(store.patch(Patch.of(key(KIND, 1)).set("until", END.plusSeconds(1)))).isTrue();
    now = END;
    store.transact(
        tx -> {
          tx.put(ending(2));
          assertThat(tx.get(key(KIND, 2))).isEmpty();
        });
    assertThat(ids(query(KIND))).containsExactly(1L);
    assertThat(store.get(key(KIND, 1))).isPresent();
  }

  @Rule
  void anEndThatIsNoInstantIsRefused() {
    for (Object end : List.of(1_900_000_000L, "tomorrow", List.of(END, END.plusSeconds(1)))) {
      assertRefused(
              KIND,
              InvalidInputException.class,
              () -> store().put(entity(key(KIND, 1), "until", end)))
          .hasMessageContaining("Store an Instant");
    }
  }

  @Rule
  void anExpiredEntityGivesUpItsUniqueValuesForGood() {
    Store store = timed();
    Key child = key(UNIQUE, 9).child(UNIQUE, 3);
    store.putAll(
        List.of(
            entity(key(UNIQUE, 1), "name", "a", "until", END),
            entity(child, "name", "b", "until", END)));
    Entity rival = entity(key(UNIQUE, 2), "name", "a");
    assertThatThrownBy(() -> store.put(rival)).isInstanceOf(DuplicateValueException.class);

    now = END;
    store.put(rival);
    assertThat(
            store.<List<Entity>>transactAndGet(
                tx -> tx.list(query(UNIQUE).ancestor(key(UNIQUE, 9)))))
        .isEmpty();
    store.insert(entity(child, "name", "b"));
    assertThatThrownBy(() -> store.put(entity(key(UNIQUE, 4), "name", "b")))
        .isInstanceOf(DuplicateValueException.class);
    assertThat(ids(query(UNIQUE).eq("name", "a")))
        .as("by a clock that is behind")
        .containsExactly(2L);
  }

  @Rule
  void whatHasExpiredIsDeletedInTheBackground() {
    Store store =
        withOptions(options -> options.clock(clock).reclaimInterval(Duration.ofMillis(20)));
    store.putAll(List.of(ending(1), lasting(2), entity(key(KIND, 3), "until", END.plusSeconds(1))));
    now = END;
    awaitIds(query(KIND), 2L, 3L);
    now = END.plusSeconds(1);
    awaitIds(query(KIND), 2L);
  }

  @Rule
  void aReceiptWithALifetimeHoldsUntilThatEnds() {
    Store store = timed().inNamespace(namespace());
    TransactionOptions once =
        TransactionOptions.defaults().receiptLifetime(Duration.ofHours(1)).idempotencyKey("pay");
    now = END;
    assertThat(store.<Long>transactAndGet(once, tx -> 1L)).isEqualTo(1);
    now = END.plusSeconds(3_599);
    assertThat(store.<Long>transactAndGet(once, tx -> 2L)).isEqualTo(1);
    now = END.plusSeconds(3_600);
    assertThat(store.<Long>transactAndGet(once, tx -> 3L)).isEqualTo(3);
    assertThat(store.<Long>transactAndGet(once, tx -> 4L)).isEqualTo(3);
  }

  @Rule(heavy = true)
  void anExpiryAddedToALiveStoreBindsOlderCodeAndItsDropRevivesNothing() {
    Storage storage = freshStorage();
    StoreOptions options = SHORT_LEASES.clock(clock);
    Store old = open(storage.open(), Schema.of(), options);
    old.applySchema();
    Entity later = entity(key(KIND, 3), "until", END.plusSeconds(1));
    old.putAll(List.of(ending(1), ending(2), later));
    now = END;
    assertThat(old.get(key(KIND, 1))).isPresent();

    Store store = open(storage.open(), LATE, options);
    assertThat(store.get(key(KIND, 1))).isEmpty();
    assertThatThrownBy(() -> store.put(lasting(4))).isInstanceOf(IndexNotReadyException.class);
    store.applySchema();
    assertThat(old.get(key(KIND, 1))).isEmpty();
    assertThat(old.count(query(KIND))).isEqualTo(1);
    assertThat(old.admin().storedSchema()).isEqualTo(LATE);

    store.admin().drop(LATE);
    now = END.plusSeconds(1);
    assertThat(old.list(query(KIND))).containsExactly(later);
    assertThat(old.admin().storedSchema()).isEqualTo(Schema.of());
  }
}
