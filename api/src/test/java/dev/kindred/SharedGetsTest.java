package dev.kindred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.GatedBackend.Request;
import dev.kindred.spi.Consistency;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SharedGetsTest {
  private static final Key KEY = Key.of("A", 1);

  private final Set<Thread> before = Thread.getAllStackTraces().keySet();
  private final GatedBackend backend = new GatedBackend();
  private final Store store =
      Store.open(backend, Schema.of(), StoreOptions.defaults().concurrentGets(1));

  @AfterEach
  void closeLeavesNoThread() {
    store.close();
    assertThat(started()).isEmpty();
  }

  private List<Thread> started() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("kindred") && !before.contains(thread))
        .toList();
  }

  /** Takes the only lane with a request that is not answered yet; later ones are at once. */
  private Request saturate() throws InterruptedException {
    var unused = store.async().get(KEY);
    Request first = backend.next();
    backend.open = true;
    return first;
  }

  private static long requestOf(Optional<Entity> found) {
    return found.orElseThrow().getLong("request");
  }

  @Test
  void aLoneGetRunsOnItsCallersThread() {
    backend.open = true;

    assertThat(requestOf(store.get(KEY))).isEqualTo(1);
    assertThat(started()).isEmpty();
  }

  @Test
  void manyGetsShareRequestsAndThreadsAndTheirCost() throws InterruptedException {
    Request first = saturate();
    Usage usage = new Usage();
    AsyncStore async = store.metered(usage).async();

    var gets = LongStream.rangeClosed(1, 5_000).mapToObj(id -> async.get(Key.of("A", id))).toList();
    first.answer();

    for (int i = 0; i < gets.size(); i++) {
      assertThat(gets.get(i).join().orElseThrow().key().id()).isEqualTo(i + 1);
    }
    assertThat(usage.requests()).isEqualTo(backend.requests.get() - 1).isLessThan(2_500);
    assertThat(usage.reads()).isEqualTo(5_000);
    assertThat(started()).hasSizeLessThan(100);
  }

  @Test
  void aFewBlockingGetsEachSendTheirOwnRequestAndOneMoreWaits() throws InterruptedException {
    try (Store four = Store.open(backend, Schema.of(), StoreOptions.defaults().concurrentGets(4))) {
      List<Request> sent = new ArrayList<>();
      List<Thread> callers = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        callers.add(new Thread(() -> four.get(KEY)));
        callers.get(i).start();
        sent.add(backend.next());
      }

      assertThat(sent.subList(0, 4)).extracting(Request::sender).isEqualTo(callers.subList(0, 4));
      assertThat(sent.get(4).sender()).isNotIn(callers);
      sent.forEach(Request::answer);
      for (Thread caller : callers) {
        caller.join();
      }
    }
  }

  @Test
  void aGetNeitherJoinsAnEarlierReadNorWaitsForOneThatHangs() throws InterruptedException {
    Request first = saturate();

    assertThat(requestOf(store.get(KEY))).isEqualTo(2);
    assertThat(requestOf(store.async().get(KEY).join())).isEqualTo(3);
    first.answer();
  }

  @Test
  void eachCallerKeepsItsOwnDeadline() throws InterruptedException {
    Request first = saturate();
    backend.open = false;
    Store hasty = store.withTimeout(Duration.ofMillis(300));
    var hastyGet = hasty.async().get(Key.of("A", 2));
    var patientGet = store.async().get(Key.of("A", 3));
    first.answer();

    assertThatThrownBy(() -> hasty.get(KEY)).isInstanceOf(DeadlineExceededException.class);
    assertThatThrownBy(hastyGet::join).hasCauseInstanceOf(DeadlineExceededException.class);
    Request request;
    do {
      request = backend.next();
      request.answer();
    } while (!request.keys().contains(Key.of("A", 3)));
    assertThat(patientGet.join()).isPresent();
  }

  @Test
  void anUnreadableEntityFailsOnlyItsReader() throws InterruptedException {
    Request first = saturate();
    var good = store.async().get(Key.of("A", "good"));
    var bad = store.async().get(Key.of("A", "bad"));
    first.answer();

    assertThat(good.join()).isPresent();
    assertThatThrownBy(bad::join).cause().hasMessageContaining("Cannot decode");
  }

  @Test
  void aStrongReadNeverSharesWithOneThatACacheMayAnswer() throws InterruptedException {
    Request first = saturate();
    var cached = store.async().get(KEY);
    var strong = store.async().getVersioned(KEY);
    first.answer();

    CompletableFuture.allOf(cached, strong).join();
    assertThat(List.of(backend.next(), backend.next()))
        .extracting(Request::consistency)
        .containsExactlyInAnyOrder(Consistency.CACHED, Consistency.STRONG);
  }

  @Test
  void callbacksMayWaitForFurtherCalls() throws InterruptedException {
    Request first = saturate();
    AsyncStore async = store.async();
    var chains =
        LongStream.rangeClosed(1, 200)
            .mapToObj(
                id ->
                    async
                        .get(Key.of("A", id))
                        .thenApply(found -> async.getAll(List.of(KEY)).join()))
            .toList();
    first.answer();

    assertThat(chains).allSatisfy(chain -> assertThat(chain.join()).containsKey(KEY));
  }

  @Test
  void aCallbackMayCloseTheStore() throws InterruptedException {
    var closing = store.async().get(KEY).thenRun(store::close);
    backend.next().answer();

    closing.join();

    assertThatThrownBy(() -> store.get(KEY)).hasMessageContaining("closed");
    for (Thread thread : started()) {
      thread.join();
    }
  }

  @Test
  void aCallThatWaitsForAThreadStillMeetsItsDeadline() throws InterruptedException {
    List<Request> held = new ArrayList<>();
    for (int i = 0; i < 64; i++) {
      var unused = store.async().getAll(List.of(KEY, Key.of("A", 2)));
      held.add(backend.next());
    }

    var late =
        store.withTimeout(Duration.ofMillis(20)).async().getAll(List.of(KEY, Key.of("A", 2)));

    assertThatThrownBy(late::join).hasCauseInstanceOf(DeadlineExceededException.class);
    held.forEach(Request::answer);
  }

  @Test
  void sixtyFourBulkCallsAtOnceUseAtMostAHundredThreads() throws InterruptedException {
    List<Key> keys = LongStream.rangeClosed(1, 800).mapToObj(id -> Key.of("A", id)).toList();
    backend.open = true;
    store.get(KEY);
    backend.next();
    backend.open = false;
    var calls = IntStream.range(0, 64).mapToObj(i -> store.async().getAll(keys)).toList();
    List<Request> held = new ArrayList<>();
    while (held.size() < 64) {
      held.add(backend.next());
    }
    held.forEach(Request::answer);
    for (int i = held.size(); i < 64 * 8; i++) {
      backend.next().answer();
    }
    assertThat(calls).allSatisfy(call -> assertThat(call.join()).hasSize(800));
    assertThat(started()).hasSizeBetween(64, 100);
  }

  @Test
  void aFullQueueHoldsTheCallerUntilThereIsRoom() throws InterruptedException {
    List<Key> keys = List.of(KEY, Key.of("A", 2));
    var calls = IntStream.range(0, 10_000).mapToObj(i -> store.async().getAll(keys)).toList();
    var late = store.withTimeout(Duration.ofMillis(20)).async().getAll(keys);
    assertThat(late).isCompletedExceptionally();
    assertThatThrownBy(late::join).hasRootCauseMessage("10,000 asynchronous calls are unfinished");

    List<Request> held = new ArrayList<>();
    while (held.size() < 64) {
      held.add(backend.next());
    }
    backend.open = true;
    new Thread(() -> held.forEach(Request::answer)).start();
    assertThat(store.async().getAll(keys).join()).hasSize(2);
    assertThat(calls).allSatisfy(call -> assertThat(call.join()).hasSize(2));
  }

  @Test
  void theApplicationsExecutorDoesAllTheWorkHoweverSmallItIs() throws InterruptedException {
    backend.open = true;
    ExecutorService executor = Executors.newSingleThreadExecutor(task -> new Thread(task, "own"));
    StoreOptions options = StoreOptions.defaults().executor(executor);
    List<Key> keys = LongStream.rangeClosed(1, 250).mapToObj(id -> Key.of("A", id)).toList();
    try (Store borrowing = Store.open(backend, Schema.of(), options)) {
      assertThat(borrowing.async().getAll(keys).join()).hasSize(250);
      assertThat(borrowing.async().get(KEY).join()).isPresent();
      for (long i = backend.requests.get(); i > 0; i--) {
        assertThat(backend.next().sender().getName()).isEqualTo("own");
      }
    }
    assertThat(executor.isShutdown()).isFalse();
    executor.shutdown();
  }

  @Test
  void everyQueuedCallEndsWhenTheExecutorBeginsToRefuse() {
    List<Runnable> accepted = new ArrayList<>();
    AtomicBoolean shutDown = new AtomicBoolean();
    Executor executor =
        task -> {
          if (shutDown.get()) {
            throw new RejectedExecutionException();
          }
          accepted.add(task);
        };
    try (Store borrowing =
        Store.open(
            backend,
            Schema.of(),
            StoreOptions.defaults().executor(executor).timeout(Duration.ofMinutes(1)))) {
      var calls =
          IntStream.range(0, 10_000)
              .mapToObj(i -> borrowing.async().allocateId(Key.incomplete("A")))
              .toList();

      shutDown.set(true);
      accepted.forEach(Runnable::run);

      assertThat(
              calls.stream()
                  .filter(call -> call.isDone() && !call.isCompletedExceptionally())
                  .count())
          .isEqualTo(10_000);
    }
  }
}
