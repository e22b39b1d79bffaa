package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** Atomicity, validation and retries, with the rival's write placed at a chosen moment. */
final class TransactionsTopic extends Topic {
  private static final String KIND = "Account";
  private static final TransactionOptions ONCE = TransactionOptions.defaults().maxAttempts(1);

  private final AtomicInteger runs = new AtomicInteger();

  @Rule
  void writesAcrossKindsAndNamespacesAppearTogetherAtTheCommit() {
    given(account(1, 10));
    Entity ledger = entity(key("Ledger", 1).inNamespace(namespace() + "-x"));
    List<Key> keys = List.of(key(KIND, 1), key(KIND, 2), ledger.key());
    store()
        .transact(
            tx -> {
              tx.delete(key(KIND, 1));
              tx.putAll(List.of(account(2, 10), ledger));
              assertThat(other().getAll(keys).values()).containsExactly(account(1, 10));
            });
    assertThat(other().getAll(keys).values()).containsExactly(account(2, 10), ledger);
  }

  @Rule
  void aBodyThatThrowsWritesNothingAndRunsOnce() {
    given(account(1, 10));
    RuntimeException own = new IllegalStateException();
    assertRefused(
            KIND,
            IllegalStateException.class,
            () ->
                store()
                    .transact(
                        tx -> {
                          runs.incrementAndGet();
                          tx.put(account(1, balance(tx, 1) + 1));
                          throw own;
                        }))
        .isSameAs(own);
    assertThat(runs).hasValue(1);
  }

  @Rule
  void aTransactionSeesItsOwnWritesAndCommitsTheLast() {
    given(account(1, 10), account(2, 20));
    store()
        .transact(
            tx -> {
              tx.put(account(1, 11));
              tx.delete(key(KIND, 2));
              tx.insert(account(3, 30));
              assertThat(tx.getAll(List.of(key(KIND, 1), key(KIND, 2), key(KIND, 3))).values())
                  .containsExactly(account(1, 11), account(3, 30));
              tx.put(account(1, balance(tx, 1) + 1));
              tx.insert(account(2, 22));
              tx.delete(key(KIND, 3));
            });
    assertThat(store().list(query(KIND))).containsExactly(account(1, 12), account(2, 22));
  }

  @Rule
  void aKeyReadsTheSameThroughoutAnAttempt() {
    given(account(1, 10));
    store()
        .transact(
            tx -> {
              long first = balance(tx, 1);
              onFirstRun(() -> other().put(account(1, 20)));
              assertThat(balance(tx, 1)).isEqualTo(first);
            });
  }

