package dev.kindred.spring;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.HeuristicCompletionException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A commit of the transaction manager whose reply never comes. */
class LostReplyTest {
  /** Loses the reply to the next commit that writes an order. */
  private static final class Lossy extends ForwardingBackend {
    volatile boolean armed;
    volatile boolean lands;

    Lossy() {
      super(Backend.open("mem:"));
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      if (!armed || mutations.stream().noneMatch(each -> each.key().kind().equals("Order"))) {
        return super.commit(mutations, catalog, call);
      }
      armed = false;
      if (lands) {
        super.commit(mutations, catalog, call);
      }
      return Outcome.unknown(null);
    }
  }

  static class Work {
    /** Adds to the list how each run ended. */
    @Transactional
    @RetryOnConflict
    public void run(List<Integer> endings, Runnable body) {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
              endings.add(status);
            }
          });
      body.run();
    }
  }

  private final Lossy backend = new Lossy();
  private final List<Integer> endings = new ArrayList<>();

  /** Loses the reply to an increment of a total of 10, and passes on the call and the orders. */
  private void incrementing(boolean readsFirst, BiConsumer<Runnable, Orders> check) {
    Contexts.shop()
        .withBean(Backend.class, () -> backend)
        .withBean(Work.class)
        .run(
            context -> {
              Orders orders = context.getBean(Orders.class);
              orders.save(Order.of(1, OPEN, 10));
              Runnable increment =
                  () -> {
                    long total = readsFirst ? orders.findById(1L).orElseThrow().total() : 10;
                    orders.save(Order.of(1, OPEN, total + 1));
                  };
              backend.armed = true;
              check.accept(() -> context.getBean(Work.class).run(endings, increment), orders);
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitThatLandedIsUnknownAndNeverRunsAgain(boolean readsFirst) {
    backend.lands = true;
    incrementing(
        readsFirst,
        (call, orders) -> {
          assertThatThrownBy(call::run)
              .isInstanceOf(HeuristicCompletionException.class)
              .hasCauseInstanceOf(CommitUnknownException.class);
          assertThat(endings).containsExactly(TransactionSynchronization.STATUS_UNKNOWN);
          assertThat(orders.findById(1L).orElseThrow().total()).isEqualTo(11);
          orders.deleteById(1L);
          assertThat(orders.count()).isZero();
        });
  }

  @Test
  void aCheckedCommitThatDidNotLandIsSentAgain() {
    incrementing(
        true,
        (call, orders) -> {
          call.run();
          assertThat(backend.armed).isFalse();
          assertThat(endings).containsExactly(TransactionSynchronization.STATUS_COMMITTED);
          assertThat(orders.findById(1L).orElseThrow().total()).isEqualTo(11);
        });
  }
}
