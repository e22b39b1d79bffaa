package dev.kindred.spring.shop;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.spring.RetryOnConflict;
import dev.kindred.spring.Tasks;
import dev.kindred.spring.shop.Shop.Account;
import dev.kindred.spring.shop.Shop.Accounts;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import dev.kindred.spring.test.KindredTest;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Sort;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.InvalidIsolationLevelException;
import org.springframework.transaction.NestedTransactionNotSupportedException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@KindredTest
@Import(TransactionsTest.Work.class)
class TransactionsTest {
  @Autowired Orders orders;
  @Autowired Accounts accounts;
  @Autowired Tasks tasks;
  @Autowired Store store;
  @Autowired Work work;

  record Mail(String to) {}

  static class Work {
    @Transactional
    public void required(Runnable body) {
      body.run();
    }

    @Transactional
    @RetryOnConflict
    public void retrying(Runnable body) {
      body.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void apart(Runnable body) {
      body.run();
    }

    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    public void outside(Runnable body) {
      body.run();
    }

    @Transactional(propagation = Propagation.NESTED)
    public void nested(Runnable body) {
      body.run();
    }

    @Transactional(readOnly = true)
    public void readOnly(Runnable body) {
      body.run();
    }

    @Transactional(isolation = Isolation.SERIALIZABLE)
    public void serializable(Runnable body) {
      body.run();
    }
  }

  private void save(long id, long total) {
    orders.save(Order.of(id, OPEN, total));
  }

  private long total(long id) {
    return orders.findById(id).orElseThrow().total();
  }

