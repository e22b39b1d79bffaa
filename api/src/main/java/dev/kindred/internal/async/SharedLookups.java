package dev.kindred.internal.async;

import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.Usage;
import dev.kindred.Versioned;
import dev.kindred.internal.core.StoreThreads;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Futures;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lets concurrent lookups of one key each share requests. So many requests may be under way, each
 * in a lane; a lookup that finds a lane free is sent at once, and the others go together when the
 * next one ends. A request holds only keys that were asked for before it was sent, so every caller
 * sees the writes acknowledged before its call.
 *
 * <p>Sharing pays only with more than two callers to a lane. With fewer, a blocking lookup that
 * finds the lanes full goes past them.
 */
public final class SharedLookups extends ForwardingBackend {
  /** When no request is sent for this long, the lanes count as stalled and one is added. */
  private static final Duration STALL = Duration.ofMillis(100);

  private static final int MAX_ADDED_LANES = 64;

  private record Waiter(
      Key key,
      Consistency consistency,
      Call call,
      CompletableFuture<Optional<Versioned<Entity>>> answer,
      AtomicBoolean taken) {
    Waiter(Key key, Consistency consistency, Call call) {
      this(key, consistency, call, new CompletableFuture<>(), new AtomicBoolean());
    }
  }

  private final int fewCallers;
  private final AtomicInteger callers = new AtomicInteger();
  private final int lanes;
  private final int maxKeys;
  private final StoreThreads threads;

  // Guarded by this.
  private final Deque<Waiter> queue = new ArrayDeque<>();
  private int busy;
  private long batches;
  private boolean watching;
  private boolean closed;

  public SharedLookups(Backend delegate, int concurrentGets, StoreThreads threads) {
    super(delegate);
    this.fewCallers = concurrentGets;
    this.lanes = (concurrentGets + 1) / 2;
    this.maxKeys = delegate.traits().lookupKeys();
    this.threads = threads;
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    if (keys.size() != 1) {
      return delegate().lookup(keys, consistency, call);
    }
    boolean few = callers.getAndIncrement() < fewCallers;
    try {
      return few && isFull()
          ? delegate().lookup(keys, consistency, call)
          : lookup(new Waiter(keys.get(0), consistency, call));
    } finally {
      callers.decrementAndGet();
    }
  }

  private Lookup lookup(Waiter waiter) {
    if (takeLaneOrQueue(waiter)) {
      try {
        return delegate().lookup(List.of(waiter.key), waiter.consistency, waiter.call);
      } finally {
        handOver(nextBatch());
      }
    }
    return await(waiter);
  }

  private synchronized boolean isFull() {
    return busy >= lanes && !closed;
  }

  /** Reads a key, with retries. The future completes on a thread that must not be held up. */
  public CompletableFuture<Optional<Versioned<Entity>>> lookupAsync(
      Key key, Consistency consistency, Call call) {
    Waiter waiter = new Waiter(key, consistency, call);
    Future<?> expiry =
        threads.schedule(
            call.remaining(),
            () -> waiter.answer.completeExceptionally(new DeadlineExceededException(null)));
    callers.incrementAndGet();
    var unused =
        waiter.answer.whenComplete(
            (found, failure) -> {
              callers.decrementAndGet();
              expiry.cancel(false);
            });
    if (takeLaneOrQueue(waiter)) {
      handOver(List.of(waiter));
    }
    return waiter.answer;
  }

