package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Declaration;
import dev.kindred.Entity;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.inmemory.InMemoryBackend;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/** A store in memory whose clock moves only when told. */
abstract class OnMemory {
  static final Duration MINUTE = Duration.ofMinutes(1);

  private volatile Instant now = Instant.parse("2027-03-01T10:00:30Z");

  final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  final InMemoryBackend backend = new InMemoryBackend();
  final Store store;

  /** What {@link #remote} sends. */
  final Watched watched = new Watched(backend);

  /** The same data, as another process sees it over a network. */
  final Store remote;

  OnMemory(Declaration... schema) {
    store = Store.open(backend, Schema.of(schema), StoreOptions.defaults().clock(clock));
    store.applySchema();
    remote = Store.open(watched, Schema.of(schema), StoreOptions.defaults().clock(clock));
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  static NewTask task(long amount) {
    return NewTask.of(Entity.embedded().set("amount", amount).build());
  }

  static void await(BooleanSupplier condition) {
    long end = System.nanoTime() + MINUTE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(end - System.nanoTime()).as("time left to wait").isPositive();
      LockSupport.parkNanos(2_000_000);
    }
  }

  @AfterEach
  void close() {
    remote.close();
    store.close();
  }
}
