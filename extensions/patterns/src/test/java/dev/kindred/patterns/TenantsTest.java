package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Store;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class TenantsTest extends OnMemory {
  private static final Index EMAIL = Index.on("User").equalTo("email").unique();
  private final Store acme = store.inNamespace("acme");
  private final Store bolt = store.inNamespace("bolt");

  TenantsTest() {
    super(TaskQueue.SCHEMA, EMAIL);
  }

  @Test
  void eachTenantHasItsOwnCountersQueuesSchedulesAndUniqueValues() {
    CronSchedule hourly =
        CronSchedule.of("report", "0 * * * *", ZoneOffset.UTC, task(0).tag("report"));
    List<Store> views = List.of(store, acme, bolt);
    for (int i = 0; i < 3; i++) {
      ShardedCounter.of(views.get(i), "hits").add(i + 1);
      TaskQueue.of(views.get(i), "mail").enqueue(task(i + 1).tag("t"));
      views.get(i).put(Entity.builder(Key.of("User", i + 1)).set("email", "a").build());
      hourly.fire(TaskQueue.of(views.get(i), "mail"));
    }
    pass(Duration.ofHours(1));
    for (int i = 0; i < 3; i++) {
      TaskQueue mail = TaskQueue.of(views.get(i), "mail");
      assertThat(ShardedCounter.of(views.get(i), "hits").get()).isEqualTo(i + 1);
      assertThat(UniqueLookup.of(views.get(i), EMAIL).find("a").orElseThrow().key().id())
          .isEqualTo(i + 1);
      assertThat(hourly.fire(mail)).isTrue();
      assertThat(mail.size()).isEqualTo(2);
      assertThat(mail.leaseByTag("t", 9, MINUTE))
          .extracting(task -> task.payload().getLong("amount"))
          .containsExactly(i + 1L);
    }
    assertThat(TaskQueue.list(acme)).extracting(QueueStatus::namespace).containsExactly("acme");
    assertThat(TaskQueue.list(store))
        .extracting(QueueStatus::namespace)
        .containsExactly("", "acme", "bolt");
  }

  @Test
  void aWorkerServesAllTenantsEachInItsOwnTransaction() {
    ShardedCounter sent = ShardedCounter.of(store, "sent");
    TaskQueue.of(store, "mail").enqueue(task(1));
    TaskQueue.of(acme, "mail").enqueue(task(2));
    bolt.transact(tx -> TaskQueue.of(store, "mail").enqueue(tx, task(3)));
    // doc:start task-tenants
    TaskQueue mail = TaskQueue.of(store, "mail").allTenants();
    TaskWorker worker =
        TaskWorker.on(mail)
            .startTransactional((tx, task) -> sent.add(tx, task.payload().getLong("amount")));
    // doc:end
    try (worker) {
      await(() -> mail.size() == 0);
    }
    assertThat(Stream.of(store, acme, bolt).map(view -> ShardedCounter.of(view, "sent").get()))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void whatIsAnotherTenantsIsRefused() {
    TaskQueue mail = TaskQueue.of(acme, "mail");
    String id = mail.enqueue(task(1));
    Task task = mail.lease(1, MINUTE).get(0);
    assertThat(task.id()).isEqualTo(id);
    List<Runnable> slips =
        List.of(
            () -> bolt.transact(tx -> mail.enqueue(tx, task(1))),
            () -> bolt.transact(tx -> mail.acknowledge(tx, List.of(task))),
            () -> bolt.transact(tx -> ShardedCounter.of(acme, "hits").add(tx, 1)),
            () -> TaskQueue.of(bolt, "mail").acknowledge(task),
            () -> TaskQueue.of(store, "mail").allTenants().enqueue(task(1)),
            mail::allTenants);
    slips.forEach(slip -> assertThatThrownBy(slip::run).isInstanceOf(InvalidInputException.class));
    assertThat(mail.size()).isEqualTo(1);
  }
}
