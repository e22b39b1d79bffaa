package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Transaction;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class TaskWorkerTest extends OnMemory {
  private static final Duration SOON = Duration.ofMillis(5);
  private final TaskQueue queue =
      TaskQueue.of(store, "work", new RetryPolicy(3, Duration.ZERO, Duration.ZERO));

  TaskWorkerTest() {
    super(TaskQueue.SCHEMA);
  }

  @Test
  void twoWorkersCommitEachTaskOnceEvenThoseOfAKilledOne() {
    ShardedCounter total = ShardedCounter.of(store, "total");
    queue.enqueueAll(IntStream.rangeClosed(1, 300).mapToObj(i -> task(i)).toList());
    assertThat(queue.lease(20, MINUTE)).as("leased by a worker that then dies").hasSize(20);
    BiConsumer<Transaction, Task> handler =
        (tx, task) -> total.add(tx, task.payload().getLong("amount"));
    try (TaskWorker one = TaskWorker.on(queue).idlePoll(SOON).startTransactional(handler);
        TaskWorker two = TaskWorker.on(queue).idlePoll(SOON).startTransactional(handler)) {
      await(() -> queue.size() == 20);
      pass(MINUTE);
      await(() -> queue.size() == 0);
    }
    assertThat(total.get()).isEqualTo(300 * 301 / 2);
    await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("kindred-tasks")));
  }

  @Test
  void aHandlerThatThrowsIsRetriedAndThenBuried() {
    AtomicInteger runs = new AtomicInteger();
    queue.enqueue(task(1));
    try (TaskWorker worker =
        TaskWorker.on(queue)
            .idlePoll(SOON)
            .start(
                task -> {
                  throw new IOException("run " + runs.incrementAndGet());
                })) {
      await(() -> queue.deadLetters().findAny().isPresent());
    }
    assertThat(queue.deadLetters().map(Task::lastError))
        .containsExactly(Optional.of("java.io.IOException: run 3"));
  }

  @Test
  void aTaskChainsTheNextWithACursor() {
    store.putAll(
        IntStream.rangeClosed(1, 45)
            .mapToObj(i -> Entity.builder(Key.of("Order", i)).build())
            .toList());
    ShardedCounter seen = ShardedCounter.of(store, "seen");
    queue.enqueue(NewTask.empty());
    // doc:start task-chain
    TaskWorker worker =
        TaskWorker.on(queue)
            .threads(4)
            .startTransactional(
                (tx, task) -> {
                  Page<Entity> page = store.page(Query.of("Order"), 20, task.cursor().orElse(null));
                  seen.add(tx, page.items().size());
                  page.next().ifPresent(next -> queue.enqueue(tx, NewTask.empty().cursor(next)));
                });
    // doc:end
    try (worker) {
      await(() -> seen.get() >= 45);
    }
    assertThat(seen.get()).isEqualTo(45);
    assertThat(queue.size()).isZero();
  }

  @Test
  void aWorkerFiresItsSchedules() {
    CountDownLatch ran = new CountDownLatch(1);
    TaskWorker.Handler handler = task -> ran.countDown();
    // doc:start task-cron
    CronSchedule nightly =
        CronSchedule.of("report", "0 3 * * *", ZoneId.of("Asia/Tokyo"), NewTask.empty());
    TaskWorker worker =
        TaskWorker.on(queue).schedule(nightly).rate(Rate.perSecond(50)).start(handler);
    // doc:end
    try (worker) {
      await(
          () ->
              store.system().count(Query.of(CronSchedule.KIND).inNamespace(SystemKeys.NAMESPACE))
                  == 1);
      assertThat(ran.getCount()).isEqualTo(1);
      pass(Duration.ofDays(1));
      await(() -> ran.getCount() == 0);
    }
  }

  @Test
  void aRateLimitHoldsTasksBack() {
    AtomicInteger runs = new AtomicInteger();
    queue.enqueueAll(List.of(task(1), task(2), task(3)));
    try (TaskWorker worker =
        TaskWorker.on(queue).rate(Rate.perSecond(0.001)).start(task -> runs.incrementAndGet())) {
      await(() -> queue.size() == 2);
    }
    assertThat(runs).hasValue(1);
    assertThat(queue.lease(5, MINUTE)).hasSize(2);
  }

  @Test
  void aWorkerWithoutTheIndexFailsAtOnce() {
    try (Store bare = Store.open("mem:", Schema.of())) {
      assertThatThrownBy(() -> TaskWorker.on(TaskQueue.of(bare, "work")).start(task -> {}))
          .isInstanceOf(MissingIndexException.class);
    }
  }

  @Test
  void aHandlerThatOutlastsItsLeaseKeepsItsTaskAndRunsOnce() {
    AtomicInteger runs = new AtomicInteger();
    Runnable slow =
        () -> {
          runs.incrementAndGet();
          for (int i = 0; i < 3; i++) {
            pass(Duration.ofSeconds(30));
            await(
                () ->
                    DueRecords.due(
                            store.system().list(DueRecords.in(TaskRecords.KIND, "work")).get(0))
                        .equals(clock.instant().plus(MINUTE)));
          }
        };
    for (boolean transactional : List.of(false, true)) {
      queue.enqueue(task(1));
      TaskWorker.Builder settings = TaskWorker.on(queue).idlePoll(SOON);
      try (TaskWorker worker =
          transactional
              ? settings.startTransactional((tx, task) -> slow.run())
              : settings.start(task -> slow.run())) {
        await(() -> queue.size() == 0);
      }
    }
    assertThat(runs).hasValue(2);
    assertThat(queue.deadLetters()).isEmpty();
  }

  @Test
  void aRenewalThatFailsKeepsNoOtherFromBeingTried() {
    int tasks = 100;
    Set<Key> tried = ConcurrentHashMap.newKeySet();
    CountDownLatch running = new CountDownLatch(tasks);
    CountDownLatch done = new CountDownLatch(1);
    Backend refusing =
        new ForwardingBackend(watched) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            if (running.getCount() == 0 && done.getCount() > 0) {
              tried.add(mutations.get(0).key());
              return Outcome.refused(new StoreException("refused"));
            }
            return super.commit(mutations, catalog, call);
          }
        };
    queue.enqueueAll(IntStream.range(0, tasks).mapToObj(i -> task(i)).toList());
    try (Store through =
            Store.open(refusing, TaskQueue.SCHEMA, StoreOptions.defaults().clock(clock));
        TaskWorker worker =
            TaskWorker.on(TaskQueue.of(through, "work"))
                .threads(tasks)
                .start(
                    task -> {
                      running.countDown();
                      done.await();
                    })) {
      try {
        await(() -> running.getCount() == 0);
        pass(Duration.ofSeconds(30));
        await(() -> tried.size() == tasks);
      } finally {
        done.countDown();
      }
    }
  }

  @Test
  void anErrorFailsItsTaskAndDoesNotEndThePolling() {
    AtomicBoolean broken = new AtomicBoolean(true);
    watched.before =
        request -> {
          if (broken.getAndSet(false)) {
            throw new OutOfMemoryError("in a poll");
          }
        };
    queue.enqueue(task(1));
    try (TaskWorker worker =
        TaskWorker.on(TaskQueue.of(remote, "work", new RetryPolicy(1, MINUTE, MINUTE)))
            .idlePoll(SOON)
            .start(
                task -> {
                  throw new StackOverflowError("in a handler");
                })) {
      await(() -> queue.deadLetters().findAny().isPresent());
    }
    assertThat(queue.deadLetters().map(Task::lastError))
        .containsExactly(Optional.of("java.lang.StackOverflowError: in a handler"));
  }

  @Test
  void aHandlerCanCloseItsOwnWorker() {
    CompletableFuture<TaskWorker> self = new CompletableFuture<>();
    try (TaskWorker worker =
        TaskWorker.on(queue).lease(Duration.ofHours(1)).start(task -> self.get().close())) {
      self.complete(worker);
      queue.enqueue(task(1));
      await(() -> queue.size() == 0);
    }
  }

  @Test
  void aTaskLeasedAheadGoesBackWithItsAttemptIfTheHandlersStall() {
    queue.enqueueAll(List.of(task(1), task(2), task(3), task(4)));
    watched.before = request -> LockSupport.parkNanos(20_000_000);
    AtomicInteger runs = new AtomicInteger();
    CountDownLatch stalled = new CountDownLatch(1);
    try (TaskWorker worker =
        TaskWorker.on(TaskQueue.of(remote, "work"))
            .threads(1)
            .start(
                task -> {
                  if (runs.incrementAndGet() == 3) {
                    stalled.await();
                  }
                })) {
      await(() -> runs.get() == 3 && queue.size() == 2);
      List<Task> last = new ArrayList<>();
      await(() -> last.addAll(queue.lease(1, MINUTE)));
      stalled.countDown();
      assertThat(last.get(0).attempts()).isEqualTo(1);
    }
  }
}
