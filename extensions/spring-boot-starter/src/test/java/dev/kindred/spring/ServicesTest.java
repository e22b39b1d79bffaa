package dev.kindred.spring;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static dev.kindred.spring.shop.Shop.Status.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.patterns.Change;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.Task;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.spring.internal.worker.Handlers;
import dev.kindred.spring.shop.Shop;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Tenants, handlers, health and metrics. */
class ServicesTest {
  record Bill(long order, boolean fails) {}

  static class Billing {
    static final BlockingQueue<String> EVENTS = new LinkedBlockingQueue<>();
    @Autowired Orders orders;
    @Autowired CurrentStore current;

    @Transactional
    @TaskHandler(value = "bills", maxAttempts = 1)
    public void bill(Bill bill) throws IOException {
      orders.save(Order.of(bill.order(), PAID, 1));
      if (bill.fails()) {
        throw new IOException("no paper");
      }
    }

    @FeedHandler(name = "orders", of = Order.class)
    void changed(Change change) {
      EVENTS.add(
          current.store().namespace().orElseThrow()
              + " "
              + orders.mapper().fromEntity(change.entity().orElseThrow()).id());
    }
  }

  static class Slow {
    final CountDownLatch started = new CountDownLatch(1);
    final CountDownLatch release = new CountDownLatch(1);

    @TaskHandler("slow")
    void run(Task task) throws InterruptedException {
      started.countDown();
      release.await();
    }
  }

  @Test
  void eachTenantHasItsOwnDataAndNoTenantIsRefused() {
    AtomicReference<String> tenant = new AtomicReference<>("a");
    Contexts.shop()
        .withBean(TenantResolver.class, () -> tenant::get)
        .run(
            context -> {
              Orders orders = context.getBean(Orders.class);
              Shop.Lines lines = context.getBean(Shop.Lines.class);
              context
                  .getBean(TransactionTemplate.class)
                  .executeWithoutResult(status -> orders.save(Order.of(1, OPEN, 1)));
              Key line = orders.key(1L).child("Line", 1);
              tenant.set("b");
              assertThat(orders.findById(1L)).isEmpty();
              assertThat(orders.countByStatus(OPEN)).isZero();
              assertThatThrownBy(() -> lines.findById(line))
                  .isInstanceOf(BadArgumentException.class);
              assertThatThrownBy(() -> lines.findByOrderOrderByPosition(line.root()))
                  .isInstanceOf(BadArgumentException.class);
              assertThatThrownBy(() -> orders.patch(Patch.of(line.root()).set("rush", true)))
                  .isInstanceOf(BadArgumentException.class);
              tenant.set(null);
              assertThatThrownBy(orders::count).hasMessageContaining("runInNamespace");
              assertThat(
                      context
                          .getBean(CurrentStore.class)
                          .callInNamespace("a", () -> orders.count())
                          .longValue())
                  .isOne();
            });
  }

  @Test
  void handlersRunForTheTenantAndAFailedOneWritesNothing() {
    Contexts.shop()
        .withBean(Billing.class)
        .withBean(TenantResolver.class, () -> () -> null)
        .run(
            context -> {
              Store acme = context.getBean(Store.class).inNamespace("acme");
              context
                  .getBean(CurrentStore.class)
                  .runInNamespace(
                      "acme",
                      () -> {
                        context.getBean(Tasks.class).enqueue("bills", new Bill(1, true));
                        context.getBean(Tasks.class).enqueue("bills", new Bill(2, false));
                      });
              assertThat(Billing.EVENTS.poll(1, TimeUnit.MINUTES)).isEqualTo("acme 2");
              TaskQueue bills = TaskQueue.of(acme, "bills");
              await().atMost(Duration.ofMinutes(1)).until(() -> bills.size() == 0);
              assertThat(bills.deadLetters())
                  .singleElement()
                  .matches(task -> task.lastError().orElseThrow().contains("no paper"));
              assertThat(acme.count(Query.of("Order"))).isOne();
            });
  }

  @Test
  void stoppingWaitsForARunningHandler() {
    Contexts.bare()
        .withBean(Slow.class)
        .run(
            context -> {
              Slow slow = context.getBean(Slow.class);
              context.getBean(Tasks.class).enqueue("slow", NewTask.empty());
              assertThat(slow.started.await(1, TimeUnit.MINUTES)).isTrue();
              CompletableFuture<Void> stopped = CompletableFuture.runAsync(context::stop);
              await().until(() -> !context.getBean(Handlers.class).isRunning());
              assertThat(stopped).isNotDone();
              slow.release.countDown();
              stopped.get(1, TimeUnit.MINUTES);
              assertThat(TaskQueue.list(context.getBean(Store.class))).isEmpty();
            });
  }

  @Test
  void twoHandlersOfOneQueueAreRefused() {
    Contexts.bare()
        .withBean("one", Slow.class)
        .withBean("two", Slow.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("both handle slow"));
  }

  @Test
  void aWriteInAnotherStoresTransactionIsRefused() {
    Contexts.bare()
        .run(
            other -> {
              PlatformTransactionManager foreign = other.getBean(PlatformTransactionManager.class);
              Contexts.shop()
                  .withBean("transactionManager", PlatformTransactionManager.class, () -> foreign)
                  .run(
                      context -> {
                        Runnable save =
                            () -> context.getBean(Orders.class).save(Order.of(1, OPEN, 1));
                        assertThat(context.getBean(PlatformTransactionManager.class))
                            .isSameAs(foreign);
                        assertThatThrownBy(
                                () ->
                                    new TransactionTemplate(foreign)
                                        .executeWithoutResult(status -> save.run()))
                            .hasMessageContaining("kindredTransactionManager");
                        new TransactionTemplate(
                                context.getBean(
                                    "kindredTransactionManager", PlatformTransactionManager.class))
                            .executeWithoutResult(status -> save.run());
                        assertThat(context.getBean(Orders.class).count()).isOne();
                      });
            });
  }

  @Test
  void reportsHealthAndMetrics() {
    Contexts.shop()
        .withBean(SimpleMeterRegistry.class)
        .withConfiguration(AutoConfigurations.of(MetricsAutoConfiguration.class))
        .run(
            context -> {
              MeterRegistry meters = context.getBean(MeterRegistry.class);
              context
                  .getBean(TransactionTemplate.class)
                  .executeWithoutResult(
                      status -> context.getBean(Orders.class).save(Order.of(1, OPEN, 1)));
              context.getBean(Orders.class).findById(1L);
              assertThat(
                      meters
                          .get("db.client.operation.duration")
                          .tags("db.operation.name", "get", "db.collection.name", "Order")
                          .timer()
                          .count())
                  .isOne();
              assertThat(
                      meters
                          .get("kindred.writes")
                          .tags("db.operation.name", "transact")
                          .counter()
                          .count())
                  .isPositive();
              HealthIndicator health = context.getBean(HealthIndicator.class);
              assertThat(health.health().getStatus()).isEqualTo(Status.UP);
              context.getBean(Store.class).close();
              assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
            });
  }
}
