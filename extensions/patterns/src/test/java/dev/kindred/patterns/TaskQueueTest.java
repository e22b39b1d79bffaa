package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CompositeName;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Query;
import dev.kindred.spi.SystemKeys;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskQueueTest extends OnMemory {
  private final TaskQueue queue =
      TaskQueue.of(store, "mail", new RetryPolicy(2, Duration.ofSeconds(10), MINUTE));

  TaskQueueTest() {
    super(TaskQueue.SCHEMA);
  }

  @Test
  void aTaskExistsIfAndOnlyIfItsTransactionCommits() {
    assertThatThrownBy(
            () ->
                store.transact(
                    tx -> {
                      queue.enqueue(tx, task(1));
                      throw new IllegalStateException("no");
                    }))
        .hasMessage("no");
    Entity order = Entity.builder(Key.of("Order", 7)).build();
    // doc:start task-enqueue
    TaskQueue mail = TaskQueue.of(store, "mail");
    store.transact(
        tx -> {
          tx.put(order);
          mail.enqueue(tx, NewTask.of(Entity.embedded().set("order", order.key()).build()));
        });
    // doc:end
    assertThat(queue.lease(10, MINUTE))
        .singleElement()
        .satisfies(task -> assertThat(task.payload().getKey("order")).isEqualTo(order.key()));
    assertThat(TaskQueue.of(store, "other").size()).isZero();
  }

  @Test
  void aTaskComesBackWhenItsLeaseEndsAndTheOldHolderCannotCommit() {
    queue.enqueue(task(1));
    Task lost = queue.lease(1, MINUTE).get(0);
    assertThat(queue.lease(1, MINUTE)).isEmpty();
    pass(MINUTE);
    Task again = queue.lease(1, MINUTE).get(0);
    assertThat(again.id()).isEqualTo(lost.id());
    assertThatThrownBy(
            () ->
                store.transact(
                    tx -> {
                      tx.put(Entity.builder(Key.of("Effect", 1)).build());
                      queue.acknowledge(tx, List.of(lost));
                    }))
        .isInstanceOf(ConflictException.class);
    assertThat(store.get(Key.of("Effect", 1))).isEmpty();
    assertThat(queue.acknowledge(lost)).isFalse();
    assertThat(queue.acknowledge(again)).isTrue();
    assertThat(queue.size()).isZero();
  }

  @Test
  void anExtendedLeaseKeepsTheTask() {
    queue.enqueue(task(1));
    Task task = queue.lease(1, MINUTE).get(0);
    assertThat(queue.extend(task, MINUTE.multipliedBy(5))).isTrue();
    pass(MINUTE.multipliedBy(4));
    assertThat(queue.lease(1, MINUTE)).isEmpty();
    assertThat(queue.acknowledge(task)).isTrue();
  }

  @Test
  void failuresBackOffThenBecomeDeadLettersThatCanBeRequeued() {
    queue.enqueue(task(1));
    queue.fail(queue.lease(1, MINUTE).get(0), "first");
    pass(Duration.ofSeconds(4));
    assertThat(queue.lease(1, MINUTE)).isEmpty();
    pass(Duration.ofSeconds(6));
    queue.fail(queue.lease(1, MINUTE).get(0), "second \ud800");
    pass(Duration.ofDays(1));
    assertThat(queue.lease(1, MINUTE)).isEmpty();
    Task dead = queue.deadLetters().findFirst().orElseThrow();
    assertThat(dead.lastError()).contains("second ?");
    assertThat(queue.requeue(dead)).isTrue();
    assertThat(queue.lease(1, MINUTE).get(0).attempts()).isEqualTo(1);
  }

  @Test
  void aTaskThatKillsEveryWorkerBecomesADeadLetter() {
    queue.enqueue(task(1));
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(queue.lease(1, MINUTE)).hasSize(1);
      pass(MINUTE);
    }
    assertThat(queue.lease(1, MINUTE)).isEmpty();
    assertThat(queue.deadLetters()).hasSize(1);
  }

  @Test
  void aDelayedTaskWaits() {
    queue.enqueue(task(1).delay(MINUTE));
    pass(Duration.ofSeconds(59));
    assertThat(queue.lease(1, MINUTE)).isEmpty();
    pass(Duration.ofSeconds(1));
    assertThat(queue.lease(1, MINUTE)).hasSize(1);
  }

  @Test
  void tasksOfOneTagFoldIntoOneWrite() {
    queue.enqueueAll(
        IntStream.range(0, 60).mapToObj(i -> task(i).tag(i % 2 == 0 ? "even" : "odd")).toList());
    for (int round = 0; round < 2; round++) {
      // doc:start task-fold
      List<Task> batch = queue.leaseByTag(50, Duration.ofMinutes(1));
      if (!batch.isEmpty()) {
        Key tally = Key.of("Tally", batch.get(0).tag().orElseThrow());
        long added = batch.stream().mapToLong(task -> task.payload().getLong("amount")).sum();
        store.transact(
            tx -> {
              queue.acknowledge(tx, batch);
              long total = tx.get(tally).map(found -> found.getLong("total")).orElse(0L);
              tx.put(Entity.builder(tally).set("total", total + added).build());
            });
      }
      // doc:end
    }
    assertThat(store.list(Query.of("Tally")))
        .extracting(tally -> tally.getLong("total"))
        .containsExactly(870L, 900L);
    assertThat(queue.size()).isZero();
  }

  @Test
  void everyIndexedValueStartsWithOneOfEightShards() {
    queue.enqueueAll(IntStream.range(0, 400).mapToObj(i -> task(i)).toList());
    List<Entity> stored =
        store.system().list(Query.of(TaskRecords.KIND).inNamespace(SystemKeys.NAMESPACE));
    assertThat(stored.get(0).names().stream().filter(name -> !stored.get(0).isUnindexed(name)))
        .containsExactly("due", "lanes");
    assertThat(
            stored.stream()
                .map(task -> CompositeName.parse(task.getString("due")).parts().get(0))
                .distinct())
        .hasSize(8);
    assertThat(
            stored.stream()
                .map(task -> task.getList("lanes", String.class).get(0).charAt(0))
                .distinct())
        .hasSize(8);
  }

  @Test
  void aTaskStoredInFormatOneIsDelivered() {
    store
        .system()
        .put(
            Entity.builder(SystemKeys.of("QueuedTask", "golden"))
                .setUnindexed("format", 1)
                .setUnindexed("queue", "mail")
                .setUnindexed("shard", 3)
                .setUnindexed("attempts", 0)
                .setUnindexed("lease", "none")
                .setUnindexed("tag", "t")
                .setUnindexed("payload", Entity.embedded().set("amount", 5).build())
                .set("lanes", List.of("3/mail", "3/mail/tag/t"))
                .set("due", "n0000000000000000003!t2027-03-01T10:00:00.000000Z!")
                .build());
    assertThat(queue.leaseByTag("t", 5, MINUTE))
        .extracting(task -> task.payload().getLong("amount"))
        .containsExactly(5L);
  }

  @Test
  void aScheduleStoredInFormatOneGoesOnAndALaterOneIsRefused() {
    Entity.Builder stored =
        Entity.builder(SystemKeys.of("CronSchedule", "mail/report"))
            .set("last", clock.instant().minus(MINUTE));
    CronSchedule schedule = CronSchedule.of("report", "0 * * * *", ZoneOffset.UTC, task(1));
    store.system().put(stored.set("format", 2).build());
    assertThatThrownBy(() -> schedule.fire(queue)).hasMessageContaining("newer Kindred");
    store.system().put(stored.set("format", 1).build());
    assertThat(schedule.fire(queue)).isTrue();
  }

  @Test
  void aScheduleFiresOnceAcrossAFleetAndFoldsMissedTimes() {
    List<CronSchedule> fleet =
        IntStream.range(0, 4)
            .mapToObj(i -> CronSchedule.of("report", "*/5 * * * *", ZoneOffset.UTC, task(1)))
            .toList();
    LongSupplier fired =
        () -> fleet.parallelStream().filter(schedule -> schedule.fire(queue)).count();
    assertThat(fired.getAsLong()).isZero();
    pass(MINUTE.multipliedBy(4));
    assertThat(fired.getAsLong()).isZero();
    pass(Duration.ofSeconds(30));
    assertThat(fired.getAsLong()).isEqualTo(1);
    assertThat(fired.getAsLong()).isZero();
    pass(Duration.ofHours(3));
    assertThat(fired.getAsLong()).isEqualTo(1);
    assertThat(queue.size()).isEqualTo(2);
  }

  @Test
  void badInputIsNamed() {
    assertThatThrownBy(() -> CronSchedule.of("report", "61 * * * *", ZoneOffset.UTC, task(1)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("report");
    assertThatThrownBy(() -> CronSchedule.of("report", "1-/ * * * *", ZoneOffset.UTC, task(1)))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> TaskQueue.of(store, "a/b"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("name");
    assertThatThrownBy(() -> queue.leaseByTag(0, MINUTE)).isInstanceOf(InvalidInputException.class);
    queue.enqueue(task(1));
    assertThatThrownBy(
            () -> TaskQueue.of(store, "other").acknowledge(queue.lease(1, MINUTE).get(0)))
        .hasMessageContaining("does not belong");
  }

  record Receipt(Key order, List<String> to) {}

  record Other(long order) {}

  @Test
  void aPayloadCanBeARecord() {
    Key order = Key.of("Order", 7);
    // doc:start task-record
    queue.enqueue(NewTask.of(new Receipt(order, List.of("ann@example.com"))));
    Task task = queue.lease(1, Duration.ofMinutes(1)).get(0);
    Receipt receipt = task.payload(Receipt.class);
    // doc:end
    assertThat(receipt).isEqualTo(new Receipt(order, List.of("ann@example.com")));
    assertThat(task.payload().getKey("order")).isEqualTo(order);
    assertThatThrownBy(() -> task.payload(Other.class))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("order");
  }

  @Test
  void listsWhatEachQueueHolds() {
    TaskQueue once = TaskQueue.of(store, "dead", new RetryPolicy(1, MINUTE, MINUTE));
    once.enqueueAll(List.of(task(1), task(2)));
    once.fail(once.lease(1, MINUTE).get(0), "no");
    queue.enqueueAll(List.of(task(1), task(2).delay(Duration.ofHours(1))));
    pass(MINUTE);
    assertThat(TaskQueue.list(store))
        .containsExactly(
            new QueueStatus("", "dead", 1, 0, 1, MINUTE),
            new QueueStatus("", "mail", 1, 1, 0, MINUTE));
  }
}
