package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Rate;
import dev.kindred.Transaction;
import dev.kindred.Versioned;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Leases the tasks of a queue and runs a handler on each, on its own threads. A handler that throws
 * fails its task. Any number of workers may share a queue, and one that is killed loses nothing. A
 * {@link ChangeFeed} starts its workers as this class too.
 */
public final class TaskWorker implements AutoCloseable {
  /** Does the work of one task. It may get the same task again, even after it has returned. */
  @FunctionalInterface
  public interface Handler {
    void handle(Task task) throws Exception;
  }

  private final Dispatcher<?> dispatcher;

  TaskWorker(Dispatcher<?> dispatcher) {
    this.dispatcher = dispatcher;
  }

  /** Starts the settings of a worker. */
  public static Builder on(TaskQueue queue) {
    return new Builder(queue);
  }

  /**
   * Stops leasing and waits for running handlers. Those that need longer than a lease are
   * interrupted. Called by one of its own handlers, it does not wait. Safe to repeat.
   */
  @Override
  public void close() {
    dispatcher.close();
  }

  /** The tasks of a queue as a dispatcher's work. */
  private record Tasks(TaskQueue queue, Handler handler, boolean acknowledgesItself)
      implements Dispatcher.Work<Task> {
    @Override
    public List<Task> lease(List<Versioned<Entity>> due, Duration time) {
      return queue.take(due, time);
    }

    @Override
    public boolean renew(Task task, Duration time) {
      return queue.extend(task, time);
    }

    @Override
    public void handle(Task task) throws Exception {
      handler.handle(task);
    }

    @Override
    public void finish(Task task) {
      if (!acknowledgesItself) {
        queue.acknowledge(task);
      }
    }

    @Override
    public void fail(Task task, Throwable cause) {
      queue.fail(task, cause.toString());
    }

    @Override
    public void giveBack(Task task) {
      queue.giveBack(task);
    }
  }

  /** The settings of a worker. Not thread-safe. */
  public static final class Builder {
    private final TaskQueue queue;
    private final List<CronSchedule> schedules = new ArrayList<>();
    private WorkerSettings settings = WorkerSettings.DEFAULT;

    private Builder(TaskQueue queue) {
      this.queue = queue;
    }

    /** How many tasks run at once. The default is 8. */
    public Builder threads(int threads) {
      settings = settings.threads(threads);
      return this;
    }

    /**
     * How long after this worker's death its tasks go to another. While a handler runs, the worker
     * renews the lease. The default is a minute.
     */
    public Builder lease(Duration lease) {
      settings = settings.lease(lease);
      return this;
    }

    /**
     * Has an idle worker ask all eight shards after each such pause. By default it asks one every
     * 1.2 seconds.
     */
    public Builder idlePoll(Duration pause) {
      settings = settings.idlePoll(pause);
      return this;
    }

    /** How many tasks a second this worker may start. The default is no limit. */
    public Builder rate(Rate rate) {
      settings = settings.rate(rate);
      return this;
    }

    /**
     * Has this worker fire a schedule too. On a queue of all tenants, its tasks go to the default
     * namespace.
     */
    public Builder schedule(CronSchedule schedule) {
      schedules.add(schedule);
      return this;
    }

    /**
     * Starts a worker that acknowledges each task when the handler has returned. The two are not
     * atomic, so its effects happen at least once.
     */
    public TaskWorker start(Handler handler) {
      return launch(handler, false);
    }

    /**
     * Starts a worker that runs the handler as a transaction's body, and acknowledges the task in
     * the same commit: its writes, and the tasks that it enqueues, happen exactly once. The
     * transaction is that of the task's tenant.
     */
    public TaskWorker startTransactional(BiConsumer<Transaction, Task> handler) {
      return launch(
          task ->
              Tenants.view(queue.store(), task.namespace())
                  .transact(
                      tx -> {
                        handler.accept(tx, task);
                        // Last, so that a renewal of the lease does not make the handler run again.
                        queue.acknowledge(tx, List.of(task));
                      }),
          true);
    }

    private TaskWorker launch(Handler handler, boolean acknowledgesItself) {
      List<Runnable> chores =
          schedules.stream().<Runnable>map(schedule -> () -> schedule.fire(queue)).toList();
      return new TaskWorker(
          Dispatcher.start(
              "queue " + queue.name(),
              queue.store(),
              queue.newPolls(),
              new Tasks(queue, handler, acknowledgesItself),
              settings,
              chores));
    }
  }
}
