package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.google.cloud.spanner.Spanner;
import com.google.common.collect.Sets;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.util.Durations;
import com.google.rpc.ResourceInfo;
import com.google.rpc.RetryInfo;
import com.google.spanner.v1.BeginTransactionRequest;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.CommitResponse;
import com.google.spanner.v1.MultiplexedSessionPrecommitToken;
import com.google.spanner.v1.ReadRequest;
import com.google.spanner.v1.TransactionOptions.IsolationLevel;
import dev.kindred.CommitUnknownException;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Reads;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultRule;
import dev.kindred.testing.Hold;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What goes over the wire, and what is made of each way in which it can fail. */
class RequestsTest extends OnEmulator {
  private static final Key KEY = Key.of("Order", 1);
  private static final Query OPEN = Query.of("Order").eq("status", "open").orderByDesc("n");

  @BeforeEach
  void openStore() {
    open(
        Schema.of(
            Index.on("Order").equalTo("status").desc("n"), Index.on("Order").asc("n").shards(4)));
  }

  private static Entity order(long id) {
    return Entity.builder(Key.of("Order", id)).set("status", "open").set("n", id).build();
  }

  private static List<Entity> orders(int count) {
    return LongStream.rangeClosed(1, count).mapToObj(RequestsTest::order).toList();
  }

  /** Asserts the requests of a call, and that it reports as many. */
  private Usage assertRequests(Consumer<Store> call, String... expected) {
    Usage usage = new Usage();
    proxy.clearLog();
    call.accept(store.metered(usage));
    assertThat(proxy.operations()).containsExactly(expected);
    assertThat(usage.requests()).isEqualTo(expected.length);
    return usage;
  }

  @Test
  void aReadIsOneRequest() {
    store.putAll(orders(30));
    assertThat(assertRequests(s -> s.get(KEY), "StreamingRead").reads()).isEqualTo(1);
    assertRequests(s -> s.getAll(orders(30).stream().map(Entity::key).toList()), "StreamingRead");
    var next = store.page(OPEN, 10).next().orElseThrow(); // also reads the secret of cursors, once
    assertRequests(s -> s.page(Query.of("Order"), 10), "StreamingRead");
    assertRequests(s -> s.page(OPEN, 10), "ExecuteStreamingSql");
    assertRequests(s -> s.page(OPEN, 10, next), "ExecuteStreamingSql");
    assertRequests(s -> s.page(Query.of("Order").orderBy("n"), 10), "ExecuteStreamingSql");
    assertRequests(s -> assertThat(s.count(OPEN)).isEqualTo(30), "ExecuteStreamingSql");
  }

  @Test
  void aWriteIsTwoRequests() {
    assertThat(assertRequests(s -> s.put(order(1)), "BeginTransaction", "Commit").writes())
        .as("the entity's row and those of its entries")
        .isEqualTo(3);
    assertRequests(s -> s.insert(order(2)), "StreamingRead", "Commit");
    assertRequests(s -> s.delete(KEY), "BeginTransaction", "Commit");
    assertRequests(s -> s.putAll(orders(100)), "StreamingRead", "Commit");
  }

  @Test
  void aBatchNamesEachTableOnceAndClearsOnlyEntriesThatExist() {
    List<Integer> mutations = new CopyOnWriteArrayList<>();
    proxy
        .on("Commit")
        .always(
            (request, server) -> {
              mutations.add(CommitRequest.parseFrom(request.body()).getMutationsCount());
              return server.send(request.body());
            });
    store.putAll(orders(100));
    store.putAll(orders(100));
    assertThat(mutations).containsExactly(2, 3);
  }

