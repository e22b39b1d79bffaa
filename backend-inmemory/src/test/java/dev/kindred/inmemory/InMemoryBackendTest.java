package dev.kindred.inmemory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InMemoryBackendTest {
  private static final Schema SCHEMA = Schema.of(Index.on("Account").asc("balance"));
  private static final Call CALL = Call.within(Duration.ofHours(1));

  @Test
  void aClosedSnapshotCannotBeRead() {
    Call call = Call.within(Duration.ofMinutes(1));
    Backend snapshot = new InMemoryBackend().snapshot(call).orElseThrow();
    assertThat(snapshot.kinds(call)).isEmpty();
    snapshot.close();
    assertThatThrownBy(() -> snapshot.kinds(call)).hasMessageContaining("closed");
  }

  @Test
  void aTransactionCannotCommitAQueryWhoseGuardWasDroppedMeanwhile() {
    Schema guarded = Schema.guarded("Group");
    Key root = Key.of("Group", 1);
    InMemoryBackend backend = new InMemoryBackend();
    try (Store store = Store.open(backend, guarded);
        Store dropping = Store.open(backend, Schema.of())) {
      store.applySchema();
      assertThatThrownBy(
              () ->
                  store.transact(
                      tx -> {
                        long members = tx.count(Query.of("Group").ancestor(root));
                        dropping.admin().drop(guarded);
                        dropping.put(Entity.builder(root.child("Group", 1)).build());
                        tx.put(Entity.builder(root).set("members", members).build());
                      }))
          .isInstanceOf(IndexNotReadyException.class);
      assertThat(store.get(root)).isEmpty();
    }
  }

  @Test
  void twoSchemasCannotGiveOnePropertyTwoTypes() {
    Schema whole = Schema.of(Index.on("Item").asc("price").typed("price", ValueType.LONG));
    Schema real = Schema.of(Index.on("Item").desc("price").typed("price", ValueType.DOUBLE));
    InMemoryBackend backend = new InMemoryBackend();
    try (Store first = Store.open(backend, whole);
        Store second = Store.open(backend, real)) {
      first.applySchema();
      assertThatThrownBy(second::applySchema)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll("price", "LONG", "DOUBLE");
      assertThat(first.admin().storedSchema()).isEqualTo(whole);
    }
  }

  @Test
  void theModuleTakesAClockASeedAndTheRunTwiceSwitch() {
    Schema schema = SCHEMA;
    // doc:start memory-module
    InMemoryModule module =
        new InMemoryModule(schema)
            .clock(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC))
            .seed(42)
            .runTransactionsTwice();
    Store store = Guice.createInjector(module).getInstance(Store.class);
    store.applySchema();
    // doc:end
    try (store;
        Store sameSeed = Store.open("mem:?seed=42", schema);
        Store otherSeed = Store.open("mem:?seed=43", schema)) {
      assertThat(ids(store)).isEqualTo(ids(sameSeed)).doesNotContainAnyElementsOf(ids(otherSeed));
      assertThat(store.clock().instant()).isEqualTo(Instant.EPOCH);
      AtomicInteger runs = new AtomicInteger();
      store.transact(tx -> tx.put(account(runs.incrementAndGet(), 0)));
      assertThat(runs).hasValue(2);
      assertThat(store.list(Query.of("Account"))).containsExactly(account(2, 0));
    }
  }

  @Test
  void storesShareABackendThatOutlivesThem() {
    InMemoryBackend backend = new InMemoryBackend();
    try (Store first = Store.open(backend, SCHEMA)) {
      first.applySchema();
      first.put(account(1, 5));
    }
    try (Store second = Store.open(backend, SCHEMA);
        Store unrelated = Store.open("mem:", SCHEMA)) {
      assertThat(second.list(Query.of("Account").orderBy("balance")))
          .containsExactly(account(1, 5));
      assertThat(unrelated.get(Key.of("Account", 1))).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mem:name", "mem:?seed=x", "mem:?sede=1"})
  void aMalformedUrlIsRefused(String url) {
    assertThatThrownBy(() -> Store.open(url, SCHEMA))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Malformed mem store URL");
  }

  @Test
  void readersNeverSeeHalfACommit() {
    List<Entity> accounts = IntStream.rangeClosed(1, 50).mapToObj(id -> account(id, 100)).toList();
    List<Key> keys = accounts.stream().map(Entity::key).toList();
    try (Store store = Store.open("mem:", SCHEMA)) {
      store.applySchema();
      store.putAll(accounts);
      CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> transfer(store, keys));
      do {
        assertTotal(store.getAll(keys).values());
        assertTotal(store.page(Query.of("Account"), 60).items());
        assertTotal(store.page(Query.of("Account").orderBy("balance"), 60).items());
      } while (!writer.isDone());
      writer.join();
    }
  }

  @Test
  void aKindSplitsIntoSimilarParts() {
    InMemoryBackend backend = new InMemoryBackend();
    try (Store store = Store.open(backend, Schema.of())) {
      store.applySchema();
      store.putAll(IntStream.rangeClosed(1, 8_000).mapToObj(id -> account(id, 0)).toList());
    }
    List<Key> cuts = backend.split(new KindName("", "Account"), 4, CALL);
    assertThat(cuts).extracting(key -> Math.round(key.id() / 1_000.0)).containsExactly(2L, 4L, 6L);
    assertThat(backend.split(new KindName("", "Other"), 4, CALL)).isEmpty();
  }

  /** Moves money, and now and then a whole balance, deleting the account that it empties. */
  private static void transfer(Store store, List<Key> keys) {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      int first = random.nextInt(keys.size());
      Key from = keys.get(first);
      Key to = keys.get((first + 1 + random.nextInt(keys.size() - 1)) % keys.size());
      boolean all = random.nextInt(4) == 0;
      store.transact(
          tx -> {
            long source = tx.get(from).map(account -> account.getLong("balance")).orElse(0L);
            long target = tx.get(to).map(account -> account.getLong("balance")).orElse(0L);
            tx.put(account(to.id(), target + (all ? source : 1)));
            if (all) {
              tx.delete(from);
            } else {
              tx.put(account(from.id(), source - 1));
            }
          });
    }
  }

  private static void assertTotal(Collection<Entity> accounts) {
    assertThat(accounts.stream().mapToLong(account -> account.getLong("balance")).sum())
        .isEqualTo(5_000);
  }

  private static List<Key> ids(Store store) {
    return Stream.generate(() -> store.allocateId(Key.incomplete("Account"))).limit(5).toList();
  }

  private static Entity account(long id, long balance) {
    return Entity.builder(Key.of("Account", id)).set("balance", balance).build();
  }
}