  private void failsAfter(Runnable body) {
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      body.run();
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void repositoriesAndQueuesCommitOrRollBackTogether() {
    Account account = new Account("a", 1);
    Runnable writes =
        () -> {
          save(1, 10);
          work.required(() -> accounts.save(accounts.save(account)));
          tasks.enqueue("mail", new Mail("ann"));
        };
    failsAfter(writes);
    assertThat(orders.count() + accounts.count() + TaskQueue.list(store).size()).isZero();
    assertThat(account.version).isZero();
    work.required(writes);
    assertThat(orders.count() + accounts.count() + TaskQueue.list(store).size()).isEqualTo(3);
    assertThat(account.version).isEqualTo(2);
  }

  @Test
  void aConflictRunsTheMethodAgainOnlyIfItAsks() {
    save(1, 0);
    AtomicInteger runs = new AtomicInteger();
    Runnable losesTwice =
        () -> {
          long seen = total(1);
          if (runs.incrementAndGet() <= 2) {
            work.outside(() -> save(1, seen + 100));
          }
          save(1, seen + 1);
        };
    assertThatThrownBy(() -> work.required(losesTwice))
        .isInstanceOf(OptimisticLockingFailureException.class);
    assertThat(runs).hasValue(1);
    work.retrying(losesTwice);
    assertThat(runs).hasValue(3);
    assertThat(total(1)).isEqualTo(201);
  }

  @Test
  void queriesSeeTheTransactionsOwnWrites() {
    save(1, 10);
    save(2, 20);
    failsAfter(
        () -> {
          save(3, 15);
          orders.deleteById(2L);
          assertThat(orders.findByStatusOrderByTotalDesc(OPEN))
              .extracting(Order::id)
              .containsExactly(3L, 1L);
          assertThat(orders.readByStatus(OPEN, Sort.by("total"), Limit.of(5), null).items())
              .extracting(Order::id)
              .containsExactly(1L, 3L);
          assertThat(orders.countByStatus(OPEN)).isEqualTo(2);
          assertThat(orders.deleteByStatus(OPEN)).isEqualTo(2);
          assertThat(orders.existsByTotal(10)).isFalse();
        });
    assertThat(orders.findAll()).extracting(Order::id).containsExactly(1L, 2L);
  }

  @Test
  void writingWhatAQueryFoundLosesNoUpdate() {
    save(1, 10);
    List<Consumer<Order>> writes = List.of(found -> save(1, found.total() + 1), orders::delete);
    for (Consumer<Order> write : writes) {
      assertThatThrownBy(
              () ->
                  work.required(
                      () -> {
                        Order found = orders.findFirstByOrderByTotalDesc();
                        work.outside(() -> save(1, found.total() + 100));
                        write.accept(found);
                      }))
          .isInstanceOf(OptimisticLockingFailureException.class);
    }
    work.required(() -> save(1, orders.findFirstByOrderByTotalDesc().total() + 1));
    assertThat(total(1)).isEqualTo(211);
  }

  @Test
  void aQueryMayReadMoreThanATransactionMayTouch() {
    orders.saveAll(LongStream.rangeClosed(1, 200).mapToObj(id -> Order.of(id, OPEN, id)).toList());
    work.required(() -> save(1, orders.findAll().size()));
    assertThat(total(1)).isEqualTo(200);
  }

  @Test
  void aNewTransactionCommitsByItself() {
    failsAfter(
        () -> {
          work.apart(() -> save(1, 10));
          save(2, 20);
        });
    assertThat(orders.findAll()).extracting(Order::id).containsExactly(1L);
  }

  @Test
  void aCaughtFailureOfAnInnerMethodStillRollsBack() {
    assertThatThrownBy(() -> work.required(() -> failsAfter(() -> save(1, 10))))
        .isInstanceOf(UnexpectedRollbackException.class);
    assertThat(orders.count()).isZero();
  }

  @Test
  void aCallbackAfterTheCommitMayWrite() {
    work.required(
        () -> {
          save(1, 10);
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  work.required(() -> save(2, total(1)));
                  save(3, total(2));
                }
              });
        });
    assertThat(total(3)).isEqualTo(10);
  }

  @Test
  void refusesWhatItCouldNotHonour() {
    Entity entity = Entity.builder(Key.of("Other", 1)).build();
    assertThatThrownBy(() -> work.required(() -> work.nested(() -> {})))
        .isInstanceOf(NestedTransactionNotSupportedException.class);
    assertThatThrownBy(() -> work.readOnly(() -> save(1, orders.count())))
        .hasMessageContaining("read-only");
    assertThatThrownBy(() -> work.serializable(orders::findAll))
        .isInstanceOf(InvalidIsolationLevelException.class);
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      work.outside(() -> {});
                      store.put(entity);
                    }))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> work.required(() -> orders.sum(orders.query(), Order::total)))
        .hasMessageContaining("read-only");
    work.readOnly(() -> assertThat(orders.sum(orders.query(), Order::total)).isEqualTo(0L));
    assertThat(store.get(entity.key())).isEmpty();
    store.put(entity);
    assertThat(orders.count()).isZero();
  }

  @Test
  @Transactional
  void aTestCanBeTransactionalItself() {
    save(1, 10);
    assertThat(orders.count()).isOne();
    TestTransaction.end();
    assertThat(orders.count()).isZero();
  }

  @Test
  void aCaughtFailureAmongSeveralWritesRollsBackTheEarlierOnes() {
    Account taken = accounts.save(new Account("taken", 1));
    Account stale = accounts.save(new Account("stale", 1));
    accounts.save(accounts.findById("stale").orElseThrow());
    List<Order> tooMany =
        LongStream.rangeClosed(1, 91).mapToObj(id -> Order.of(id, OPEN, id)).toList();
    List<Runnable> halfDone =
        List.of(
            () -> accounts.saveAll(List.of(new Account("new", 1), new Account("taken", 2))),
            () -> accounts.deleteAll(List.of(taken, stale)),
            () -> orders.saveAll(tooMany));

    for (Runnable writes : halfDone) {
      assertThatThrownBy(
              () ->
                  work.required(
                      () ->
                          assertThatThrownBy(writes::run).isInstanceOf(DataAccessException.class)))
          .isInstanceOf(UnexpectedRollbackException.class);
    }

    assertThat(accounts.findAll())
        .extracting(account -> account.name)
        .containsExactly("stale", "taken");
    assertThat(orders.count()).isZero();
  }

  @Test
  void aTransactionGoesOnAfterOneWriteThatFailed() {
    Account stale = accounts.save(new Account("stale", 1));
    accounts.save(accounts.findById("stale").orElseThrow());

    work.required(
        () -> {
          assertThatThrownBy(() -> accounts.save(stale))
              .isInstanceOf(OptimisticLockingFailureException.class);
          assertThatThrownBy(() -> accounts.delete(stale))
              .isInstanceOf(OptimisticLockingFailureException.class);
          save(1, 10);
        });

    assertThat(total(1)).isEqualTo(10);
  }
}
