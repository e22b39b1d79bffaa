package dev.kindred.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.Write;
import dev.kindred.spi.Call;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupCommitTest {
  private static final int THREADS = 16;

  private Path file;

  @BeforeEach
  void create(@TempDir Path folder) {
    file = folder.resolve("notes.db");
    try (Store store = open()) {
      store.applySchema();
    }
  }

  /** The first transaction finds them all waiting, and each later one waits for as many. */
  @Test
  void writersWhoComeTogetherShareOneSync() throws Exception {
    Duration never = Duration.ofMinutes(1);
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    AtomicInteger syncs = new AtomicInteger();
    GroupCommit writers =
        new GroupCommit(
            (call, work) -> {
              while (syncs.get() == 0 && waitingForTheTurn(threads) < THREADS - 1) {
                LockSupport.parkNanos(1_000_000);
              }
              assertThatNoException().isThrownBy(() -> work.run(null));
              syncs.incrementAndGet();
            },
            never,
            never);
    CyclicBarrier returned = new CyclicBarrier(THREADS);
    inParallel(
        thread -> {
          threads.add(Thread.currentThread());
          for (int round = 1; round <= 50; round++) {
            assertThat((int) writers.write(Call.within(never), session -> thread))
                .isEqualTo(thread);
            assertThat(syncs).hasValue(round);
            assertThatNoException().isThrownBy(() -> returned.await(1, TimeUnit.MINUTES));
          }
        });
  }

  private static long waitingForTheTurn(Set<Thread> threads) {
    return threads.stream().filter(each -> each.getState() == Thread.State.TIMED_WAITING).count();
  }

  @Test
  void putsFromManyThreadsAreEachCommittedOnReturn() throws Exception {
    Usage usage = new Usage();
    try (Store store = open();
        Store other = open()) {
      store.put(note(1));
      inParallel(
          thread -> {
            for (int i = 1; i <= 50; i++) {
              Entity note = note(thread * 50L + i);
              store.metered(usage).put(note);
              assertThat(other.get(note.key())).contains(note);
            }
          });
    }
    assertThat(usage.writes()).isEqualTo(800);
  }

  @Test
  void ofThoseWhoInsertOneKeyTogetherOneWins() throws Exception {
    AtomicInteger winners = new AtomicInteger();
    try (Store store = open()) {
      inParallel(
          thread -> {
            for (int id = 1; id <= 10; id++) {
              winners.addAndGet(
                  store.write(List.of(Write.insert(note(id)))).get(0).applied() ? 1 : 0);
            }
          });
    }
    assertThat(winners).hasValue(10);
  }

  @Test
  void aWriteThatFailsTakesNoOtherWithIt() throws Exception {
    try (Session session = new Session(file, false)) {
      session.update(
          "CREATE TRIGGER failing AFTER INSERT ON entities WHEN NEW.kind = 'Bad' BEGIN SELECT RAISE(FAIL, 'out of order'); END");
    }
    try (Store store = open()) {
      inParallel(
          thread -> {
            for (int i = 1; i <= 10; i++) {
              if (thread == 0) {
                assertThatThrownBy(() -> store.put(Entity.builder(Key.of("Bad", 1)).build()))
                    .hasMessageContaining("out of order");
              } else {
                store.put(note(thread * 10L + i));
              }
            }
          });
      assertThat(store.count(Query.of("Note"))).isEqualTo(150);
      assertThat(store.count(Query.of("Bad"))).isZero();
    }
  }

  private static void inParallel(IntConsumer task) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    Phaser start = new Phaser(THREADS);
    try {
      List<Callable<Object>> tasks =
          IntStream.range(0, THREADS)
              .mapToObj(
                  thread ->
                      Executors.callable(
                          () -> {
                            start.arriveAndAwaitAdvance();
                            task.accept(thread);
                          }))
              .toList();
      for (Future<Object> done : pool.invokeAll(tasks)) {
        done.get();
      }
    } finally {
      pool.shutdown();
    }
  }

  private Store open() {
    return Store.open("sqlite:" + file, Schema.of());
  }

  private static Entity note(long id) {
    return Entity.builder(Key.of("Note", id)).set("n", id).build();
  }
}
