package dev.kindred.migration;

import dev.kindred.spi.Backend;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.Workers;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The protocol's sources of time, chance and bookkeeping, which a simulation replaces. */
class Environment {
  /** Not a seeded generator: clones of one process image would all check the same gate copies. */
  private static final Random RANDOM = new SecureRandom();

  private final Workers helpers = new Workers("kindred-migration", 32, 0);

  long nanoTime() {
    return Leases.start();
  }

  /** Whether time has passed since that {@link #nanoTime} which it did not count. */
  boolean jumpedSince(long nanoTime) {
    return Leases.jumpedSince(nanoTime);
  }

  /** Waits for at least this long. */
  void sleep(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Backoff.timedOut(e);
    }
  }

  /** Waits before a retry, or throws if the deadline would pass. */
  void backOff(Backoff backoff, @Nullable Throwable failure) {
    backoff.pauseAfter(failure);
  }

  /** An id that never repeats. Ids are spread evenly. */
  String newId() {
    return UUID.randomUUID().toString();
  }

  Random random() {
    return RANDOM;
  }

  /** True for about this share of the calls. Cheap enough for every read. */
  boolean samples(double share) {
    return ThreadLocalRandom.current().nextDouble() < share;
  }

  /** Sends requests side by side. */
  Parallel parallel() {
    return helpers.parallel();
  }

  /** Runs a task on another thread after a delay. */
  Future<?> schedule(Duration delay, Runnable task) {
    return CompletableFuture.runAsync(
        task, CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, helpers));
  }

  /** Ends the threads. */
  void close() {
    helpers.close();
  }

  /** Where bulk work keeps its checkpoints. */
  Backend checkpoints(Stores stores) {
    return stores.source();
  }

  /** How many copies a new gate gets, so that commits seldom check the same one. */
  int gateCopies() {
    return 64;
  }
}
