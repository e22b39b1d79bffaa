package dev.kindred.spring;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Key;
import dev.kindred.Revision;
import dev.kindred.spring.shop.Shop.Line;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import dev.kindred.spring.shop.Shop.Status;
import dev.kindred.spring.shop.Shop.Total;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.repository.CrudRepository;
import org.springframework.transaction.support.TransactionTemplate;

/** Repositories of the less common forms. */
class EdgesTest {
  interface DistinctTotals extends CrudRepository<Order, Long> {
    List<Total> findDistinctByStatus(Status status);
  }

  interface DistinctAnything extends CrudRepository<Order, Long> {
    <P> List<P> findDistinctByStatus(Status status, Class<P> projection);
  }

  interface Children extends CrudRepository<Line, Key> {
    long countByOrder(Key order);

    boolean existsByOrder(Key order);

    long deleteByOrder(Key order);

    List<Line> findDistinctByOrder(Key order);
  }

  sealed interface Pay {}

  record Card(@Id Long id, String text, @Version Long version) implements Pay {}

  interface Pays extends CrudRepository<Pay, Long> {}

  sealed interface Doc {}

  record Memo(@Id Long id, String text, @Revision String revision) implements Doc {}

  interface Docs extends CrudRepository<Doc, Long> {}

  @Test
  void aVersionThatOnlyASubtypeHasIsRefusedAtStartUp() {
    Contexts.with(Pays.class)
        .run(
            context ->
                assertThat(context).getFailure().hasStackTraceContaining("Card has a @Version"));
  }

  @Test
  void aRevisionThatOnlyASubtypeHasIsChecked() {
    Contexts.with(Docs.class)
        .run(
            context -> {
              Docs docs = context.getBean(Docs.class);
              Memo first = docs.save(new Memo(1L, "a", null));
              docs.save(new Memo(1L, "b", first.revision()));
              assertThatThrownBy(() -> docs.save(first))
                  .isInstanceOf(OptimisticLockingFailureException.class);
            });
  }

  @ParameterizedTest
  @ValueSource(classes = {DistinctTotals.class, DistinctAnything.class})
  void distinctProjectionsAreRefusedAtStartUp(Class<?> repository) {
    Contexts.with(repository)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("findDistinctByStatus cannot be run"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyVerbByParentTakesOnlyItsChildren(boolean inTransaction) {
    Contexts.with(Children.class)
        .run(
            context -> {
              Children lines = context.getBean(Children.class);
              Key order = Key.of("Order", 1);
              lines.save(new Line(order.child("Box", 1), 1L, 0, null));
              Runnable verbs =
                  () -> {
                    assertThat(lines.existsByOrder(order)).isFalse();
                    lines.save(new Line(order, 1L, 0, null));
                    assertThat(lines.findDistinctByOrder(order)).hasSize(1);
                    assertThat(lines.countByOrder(order)).isOne();
                    assertThat(lines.deleteByOrder(order)).isOne();
                  };
              if (inTransaction) {
                context
                    .getBean(TransactionTemplate.class)
                    .executeWithoutResult(status -> verbs.run());
              } else {
                verbs.run();
              }
              assertThat(lines.count()).isOne();
            });
  }

  @Test
  void aStreamKeepsTheTenantThatOpenedIt() {
    AtomicReference<String> tenant = new AtomicReference<>("a");
    Contexts.shop()
        .withBean(TenantResolver.class, () -> tenant::get)
        .run(
            context -> {
              Orders orders = context.getBean(Orders.class);
              orders.save(Order.of(1, OPEN, 1));
              Stream<Order> opened = orders.streamByAddressCity("Oslo");
              tenant.set("b");
              orders.save(Order.of(2, OPEN, 2));
              assertThat(CompletableFuture.supplyAsync(opened::toList).join())
                  .extracting(Order::id)
                  .containsExactly(1L);
            });
  }
}