  /**
   * Waits on a latch, since a fork-join pool would start a thread for each wait on a future. If no
   * sender has taken the key after a while, all threads may be waiting like this one, so it sends
   * the key itself.
   */
  private Lookup await(Waiter waiter) {
    CountDownLatch done = new CountDownLatch(1);
    var unused = waiter.answer.whenComplete((found, failure) -> done.countDown());
    try {
      if (!done.await(
              Math.min(10 * STALL.toNanos(), waiter.call.remaining().toNanos()),
              TimeUnit.NANOSECONDS)
          && !waiter.call.expired()
          && !waiter.taken.getAndSet(true)) {
        return delegate().lookup(List.of(waiter.key), waiter.consistency, waiter.call);
      } else if (done.await(waiter.call.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        return Lookup.of(
            Futures.join(waiter.answer).map(found -> Map.of(waiter.key, found)).orElse(Map.of()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    waiter.answer.cancel(false);
    throw Backoff.timedOut(null);
  }

  private synchronized boolean takeLaneOrQueue(Waiter waiter) {
    if (closed) {
      waiter.answer.completeExceptionally(StoreThreads.closedError());
      return false;
    } else if (busy < lanes) {
      busy++;
      return true;
    }
    queue.add(waiter);
    watch();
    return false;
  }

  /** The next request for a lane. If it is empty, the lane has been given up. */
  private synchronized List<Waiter> nextBatch() {
    List<Waiter> batch = new ArrayList<>();
    List<Waiter> others = new ArrayList<>();
    while (!queue.isEmpty() && batch.size() < maxKeys && others.size() < maxKeys) {
      Waiter waiter = queue.remove();
      if (!waiter.answer.isDone()) {
        (batch.isEmpty() || batch.get(0).consistency == waiter.consistency ? batch : others)
            .add(waiter);
      }
    }
    for (int i = others.size() - 1; i >= 0; i--) {
      queue.addFirst(others.get(i));
    }
    if (batch.isEmpty()) {
      busy--;
    } else {
      batches++;
    }
    return batch;
  }

  private synchronized void watch() {
    if (!watching && !queue.isEmpty()) {
      watching = true;
      long seen = batches;
      var unused = threads.schedule(STALL, () -> handOver(relieve(seen)));
    }
  }

  /**
   * Adds a lane if no request was sent since the count given, so that a few requests that hang do
   * not hold up all lookups.
   */
  private synchronized List<Waiter> relieve(long seen) {
    List<Waiter> batch = List.of();
    if (batches == seen && busy < lanes + MAX_ADDED_LANES) {
      busy++;
      batch = nextBatch();
    }
    watching = false;
    watch();
    return batch;
  }

  /** Passes a lane to a sender, which keeps it until nobody waits. */
  private void handOver(List<Waiter> first) {
    if (!first.isEmpty()) {
      threads.background(
          () -> {
            for (List<Waiter> batch = first; !batch.isEmpty(); batch = nextBatch()) {
              List<Waiter> own =
                  batch.stream().filter(waiter -> !waiter.taken.getAndSet(true)).toList();
              if (!own.isEmpty()) {
                send(own, true);
              }
            }
          });
    }
  }

  /** Answers every waiter. Keys that the first answer defers do not hold up the others. */
  private void send(List<Waiter> batch, boolean first) {
    List<Key> keys = batch.stream().map(Waiter::key).distinct().toList();
    Consistency consistency = batch.get(0).consistency;
    Usage usage = new Usage();
    Call call = Call.within(longestWait(batch), usage, threads.helpers());
    Lookup answer;
    try {
      answer =
          first
              ? Reads.retrying(call, () -> delegate().lookup(keys, consistency, call))
              : Lookup.of(Reads.lookup(delegate(), keys, consistency, call));
    } catch (Throwable e) {
      apportion(usage, batch);
      fail(batch, keys.size() > 1, e);
      return;
    }
    apportion(usage, batch);
    Set<Key> deferred = Set.copyOf(answer.deferred());
    List<Waiter> left = new ArrayList<>();
    for (Waiter waiter : batch) {
      if (deferred.contains(waiter.key)) {
        left.add(waiter);
      } else {
        waiter.answer.complete(Optional.ofNullable(answer.found().get(waiter.key)));
      }
    }
    if (!left.isEmpty()) {
      send(left, false);
    }
  }

  /** One unreadable entity must fail only its own readers, so such a request is sent in halves. */
  private void fail(List<Waiter> batch, boolean severalKeys, Throwable failure) {
    if (severalKeys && !(failure instanceof UnavailableException) && !threads.isClosed()) {
      send(batch.subList(0, batch.size() / 2), false);
      send(batch.subList(batch.size() / 2, batch.size()), false);
    } else {
      batch.forEach(waiter -> waiter.answer.completeExceptionally(failure));
    }
  }

  private static Duration longestWait(List<Waiter> batch) {
    Duration longest = Duration.ZERO;
    for (Waiter waiter : batch) {
      Duration remaining = waiter.call.remaining();
      longest = remaining.compareTo(longest) > 0 ? remaining : longest;
    }
    return longest;
  }

  /** Splits the cost so that the callers' counts add up to it. */
  private static void apportion(Usage usage, List<Waiter> batch) {
    int size = batch.size();
    for (int i = 0; i < size; i++) {
      Call call = batch.get(i).call;
      call.count(share(usage.requests(), i, size), share(usage.reads(), i, size), 0);
      for (long retries = share(usage.retries(), i, size); retries > 0; retries--) {
        call.countRetry();
      }
    }
  }

  private static long share(long total, int index, int parts) {
    return total / parts + (index < total % parts ? 1 : 0);
  }

  @Override
  public void close() {
    List<Waiter> abandoned;
    synchronized (this) {
      closed = true;
      abandoned = List.copyOf(queue);
      queue.clear();
    }
    abandoned.forEach(waiter -> waiter.answer.completeExceptionally(StoreThreads.closedError()));

    super.close();
  }
}
