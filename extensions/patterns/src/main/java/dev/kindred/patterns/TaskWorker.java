package dev.kindred.patterns;

import dev.kindred.InvalidInputException;
import dev.kindred.Rate;
import dev.kindred.Transaction;
import dev.kindred.Usage;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.RateLimiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/**
 * Leases the tasks of a queue and runs a handler on each, on its own threads. A handler that throws
 * fails its task. Any number of workers may share a queue, and one that is killed loses nothing.
 */
public final class TaskWorker implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(TaskWorker.class.getName());

  /** Does the work of one task. It may get the same task again, even after it has returned. */
  @FunctionalInterface
  public interface Handler {
    void handle(Task task) throws Exception;
  }

  private final TaskQueue queue;
  private final Handler handler;
  private final Duration lease;
  private final Duration idlePoll;
  private final RateLimiter limiter;
  private final List<CronSchedule> schedules;
  private final Semaphore idle;
  private final ExecutorService threads;
  private final Thread poller;
  private volatile boolean closing;

  private TaskWorker(Builder settings, Handler handler) {
    this.queue = settings.queue;
    this.handler = handler;
    this.lease = settings.lease;
    this.idlePoll = settings.idlePoll;
    this.limiter = new RateLimiter(settings.rate, new Usage());
    this.schedules = List.copyOf(settings.schedules);
    this.idle = new Semaphore(settings.threads);
    this.threads =
        Executors.newFixedThreadPool(
            settings.threads, work -> new Thread(work, "kindred-tasks-" + settings.queue.name()));
    this.poller = new Thread(this::poll, "kindred-tasks-" + queue.name() + "-poller");
  }

  /** Starts the settings of a worker. */
  public static Builder on(TaskQueue queue) {
    return new Builder(queue);
  }

  private void poll() {
    while (!closing) {
      schedules.forEach(schedule -> logged("fire a schedule", () -> schedule.fire(queue)));
      int free = awaitIdleThreads();
      if (free == 0) {
        continue;
      }
      int wanted = limiter.batchSize(free);
      limiter.acquire(wanted, () -> closing);
      List<Task> tasks = new ArrayList<>();
      if (!closing) {
        logged("lease tasks", () -> tasks.addAll(queue.lease(wanted, lease)));
      }
      limiter.refund(wanted - tasks.size());
      idle.release(free - tasks.size());
      tasks.forEach(task -> threads.execute(() -> run(task)));
      if (tasks.isEmpty()) {
        Pauses.sleep(idlePoll, () -> closing);
      }
    }
  }

  /** Only as many tasks are leased as can start at once, so that none waits out its lease here. */
  private int awaitIdleThreads() {
    try {
      return idle.tryAcquire(100, TimeUnit.MILLISECONDS) ? 1 + idle.drainPermits() : 0;
    } catch (InterruptedException e) {
      closing = true;
      return 0;
    }
  }

  private void run(Task task) {
    try {
      handler.handle(task);
    } catch (Exception e) {
      LOG.log(
          System.Logger.Level.WARNING,
          task + " of queue " + queue.name() + " failed in attempt " + task.attempts(),
          e);
      logged("give back " + task, () -> queue.fail(task, e.toString()));
    } finally {
      idle.release();
    }
  }

  private void logged(String action, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      LOG.log(
          System.Logger.Level.WARNING,
          "The worker of queue " + queue.name() + " could not " + action + ", and goes on",
          e);
    }
  }

  /**
   * Stops leasing and waits for running handlers. Those that outlast a lease are interrupted. Safe
   * to repeat.
   */
  @Override
  public void close() {
    closing = true;
    try {
      poller.join();
      threads.shutdown();
      if (!threads.awaitTermination(lease.toMillis(), TimeUnit.MILLISECONDS)) {
        threads.shutdownNow();
      }
    } catch (InterruptedException e) {
      threads.shutdownNow();
      Thread.currentThread().interrupt();
    }
  }

  /** The settings of a worker. Not thread-safe. */
  public static final class Builder {
    private final TaskQueue queue;
    private final List<CronSchedule> schedules = new ArrayList<>();
    private int threads = 8;
    private Duration lease = Duration.ofMinutes(1);
    private Duration idlePoll = Duration.ofSeconds(1);
    private Rate rate = Rate.unlimited();

    private Builder(TaskQueue queue) {
      this.queue = queue;
    }

    /** How many tasks run at once. The default is 8. */
    public Builder threads(int threads) {
      if (threads < 1) {
        throw new InvalidInputException("A worker needs at least 1 thread, not " + threads);
      }
      this.threads = threads;
      return this;
    }

    /** How long a handler has before its task may be given to another. The default is a minute. */
    public Builder lease(Duration lease) {
      if (TaskRecords.checked("lease", lease).isZero()) {
        throw new InvalidInputException("A worker's lease cannot be zero");
      }
      this.lease = lease;
      return this;
    }

    /** The pause after finding no task, which took eight queries. The default is a second. */
    public Builder idlePoll(Duration pause) {
      this.idlePoll = TaskRecords.checked("pause", pause);
      return this;
    }

    /** How many tasks a second this worker may start. The default is no limit. */
    public Builder rate(Rate rate) {
      this.rate = rate;
      return this;
    }

    /** Has this worker fire a schedule too. */
    public Builder schedule(CronSchedule schedule) {
      schedules.add(schedule);
      return this;
    }

    /**
     * Starts a worker that acknowledges each task when the handler has returned. The two are not
     * atomic, so its effects happen at least once.
     */
    public TaskWorker start(Handler handler) {
      return launch(
          task -> {
            handler.handle(task);
            queue.acknowledge(task);
          });
    }

    /**
     * Starts a worker that runs the handler as a transaction's body, and acknowledges the task in
     * the same commit: its writes, and the tasks that it enqueues, happen exactly once.
     */
    public TaskWorker startTransactional(BiConsumer<Transaction, Task> handler) {
      return launch(
          task ->
              queue
                  .store()
                  .transact(
                      tx -> {
                        queue.acknowledge(tx, List.of(task));
                        handler.accept(tx, task);
                      }));
    }

    private TaskWorker launch(Handler handler) {
      queue
          .store()
          .system()
          .explain(new TaskRecords(queue.name()).live()); // fails now without the index
      TaskWorker worker = new TaskWorker(this, handler);
      worker.poller.start();
      return worker;
    }
  }
}