  @Rule
  void aStaleReadOfAWrittenKeyRerunsTheBody() {
    given(account(1, 90));
    long seen =
        store()
            .transactAndGet(
                tx -> {
                  long balance = balance(tx, 1);
                  onFirstRun(() -> other().put(account(1, 190)));
                  tx.put(account(1, balance - 100));
                  return balance;
                });
    assertThat(seen).isEqualTo(190);
    assertThat(runs).hasValue(2);
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 90));
  }

  @Rule
  void everyKindOfChangeToAKeyThatWasReadIsAConflictAndNothingIsApplied() {
    List<Runnable> changes =
        List.of(
            () -> other().put(account(2, 1)),
            () -> other().put(account(2, 2)),
            () -> other().delete(key(KIND, 2)));
    List<Consumer<Transaction>> uses =
        List.of(tx -> {}, tx -> tx.put(account(2, 99)), tx -> tx.delete(key(KIND, 2)));
    given(account(3, 3));
    for (Consumer<Transaction> use : uses) {
      for (Runnable change : changes) {
        List<Entity> expected = new ArrayList<>();
        assertThatThrownBy(
                () ->
                    store()
                        .transact(
                            ONCE,
                            tx -> {
                              tx.put(account(1, 1));
                              tx.get(key(KIND, 2));
                              change.run();
                              expected.addAll(other().list(query(KIND)));
                              use.accept(tx);
                              tx.delete(key(KIND, 3));
                            }))
            .isInstanceOf(ConflictException.class);
        assertThat(store().list(query(KIND))).isEqualTo(expected);
      }
    }
  }

  @Rule
  void aReadOnlyTransactionNeverReturnsAMixOfStates() {
    given(account(1, 10), account(2, 10));
    long total =
        store()
            .transactAndGet(
                tx -> {
                  long first = balance(tx, 1);
                  onFirstRun(this::transferAll);
                  return first + balance(tx, 2);
                });
    assertThat(total).isEqualTo(20);
  }

  @Rule
  void aReadOnlyTransactionValidatesAbsentKeysToo() {
    given(account(2, 10));
    int found =
        store()
            .transactAndGet(
                tx -> {
                  boolean first = tx.get(key(KIND, 1)).isPresent();
                  onFirstRun(
                      () ->
                          other()
                              .transact(
                                  rival -> {
                                    rival.put(account(1, 10));
                                    rival.delete(key(KIND, 2));
                                  }));
                  return (first ? 1 : 0) + (tx.get(key(KIND, 2)).isPresent() ? 1 : 0);
                });
    assertThat(found).isEqualTo(1);
  }

  @Rule
  void aBodyThatThrowsOnStaleReadsRunsAgain() {
    given(account(1, 10), account(2, 10));
    store()
        .transact(
            tx -> {
              long first = balance(tx, 1);
              onFirstRun(this::transferAll);
              if (first + balance(tx, 2) != 20) {
                throw new IllegalStateException("The books do not balance");
              }
            });
    assertThat(runs).hasValue(2);
  }

  @Rule
  void aChangeToAKeyThatWasNotReadDoesNotRerunTheBody() {
    given(account(1, 10), account(2, 10));
    store()
        .transact(
            tx -> {
              tx.put(account(2, balance(tx, 1) + 1));
              onFirstRun(
                  () ->
                      other().putAll(List.of(account(2, 0), entity(key(KIND, 1).child(KIND, 3)))));
            });
    assertThat(runs).hasValue(1);
    assertThat(stored(key(KIND, 2))).isEqualTo(account(2, 11));
  }

  @Rule
  void theLastAllowedAttemptRaisesItsConflict() {
    given(account(1, 0));
    assertThatThrownBy(
            () ->
                store()
                    .transact(
                        TransactionOptions.defaults().maxAttempts(3),
                        tx -> {
                          tx.put(account(1, balance(tx, 1) + 100));
                          other().put(account(1, runs.incrementAndGet()));
                        }))
        .isInstanceOf(ConflictException.class);
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 3));
  }

  @Rule
  void aBodyThatOverflowsItsStackOnStaleReadsRunsAgain() {
    given(account(1, 10));
    store()
        .transact(
            tx -> {
              long seen = balance(tx, 1);
              if (seen == 10) {
                other().put(account(1, 20));
                throw new StackOverflowError();
              }
              tx.put(account(1, seen + 1));
            });
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 21));
  }

  /** The JVM counts a thread's waits, so this needs no clock. */
  @Rule
  void noBackoffFollowsTheLastAllowedAttempt() {
    AtomicLong waitsAtTheConflict = new AtomicLong(-1);
    Store conflicting =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
                    // Uses up any permit, which would let a pause return uncounted.
                    LockSupport.parkNanos(1);
                    waitsAtTheConflict.set(waitsOfThisThread());
                    return Outcome.conflict();
                  }
                });
    Throwable thrown =
        catchThrowable(() -> conflicting.transact(ONCE, tx -> tx.put(account(1, 10))));
    assertThat(waitsOfThisThread()).isEqualTo(waitsAtTheConflict.get());
    assertThat(thrown).isInstanceOf(ConflictException.class);
  }

  private static long waitsOfThisThread() {
    return ManagementFactory.getThreadMXBean()
        .getThreadInfo(Thread.currentThread().getId())
        .getWaitedCount();
  }

  @Rule
  void anInsertOfATakenKeyFailsTheWholeTransaction() {
    given(account(1, 10));
    assertRefused(
        KIND,
        AlreadyExistsException.class,
        () ->
            store()
                .transact(
                    tx -> {
                      tx.put(account(2, 20));
                      tx.insert(account(1, 11));
                    }));
  }

  @Rule
  void anInsertFailsIfARivalTakesTheKeyBeforeTheCommit() {
    assertThatThrownBy(
            () ->
                store()
                    .transact(
                        tx -> {
                          tx.insert(account(1, 10));
                          onFirstRun(() -> other().put(account(1, 20)));
                        }))
        .isInstanceOf(AlreadyExistsException.class);
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 20));
  }

  @Rule
  void aTransactionCannotBeUsedAfterItsBody() {
    Transaction leaked = store().transactAndGet(tx -> tx);
    assertRefused(KIND, StoreException.class, () -> leaked.put(account(1, 1)));
    assertRefused(KIND, StoreException.class, () -> leaked.get(key(KIND, 1)));
  }

  @Rule
  void anIdempotencyKeyCommitsOnceAndRepeatsTheFirstResult() {
    given(account(1, 0));
    Function<Transaction, Long> deposit =
        tx -> {
          tx.put(account(1, balance(tx, 1) + 5));
          return balance(tx, 1);
        };
    assertThat(store().transactAndGet(idempotent("a"), deposit)).isEqualTo(5);
    assertThat(other().transactAndGet(idempotent("a"), deposit)).isEqualTo(5);
    assertThat(other().transactAndGet(idempotent("b"), deposit)).isEqualTo(10);
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 10));
  }

  @Rule
  void aFailedBodyDoesNotUseUpItsIdempotencyKey() {
    assertRefused(
        KIND,
        IllegalStateException.class,
        () ->
            store()
                .transact(
                    idempotent("a"),
                    tx -> {
                      throw new IllegalStateException();
                    }));
    store().transact(idempotent("a"), tx -> tx.put(account(1, 1)));
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 1));
  }

  @Rule
  void ofTwoOverlappingCallsWithOneIdempotencyKeyOnlyOneCommits() {
    Key winner =
        store()
            .transactAndGet(
                idempotent("a"),
                tx -> {
                  onFirstRun(
                      () ->
                          other()
                              .transactAndGet(idempotent("a"), rival -> rival.put(account(2, 2))));
                  return tx.put(account(1, 1));
                });
    assertThat(keys(store().list(query(KIND))))
        .containsExactly(key(KIND, 2))
        .containsExactly(winner);
  }

  @Rule
  void runningBodiesTwiceCommitsOnce() {
    given(account(1, 0));
    withOptions(StoreOptions::runTransactionsTwice)
        .transact(
            tx -> {
              runs.incrementAndGet();
              tx.put(account(1, balance(tx, 1) + 1));
            });
    assertThat(runs).hasValue(2);
    assertThat(stored(key(KIND, 1))).isEqualTo(account(1, 1));
  }

  @Rule
  void absentKeysThatAreOnlyReadStayAbsent() {
    List<Entity> written = new ArrayList<>();
    for (long id = 1; id <= 6; id++) {
      Key parent = key("Parent", id);
      List<Key> siblings = keys(numbered(3, n -> entity(parent.child(KIND, n))));
      Entity one = entity(siblings.get((int) id % 3), "balance", id);
      store()
          .transact(
              tx -> {
                tx.get(parent);
                tx.getAll(siblings);
                tx.put(one);
              });
      written.add(one);
      assertThat(store().getAll(siblings).values()).containsExactly(one);
    }
    assertThat(store().list(query(KIND))).isEqualTo(written);
    assertThat(store().list(query("Parent"))).isEmpty();
  }

  private TransactionOptions idempotent(String name) {
    return TransactionOptions.defaults().idempotencyKey(name).scopedTo(namespace());
  }

  private void transferAll() {
    other().transact(rival -> rival.putAll(List.of(account(1, 0), account(2, 20))));
  }

  private void onFirstRun(Runnable rival) {
    if (runs.incrementAndGet() == 1) {
      rival.run();
    }
  }

  private Entity account(long id, long balance) {
    return entity(key(KIND, id), "balance", balance);
  }

  private long balance(Transaction tx, long id) {
    return tx.get(key(KIND, id)).orElseThrow().getLong("balance");
  }
}
