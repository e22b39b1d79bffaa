package dev.kindred.benchmarks.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.ShardedCounter;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Counters, tasks and the cache, on the Datastore emulator with 5 ms added to each round trip. */
public final class PatternsSuite implements Suite {
  private static final int THREADS = 32;
  private static final int ADDS = 4;
  private static final int TASKS = 1_000;
  private static final WallClock CLOCK = new WallClock(1, 3);

  @Override
  public void run(Results results) throws Exception {
    CacheCases.run(results);
    WorkerCapacity.run(results);
    try (TestServer server = TestServers.datastore().unshared();
        FaultProxy proxy = FaultProxy.grpc(server.endpoint());
        Store store =
            Store.open("datastore://bench?endpoint=" + proxy.hostAndPort(), TaskQueue.SCHEMA)) {
      store.applySchema();
      ShardedCounter counter = ShardedCounter.of(store, "bench");
      WallClock.inParallel(4, thread -> repeat(1_000, () -> counter.add(1))).run();
      proxy.delay(Duration.ofMillis(5));
      Key single = Key.of("Counter", 1);
      results.add(
          THREADS + " threads add to a counter",
          "one entity",
          CLOCK.compare(
              WallClock.inParallel(THREADS, thread -> repeat(ADDS, () -> counter.add(1))),
              WallClock.inParallel(
                  THREADS, thread -> repeat(ADDS, () -> increment(store, single)))),
          8);
      TaskQueue queue = TaskQueue.of(store, "bench");
      results.higherIsBetter(
          "tasks run, " + THREADS + " threads",
          "1 thread",
          throughput(queue, THREADS, TASKS),
          throughput(queue, 1, TASKS / 10),
          "tasks/s",
          Results.NO_TARGET);
    }
  }

  private static void repeat(int times, Runnable action) {
    for (int i = 0; i < times; i++) {
      action.run();
    }
  }

  private static void increment(Store store, Key key) {
    store.transact(
        tx ->
            tx.put(
                Entity.builder(key)
                    .set("count", tx.get(key).map(found -> found.getLong("count")).orElse(0L) + 1)
                    .build()));
  }

  /** From the worker's start until it has leased, run and acknowledged every task. */
  private static double throughput(TaskQueue queue, int threads, int tasks)
      throws InterruptedException {
    queue.enqueueAll(Collections.nCopies(tasks, NewTask.empty()));
    CountDownLatch handled = new CountDownLatch(tasks);
    long start = System.nanoTime();
    TaskWorker worker = TaskWorker.on(queue).threads(threads).start(task -> handled.countDown());
    try (worker) {
      if (!handled.await(2, TimeUnit.MINUTES)) {
        throw new IllegalStateException(handled.getCount() + " tasks did not run");
      }
    }
    return tasks * 1e9 / (double) (System.nanoTime() - start);
  }
}
