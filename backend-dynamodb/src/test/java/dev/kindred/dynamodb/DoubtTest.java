package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.Version;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultRule;
import dev.kindred.testing.Hold;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** Writes that fail without saying what became of them, and writes that are delivered twice. */
class DoubtTest extends ProxiedTable {
  private static final List<Fault> FAULTS =
      List.of(
          Fault.error("InternalServerError", "Oops"),
          Fault.errorAfterApplying("InternalServerError", "Oops"),
          Fault.dropRequest(),
          Fault.dropReply());

  private final Entity first = entity("Strong", 1);
  private final Key key = first.key();
  private final Store other = Store.open(storage.open(), SCHEMA);

  @AfterEach
  void closeOther() {
    other.close();
  }

  private void increment(Store through, String property) {
    through.transact(
        tx -> {
          Entity read = tx.get(key).orElseThrow();
          tx.put(with(read, property, (read.has(property) ? read.getLong(property) : 0) + 1));
        });
  }

  private Version version() {
    return store.getVersioned(key).orElseThrow().version();
  }

  private static Fault twice(Runnable between) {
    return (request, server) -> {
      server.send(request.body());
      between.run();
      return server.send(request.body());
    };
  }

  @Test
  void aWriteOverAVersionSurvivesAnyOneFailure() {
    for (Fault fault : FAULTS) {
      store.put(first);
      FaultRule put = proxy.on("PutItem").once(fault);
      increment(store, "rank");
      assertThat(store.list(open("Strong"))).containsExactly(with(first, "rank", 2));
      FaultRule delete = proxy.on("TransactWriteItems").once(fault);
      store.deleteIfUnchanged(key, version());
      assertThat(store.get(key)).isEmpty();
      assertThat(List.of(put.hits(), delete.hits())).containsOnly(1);
    }
  }

  @Test
  void aWriteInDoubtThatARivalOvertookIsRunAgainOnlyIfItWasNotApplied() {
    store.put(first);
    for (boolean applied : List.of(true, false)) {
      proxy
          .on("PutItem")
          .once(
              (request, server) -> {
                if (applied) {
                  server.send(request.body());
                }
                increment(other, "rank");
                return request.error("InternalServerError", "Oops");
              });
      increment(store, "rank");
    }
    assertThat(store.list(open("Strong"))).containsExactly(with(first, "rank", 5));
  }

  @Test
  void aTransactionThatFailedOnTheServerAndThenLostToARivalIsRunAgain() {
    assertThat(putUnlessARivalDid(FAULTS.get(0))).isFalse();
    assertThat(store.get(key)).isEmpty();
  }

  @Test
  void aTransactionThatWasLostOnItsWayStaysInDoubtAsTheRivalMayBeDeleted() {
    assertThatThrownBy(() -> putUnlessARivalDid(Fault.dropRequest()))
        .isInstanceOf(CommitUnknownException.class);
  }

  /** The rival stores its entity while the transaction's first request meets the fault. */
  private boolean putUnlessARivalDid(Fault fault) {
    Entity rival = entity("Strong", 2);
    proxy
        .on("TransactWriteItems")
        .once(
            (request, server) -> {
              other.put(rival);
              return fault.apply(request, server);
            });
    return store.transactAndGet(
        tx -> {
          boolean free = tx.getAll(List.of(key, rival.key())).isEmpty();
          if (free) {
            tx.put(first);
          }
          return free;
        });
  }

  @Test
  void anInsertInDoubtIsNotSentAgainAsItMayHaveBeenDeleted() {
    proxy
        .on("PutItem")
        .once(
            (request, server) -> {
              server.send(request.body());
              other.delete(key);
              return request.error("InternalServerError", "Oops");
            });
    assertThatThrownBy(() -> store.insert(first)).isInstanceOf(CommitUnknownException.class);
    assertThat(store.get(key)).isEmpty();
  }

  @Test
  void anApplicationMayChooseToHaveBlindWritesSentAgain() {
    try (Store resending =
        Store.open(
            Backend.open(storage.url(proxy.hostAndPort())),
            SCHEMA,
            StoreOptions.defaults().resendBlindWrites())) {
      resending.putAll(entities("Plain", 2));
      for (Fault fault : FAULTS) {
        FaultRule put = proxy.on("PutItem").once(fault);
        resending.put(first);
        assertThat(store.list(open("Strong"))).containsExactly(first);
        FaultRule delete = proxy.on("DeleteItem").once(fault);
        resending.delete(key);
        assertThat(store.get(key)).isEmpty();
        FaultRule batch =
            proxy
                .on(request -> request.is("BatchWriteItem") && request.text().contains("Plain"))
                .once(fault);
        resending.putAll(entities("Plain", 25));
        assertThat(List.of(put.hits(), delete.hits(), batch.hits())).containsOnly(1);
      }
      assertThat(store.count(Query.of("Plain"))).isEqualTo(25);
    }
  }

  @Test
  void aDeleteThatLandedIsSeenToHave() {
    for (Fault fault : List.of(FAULTS.get(1), Fault.dropReply())) {
      store.put(first);
      proxy.on("DeleteItem").once(fault);
      store.delete(key);
    }
    store.putAll(entities("Plain", 3));
    FaultRule batch = proxy.on("BatchWriteItem").once(FAULTS.get(1));
    store.deleteAll(keys(entities("Plain", 3)));
    assertThat(batch.hits()).isOne();
  }

