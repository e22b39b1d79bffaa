package dev.kindred.patterns;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Usage;
import dev.kindred.Versioned;
import dev.kindred.patterns.Polls.Shard;
import dev.kindred.spi.support.DueRecords;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.RateLimiter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The threads of a worker: one leases work, one keeps the leases alive, and the others handle it.
 */
final class Dispatcher<T> {
  private static final System.Logger LOG = System.getLogger(TaskWorker.class.getName());

  /** The longest that a thread sleeps before it looks at the store's clock again. */
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** What is leased, and what is done with it. */
  interface Work<T> {
    /** See {@link Polls.Taker}. */
    List<T> lease(List<Versioned<Entity>> due, Duration time);

    /** Makes a lease end this long from now; false if it was lost. */
    boolean renew(T item, Duration time);

    void handle(T item) throws Exception;

    /** Notes that the handler has returned. */
    void finish(T item);

    void fail(T item, Throwable cause);

    /** Ends the lease of an item that was not started, as if it had not been given. */
    void giveBack(T item);
  }

  private final String name;
  private final List<Runnable> chores;
  private final Store store;
  private final Polls polls;
  private final Work<T> work;
  private final WorkerSettings settings;
  private final PollTimes times;
  private final RateLimiter limiter;
  private final boolean remote;
  private final Semaphore handlers;
  private final ExecutorService threads;
  private final ScheduledExecutorService keeper;
  private final Thread poller;
  private final ThreadLocal<Boolean> onOwnThread = ThreadLocal.withInitial(() -> false);

  /**
   * The items whose handlers have not ended, with the times at which their leases were last
   * written.
   */
  private final Map<T, Instant> leased = new ConcurrentHashMap<>();

  private volatile boolean closing;
  private volatile long handlerNanos = Long.MAX_VALUE;
  private long leaseNanos;
  private long choresAt = System.nanoTime();

  private Dispatcher(
      String name,
      Store store,
      Polls polls,
      Work<T> work,
      WorkerSettings settings,
      List<Runnable> chores) {
    this.name = name;
    this.chores = chores;
    String thread = "kindred-tasks-" + name.replace(' ', '-');
    this.store = store.system();
    this.polls = polls;
    this.work = work;
    this.settings = settings;
    this.times = new PollTimes(polls, store.clock(), settings.idlePoll(), System::nanoTime);
    this.limiter = new RateLimiter(settings.rate(), new Usage());
    this.remote = store.admin().toolkit().traits().roundTrips();
    this.handlers = new Semaphore(settings.threads(), true);
    this.threads = Executors.newCachedThreadPool(job -> new Thread(job, thread));
    this.keeper =
        Executors.newSingleThreadScheduledExecutor(job -> new Thread(job, thread + "-leases"));
    this.poller = new Thread(this::pollUntilClosed, thread + "-poller");
  }

  /**
   * Starts the threads.
   *
   * @param name such as "queue mail"
   * @param chores each runs on the poller, several times a second
   */
  static <T> Dispatcher<T> start(
      String name,
      Store store,
      Polls polls,
      Work<T> work,
      WorkerSettings settings,
      List<Runnable> chores) {
    polls.check();
    Dispatcher<T> dispatcher = new Dispatcher<>(name, store, polls, work, settings, chores);
    dispatcher.poller.start();
    return dispatcher;
  }