  @Test
  void closingEndsTheBackendsThreadsEvenWhileItWaitsForASession() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Hold hold = Hold.request();
    try (Spanner borrowed =
        SpannerBackend.emulatorClient(client.getOptions().getProjectId(), proxy.hostAndPort())) {
      try (Store used = Store.open(storage.url(proxy.hostAndPort()), store.schema())) {
        used.put(order(1));
      }
      proxy.on("CreateSession").once(hold);
      try (Store cold =
          Store.open(SpannerBackend.using(borrowed, storage.database), store.schema())) {
        assertThatThrownBy(() -> cold.withTimeout(Duration.ofMillis(100)).get(KEY))
            .isInstanceOf(DeadlineExceededException.class);
      }
      for (Thread thread : Sets.difference(Thread.getAllStackTraces().keySet(), before)) {
        if (thread.getName().startsWith("kindred-spanner")) {
          assertTimeoutPreemptively(Duration.ofSeconds(5), () -> thread.join(), thread.getName());
        }
      }
      hold.release();
    }
  }

  @Test
  void aReadModifyWriteIsThreeRequests() {
    store.put(order(1));
    assertRequests(
        s -> s.transact(tx -> tx.put(tx.get(KEY).orElseThrow().toBuilder().set("n", 2).build())),
        "StreamingRead",
        "StreamingRead",
        "Commit");
  }

  private Outcome patch(Patch patch) {
    return backend.commit(
        List.of(new Mutation.Update(patch)), Catalog.EMPTY, Call.within(Duration.ofMinutes(1)));
  }

  @Test
  void aPatchIsTwoRequestsAndLeavesTheEntriesAlone() {
    store.put(order(1));
    assertRequests(
        s ->
            assertThat(
                    s.patch(
                        Patch.of(KEY).add("views", 2).set("note", "x").onlyIf("status", "open")))
                .isTrue(),
        "StreamingRead",
        "Commit");
    assertThat(patch(Patch.of(KEY).add("views", 1).onlyIf("note", "y")))
        .isEqualTo(Outcome.conflict());
    assertThat(patch(Patch.of(Key.of("Order", 2)).add("views", 1))).isEqualTo(Outcome.conflict());
    assertThat(patch(Patch.of(KEY).add("note", 1)).refusal())
        .isInstanceOf(InvalidInputException.class);
    assertThat(store.list(OPEN))
        .containsExactly(order(1).toBuilder().set("views", 2).set("note", "x").build());
  }

  @Test
  void rowsAreLockedForUpdateOnlyIfAllAreWritten() {
    List<ReadRequest.LockHint> hints = new CopyOnWriteArrayList<>();
    proxy
        .on("StreamingRead")
        .always(
            (request, server) -> {
              ReadRequest read = ReadRequest.parseFrom(request.body());
              if (read.getTransaction().hasBegin()) {
                hints.add(read.getLockHint());
              }
              return server.send(request.body());
            });
    store.insert(order(1));
    store.transact(tx -> tx.put(order(tx.get(KEY).orElseThrow().getLong("n") + 1)));
    assertThat(hints)
        .containsExactly(
            ReadRequest.LockHint.LOCK_HINT_EXCLUSIVE, ReadRequest.LockHint.LOCK_HINT_UNSPECIFIED);
  }

  @Test
  void largeEntitiesComeAFewAtATime() {
    for (long n = 1; n <= 20; n++) {
      store.put(
          Entity.builder(Key.of("Large", n)).setUnindexed("text", "x".repeat(990_000)).build());
    }
    List<Long> limits = new CopyOnWriteArrayList<>();
    proxy
        .on("StreamingRead")
        .always(
            (request, server) -> {
              limits.add(ReadRequest.parseFrom(request.body()).getLimit());
              return server.send(request.body());
            });
    assertThat(store.stream(Query.of("Large")).map(Entity::key))
        .doesNotHaveDuplicates()
        .hasSize(20);
    assertThat(limits.subList(1, limits.size())).isNotEmpty().allMatch(limit -> limit < 8);
  }

  @Test
  void aSnapshotTakesOneRequestAndSaysWhenItIsGone() {
    Call call = Call.within(Duration.ofMinutes(1));
    Backend snapshot = backend.snapshot(call).orElseThrow();
    assertThat(proxy.operations()).containsExactly("StreamingRead");
    store.put(order(1));
    assertThat(Reads.get(snapshot, KEY, call)).isNull();
    proxy
        .on("StreamingRead")
        .once(Fault.error("FAILED_PRECONDITION", "Read-only transaction timestamp too old"));
    assertThatThrownBy(() -> Reads.get(snapshot, KEY, call))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("version_retention_period");
  }

  @Test
  void closingDuringCallsEndsEachWithAStoreException() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(6);
    try {
      CountDownLatch busy = new CountDownLatch(6);
      List<Future<?>> loops = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        Runnable call =
            i == 0
                ? () -> store.put(order(1))
                : i % 2 == 0 ? () -> store.list(OPEN) : () -> store.get(KEY);
        loops.add(
            threads.submit(
                () -> {
                  call.run();
                  busy.countDown();
                  assertThatThrownBy(() -> Stream.generate(() -> call).forEach(Runnable::run))
                      .isInstanceOf(StoreException.class);
                }));
      }
      busy.await();
      store.close();
      for (Future<?> loop : loops) {
        loop.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aClientClosedBetweenTheCheckAndTheRequestIsNamed() {
    try (Connection connection =
        new Connection(storage.client(), storage.database, storage::client)) {
      assertThatThrownBy(
              () ->
                  connection.reading(
                      Call.within(Duration.ofMinutes(1)),
                      (client, exchange) -> {
                        connection.close();
                        return client.singleUse();
                      }))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("is closed");
    }
  }

  @Test
  void aLostReplyIsResolvedBySendingTheSameSerializableTransactionAgain() {
    List<IsolationLevel> levels = new CopyOnWriteArrayList<>();
    List<CommitRequest> commits = new CopyOnWriteArrayList<>();
    proxy
        .on("BeginTransaction")
        .always(
            (request, server) -> {
              levels.add(
                  BeginTransactionRequest.parseFrom(request.body())
                      .getOptions()
                      .getIsolationLevel());
              return server.send(request.body());
            });
    proxy
        .on("Commit")
        .always(
            (request, server) -> {
              commits.add(CommitRequest.parseFrom(request.body()));
              return commits.size() == 1
                  ? Fault.dropReply().apply(request, server)
                  : server.send(request.body());
            });
    Usage usage = assertRequests(s -> s.put(order(1)), "BeginTransaction", "Commit", "Commit");
    assertThat(usage.retries()).isEqualTo(1);
    assertThat(levels).containsExactly(IsolationLevel.SERIALIZABLE);
    assertThat(commits.get(0).getTransactionId()).isNotEmpty();
    assertThat(commits.get(1)).isEqualTo(commits.get(0));
  }

  @Test
  void aRefusalThatFollowsALostReplyLeavesTheOutcomeUnknown() {
    for (String code : List.of("NOT_FOUND", "UNAUTHENTICATED", "FAILED_PRECONDITION")) {
      proxy.on("Commit").once(Fault.dropReply());
      proxy.on("Commit").once(Fault.error(code, "refused"));
      assertThatThrownBy(() -> store.put(order(1))).isInstanceOf(CommitUnknownException.class);
    }
    assertThat(proxy.count("Commit")).isEqualTo(6);
  }

  @Test
  void anAmbiguousErrorIsUnknownAndNotSentAgain() {
    for (String code : List.of("UNKNOWN", "INTERNAL", "DEADLINE_EXCEEDED", "CANCELLED")) {
      proxy.on("Commit").once(Fault.errorAfterApplying(code, "ambiguous"));
      assertThatThrownBy(() -> store.put(order(1))).isInstanceOf(CommitUnknownException.class);
    }
    assertThat(proxy.count("Commit")).isEqualTo(4);
  }

  @Test
  void aFailureBeforeTheCommitOrAnAbortIsRetried() {
    proxy.on("BeginTransaction").once(Fault.dropReply());
    proxy.on("BeginTransaction").once(Fault.error("INTERNAL", "reset"));
    proxy.on("Commit").times(2, Fault.error("ABORTED", "wounded"));
    store.put(order(1));
    proxy.on("StreamingRead").once(Fault.error("ABORTED", "wounded"));
    store.insert(order(2));
    assertThat(store.list(OPEN)).containsExactly(order(2), order(1));
  }

  @Test
  void anAbortedTransactionWaitsAsLongAsSpannerAsks() {
    RetryInfo wait = RetryInfo.newBuilder().setRetryDelay(Durations.fromMillis(300)).build();
    proxy.on("Commit").once(errorWith("ABORTED", wait));
    long start = System.nanoTime();
    store.put(order(1));
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(300));
  }

  private static Fault errorWith(String code, Message detail) {
    return (request, server) ->
        request
            .error(code, "injected")
            .withHeader(
                detail.getDescriptorForType().getFullName() + "-bin",
                Base64.getEncoder().encodeToString(detail.toByteArray()));
  }

  @Test
  void aTransactionThatTheEmulatorKilledIsRunAgain() {
    proxy.on("Commit").once(Fault.error("NOT_FOUND", "Transaction not found: 7"));
    proxy
        .on("Commit")
        .once(
            Fault.error(
                "FAILED_PRECONDITION",
                "This transaction has been invalidated by a later transaction in the same session."));
    store.insert(order(1));
    assertThat(proxy.count("Commit")).isEqualTo(3);
  }

  @Test
  void theSecondCommitThatAMultiplexedSessionAsksForIsHeldToTheDeadline() {
    var token =
        MultiplexedSessionPrecommitToken.newBuilder()
            .setPrecommitToken(ByteString.copyFromUtf8("t"));
    Fault askAgain =
        Fault.answer(CommitResponse.newBuilder().setPrecommitToken(token).build().toByteArray());
    FaultRule held;
    Duration timeout = Duration.ofMillis(100);
    // On a slow machine the call can end before its second commit.
    do {
      timeout = timeout.multipliedBy(3);
      Store hasty = store.withTimeout(timeout);
      proxy.clearFaults();
      proxy.on("Commit").once(askAgain);
      held = proxy.on("Commit").always(Hold.request());

      Throwable thrown =
          assertTimeoutPreemptively(
              timeout.plusSeconds(20), () -> catchThrowable(() -> hasty.put(order(1))));
      assertThat(thrown)
          .isInstanceOfAny(CommitUnknownException.class, DeadlineExceededException.class);
      if (held.hits() > 0) {
        assertThat(thrown).isInstanceOf(CommitUnknownException.class);
      }
    } while (held.hits() == 0 && timeout.toSeconds() < 20);

    assertThat(held.hits()).isEqualTo(1);
  }

  @Test
  void aStoreRecoversFromASessionThatIsGone() {
    store.put(order(1));
    AtomicReference<String> gone = new AtomicReference<>();
    proxy
        .on("StreamingRead")
        .always(
            (request, server) -> {
              String session = ReadRequest.parseFrom(request.body()).getSession();
              gone.compareAndSet(null, session);
              ResourceInfo missing =
                  ResourceInfo.newBuilder()
                      .setResourceType("type.googleapis.com/google.spanner.v1.Session")
                      .setResourceName(session)
                      .build();
              return session.equals(gone.get())
                  ? errorWith("NOT_FOUND", missing).apply(request, server)
                  : server.send(request.body());
            });
    assertThat(store.withTimeout(Duration.ofSeconds(20)).get(KEY)).contains(order(1));
  }

  @Test
  void aCommitAfterAFailedBeginIsStillWatched() {
    proxy.on("BeginTransaction").once(Fault.dropRequest());
    proxy.on("Commit").once(Fault.errorAfterApplying("UNKNOWN", "ambiguous"));
    assertThatThrownBy(() -> store.put(order(1))).isInstanceOf(CommitUnknownException.class);
    assertThat(proxy.count("Commit")).isEqualTo(1);
  }

  @Test
  void aRefusalIsFinalAndKeepsTheServersTextOutOfTheMessage() {
    proxy.on("Commit").once(Fault.error("PERMISSION_DENIED", "secret"));
    assertThatThrownBy(() -> store.put(order(1)))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("roles/spanner.databaseUser")
        .hasMessageNotContaining("secret")
        .cause()
        .hasMessageContaining("secret");
    assertThat(store.get(KEY)).isEmpty();
  }

  @Test
  void aTransactionWhoseFirstReadNeverGetsThroughEndsAtItsDeadline() {
    proxy.on("StreamingRead").always(Fault.dropRequest());
    assertTimeoutPreemptively(
        Duration.ofSeconds(30),
        () ->
            assertThatThrownBy(() -> store.withTimeout(Duration.ofMillis(300)).insert(order(1)))
                .isInstanceOf(DeadlineExceededException.class));
    proxy.clearFaults();
    store.insert(order(1));
  }

  @Test
  void anInterruptedCommitIsUnknown() throws Exception {
    Hold hold = Hold.reply();
    proxy.on("Commit").once(hold);
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    Thread writer =
        new Thread(
            () ->
                outcome.complete(
                    backend.commit(
                        List.of(Catalog.EMPTY.put(order(1))),
                        Catalog.EMPTY,
                        Call.within(Duration.ofMinutes(1)))));
    writer.start();
    hold.awaitArrival();
    writer.interrupt();
    assertThat(outcome.get().status()).isEqualTo(Outcome.Status.UNKNOWN);
    hold.release();
  }

  @Test
  void aCallDoesNotWaitForASessionPastItsDeadline() {
    Hold hold = Hold.request();
    proxy.on("CreateSession").once(hold);
    try (Store cold = Store.open(storage.url(proxy.hostAndPort()), store.schema())) {
      assertThatThrownBy(() -> cold.withTimeout(Duration.ofMillis(200)).get(KEY))
          .isInstanceOf(DeadlineExceededException.class);
      hold.release();
      assertThat(cold.get(KEY)).isEmpty();
    }
  }

  @Test
  void aStoreRecoversFromASessionThatCouldNotBeMade() {
    var failure = proxy.on("CreateSession").once(Fault.error("INTERNAL", "outage"));
    try (Store cold = Store.open(storage.url(proxy.hostAndPort()), store.schema())) {
      cold.put(order(1));
    }
    assertThat(failure.hits()).isEqualTo(1);
    assertThat(store.get(KEY)).contains(order(1));
  }

  record Note(@Id long id, String text) {}

  private static void putTen(Store store) {
    store.transact(
        tx ->
            LongStream.rangeClosed(1, 10)
                .forEach(id -> tx.repository(Note.class).put(new Note(id, "ten"))));
  }

  @Test
  void aRepositorysPutWaitsForNoReadOfItsOwn() {
    Repository<Note> notes = store.repository(Note.class);
    store.put(Entity.builder(notes.key(1)).set("unknown", "kept").build());
    Note loaded = notes.findById(1).orElseThrow();

    assertRequests(s -> s.repository(Note.class).put(loaded), "StreamingRead", "Commit");
    assertRequests(RequestsTest::putTen, "StreamingRead", "StreamingRead", "Commit");
    assertThat(store.get(notes.key(1)).orElseThrow().get("unknown")).isEqualTo("kept");
  }
}
