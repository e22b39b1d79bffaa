package dev.kindred.migration;

import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parallel;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs actors one at a time in virtual time, so that a seed decides the whole history. Each has a
 * thread, and hands over to the next whenever it waits.
 */
final class Scheduler extends Environment {
  /** Long, so that the real time that a run takes is nothing beside it. */
  static final Duration TICK = Duration.ofMinutes(1);

  private record Event(long at, long order, @Nullable Semaphore actor, Runnable action) {}

  private final Random random;
  private final Queue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final Semaphore finished = new Semaphore(0);
  private long now;
  private long order;

  Scheduler(long seed) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** Adds an actor, which must throw nothing. */
  void spawn(Executor threads, Runnable body) {
    Semaphore turn = new Semaphore(0);
    events.add(new Event(now, order++, turn, () -> {}));
    threads.execute(
        () -> {
          turn.acquireUninterruptibly();
          try {
            body.run();
          } finally {
            handOver();
          }
        });
  }

  /** Runs until every actor has ended and every action has happened. */
  void run() {
    handOver();
    finished.acquireUninterruptibly();
  }

  void later(int ticks, Runnable action) {
    events.add(new Event(now + TICK.toNanos() * ticks, order++, null, action));
  }

  void pass(int ticks) {
    if (ticks > 0) {
      await(TICK.toNanos() * ticks);
    }
  }

  private void await(long nanos) {
    Semaphore turn = new Semaphore(0);
    events.add(new Event(now + nanos, order++, turn, () -> {}));
    handOver();
    turn.acquireUninterruptibly();
  }

  private void handOver() {
    for (Event next = events.poll(); next != null; next = events.poll()) {
      now = next.at;
      if (next.actor != null) {
        next.actor.release();
        return;
      }
      next.action.run();
    }
    finished.release();
  }

  @Override
  boolean jumpedSince(long nanoTime) {
    return false;
  }

  @Override
  long nanoTime() {
    return now;
  }

  @Override
  void sleep(Duration time) {
    if (!time.isNegative() && !time.isZero()) {
      await(Math.max(time.toNanos(), 5 * TICK.toNanos()));
    }
  }

  @Override
  void backOff(Backoff backoff, @Nullable Throwable failure) {
    pass(1 + random.nextInt(3));
  }

  @Override
  String newId() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  @Override
  Random random() {
    return random;
  }

  @Override
  boolean samples(double share) {
    return random.nextDouble() < share;
  }

  @Override
  Parallel parallel() {
    return new Parallel(dropped -> {});
  }

  /** The range runner saves on a real clock. With no shared checkpoint, steps also overlap. */
  @Override
  Backend checkpoints(Stores stores) {
    return new InMemoryBackend();
  }

  @Override
  int gateCopies() {
    return 3;
  }
}
