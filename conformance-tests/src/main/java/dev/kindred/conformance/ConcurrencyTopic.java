package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.Version;
import dev.kindred.conformance.Faults.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Serializability under real threads, with and without faults. */
final class ConcurrencyTopic extends Topic {
  private static final String KIND = "Contended";
  private static final int ROUNDS = 5;
  private static final int THREADS = 4;
  private static final int REGISTERS = 5;
  private static final int TRANSACTIONS_EACH = 8;

  @Override
  Schema schema() {
    return Schema.of(Index.on(KIND).asc("writer"));
  }

  @Rule
  void noUpdateIsLost() {
    Key key = key(KIND, 1);
    given(entity(key, "n", 90));
    for (int round = 0; round < ROUNDS; round++) {
      race((thread, tx) -> tx.put(entity(key, "n", n(tx, 1) + (thread == 0 ? 100 : -100))));
      assertThat(stored(key).getLong("n")).isEqualTo(90);
    }
  }

  @Rule
  void writeSkewIsPrevented() {
    for (int round = 0; round < ROUNDS; round++) {
      given(entity(key(KIND, 1), "n", 1), entity(key(KIND, 2), "n", 1));
      race(
          (thread, tx) -> {
            if (n(tx, 1) + n(tx, 2) == 2) {
              tx.put(entity(key(KIND, thread + 1), "n", 0));
            }
          });
      assertThat(store().sum(query(KIND), "n")).as("those left on call").isEqualTo(1L);
    }
  }

  @Rule
  void writeSkewOverAbsentKeysIsPrevented() {
    for (int round = 1; round <= ROUNDS; round++) {
      List<Key> keys = List.of(key(KIND, round), key("Rival", round));
      race(
          (thread, tx) -> {
            if (tx.getAll(keys).isEmpty()) {
              tx.put(entity(keys.get(thread)));
            }
          });
      assertThat(store().getAll(keys)).hasSize(1);
    }
  }

  @Rule
  void ofManyWritesAtOneVersionExactlyOneWins() {
    Key key = key(KIND, 1);
    for (int round = 0; round < ROUNDS; round++) {
      Version version = version(key);
      long base = (long) round * THREADS;
      List<Entity> winners = new CopyOnWriteArrayList<>();
      inParallel(
          THREADS,
          thread -> {
            Entity mine = entity(key, "n", base + thread);
            Throwable error = catchThrowable(() -> process(thread).putIfUnchanged(mine, version));
            if (error == null) {
              winners.add(mine);
            } else {
              assertThat(error).isInstanceOf(ConflictException.class);
            }
          });
      assertThat(winners).containsExactly(stored(key));
    }
  }

  @Rule
  void racingPutsLeaveTheIndexOfTheOneThatWon() {
    Key key = key(KIND, 1);
    for (int round = 0; round < ROUNDS; round++) {
      inParallel(THREADS, thread -> process(thread).put(entity(key, "writer", thread)));
      assertThat(store().list(query(KIND).orderBy("writer"))).containsExactly(stored(key));
      assertThat(store().count(query(KIND).orderBy("writer"))).isEqualTo(1);
    }
  }

  @Rule
  void transfersKeepTheirTotalUnderFaults() {
    store().putAll(numbered(REGISTERS, n -> entity(key(KIND, n), "n", 100)));
    underFaults(
        (store, number, random) -> {
          int from = 1 + random.nextInt(REGISTERS);
          int to = 1 + (from + random.nextInt(REGISTERS - 1)) % REGISTERS;
          if (number % 4 == 0) {
            assertThat(store.transactAndGet(this::total))
                .as("the total in a transaction")
                .isEqualTo(100L * REGISTERS);
            return;
          }
          try {
            store.transact(
                tx -> {
                  tx.put(entity(key(KIND, from), "n", n(tx, from) - number));
                  letOthersRun();
                  tx.put(entity(key(KIND, to), "n", n(tx, to) + number));
                });
          } catch (CommitUnknownException ignored) {
            // Whole or not at all, it keeps the total.
          }
        });
    assertThat(store().transactAndGet(this::total)).isEqualTo(100L * REGISTERS);
  }

