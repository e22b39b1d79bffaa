package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.cache.CacheOptions;
import dev.kindred.cache.CachingBackend;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.patterns.Change;
import dev.kindred.patterns.ChangeFeed;
import dev.kindred.patterns.CronSchedule;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.ShardedCounter;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Backoff;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A feed with its worker on each backend, and beside jobs, the cache and a move. */
@SuppressWarnings("try")
class FeedsTest {
  private static final Schema SCHEMA = Schema.feed("sync", "Item");
  private static final Query ITEMS = Query.of("Item");
  private static final StoreOptions QUICK =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofSeconds(2));

  private final Map<Key, Change> delivered = new ConcurrentHashMap<>();
  private final Queue<Change> outOfOrder = new ConcurrentLinkedQueue<>();

  private static Entity item(long id, long stock) {
    return Entity.builder(Key.of("Item", id)).set("stock", stock).build();
  }

  private TaskWorker follow(Store store) {
    return ChangeFeed.of(store, "sync")
        .threads(2)
        .start(
            change -> {
              Change before = delivered.put(change.key(), change);
              if (before != null && before.number() >= change.number()) {
                outOfOrder.add(change);
              }
            });
  }

  private void assertInStep(Store store) {
    for (Backoff backoff = new Backoff(Call.within(Duration.ofMinutes(2)));
        ChangeFeed.of(store, "sync").status().backlog() > 0; ) {
      assertThat(backoff.pause()).as("the backlog clears in time").isTrue();
    }
    assertThat(delivered.values().stream().flatMap(change -> change.entity().stream()))
        .containsExactlyInAnyOrderElementsOf(store.list(ITEMS));
    assertThat(outOfOrder).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void deliversOn(Backends backend, @TempDir Path folder) {
    try (Store store = Store.open(backend.emptyUrl(folder), SCHEMA)) {
      store.applySchema();
      store.putAll(List.of(item(1, 0), item(2, 0), item(3, 0)));
      try (TaskWorker worker = follow(store)) {
        for (int i = 0; i < 5; i++) {
          store.patch(Patch.of(Key.of("Item", 1)).add("stock", 1));
        }
        store.delete(Key.of("Item", 2));
        assertInStep(store);
      }
    }
  }

  @Test
  void seesJobsAndTheWipeOfATenantWhichLeavesNothingOfItsPatterns() {
    try (Store store = Store.open("mem:", Schema.of(SCHEMA, TaskQueue.SCHEMA));
        TaskWorker worker = follow(store)) {
      Store acme = store.inNamespace("acme");
      store.put(item(1, 0));
      Key gone = acme.put(item(1, 0));
      TaskQueue mail = TaskQueue.of(acme, "mail");
      mail.enqueue(NewTask.empty());
      CronSchedule.of("report", "0 3 * * *", ZoneOffset.UTC, NewTask.empty()).fire(mail);
      ShardedCounter.of(acme, "hits").add(1);
      ShardedCounter.of(store, "hits").add(2);
      Jobs.on(store)
          .run(Job.rewrite("restock", ITEMS, item -> item.toBuilder().set("stock", 9).build()))
          .requireComplete();
      Jobs.on(store).run(Job.wipe("leave", "acme")).requireComplete();
      assertInStep(store);
      assertThat(delivered.get(gone).entity()).isEmpty();
      assertThat(ShardedCounter.of(store, "hits").get()).isEqualTo(2);
      for (String kind : store.system().admin().kinds(SystemKeys.NAMESPACE)) {
        assertThat(store.system().list(Query.of(kind).inNamespace(SystemKeys.NAMESPACE)))
            .noneMatch(record -> record.key().toString().contains("acme"));
      }
    }
  }

  @Test
  void deliversWhatTheStoreHoldsAndNotWhatACacheDoes() {
    Backend backend = new InMemoryBackend();
    try (Store cached =
            Store.open(
                new CachingBackend(backend, CacheOptions.tolerating(Duration.ofHours(1), "Item")),
                SCHEMA);
        Store other =
            Store.open(
                new CachingBackend(backend, CacheOptions.tolerating(Duration.ofHours(1), "Item")),
                Schema.of())) {
      cached.applySchema();
      cached.putAll(List.of(item(1, 1), item(2, 1)));
      cached.get(Key.of("Item", 1));
      other.put(item(1, 2));
      assertThat(cached.get(Key.of("Item", 1))).contains(item(1, 1));
      try (TaskWorker worker = follow(cached)) {
        assertInStep(cached);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void movesWithItsKind(boolean wholeStore) {
    Backend source = new InMemoryBackend();
    Backend target = new InMemoryBackend();
    KindGroup group = wholeStore ? KindGroup.all() : KindGroup.of("items", "Item");
    try (Store store = Store.open(new MigratingBackend(source, target), SCHEMA, QUICK);
        Migration migration = Migration.open(source, target)) {
      store.applySchema();
      store.putAll(List.of(item(1, 0), item(2, 0)));
      migration.start(group);
      store.put(item(3, 0));
      migration.backfill(group.name());
      try (TaskWorker worker = follow(store)) {
        assertInStep(store);
      }
      store.put(item(1, 1));
      assertThat(migration.verify(group.name()).isClean()).isTrue();
      try (TaskWorker worker = follow(store)) {
        migration.cutover(group.name());
        store.delete(Key.of("Item", 2));
        assertInStep(store);
      }
      store.put(item(3, 1));
      migration.finish(group.name());
    }
    try (Store alone = Store.open(target, Schema.of());
        TaskWorker worker = follow(alone)) {
      alone.put(item(4, 0));
      assertInStep(alone);
    }
  }
}