  @Test
  void aWriteThatLandedBeforeAServerErrorIsMetered() {
    List<Entity> plain = entities("Plain", 3);
    store.putAll(plain);
    List<Consumer<Store>> writes =
        List.of(
            metered -> metered.put(plain.get(0)),
            metered -> metered.patch(Patch.of(plain.get(0).key()).set("note", "a")),
            metered -> metered.delete(plain.get(0).key()),
            metered -> metered.putAll(plain));
    List<Long> units = new ArrayList<>();
    for (Consumer<Store> write : writes) {
      proxy.on("PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem").once(FAULTS.get(1));
      Usage usage = new Usage();
      write.accept(store.metered(usage));
      units.add(usage.writes());
    }
    assertThat(units).containsExactly(1L, 1L, 1L, 3L);
  }

  @Test
  void aDeleteThatWasAcknowledgedCannotArriveAfterALaterPut() {
    AtomicReference<byte[]> late = new AtomicReference<>();
    proxy
        .on("DeleteItem")
        .once(
            (request, server) -> {
              late.set(request.body());
              throw new IOException("Lost for now");
            });
    store.delete(key);
    store.put(first);
    proxy
        .on("DeleteItem")
        .once(
            (request, server) -> {
              server.send(late.get());
              return server.send(request.body());
            });
    store.delete(Key.of("Strong", 2));
    assertThat(store.get(key)).contains(first);
  }

  @Test
  void everyWriteMayBeDeliveredTwice() {
    proxy
        .on("PutItem", "DeleteItem", "UpdateItem", "BatchWriteItem", "TransactWriteItems")
        .always(twice(() -> {}));
    store.insert(first);
    increment(store, "rank");
    assertThat(store.list(open("Strong"))).containsExactly(with(first, "rank", 2));
    store.putIfUnchanged(sized(first, 500_000), version());
    assertThat(stored(Addresses.CHUNK)).hasSize(2);
    assertThat(store.list(open("Strong"))).containsExactly(sized(first, 500_000));
    store.deleteIfUnchanged(key, version());
    assertThat(stored(Addresses.ROW)).isEmpty();
  }

  @Test
  void aSecondDeliveryDoesNotUndoOrRepeatWhatCameBetween() {
    proxy.on("PutItem").once(twice(() -> increment(other, "rank")));
    store.put(first);
    assertThat(store.list(open("Strong"))).containsExactly(with(first, "rank", 2));
    proxy
        .on("PutItem")
        .once(twice(() -> IntStream.range(0, 3).forEach(n -> increment(other, "views"))));
    increment(store, "rank");
    assertThat(stored(Addresses.ROW)).isNotEmpty();
    assertThat(store.list(open("Strong")))
        .containsExactly(with(with(first, "rank", 3), "views", 3));
  }

  @Test
  void aSilentConnectionIsGivenUpWithAllThatWereIdleBesideIt() throws InterruptedException {
    store.put(first);
    try (Backend own = Backend.open(storage.url(proxy.hostAndPort()))) {
      // The proxy serves each connection on a thread of its own.
      Set<Thread> connections = ConcurrentHashMap.newKeySet();
      CountDownLatch all = new CountDownLatch(Addresses.SHARDS);
      proxy
          .on("Query")
          .times(
              Addresses.SHARDS,
              (request, server) -> {
                connections.add(Thread.currentThread());
                all.countDown();
                all.await();
                return server.send(request.body());
              });
      own.scan(Range.ofKeys(KindName.of(key)).scan(), call());
      FaultRule silent =
          proxy.on(request -> connections.contains(Thread.currentThread())).always(Hold.request());
      Mutation put =
          catalog()
              .put(with(first, "note", "a"))
              .expecting(other.getVersioned(key).orElseThrow().version());
      assertThat(own.commit(List.of(put), catalog(), Call.within(Duration.ofSeconds(10))))
          .isEqualTo(Outcome.applied());
      assertThat(silent.hits()).isOne();
    }
  }

  @Test
  void credentialsThatFailToRenewOrHaveExpiredLeaveNoDoubt() {
    AtomicInteger failures = new AtomicInteger();
    try (DynamoDbClient client =
            TableStorage.client(proxy.endpoint())
                .credentialsProvider(
                    () -> {
                      if (failures.getAndDecrement() > 0) {
                        throw SdkClientException.create("The token service did not answer");
                      }
                      return AwsBasicCredentials.create("emulator", "emulator");
                    })
                .build();
        Store own = Store.open(DynamoDbBackend.of(client, storage.table()), SCHEMA)) {
      failures.set(1);
      assertThatThrownBy(() -> own.get(key)).hasMessageContaining("Found no AWS credentials");
      own.put(entity("Plain", 1));
      failures.set(2);
      proxy.on("PutItem").once(Fault.error("ExpiredTokenException", "Expired"));
      assertThat(own.get(own.put(entity("Plain", 2)))).isPresent();
    }
  }

  @Test
  void closingDuringCallsGivesOnlyTheStoresOwnErrors() throws InterruptedException {
    Backend own = Backend.open(storage.url(proxy.hostAndPort()));
    Store closing = Store.open(own, SCHEMA);
    closing.put(first);
    Hold hold = Hold.request();
    proxy.onAny().always(hold);
    List<CompletableFuture<Void>> calls =
        Stream.<Runnable>of(
                () -> closing.get(key),
                () -> closing.delete(key),
                () -> closing.list(open("Strong")))
            .map(each -> CompletableFuture.runAsync(each, task -> new Thread(task).start()))
            .toList();
    for (int i = 0; i < calls.size(); i++) {
      hold.awaitArrival();
    }
    closing.close();
    calls.forEach(
        each -> assertThatThrownBy(each::join).cause().isInstanceOf(StoreException.class));
    assertThatThrownBy(() -> own.lookup(List.of(key), Consistency.STRONG, call()))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("closed");
  }
}
