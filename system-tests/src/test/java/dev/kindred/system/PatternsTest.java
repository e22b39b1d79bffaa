package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.patterns.KeywordSearch;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.ShardedCounter;
import dev.kindred.patterns.Task;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.patterns.UniqueLookup;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import dev.kindred.testing.FaultProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tasks, counters, unique values and search, together, on each backend and across a cutover. */
class PatternsTest {
  private static final Index EMAIL = Index.on("User").equalTo("email").unique();
  private static final KeywordSearch SEARCH = KeywordSearch.on("User", "words");
  private static final Schema SCHEMA = Schema.of(TaskQueue.SCHEMA, EMAIL, SEARCH.index());

  @ParameterizedTest
  @EnumSource
  void workOn(Backends backend, @TempDir Path folder) {
    try (Store store = Store.open(backend.emptyUrl(folder), SCHEMA)) {
      store.applySchema();
      signUp(store, 1, 6);
      check(store, 6);
    }
  }

  @ParameterizedTest
  @CsvSource({"DATASTORE, 2", "DYNAMODB, 4", "SPANNER, 3"})
  void aLeaseAndTwentyCountersTakeFewRoundTrips(Backends backend, int leaseTrips) {
    backend.behindProxy(
        TaskQueue.SCHEMA,
        (store, proxy) -> {
          TaskQueue queue = TaskQueue.of(store, "mail");
          queue.enqueueAll(Collections.nCopies(4, NewTask.empty()));
          queue.lease(1, Duration.ofHours(1));
          ShardedCounter.of(store, "c0").add(1);
          proxy.delay(Duration.ofMillis(250)).clearLog();
          AtomicInteger trips = awaitedTrips(proxy);
          assertThat(queue.lease(8, Duration.ofHours(1))).hasSize(3);
          assertThat(trips.get()).as("%s", proxy.operations()).isBetween(1, leaseTrips);
          proxy.clearFaults();
          proxy.clearLog();
          assertThat(
                  ShardedCounter.getAll(
                      store, IntStream.range(0, 20).mapToObj(i -> "c" + i).toList()))
              .containsEntry("c0", 1L);
          assertThat(proxy.roundTrips()).as("%s", proxy.operations()).isLessThanOrEqualTo(2);
        });
  }

  /**
   * Follows the round trips that the caller waits for. DynamoDB deletes replaced index rows in the
   * background, and that request may arrive before or after the call has returned.
   */
  private static AtomicInteger awaitedTrips(FaultProxy proxy) {
    AtomicInteger trips = new AtomicInteger();
    proxy
        .on(
            request -> {
              if (!(request.is("BatchWriteItem") && request.text().contains("DeleteRequest"))) {
                trips.accumulateAndGet(proxy.roundTrips(), Math::max);
              }
              return true;
            })
        .always((request, server) -> server.send(request.body()));
    return trips;
  }

  @Test
  void workAcrossACutover() {
    Backend source = new InMemoryBackend();
    Backend target = new InMemoryBackend();
    StoreOptions options =
        StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofSeconds(2));
    try (Store store = Store.open(new MigratingBackend(source, target), SCHEMA, options);
        Migration migration = Migration.open(source, target)) {
      store.applySchema();
      signUp(store, 1, 2);
      migration.start(KindGroup.all());
      signUp(store, 3, 4);
      Task held = TaskQueue.of(store, "welcome").lease(1, Duration.ofHours(1)).get(0);
      migration.backfill("all");
      assertThat(migration.verify("all").isClean()).isTrue();
      migration.cutover("all");
      signUp(store, 5, 6);
      store.transact(
          tx -> {
            TaskQueue.of(store, "welcome").acknowledge(tx, List.of(held));
            ShardedCounter.of(store, "welcomed").add(tx, 1);
          });
      migration.finish("all");
    }
    try (Store alone = Store.open(target, SCHEMA)) {
      check(alone, 6);
    }
  }

  private static void signUp(Store store, int first, int last) {
    for (int id = first; id <= last; id++) {
      Entity user = user(id, "user" + id);
      store.transact(
          tx -> {
            tx.insert(user);
            TaskQueue.of(store, "welcome").enqueue(tx, NewTask.empty());
          });
    }
  }

  private static Entity user(int id, String email) {
    return SEARCH.withTokens(
        Entity.builder(Key.of("User", id))
            .set("email", email)
            .set("about", id % 2 == 0 ? "東京 walker" : "Walks")
            .build(),
        "about");
  }

  private static void check(Store store, int users) {
    TaskQueue queue = TaskQueue.of(store, "welcome");
    ShardedCounter welcomed = ShardedCounter.of(store, "welcomed");
    assertThatThrownBy(
            () ->
                store.transact(
                    tx -> {
                      queue.enqueue(tx, NewTask.empty());
                      tx.put(user(99, "user1"));
                    }))
        .isInstanceOf(DuplicateValueException.class);
    TaskWorker worker =
        TaskWorker.on(queue).threads(2).startTransactional((tx, task) -> welcomed.add(tx, 1));
    try (worker) {
      for (Backoff backoff = new Backoff(Call.within(Duration.ofMinutes(2))); queue.size() > 0; ) {
        assertThat(backoff.pause()).as("the queue empties in time").isTrue();
      }
    }
    assertThat(welcomed.get()).isEqualTo(users);
    assertThat(
            store.<Optional<Entity>>transactAndGet(
                tx -> UniqueLookup.of(store, EMAIL).findIn(tx, "user2")))
        .contains(user(2, "user2"));
    assertThat(store.count(SEARCH.allTerms("東京 Walker"))).isEqualTo(users / 2);
    Page<Entity> first = store.page(SEARCH.prefix("walk"), users - 1);
    assertThat(store.page(SEARCH.prefix("walk"), users, first.next().orElseThrow()).items())
        .hasSize(1);
  }
}
