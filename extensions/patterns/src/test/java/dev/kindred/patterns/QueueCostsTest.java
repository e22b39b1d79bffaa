package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.support.DueRecords;
import dev.kindred.spi.support.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The requests and reads that docs/tasks.md gives. */
@SuppressWarnings("try")
class QueueCostsTest extends OnMemory {
  private final TaskQueue queue = TaskQueue.of(remote, "costs");

  QueueCostsTest() {
    super(TaskQueue.SCHEMA);
  }

  private void enqueue(int tasks) {
    TaskQueue.of(store, "costs").enqueueAll(Collections.nCopies(tasks, NewTask.empty()));
  }

  @Test
  void aLeaseAsksAllShardsSideBySideAndThenWritesOnce() {
    enqueue(3);
    CountDownLatch together = new CountDownLatch(8);
    watched.before =
        request -> {
          together.countDown();
          await(() -> together.getCount() == 0);
        };
    assertThat(queue.lease(10, MINUTE)).hasSize(3);
    assertThat(watched.requests).hasSize(9).endsWith("scan", "write");
  }

  @Test
  void aBacklogIsLeasedFromOneShardAtATime() {
    enqueue(2_000);
    for (int i = 0; i < 64; i++) {
      assertThat(queue.lease(8, MINUTE)).hasSize(8);
    }
    assertThat(watched.scans).hasSizeLessThan(64 * 2);
    assertThat(watched.reads).hasValueLessThan(64 * 8 * 3);
  }

  @Test
  void pollsStartPastTheDeletedEntriesAndStillFindWhatLandsBehindThem() {
    enqueue(1);
    Entity done = queue.lease(1, MINUTE).get(0).stored;
    store.system().delete(done.key());
    pass(MINUTE.multipliedBy(5));
    enqueue(1);
    assertThat(queue.lease(5, MINUTE)).hasSize(1);
    enqueue(1);
    watched.reset();
    assertThat(queue.lease(5, MINUTE)).hasSize(1);
    assertThat(watched.scans)
        .hasSize(8)
        .noneMatch(scan -> scan.range().positions(done).stream().anyMatch(scan::includes));
    store.system().put(done);
    assertThat(queue.lease(5, MINUTE)).as("as from a slow clock").hasSize(1);
  }

  @Test
  void sixteenConsumersGetNothingOnlyWhenNothingIsDue() {
    enqueue(1_000);
    Set<String> leased = ConcurrentHashMap.newKeySet();
    watched.before = request -> LockSupport.parkNanos(200_000);
    new Parallel(job -> new Thread(job).start())
        .forEach(
            Collections.nCopies(16, "costs"),
            name -> {
              TaskQueue own = TaskQueue.of(remote, name);
              for (List<Task> tasks = own.lease(4, MINUTE);
                  !tasks.isEmpty();
                  tasks = own.lease(4, MINUTE)) {
                tasks.forEach(task -> assertThat(leased.add(task.id())).isTrue());
              }
              assertThat(TaskQueue.list(store).get(0).due()).isZero();
            });
    assertThat(leased).hasSize(1_000);
  }

  @Test
  void aTaskOfTheSameProcessStartsAfterOneReadAndOneWrite() {
    CompletableFuture<List<String>> started = new CompletableFuture<>();
    try (TaskWorker worker =
        TaskWorker.on(queue)
            .idlePoll(Duration.ofHours(1))
            .start(task -> started.complete(List.copyOf(watched.requests)))) {
      await(() -> watched.scans.size() == 8);
      watched.reset();
      remote.transact(tx -> TaskQueue.of(remote, "costs").enqueue(tx, NewTask.empty()));
      await(started::isDone);
    }
    assertThat(started.join()).containsExactly("commit", "lookup", "write");
  }

  @Test
  void anIdleWorkerSendsUnderOneQueryASecondAndMostlyWatchesWhereTheNextTaskGoes() {
    AtomicLong nanos = new AtomicLong();
    PollTimes times = new PollTimes(queue.newPolls(), clock, null, nanos::get);
    times.polled(times.shardsToAsk(), false, false);
    List<Polls.Shard> asked = new ArrayList<>();
    for (int tenths = 0; tenths < 260; tenths++) {
      nanos.addAndGet(100_000_000);
      List<Polls.Shard> shards = times.shardsToAsk();
      if (!shards.isEmpty()) {
        asked.addAll(shards);
        times.polled(shards, false, false);
      }
    }
    assertThat(asked).as("in 26 seconds").hasSize(21).containsAll(queue.newPolls().shards());
    assertThat(asked).filteredOn(Polls.Shard::home).hasSize(14);
    TaskQueue quiet = TaskQueue.of(store, "quiet");
    quiet.enqueue(NewTask.empty());
    assertThat(DueRecords.shard(quiet.lease(1, MINUTE).get(0).stored))
        .isEqualTo(DueRecords.home("quiet"));
  }

  @Test
  void aThreadStartsItsNextTaskWhileTheLastIsBeingAcknowledged() {
    enqueue(2);
    AtomicInteger started = new AtomicInteger();
    watched.before = request -> await(() -> !request.equals("commit") || started.get() == 2);
    try (TaskWorker worker =
        TaskWorker.on(queue).threads(1).start(task -> started.incrementAndGet())) {
      await(() -> started.get() == 2);
    }
    assertThat(queue.size()).isZero();
  }

  @Test
  void aSmallTaskStaysUnderAKilobyteAndTheLargestCanStillFail() {
    enqueue(1);
    assertThat(Catalog.EMPTY.put(queue.lease(1, MINUTE).get(0).stored).bytes()).isLessThan(500);
    for (int bytes = Limits.ENTITY_BYTES; queue.size() == 1; bytes -= 50) {
      try {
        queue.enqueue(NewTask.of(Entity.embedded().setUnindexed("data", new byte[bytes]).build()));
      } catch (LimitExceededException e) {
        assertThat(bytes).isGreaterThan(Limits.ENTITY_BYTES - 2_000);
      }
    }
    assertThat(queue.fail(queue.lease(1, MINUTE).get(0), "語".repeat(400))).isTrue();
  }
}
