package dev.kindred.jobs;

import static dev.kindred.jobs.Fixtures.ITEMS;
import static dev.kindred.jobs.Fixtures.filled;
import static dev.kindred.jobs.Fixtures.ids;
import static dev.kindred.jobs.Fixtures.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Claims;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"mem:", "sqlite:"})
class JobsTest {
  private static final Schema SCHEMA =
      Schema.of(
          Index.on("Item").equalTo("odd"),
          Index.builtIn("Item", "n"),
          Index.on("Session").asc("ends"));

  @Parameter String scheme;
  @TempDir Path folder;
  private Store store;
  private Jobs jobs;

  @BeforeEach
  void open() {
    String url = scheme.equals("mem:") ? scheme : scheme + folder.resolve("jobs.db");
    store = filled(Backend.open(url), SCHEMA, 200);
    jobs = Jobs.on(store).with(BulkOptions.defaults().batchSize(10).workers(4));
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aDryRunNamesWhatOnlyItsTargetWouldRefuse() {
    Key large = Key.of("Item", 2);
    Backend narrow =
        new ForwardingBackend(new InMemoryBackend()) {
          @Override
          public Traits traits() {
            return super.traits()
                .ownLimits(
                    (put, catalog) ->
                        put.key().equals(large) ? new LimitExceededException("too large") : null);
          }
        };
    try (Store source = Fixtures.filled(new InMemoryBackend(), Schema.of(), 3);
        Store target = Store.open(narrow, Schema.of())) {
      DryRun preview = Jobs.on(source).dryRun(Job.copy("copy", Fixtures.ITEMS, target));
      assertThat(preview.result().failures())
          .containsExactly(new BulkResult.Failure(large, "too large"));
    }
  }

  @Test
  void deletesExactlyTheResultsOfEachShapeOfQuery() {
    Key root = Key.of("Root", 1);
    store.putAll(Stream.of(1, 2, 3).map(id -> item(id).withKey(root.child("Item", id))).toList());
    for (Query query :
        List.of(
            ITEMS.ancestor(root),
            ITEMS.gt(Query.KEY, Key.of("Item", 170)),
            ITEMS.gt("n", 140).orderByDesc("n"),
            ITEMS.eq("odd", true).filter(item -> item.getLong("n") % 3 == 0).scanBudget(1_000),
            Query.union(
                ITEMS.eq("n", 2), ITEMS.eq("odd", true).filter(item -> item.key().id() > 50)),
            ITEMS.eq("odd", true),
            ITEMS)) {
      List<Entity> doomed = store.list(query);
      List<Entity> kept = store.stream(ITEMS).filter(item -> !doomed.contains(item)).toList();
      BulkResult result = jobs.run(Job.delete("purge", query));
      assertThat(result.isComplete()).isTrue();
      assertThat(result.count("deleted")).isPositive().isEqualTo(doomed.size());
      assertThat(store.list(ITEMS)).as("%s", query).isEqualTo(kept);
    }
    assertThat(store.admin().unfinishedWork()).isEmpty();
  }

  @Test
  void aRewriteThatMovesEntitiesAheadOfItsCursorChangesEachOnce() {
    BulkResult result = jobs.run(Job.rewrite("double", ITEMS.gt("n", 0), Fixtures::doubled));
    assertThat(result.count("rewritten")).isEqualTo(200);
    assertThat(store.list(ITEMS)).allMatch(item -> item.getLong("n") == 2 * item.key().id());
  }

  @Test
  void aRewriteNeverOverwritesALiveWrite() {
    AtomicBoolean raced = new AtomicBoolean();
    Job job =
        Job.rewrite(
            "double",
            ITEMS.eq("odd", true),
            item -> {
              if (item.key().id() == 5 && raced.compareAndSet(false, true)) {
                store.put(item(1).toBuilder().set("n", 1_000).build());
                store.put(item(3).toBuilder().set("odd", false).build());
                store.delete(item.key());
              }
              return Fixtures.doubled(item);
            });
    assertThat(jobs.run(job).requireComplete().count("rewritten")).isEqualTo(98);
    assertThat(store.list(ITEMS.limit(6)))
        .extracting(item -> item.getLong("n"))
        .containsExactly(2_000L, 2L, 3L, 4L, 6L, 14L);
  }

  @Test
  void aDeleteSparesAnEntityThatALiveWriteTakesOutOfTheQuery() {
    AtomicBoolean raced = new AtomicBoolean();
    Query small =
        ITEMS.filter(
            item -> {
              if (raced.compareAndSet(false, true)) {
                store.put(item(1).toBuilder().set("n", 1_000).build());
                store.put(item(2).toBuilder().set("touched", true).build());
              }
              return item.getLong("n") < 1_000;
            });
    jobs.with(BulkOptions.defaults().workers(1)).run(Job.delete("purge", small)).requireComplete();
    assertThat(ids(store)).containsExactly(1L);
  }

  @Test
  void failuresAreRecordedByKeyAndOnlyTheyAreRetried() {
    BulkResult first =
        jobs.run(
            Job.rewrite(
                "double",
                ITEMS,
                item ->
                    switch ((int) item.key().id()) {
                      case 7 -> throw new IllegalStateException("seven");
                      case 8 -> item.toBuilder().set("text", "x".repeat(2_000)).build();
                      case 9 -> item.toBuilder().set("n", item.getLong("n") + 1).build();
                      case 10 -> item(11);
                      default -> Fixtures.doubled(item);
                    }));
    assertThat(first.finished()).isTrue();
    assertThat(first.isComplete()).isFalse();
    assertThat(first.count("rewritten")).isEqualTo(196);
    assertThat(jobs.failures("double").map(failure -> failure.key().id() + " " + failure.reason()))
        .hasSize(4)
        .anyMatch(line -> line.matches("7 .*seven"))
        .anyMatch(line -> line.matches("8 .*1,500.*"))
        .anyMatch(line -> line.matches("9 .*changes its own result.*"))
        .anyMatch(line -> line.matches("10 .*same key"));
    assertThatThrownBy(first::requireComplete).hasMessageContaining("4 failed");
    assertThat(jobs.status("double").orElseThrow().failed()).isEqualTo(4);

    BulkResult second = jobs.run(Job.rewrite("double", ITEMS, Fixtures::doubled));
    assertThat(second).hasToString("complete: 200 read, 200 rewritten");
    assertThat(store.list(ITEMS)).allMatch(item -> item.getLong("n") == 2 * item.key().id());
    assertThat(jobs.failures("double")).isEmpty();
    assertThat(jobs.status("double")).isEmpty();
  }

  @Test
  void copiesIntoTheTargetsOwnIndexes() {
    try (Store target = Store.open("mem:", Schema.of(Index.on("Item").equalTo("odd").desc("n")))) {
      assertThat(jobs.run(Job.copy("backup", ITEMS, target)).count("copied")).isEqualTo(200);
      assertThat(target.list(ITEMS)).isEqualTo(store.list(ITEMS));
      assertThat(target.count(ITEMS.eq("odd", true).orderByDesc("n"))).isEqualTo(100);
    }
  }

  @Test
  void expiresAlikeWithAndWithoutAnIndex() {
    Instant cutoff = Instant.parse("2030-01-01T00:00:00Z");
    for (String kind : List.of("Session", "Unindexed")) {
      store.putAll(
          List.of(
              Entity.builder(Key.of(kind, "old")).set("ends", cutoff.minusMillis(1)).build(),
              Entity.builder(Key.of(kind, "list"))
                  .set("ends", List.of(cutoff, Instant.EPOCH))
                  .build(),
              Entity.builder(Key.of(kind, "at")).set("ends", cutoff).build(),
              Entity.builder(Key.of(kind, "null")).set("ends", null).build(),
              Entity.builder(Key.of(kind, "number")).set("ends", 1).build(),
              Entity.builder(Key.of(kind, "none")).set("end", Instant.EPOCH).build()));
      BulkResult result = jobs.run(Job.expire("expire", Query.of(kind), "ends", cutoff));
      assertThat(result.processed()).isEqualTo(kind.equals("Session") ? 2 : 6);
      assertThat(store.stream(Query.of(kind)).map(session -> session.key().name()))
          .containsExactly("at", "none", "null", "number");
    }
  }

  @Test
  void aWipeLeavesNoRecordOfItsNamespace() {
    Index unique = Index.on("User").equalTo("mail").unique();
    try (Store shared = Store.open(url("tenants"), Schema.of(unique, Schema.guarded("User")))) {
      shared.applySchema();
      fillTenant(shared, "ab", unique);
      List<Entity> before = records(shared);
      fillTenant(shared, "a", unique);
      fillTenant(shared, "b", unique);
      Jobs.on(shared).run(Job.wipe("wipe", "a")).requireComplete();
      Jobs.on(shared.inNamespace("b")).run(Job.wipe("wipe", "")).requireComplete();
      assertThat(records(shared)).isEqualTo(before).hasSize(7);
    }
  }

  @Test
  void aWipeDeletesTheGuardsOfTheFirstReleaseOnceThatIsShutOut() {
    try (Store old = Store.open(url("released"), Schema.of(Schema.guarded("User")))) {
      old.applySchema();
      Store system = old.system();
      Catalog catalog = Catalog.fromEntity(system.get(SystemKeys.CATALOG).orElseThrow());
      system.put(catalog.withEra(Catalog.Era.RELEASED).next().toEntity());
      Key live = Key.of("User", 1).inNamespace("a");
      Key gone = Key.of("User", 2).inNamespace("a");
      old.put(Entity.builder(live).build());
      for (Key root : List.of(live, gone)) {
        system.put(Entity.builder(SystemKeys.guard(root, "User")).set("nonce", "n").build());
      }

      Jobs.on(old).run(Job.wipe("wipe", "a")).requireComplete();
      assertThat(records(old))
          .extracting(Entity::key)
          .containsExactly(SystemKeys.guard(gone, "User"));

      old.admin().upgrade();
      Jobs.on(old).run(Job.wipe("wipe", "a")).requireComplete();
      assertThat(records(old)).isEmpty();
    }
  }

  /** Leaves two guards, one of an entity that is gone, two claims, and three other records. */
  private static void fillTenant(Store store, String tenant, Index unique) {
    Store view = store.inNamespace(tenant);
    view.put(Entity.builder(Key.of("User", 1)).set("mail", "x").build());
    view.transact(
        TransactionOptions.defaults().idempotencyKey("once"),
        tx -> tx.put(Entity.builder(Key.of("User", 2)).set("mail", "y").build()));
    view.delete(Key.of("User", 2));
    Key counter = SystemKeys.of(tenant, "Counter", "visits");
    store
        .system()
        .putAll(
            List.of(
                Claims.create(
                    Claims.key(unique, tenant, List.of("stale")),
                    Key.of("User", 3).inNamespace(tenant)),
                Entity.builder(counter).build(),
                Entity.builder(counter.child("Shard", 1)).build()));
  }

  private static List<Entity> records(Store store) {
    return store.system().admin().kinds(SystemKeys.NAMESPACE).stream()
        .filter(kind -> !kind.equals("Catalog") && !kind.equals("CursorSecret"))
        .flatMap(kind -> store.system().stream(Query.of(kind).inNamespace(SystemKeys.NAMESPACE)))
        .toList();
  }

  @Test
  void aTenantsJobsKeepToItsEntitiesAndHaveNamesOfTheirOwn() {
    Store a = store.inNamespace("a");
    Store b = store.inNamespace("b");
    a.putAll(List.of(item(1), item(2)));
    b.put(item(1));
    Jobs.on(a).run(Job.rewrite("same", ITEMS, entity -> null));
    assertThat(Jobs.on(b).status("same")).isEmpty();
    assertThat(Jobs.on(b).run(Job.delete("same", ITEMS)).count("deleted")).isEqualTo(1);
    assertThat(Jobs.on(a).failures("same")).hasSize(2);
    for (Job other : List.of(Job.delete("d", ITEMS.inNamespace("a")), Job.wipe("w", "a"))) {
      assertThatThrownBy(() -> Jobs.on(b).run(other)).isInstanceOf(InvalidInputException.class);
    }
    assertThat(List.of(a.count(ITEMS), b.count(ITEMS), store.count(ITEMS)))
        .containsExactly(2L, 0L, 200L);
  }

  @Test
  void aStoppedCopyResumesOnlyIntoItsOwnTarget() {
    try (Store first = Store.open("mem:", Schema.of());
        Store second = Store.open("mem:", Schema.of())) {
      BulkOptions small = BulkOptions.defaults().workers(1).batchSize(10);
      jobs.with(small.cancelWhen(() -> first.count(ITEMS) >= 50))
          .run(Job.copy("copy", ITEMS, first));
      assertThat(first.count(ITEMS)).isLessThan(200);
      jobs.with(small.cancelWhen(() -> second.count(ITEMS) >= 50))
          .run(Job.copy("copy", ITEMS, second));
      second.delete(item(1).key());
      assertThat(jobs.run(Job.copy("copy", ITEMS, second)))
          .hasToString("complete: 200 read, 200 copied, 1 recopied");
      assertThat(second.list(ITEMS)).isEqualTo(store.list(ITEMS));
      assertThat(records(second)).isEmpty();
    }
  }

  private String url(String name) {
    return scheme.equals("mem:") ? scheme : scheme + folder.resolve(name);
  }

  @Test
  void wipesOneNamespaceAndNothingElse() {
    for (String namespace : List.of("a", "b")) {
      store.put(item(1).withKey(Key.of("Item", 1).inNamespace(namespace)));
      store.put(item(1).withKey(Key.of("Root", 1).child("Child", 1).inNamespace(namespace)));
    }
    assertThat(jobs.run(Job.wipe("wipe", "a")).count("deleted")).isEqualTo(2);
    assertThat(store.admin().namespaces()).containsExactly("", "b");
    assertThat(store.admin().kinds("b")).containsExactly("Child", "Item");
    assertThat(store.admin().storedSchema()).isEqualTo(SCHEMA);
    assertThatThrownBy(() -> Job.wipe("wipe", "_kindred"))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aDryRunCountsAndChangesNothing() {
    DryRun dry = jobs.dryRun(Job.delete("purge", ITEMS.eq("odd", true)));
    assertThat(dry.result()).hasToString("complete: 100 read, 100 deleted");
    assertThat(dry.count()).isEqualTo(100);
    assertThat(dry.writeUnits()).as("an entity and three entries each").isEqualTo(400);
    assertThat(dry.reads()).isGreaterThanOrEqualTo(100);
    assertThat(dry.costPerEntity(0, 1e6)).isEqualTo(100);
    assertThat(dry.costPerUnit(1e6, 1e6)).isEqualTo(dry.reads() + 400.0);

    DryRun failing = jobs.dryRun(Job.rewrite("bad", ITEMS, item -> item(1)));
    assertThat(failing.result().failed()).isEqualTo(199);
    assertThat(ids(store)).hasSize(200);
    assertThat(store.system().admin().kinds("_kindred")).containsExactly("Catalog", "CursorSecret");
  }

  @Test
  void refusesWhatItCannotRunBeforeWritingAnything() {
    for (Query query : List.of(ITEMS.limit(5), ITEMS.offset(5), ITEMS.project("n"))) {
      assertThatThrownBy(() -> Job.delete("purge", query))
          .isInstanceOf(InvalidQueryException.class);
    }
    assertThatThrownBy(() -> jobs.run(Job.delete("purge", ITEMS.eq("undeclared", 1))))
        .isInstanceOf(MissingIndexException.class);
    assertThatThrownBy(() -> jobs.run(Job.delete("purge", ITEMS.inNamespace("_kindred"))))
        .isInstanceOf(InvalidInputException.class);
    assertThat(store.admin().unfinishedWork()).isEmpty();
  }
}
