package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Telemetry;
import dev.kindred.patterns.FeedLeases.Lease;
import dev.kindred.spi.support.FeedRecords;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class ChangeFeedTest extends OnMemory {
  private static final Duration SOON = Duration.ofMillis(5);
  private static final Key ITEM = Key.of("Item", 1);
  private static final FeedRecords ITEMS = new FeedRecords("sync", "Item");

  private final ChangeFeed feed = ChangeFeed.of(store, "sync");
  private final FeedLeases leases = new FeedLeases(store, "sync");
  private final Map<Key, Entity> index = new ConcurrentHashMap<>();

  ChangeFeedTest() {
    super(Schema.feed("sync", "Item", "Order"));
  }

  private static Entity item(long id, long count) {
    return Entity.builder(Key.of("Item", id)).set("count", count).build();
  }

  private void index(Key key, Optional<Entity> entity) {
    index.compute(key, (unused, before) -> entity.orElse(null));
  }

  private void awaitDelivery() {
    await(() -> feed.status().backlog() == 0);
  }

  private Optional<Lease> take() {
    return leases.take(store.system().get(ITEMS.noticeOf(ITEM)).orElseThrow(), MINUTE);
  }

  @Test
  void deliversTheCurrentStateOfEachChangedKeyOfEveryKindAndTenant() {
    store.put(item(1, 1));
    store.put(item(1, 2));
    Key order = store.inNamespace("acme").put(Entity.builder(Key.of("Order", 1)).build());
    store.put(Entity.builder(Key.of("Other", 1)).build());
    // doc:start feed-start
    Schema schema = Schema.feed("sync", "Item", "Order"); // part of the store's schema
    TaskWorker worker =
        ChangeFeed.of(store, "sync").start(change -> index(change.key(), change.entity()));
    // doc:end
    try (worker) {
      awaitDelivery();
      assertThat(index).containsOnlyKeys(ITEM, order).containsValue(item(1, 2));
      store.delete(order);
      await(() -> index.size() == 1);
    }
    assertThat(store.admin().storedSchema()).isEqualTo(schema);
  }

  @Test
  void underWritersAndSeveralWorkersAKeyHasOneHandlerAndNeverGoesBack() {
    Set<Key> busy = ConcurrentHashMap.newKeySet();
    Map<Key, Change> last = new ConcurrentHashMap<>();
    Queue<String> faults = new ConcurrentLinkedQueue<>();
    ToLongFunction<Change> count = change -> change.entity().orElseThrow().getLong("count");
    ChangeFeed.Handler handler =
        change -> {
          if (!busy.add(change.key())) {
            faults.add("two handlers for " + change);
          }
          LockSupport.parkNanos(300_000);
          Change before = last.put(change.key(), change);
          if (before != null
              && (before.number() >= change.number()
                  || count.applyAsLong(before) > count.applyAsLong(change))) {
            faults.add(change + " after " + before);
          }
          busy.remove(change.key());
        };
    try (TaskWorker one = feed.idlePoll(SOON).start(handler);
        TaskWorker two = ChangeFeed.of(remote, "sync").idlePoll(SOON).start(handler)) {
      LongStream.rangeClosed(1, 4)
          .parallel()
          .forEach(
              id -> {
                for (int i = 1; i <= 500; i++) {
                  (i % 2 == 0 ? store : remote).put(item(id, i));
                  LockSupport.parkNanos(100_000);
                }
              });
      awaitDelivery();
    }
    assertThat(faults).isEmpty();
    assertThat(last.values().stream().mapToLong(count)).containsExactly(500L, 500L, 500L, 500L);
  }

  @Test
  void aChangeDuringADeliveryWaitsForItAndIsThenDueAtOnce() {
    store.put(item(1, 1));
    Lease first = take().orElseThrow();
    store.put(item(1, 2));
    assertThat(take()).isEmpty();
    leases.delivered(first);
    leases.delivered(take().orElseThrow());
    assertThat(feed.status().backlog()).isZero();
  }

  @Test
  void aRenewedLeaseHoldsAndALostOneHasTheKeyDeliveredAgainUnderAHigherNumber() {
    store.put(item(1, 1));
    Lease stalled = take().orElseThrow();
    assertThat(leases.renew(stalled, MINUTE.multipliedBy(2))).isTrue();
    pass(MINUTE);
    assertThat(take()).isEmpty();
    pass(MINUTE);
    Lease second = take().orElseThrow();
    assertThat(leases.renew(stalled, MINUTE)).isFalse();
    leases.delivered(second);
    assertThat(feed.status().backlog()).isZero();
    pass(Duration.ofDays(-1));
    leases.delivered(stalled);
    assertThat(List.of(stalled.number(), second.number(), take().orElseThrow().number()))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void aKeyThatChangesBeforeEveryCommitIsStillLeasedAndKeepsItsNotice() {
    store.put(item(1, 1));
    watched.before =
        request -> {
          if (request.equals("commit")) {
            store.put(item(1, 2));
          }
        };
    FeedLeases slow = new FeedLeases(remote, "sync");
    slow.delivered(
        slow.take(store.system().get(ITEMS.noticeOf(ITEM)).orElseThrow(), MINUTE).orElseThrow());
    assertThat(take()).isPresent();
  }

  @Test
  void aFailingKeyIsRetriedWithoutEndAndShowsInTheStatus() {
    store.putAll(List.of(item(1, 1), item(2, 1)));
    AtomicInteger failures = new AtomicInteger();
    try (TaskWorker worker =
        feed.idlePoll(SOON)
            .start(
                change -> {
                  if (change.key().equals(ITEM) && failures.incrementAndGet() <= 1) {
                    throw new IOException("down");
                  }
                })) {
      await(() -> feed.status().equals(new FeedStatus("sync", 1, 1, Duration.ZERO)));
      pass(MINUTE);
      awaitDelivery();
    }
    store.put(item(1, 2));
    for (int i = 0; i < 30; i++) {
      leases.failed(take().orElseThrow());
      pass(MINUTE.multipliedBy(5));
    }
    assertThat(feed.status()).isEqualTo(new FeedStatus("sync", 1, 1, MINUTE.multipliedBy(150)));
  }

  @Test
  void resendsWhatWasStoredBeforeTheFeed() {
    store.admin().drop(Schema.feed("sync", "Item"));
    store.putAll(LongStream.rangeClosed(1, 501).mapToObj(id -> item(id, 1)).toList());
    assertThatThrownBy(() -> feed.resend(Query.of("Item"))).hasMessageContaining("does not cover");
    store.applySchema();
    assertThat(feed.status().backlog()).isZero();
    assertThat(feed.resend(Query.of("Item"))).isEqualTo(501);
    try (TaskWorker worker = feed.start(change -> index(change.key(), change.entity()))) {
      await(() -> index.size() == 501);
    }
  }

  @Test
  void aWorkerReportsBacklogAndLag() {
    CompletableFuture<FeedStatus> reported = new CompletableFuture<>();
    Telemetry telemetry =
        new Telemetry() {
          @Override
          public Operation start(String name, String kind, Instant startedAt) {
            return (usage, failure) -> {};
          }

          @Override
          public void feed(String name, long backlog, Duration lag) {
            reported.complete(new FeedStatus(name, backlog, 0, lag));
          }
        };
    store.putAll(List.of(item(1, 1), item(2, 1)));
    pass(MINUTE);
    try (Store observed =
            Store.open(
                watched, Schema.of(), StoreOptions.defaults().clock(clock).telemetry(telemetry));
        TaskWorker worker = ChangeFeed.of(observed, "sync").start(change -> reported.get())) {
      await(reported::isDone);
    }
    assertThat(reported.join()).isEqualTo(new FeedStatus("sync", 2, 0, MINUTE));
  }

  @Test
  void aWriteReadsNothingForItsFeedsAndADeliveryTakesFiveRequests() {
    remote.put(item(1, 1));
    assertThat(watched.requests).containsExactly("commit");
    watched.reset();
    try (TaskWorker worker =
        ChangeFeed.of(remote, "sync").idlePoll(Duration.ofHours(1)).start(change -> {})) {
      awaitDelivery();
    }
    assertThat(watched.requests.stream().filter(request -> !request.equals("scan")))
        .containsExactly("lookup", "commit", "lookup", "lookup", "commit");
  }

  @Test
  void badInputIsNamed() {
    assertThatThrownBy(() -> ChangeFeed.of(store, "snyc").start(change -> {}))
        .hasMessageContaining("no feed snyc");
    assertThatThrownBy(() -> ChangeFeed.of(store.inNamespace("acme"), "sync"))
        .hasMessageContaining("tenant");
    assertThatThrownBy(() -> Schema.feed("a:b", "Item")).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> Schema.feed("sync")).hasMessageContaining("at least one kind");
    assertThatThrownBy(() -> Schema.of(Schema.feed("sync", "Item"), Schema.shared("Item")))
        .hasMessageContaining("shared");
    try (Store unapplied = Store.open(watched, Schema.feed("late", "Item"))) {
      assertThatThrownBy(() -> ChangeFeed.of(unapplied, "late").start(change -> {}))
          .isInstanceOf(IndexNotReadyException.class);
    }
  }
}