  @Rule
  void listAppendsAreSerializableUnderFaults() {
    AppendHistory history = new AppendHistory();
    underFaults(
        (store, number, random) -> {
          List<String> names =
              new ArrayList<>(IntStream.range(0, REGISTERS).mapToObj(i -> "list" + i).toList());
          Collections.shuffle(names, random);
          List<String> appended = names.subList(0, random.nextInt(3));
          TransactionOptions plain = TransactionOptions.defaults();
          TransactionOptions options =
              random.nextBoolean()
                  ? plain
                  : plain.idempotencyKey("call-" + number).scopedTo(namespace());
          try {
            history.committed(
                number,
                appended,
                store.transactAndGet(
                    options, tx -> append(tx, number, names.subList(0, 2), appended)));
          } catch (CommitUnknownException e) {
            assertThat(options.idempotencyKey()).as("the key of a call left unknown").isEmpty();
            history.unknown(number, appended);
          }
        });
    Entity.Builder end = Entity.embedded();
    store().list(query(KIND)).forEach(list -> end.set(list.key().name(), list.get("items")));
    history.assertSerializable(end.build());
  }

  /** Reads some lists, appends the number to some of them, and returns what it read. */
  private Entity append(Transaction tx, long number, List<String> read, List<String> appended) {
    Entity.Builder seen = Entity.embedded();
    for (String name : read) {
      Key key = key(KIND, name);
      List<Long> items =
          new ArrayList<>(
              tx.get(key).map(list -> list.getList("items", Long.class)).orElse(List.of()));
      seen.set(name, items);
      if (appended.contains(name)) {
        items.add(number);
        tx.put(Entity.builder(key).setUnindexed("items", items).build());
      }
      letOthersRun();
    }
    return seen.build();
  }

  private interface Work {
    void run(Store store, long number, Random random);
  }

  /**
   * Runs numbered work on several threads, while a write in three and a read in ten meet a fault.
   */
  private void underFaults(Work work) {
    Random fate = new Random(1);
    List<Fault> faults =
        List.of(Fault.THROTTLE, Fault.DROP_REQUEST, Fault.DROP_REPLY, Fault.DROP_REPLY);
    Store store =
        faulty(
            write ->
                fate.nextInt(write ? 3 : 10) == 0
                    ? faults.get(fate.nextInt(faults.size()))
                    : Fault.NONE);
    inParallel(
        THREADS,
        thread -> {
          Random random = new Random(thread * 7_919L);
          for (long i = 1; i <= TRANSACTIONS_EACH; i++) {
            work.run(store, (long) thread * TRANSACTIONS_EACH + i, random);
          }
        });
  }

  /** Runs two transactions whose first attempts have both read before either commits. */
  private void race(BiConsumer<Integer, Transaction> body) {
    Phaser read = new Phaser(2);
    inParallel(
        2,
        thread -> {
          try {
            process(thread)
                .transact(
                    tx -> {
                      body.accept(thread, tx);
                      if (read.getPhase() == 0) {
                        read.arriveAndAwaitAdvance();
                      }
                    });
          } finally {
            read.forceTermination();
          }
        });
  }

  private Store process(int thread) {
    return thread % 2 == 0 ? store() : other();
  }

  private static void letOthersRun() {
    LockSupport.parkNanos(200_000);
  }

  private Long total(Transaction tx) {
    return tx.getAll(keys(numbered(REGISTERS, n -> entity(key(KIND, n))))).values().stream()
        .mapToLong(account -> account.getLong("n"))
        .sum();
  }

  private long n(Transaction tx, long id) {
    return tx.get(key(KIND, id)).orElseThrow().getLong("n");
  }
}