  private void pollUntilClosed() {
    long tick = Math.max(1, Math.min(TICK_NANOS, settings.lease().toNanos() / 6));
    Future<?> unused =
        keeper.scheduleWithFixedDelay(
            () -> logged("renew leases", this::renewLeases), tick, tick, TimeUnit.NANOSECONDS);
    Runnable unwatch = store.admin().toolkit().watch(this::stored);
    while (!closing && !Thread.currentThread().isInterrupted()) {
      doChores();
      int room = settings.threads() + ahead() - leased.size();
      if (room <= 0) {
        LockSupport.parkNanos(TICK_NANOS);
      } else if (!poll(room) && !times.hasReports()) {
        LockSupport.parkNanos(Math.min(TICK_NANOS, times.nanosToWait()));
      }
    }
    closing = true;
    unwatch.run();
    threads.shutdown();
    try {
      threads.awaitTermination(settings.lease().toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    threads.shutdownNow();
    keeper.shutdownNow();
  }

  private void stored(Entity record) {
    if (polls.covers(record) && !DueRecords.isLeased(record)) {
      times.report(record);
      LockSupport.unpark(poller);
    }
  }

  private void doChores() {
    if (System.nanoTime() - choresAt >= 0) {
      long failed = chores.stream().filter(chore -> !logged("do a timed job", chore)).count();
      choresAt = System.nanoTime() + (failed > 0 ? 10 * TICK_NANOS : TICK_NANOS / 2);
    }
  }

  /**
   * How many items to lease ahead, so that no thread waits for the store: as many as the handlers
   * finish during two requests for a lease.
   */
  private int ahead() {
    double share = Math.min(1, 2.0 * leaseNanos / handlerNanos);
    return remote && share > 0.05 ? (int) Math.ceil(settings.threads() * share) : 0;
  }

  /** Leases and starts what is due, if it is time to look. Says whether it looked. */
  private boolean poll(int room) {
    int wanted = limiter.batchSize(room);
    List<Shard> shards =
        times.hasReports() && times.nanosToWait() > 0 ? List.of() : times.shardsToAsk();
    List<Key> reported = shards.isEmpty() ? times.reported(wanted) : List.of();
    if (shards.isEmpty() && reported.isEmpty()) {
      return false;
    }
    limiter.acquire(wanted, () -> closing);
    List<T> items = new ArrayList<>();
    long start = System.nanoTime();
    boolean answered =
        closing
            || logged(
                "lease",
                () ->
                    items.addAll(
                        shards.isEmpty()
                            ? lease(stillDue(reported))
                            : polls.take(shards, wanted, this::lease)));
    limiter.refund(wanted - items.size());
    if (!shards.isEmpty()) {
      times.polled(shards, !items.isEmpty(), !answered);
      leaseNanos = items.isEmpty() ? leaseNanos : (3 * leaseNanos + System.nanoTime() - start) / 4;
    }
    for (T item : items) {
      // Without a thread, the item comes back when its lease ends.
      if (!logged("start a thread", () -> threads.execute(() -> run(item)))) {
        end(item);
      }
    }
    return true;
  }

  private List<Versioned<Entity>> stillDue(List<Key> keys) {
    return store.admin().toolkit().parallel().map(keys, store::getVersioned).stream()
        .flatMap(Optional::stream)
        .filter(
            found ->
                polls.covers(found.value())
                    && !DueRecords.due(found.value()).isAfter(store.clock().instant()))
        .toList();
  }

  private List<T> lease(List<Versioned<Entity>> due) {
    Instant now = store.clock().instant();
    List<T> items = work.lease(due, settings.lease());
    items.forEach(item -> leased.put(item, now));
    return items;
  }

  private void run(T item) {
    onOwnThread.set(true);
    if (!awaitTurn()) {
      end(item);
      logged("give back " + item, () -> work.giveBack(item));
      return;
    }
    long start = System.nanoTime();
    Throwable failure = null;
    try {
      work.handle(item);
    } catch (Throwable e) {
      failure = e;
    }
    long took = Math.max(1, System.nanoTime() - start);
    long before = handlerNanos;
    handlerNanos = before == Long.MAX_VALUE ? took : before + (took - before) / 4;
    // The next item starts while the outcome of this one is being written.
    handlers.release();
    end(item);
    Thread.interrupted();
    if (failure == null) {
      logged("acknowledge " + item, () -> throughOutage(() -> work.finish(item)));
    } else {
      Throwable cause = failure;
      LOG.log(System.Logger.Level.WARNING, item + " of " + name + " failed", cause);
      logged("give back " + item, () -> throughOutage(() -> work.fail(item, cause)));
    }
  }

  /**
   * Repeats a step until the store answers or the worker closes. An outage is when leases are lost,
   * and that must be noted.
   */
  private void throughOutage(Runnable step) {
    while (true) {
      try {
        step.run();
        return;
      } catch (UnavailableException | CommitUnknownException | ConflictException e) {
        if (!Pauses.sleep(Duration.ofSeconds(1), () -> closing)) {
          throw e;
        }
      }
    }
  }

  /** An item that was leased ahead goes back if the handlers turn out slower than they were. */
  private boolean awaitTurn() {
    try {
      if (handlers.tryAcquire(1, TimeUnit.SECONDS)) {
        return true;
      }
      handlerNanos = Long.MAX_VALUE;
      return false;
    } catch (InterruptedException e) {
      return false;
    }
  }

  private void end(T item) {
    leased.remove(item);
    LockSupport.unpark(poller);
  }

  /** Renews each lease once a third of it has passed, which leaves time to try again. */
  private void renewLeases() {
    Instant now = store.clock().instant();
    List<T> old =
        leased.entrySet().stream()
            .filter(entry -> !now.isBefore(entry.getValue().plus(settings.lease().dividedBy(3))))
            .map(Map.Entry::getKey)
            .toList();
    // A failure is held back, as it would keep the other leases from being renewed.
    Queue<StoreException> failures = new ConcurrentLinkedQueue<>();
    store
        .admin()
        .toolkit()
        .parallel()
        .forEach(
            old,
            item -> {
              try {
                renew(item, now);
              } catch (StoreException e) {
                failures.add(e);
              }
            });
    if (!failures.isEmpty()) {
      throw failures.remove();
    }
  }

  private void renew(T item, Instant now) {
    boolean renewed = work.renew(item, settings.lease());
    // A lost lease is not tried again.
    if (leased.replace(item, renewed ? now : Instant.MAX.minus(settings.lease())) != null
        && !renewed) {
      LOG.log(
          System.Logger.Level.DEBUG, () -> item + " of " + name + " is no longer under its lease");
    }
  }

  /** Runs a step, and says whether it went through. Nothing that it throws may end the worker. */
  private boolean logged(String action, Runnable step) {
    try {
      step.run();
      return true;
    } catch (Throwable e) {
      LOG.log(
          closing && Thread.currentThread().isInterrupted()
              ? System.Logger.Level.DEBUG
              : System.Logger.Level.WARNING,
          "The worker of " + name + " could not " + action + ", and goes on",
          e);
      return false;
    }
  }

  /** See {@link TaskWorker#close}. */
  void close() {
    closing = true;
    LockSupport.unpark(poller);
    try {
      if (!onOwnThread.get()) {
        poller.join();
      }
    } catch (InterruptedException e) {
      poller.interrupt();
      Thread.currentThread().interrupt();
    }
  }
}
