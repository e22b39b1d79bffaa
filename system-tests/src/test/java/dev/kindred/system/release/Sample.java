package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.Cursor;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.IndexState;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.TransactionOptions;
import dev.kindred.ValueType;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import dev.kindred.patterns.CronSchedule;
import dev.kindred.patterns.KeywordSearch;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.RetryPolicy;
import dev.kindred.patterns.ShardedCounter;
import dev.kindred.patterns.Task;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.patterns.UniqueLookup;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A store with one of everything that the library keeps. The release runs {@link #write}, and
 * today's code runs the checks, so this file uses only the released user API.
 */
final class Sample {
  private static final Instant WRITTEN = Instant.parse("2026-01-15T12:00:00Z");
  private static final Key ANN = Key.of("Customer", "ann");
  private static final Key HOTEL = Key.of("Hotel", 1);
  private static final Index EMAIL = Index.on("User").equalTo("email").unique();
  private static final KeywordSearch SEARCH = KeywordSearch.on("User", "words");

  static final Schema SCHEMA =
      Schema.of(
          Index.on("Order")
              .equalTo("status")
              .desc("total")
              .typed("total", ValueType.LONG)
              .reversible(),
          Index.on("Order").ancestor().asc("placedAt").shards(4),
          Index.on("Order").equalTo("tags"),
          Index.on("User").asc("name").eventual(),
          Index.on("Invoice").equalTo("amount"),
          Index.on("Invoice").equalTo("status"),
          EMAIL,
          SEARCH.index(),
          Schema.guarded("Booking"),
          TaskQueue.SCHEMA);

  private static final Query ORDERS = Query.of("Order");
  private static final Query OPEN = ORDERS.eq("status", "open").orderByDesc("total");
  private static final Query BOOKINGS = Query.of("Booking").ancestor(HOTEL);

  /** A query of each form whose cursors differ, with the ids of all its results. */
  private record Paged(String name, Query query, List<Long> ids) {}

  private static final List<Paged> PAGED =
      List.of(
          new Paged("keys", ORDERS, List.of(1L, 2L, 3L, 4L, 5L, 6L)),
          new Paged("sorted", OPEN, List.of(5L, 4L, 3L, 2L, 1L)),
          new Paged("limited", OPEN.offset(1).limit(3), List.of(4L, 3L, 2L)),
          new Paged(
              "sharded", ORDERS.ancestor(ANN).orderBy("placedAt"), List.of(6L, 5L, 4L, 3L, 2L, 1L)),
          new Paged("merged", ORDERS.eq("tags", "gift").eq("tags", "1"), List.of(1L, 3L, 5L)),
          new Paged("distinct", OPEN.project("total").distinct(), List.of(5L, 4L, 3L, 2L, 1L)),
          new Paged(
              "union",
              Query.union(OPEN, ORDERS.eq("status", "paid").orderByDesc("total")),
              List.of(6L, 5L, 4L, 3L, 2L, 1L)));

  private Sample() {}

  /** Short waits for schema changes, and a clock that stands some days after the writing. */
  static StoreOptions options(int daysLater) {
    return StoreOptions.defaults()
        .timeout(Duration.ofMinutes(2))
        .catalogLease(Duration.ofMillis(200), Duration.ofSeconds(5))
        .clock(Clock.fixed(WRITTEN.plus(Duration.ofDays(daysLater)), ZoneOffset.UTC));
  }

  /** Fills an empty store, and returns the cursors that an application would have handed out. */
  static Properties write(Store store) {
    store.applySchema();
    store.putAll(entities());
    store.repository(Invoice.class).put(Invoice.sample());
    book(store, "first");

    ShardedCounter visits = ShardedCounter.of(store, "visits");
    visits.add(40);
    visits.growTo(50);
    visits.add(2);

    Properties cursors = cursors(store);
    TaskQueue mail = TaskQueue.of(store, "mail");
    mail.enqueue(task("leased"));
    assertThat(mail.lease(1, Duration.ofHours(1))).hasSize(1);
    mail.enqueue(task("due").tag("ann").cursor(Cursor.parse(cursors.getProperty("sorted"))));
    mail.enqueue(task("later").delay(Duration.ofDays(30)));
    TaskQueue hopeless =
        TaskQueue.of(
            store, "hopeless", new RetryPolicy(1, Duration.ofSeconds(1), Duration.ofSeconds(1)));
    hopeless.enqueue(task("dead"));
    hopeless.fail(hopeless.lease(1, Duration.ofHours(1)).get(0), "bounced");
    assertThat(nightly().fire(TaskQueue.of(store, "reports"))).isFalse();
    return cursors;
  }

  /** The cursor after the first two results of each query, and one that leads back. */
  static Properties cursors(Store store) {
    Properties cursors = new Properties();
    for (Paged paged : PAGED) {
      cursors.setProperty(
          paged.name(), store.page(paged.query(), 2).next().orElseThrow().toString());
    }
    Page<Entity> second = store.page(OPEN, 2, Cursor.parse(cursors.getProperty("sorted")));
    cursors.setProperty("previous", second.previous().orElseThrow().toString());
    return cursors;
  }

  /** Leaves the checkpoint of a job that failed on order 1 and was then cancelled. */
  static void interruptJob(Store store) {
    AtomicInteger seen = new AtomicInteger();
    Job job =
        Job.forEach(
            "audit",
            ORDERS,
            order -> {
              seen.incrementAndGet();
              if (order.key().id() == 1) {
                throw new IllegalStateException("not yet");
              }
            });
    BulkOptions options =
        BulkOptions.defaults().workers(1).batchSize(2).cancelWhen(() -> seen.get() >= 4);
    assertThat(Jobs.on(store).with(options).run(job).isComplete()).isFalse();
  }

  /** The job retries its failure, and goes on after the orders that it had passed. */
  static void checkJobResumes(Store store) {
    Jobs jobs = Jobs.on(store);
    assertThat(jobs.failures("audit"))
        .extracting(failure -> failure.key().id())
        .containsExactly(1L);
    Queue<Long> seen = new ConcurrentLinkedQueue<>();
    jobs.run(Job.forEach("audit", ORDERS, order -> seen.add(order.key().id()))).requireComplete();
    assertThat(seen).containsExactlyInAnyOrder(1L, 5L, 6L);
    assertThat(jobs.status("audit")).isEmpty();
  }

  /** Checks all that {@link #write} stored, two days later. This uses up the tasks. */
  static void check(Store store, Properties cursors) {
    checkEntities(store);
    checkCursors(store, cursors);
    checkClaims(store);
    checkReceiptAndGuard(store);
    checkTasks(store);
    ShardedCounter visits = ShardedCounter.of(store, "visits");
    visits.add(1);
    assertThat(visits.get()).isEqualTo(43);
  }

  private static void checkEntities(Store store) {
    for (Entity entity : entities()) {
      // A later release may split a text into other tokens. The searches below try the stored ones.
      assertThat(store.get(entity.key()).map(Sample::withoutTokens))
          .contains(withoutTokens(entity));
    }
    assertThat(store.admin().status()).containsKeys(SCHEMA.indexes().toArray(Index[]::new));
    assertThat(store.admin().status().values()).containsOnly(IndexState.READY);
    assertThat(store.admin().namespaces()).contains("", "shop");
    assertThat(store.admin().kinds("")).contains("Booking", "Document", "Invoice", "Order", "User");
    assertThat(store.count(OPEN)).isEqualTo(5);
    assertThat(store.sum(OPEN, "total")).isEqualTo(150L);
    assertThat(ids(store.list(Query.of("User").orderBy("name")))).containsExactly(1L, 2L);
    for (String words : List.of("café", "東京", "o’clock walker")) {
      assertThat(ids(store.list(SEARCH.allTerms(words)))).as(words).containsExactly(1L);
    }
    assertThat(ids(store.list(SEARCH.prefix("caf")))).containsExactly(1L);

    Repository<Invoice> invoices = store.repository(Invoice.class);
    Invoice invoice = Invoice.sample();
    assertThat(invoices.list(invoices.query().eq("amount", invoice.amount().toString())))
        .containsExactly(invoice);
    assertThat(invoices.list(invoices.query().eq("status", invoice.status())))
        .containsExactly(invoice);
  }

  static void checkCursors(Store store, Properties cursors) {
    for (Paged paged : PAGED) {
      Cursor cursor = Cursor.parse(cursors.getProperty(paged.name()));
      assertThat(ids(store.page(paged.query(), 10, cursor).items()))
          .as(paged.name())
          .isEqualTo(paged.ids().subList(2, paged.ids().size()));
    }
    assertThat(ids(store.page(OPEN, 2, Cursor.parse(cursors.getProperty("previous"))).items()))
        .containsExactly(5L, 4L);
  }

  private static void checkClaims(Store store) {
    Entity rival = Entity.builder(Key.of("User", 3)).set("email", "bob@example.com").build();
    assertThatThrownBy(() -> store.put(rival)).isInstanceOf(DuplicateValueException.class);
    store.delete(Key.of("User", 2));
    store.put(rival);
    assertThat(UniqueLookup.of(store, EMAIL).find("bob@example.com")).contains(rival);
  }

  private static void checkReceiptAndGuard(Store store) {
    assertThat(book(store, "first")).as("the receipt's result").isEqualTo(1);
    assertThat(store.count(BOOKINGS)).isEqualTo(1);

    AtomicBoolean overtaken = new AtomicBoolean();
    long seen =
        store.transactAndGet(
            tx -> {
              long bookings = tx.count(BOOKINGS);
              if (!overtaken.getAndSet(true)) {
                CompletableFuture.runAsync(
                        () -> book(store, "second"), task -> new Thread(task).start())
                    .join();
              }
              tx.put(Entity.builder(HOTEL).set("bookings", bookings).build());
              return bookings;
            });
    assertThat(seen).as("the guard made the body run again").isEqualTo(2);
  }

  private static void checkTasks(Store store) {
    TaskQueue mail = TaskQueue.of(store, "mail");
    Task due = mail.leaseByTag("ann", 5, Duration.ofHours(1)).get(0);
    assertThat(name(due)).isEqualTo("due");
    assertThat(ids(store.page(OPEN, 10, due.cursor().orElseThrow()).items()))
        .containsExactly(3L, 2L, 1L);
    List<Task> abandoned = mail.lease(5, Duration.ofHours(1));
    assertThat(abandoned).extracting(Sample::name).containsExactly("leased");
    assertThat(abandoned.get(0).attempts()).isEqualTo(2);
    store.transact(tx -> mail.acknowledge(tx, List.of(due, abandoned.get(0))));
    assertThat(mail.size()).as("the task that is not due yet").isEqualTo(1);

    TaskQueue hopeless = TaskQueue.of(store, "hopeless");
    Task dead = hopeless.deadLetters().findFirst().orElseThrow();
    assertThat(dead.lastError()).contains("bounced");
    assertThat(hopeless.requeue(dead)).isTrue();
    assertThat(hopeless.lease(5, Duration.ofHours(1)))
        .extracting(Sample::name)
        .containsExactly("dead");

    assertThat(nightly().fire(TaskQueue.of(store, "reports"))).as("a missed run").isTrue();
  }

  /** Adds a booking once for each request, and returns its number. */
  private static long book(Store store, String request) {
    return store.transactAndGet(
        TransactionOptions.defaults().idempotencyKey(request),
        tx -> {
          long number = tx.count(BOOKINGS) + 1;
          tx.insert(Entity.builder(HOTEL.child("Booking", number)).build());
          return number;
        });
  }

  private static List<Entity> entities() {
    List<Entity> entities = new ArrayList<>();
    for (int id = 1; id <= 6; id++) {
      entities.add(
          Entity.builder(ANN.child("Order", id))
              .set("status", id < 6 ? "open" : "paid")
              .set("total", id * 10)
              .set("placedAt", WRITTEN.minusSeconds(id))
              .set("tags", List.of("gift", Integer.toString(id % 2)))
              .build());
    }
    entities.add(user(1, "ann", "café", "東京", "o’clock", "walker"));
    entities.add(user(2, "bob", "tea"));
    entities.add(
        Entity.builder(Key.of("Document", 1)).setUnindexed("text", "x".repeat(450_000)).build());
    entities.add(
        Entity.builder(Key.of("All types", "é ~").child("Values", -2).inNamespace("shop"))
            .set("null", null)
            .set("boolean", true)
            .set("long", Long.MIN_VALUE)
            .set("doubles", List.of(1.0, Double.NaN, Double.MAX_VALUE))
            .set("empty", "")
            .set("bytes", new byte[] {0, -1})
            .set("time", Instant.parse("2024-02-29T12:30:45.123456Z"))
            .set("key", ANN.inNamespace("shop"))
            .set("point", new GeoPoint(51.5, -0.25))
            .set("none", List.of())
            .set("line", Entity.builder(Key.incomplete("Line")).setUnindexed("sku", "A-1").build())
            .build());
    return entities;
  }

  private static Entity user(int id, String name, String... about) {
    Entity user =
        Entity.builder(Key.of("User", id))
            .set("name", name)
            .set("email", name + "@example.com")
            .setUnindexed("about", String.join(" ", about))
            .build();
    return SEARCH.withTokens(user, "about");
  }

  private static Entity withoutTokens(Entity entity) {
    return entity.toBuilder().remove("words").build();
  }

  private static CronSchedule nightly() {
    return CronSchedule.of("nightly", "0 3 * * *", ZoneOffset.UTC, NewTask.empty());
  }

  private static NewTask task(String name) {
    return NewTask.of(Entity.embedded().set("name", name).build());
  }

  private static String name(Task task) {
    return task.payload().getString("name");
  }

  private static List<Long> ids(List<Entity> entities) {
    return entities.stream().map(entity -> entity.key().id()).toList();
  }
}
