package dev.kindred.benchmarks.patterns;

import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Pauses;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How busy sixteen workers keep their threads, on memory with 5 ms added to each request. An
 * emulator would itself be the limit.
 */
public final class PatternsSuite implements Suite {
  private static final int WORKERS = 16;
  private static final int THREADS = 4;
  private static final int HANDLER_MILLIS = 50;
  private static final int CAPACITY = WORKERS * THREADS * 1_000 / HANDLER_MILLIS;
  private static final int TASKS = 4 * CAPACITY;

  @Override
  public void run(Results results) throws InterruptedException {
    tasksPerSecond(); // warms the code up
    double[] rates = {tasksPerSecond(), tasksPerSecond(), tasksPerSecond()};
    Arrays.sort(rates);
    results.higherIsBetter(
        "tasks of 50 ms, 16 workers", "their capacity", rates[1], CAPACITY, "tasks/s", 0.8);
  }

  private static double tasksPerSecond() throws InterruptedException {
    try (Backend memory = Backend.open("mem:")) {
      List<Store> processes =
          Stream.generate(() -> Store.open(new Distant(memory), TaskQueue.SCHEMA))
              .limit(WORKERS)
              .toList();
      processes.get(0).applySchema();
      TaskQueue.of(processes.get(0), "bench")
          .enqueueAll(Collections.nCopies(TASKS, NewTask.empty()));
      CountDownLatch handled = new CountDownLatch(TASKS);
      long start = System.nanoTime();
      List<TaskWorker> workers =
          processes.stream()
              .map(
                  store ->
                      TaskWorker.on(TaskQueue.of(store, "bench"))
                          .threads(THREADS)
                          .start(
                              task -> {
                                Thread.sleep(HANDLER_MILLIS);
                                handled.countDown();
                              }))
              .toList();
      boolean done = handled.await(2, TimeUnit.MINUTES);
      double perSecond = TASKS * 1e9 / (double) (System.nanoTime() - start);
      workers.forEach(TaskWorker::close);
      processes.forEach(Store::close);
      if (!done) {
        throw new IllegalStateException(handled.getCount() + " tasks did not run");
      }
      return perSecond;
    }
  }

  private static final class Distant extends ForwardingBackend {
    Distant(Backend backend) {
      super(backend);
    }

    private static <T> T later(Supplier<T> request) {
      Pauses.sleep(Duration.ofMillis(5), () -> false);
      return request.get();
    }

    @Override
    public Traits traits() {
      return super.traits().roundTrips(true);
    }

    @Override
    public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
      return later(() -> super.lookup(keys, consistency, call));
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      return later(() -> super.scan(scan, call));
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      return later(() -> super.commit(mutations, catalog, call));
    }

    @Override
    public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
      return later(() -> super.write(mutations, catalog, call));
    }

    @Override
    public void close() {}
  }
}
