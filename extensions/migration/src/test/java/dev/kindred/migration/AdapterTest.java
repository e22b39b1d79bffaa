package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.Usage;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.inmemory.InMemoryModule;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.StoreModule;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the application sees of a move. */
class AdapterTest extends TwoStores {
  @Test
  void anOutageOfTheMirrorFailsNoWrite() {
    prepareAll();
    app.toTarget.setDown(true);
    store.putAll(items(100));
    store.transact(adding(1, K));
    GroupStatus status = migration.status(ALL);
    assertThat(status.pending()).isEqualTo(3);
    assertThat(status.lag()).isPositive();

    app.toTarget.setDown(false);
    app.mirror.round();
    assertThat(target.count(Query.of("Item"))).isEqualTo(101);
    assertThat(migration.status(ALL).lag()).isZero();
  }

  @Test
  void aProcessStartsAndWritesWithoutTheSourceAfterTheCutover() {
    prepareAll();
    migration.cutover(ALL);
    app.toSource.setDown(true);
    store.transact(TransactionOptions.defaults().idempotencyKey("a"), adding(1, K));
    assertThat(value(target, K)).isEqualTo(1);
  }

  @Test
  void theBackgroundThreadMirrorsItsOwnCommitsAndThoseLeftBehind() throws InterruptedException {
    prepareAll();
    store.put(item(Key.of("Item", "orphan"), 1));
    Store live = closeLater(Store.open(new MigratingBackend(sourceBackend, targetBackend), SCHEMA));
    live.put(item(K, 2));
    for (int i = 0; i < 3_000 && migration.status(ALL).pending() > 0; i++) {
      Thread.sleep(10);
    }
    assertThat(target.count(Query.of("Item"))).isEqualTo(2);
  }

  @Test
  void readsGoOnDuringAFreezeAndWritersEndOneThatWasAbandoned() {
    store.put(item(K, 1));
    prepareAll();
    operator.toTarget.crashBefore(Tap.settingGate(Role.PRIMARY));
    assertCrashes(() -> migration.cutover(ALL));
    long before = clock.nanoTime();
    assertThat(value(store, K)).isEqualTo(1);
    assertThat(phase(ALL)).isEqualTo(Phase.FROZEN);

    store.put(item(K, 2));
    assertThat(Duration.ofNanos(clock.nanoTime() - before)).isGreaterThan(Duration.ofSeconds(9));
    assertThat(phase(ALL)).isEqualTo(Phase.VERIFIED);
    assertThat(value(source, K)).isEqualTo(2);
  }

  @Test
  void aProcessThatOnlyReadsFollowsTheMove() {
    store.put(item(K, 1));
    Store reader = new Node().store;
    assertThat(value(reader, K)).isEqualTo(1);
    prepareAll();
    migration.cutover(ALL);
    store.put(item(K, 2));
    assertThat(value(reader, K)).isEqualTo(2);
  }

  @Test
  void aReadAndAWriteCostOneRequestEach() {
    prepareAll();
    Environment stopped =
        new Environment() {
          @Override
          long nanoTime() {
            return 0;
          }
        };
    Store warm =
        closeLater(
            Store.open(
                new MigratingBackend(new Stores(sourceBackend, targetBackend, stopped), false),
                SCHEMA));
    warm.put(item(K, 1));
    Usage usage = new Usage();
    warm.metered(usage).transact(adding(1, K));
    assertThat(usage.requests()).isEqualTo(2);
    assertThat(usage.writes()).as("the entity and its marker").isEqualTo(2);
  }

  @Test
  void aVersionFromTheOtherSideIsAConflict() {
    store.put(item(K, 1));
    prepareAll();
    Version old = store.getVersioned(K).orElseThrow().version();
    Version alike = target.getVersioned(K).orElseThrow().version();
    migration.cutover(ALL);
    for (Version version : List.of(old, alike)) {
      assertThatThrownBy(() -> store.putIfUnchanged(item(K, 2), version))
          .isInstanceOf(ConflictException.class);
    }
    Store behind = new Node().store;
    migration.rollback(ALL);
    behind.put(item(Key.of("Item", 1), 1));
    migration.cutover(ALL);
    behind.putIfUnchanged(
        item(K, 3), Version.of(store.getVersioned(K).orElseThrow().version().token()));
    assertThat(value(target, K)).isEqualTo(3);
  }

  @Test
  void aGuardKeepsPhantomsOutAcrossTheCutover() {
    Key order = Key.of("Order", 1);
    store.put(item(order.child("Line", 1), 1));
    prepare(KindGroup.of("orders", "Order", "Line"));
    AtomicInteger runs = new AtomicInteger();
    store.transact(
        tx -> {
          tx.put(item(order, tx.count(Query.of("Line").ancestor(order))));
          if (runs.incrementAndGet() == 1) {
            migration.cutover("orders");
            operator.store.put(item(order.child("Line", 2), 1));
          }
        });
    assertThat(value(target, order)).isEqualTo(2);
  }

  @Test
  void groupsMoveOneAtATimeWithTheirReceipts() {
    Key task = SystemKeys.of("Task", "t");
    Key stays = Key.of("Stays", 1);
    List<Key> keys = List.of(K, task, stays);
    Runnable once =
        () ->
            keys.forEach(
                key ->
                    store
                        .system()
                        .transact(
                            TransactionOptions.defaults().idempotencyKey(key.kind()),
                            adding(1, key)));
    once.run();
    prepare(KindGroup.of("items", "Item").withSystemKinds("Task"));
    migration.cutover("items");
    migration.finish("items");
    assertThat(migration.purge("items")).isEqualTo(4);

    once.run();
    store.system().transact(adding(1, K, task));
    assertThat(keys.stream().map(key -> value(store.system(), key))).containsExactly(2L, 2L, 1L);
    assertThat(source.system().getAll(keys)).containsOnlyKeys(stays);
    assertThat(target.system().getAll(keys)).containsOnlyKeys(K, task);
    Query receipts = Query.of(SystemKeys.RECEIPT).inNamespace(SystemKeys.NAMESPACE);
    Page<Entity> first = store.system().page(receipts, 2);
    assertThat(
            Stream.concat(
                    first.items().stream(),
                    store.system().page(receipts, 2, first.next().orElseThrow()).items().stream())
                .map(Entity::key))
        .isSorted()
        .doesNotHaveDuplicates()
        .hasSize(3);

    prepareAll();
    migration.cutover(ALL);
    store.transact(adding(1, K, stays));
    migration.finish(ALL);
    assertThat(target.system().count(receipts)).isEqualTo(3);
    store.system().deleteAll(store.system().stream(receipts).map(Entity::key).toList());
    assertThat(target.system().count(receipts)).isZero();
  }

  @Test
  void aGateIsReadInsteadOfRewrittenForAWhileAfterContention() {
    prepareAll();
    List<Class<?>> gateTests = new ArrayList<>();
    Backend contended =
        new ForwardingBackend(sourceBackend) {
          @Override
          public Traits traits() {
            return super.traits().rewritesToCheck(true);
          }

          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            mutations.stream()
                .filter(mutation -> mutation.key().kind().endsWith("Gate"))
                .forEach(mutation -> gateTests.add(mutation.getClass()));
            return gateTests.size() == 1
                ? Outcome.notApplied(null)
                : super.commit(mutations, catalog, call);
          }
        };
    Store writer =
        closeLater(
            Store.open(
                new MigratingBackend(new Stores(contended, targetBackend, clock), false), SCHEMA));
    writer.put(item(K, 1));
    writer.put(item(K, 2));
    clock.sleep(Duration.ofMinutes(1));
    writer.put(item(K, 3));
    assertThat(gateTests)
        .containsExactly(
            Mutation.Put.class, Mutation.Check.class, Mutation.Check.class, Mutation.Put.class);
  }

  @Test
  void aStartInTheMiddleOfACommitDoesNotLookLikeASharedTransaction() {
    AtomicBoolean started = new AtomicBoolean();
    Backend stalling =
        new ForwardingBackend(sourceBackend) {
          @Override
          public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
            Lookup answer = super.lookup(keys, consistency, call);
            if (keys.get(0).kind().endsWith("Plan") && !started.getAndSet(true)) {
              prepareAll();
            }
            return answer;
          }
        };
    MigratingBackend adapter =
        new MigratingBackend(new Stores(stalling, targetBackend, clock), false);
    List<Mutation> puts = items(2).stream().<Mutation>map(Catalog.EMPTY::put).toList();
    assertThat(adapter.commit(puts, Catalog.EMPTY, Call.within(Duration.ofMinutes(1))))
        .isEqualTo(Outcome.applied());
    adapter.mirror().round();
    migration.cutover(ALL);
    assertThat(target.list(Query.of("Item"))).isEqualTo(items(2));
  }

  @Test
  void aBatchSaysWhatBecameOfEachKey() {
    store.put(item(Key.of("Item", 57), 0));
    prepareAll();
    List<WriteResult> results = store.write(items(200).stream().map(Write::insert).toList());
    assertThat(results.stream().filter(result -> !result.applied()).map(WriteResult::key))
        .containsExactly(Key.of("Item", 57));
    app.mirror.flush();
    assertThat(target.list(Query.of("Item"))).hasSize(200).isEqualTo(source.list(Query.of("Item")));
  }

  @Test
  void shadowReadsFindAMismatchAndStopTheCutover() {
    store.putAll(List.of(item(K, 1), item(Key.of("Item", 1), 1)));
    prepareAll();
    migration.shadowReads(ALL, 1);
    store.put(item(Key.of("Item", 1), 2));
    app.mirror.round();
    target.put(item(K, 9));
    assertThat(store.list(Query.of("Item"))).hasSize(2);
    app.mirror.round();

    GroupStatus status = migration.status(ALL);
    assertThat(status.shadowReads()).isGreaterThanOrEqualTo(2);
    assertThat(status.verification().examples())
        .containsExactly(new Mismatch(K, Mismatch.Type.DIFFERENT));
    assertThat(status.phase()).isEqualTo(Phase.BACKFILLED);
    assertRefused(() -> migration.cutover(ALL), "disagree");
  }

  @Test
  void aTransactionBeyondItsGroupCommitsButStopsTheCutover() {
    prepare(KindGroup.of("items", "Item"));
    store.transact(adding(1, K, Key.of("Stays", 1)));
    app.mirror.round();
    assertThat(value(target, K)).isEqualTo(1);
    assertRefused(() -> migration.cutover("items"), "shares transactions with [Stays]");
  }

  @Test
  void theGuiceModuleAndTheUrlOpenTheAdapter() {
    StoreModule sourceModule = new InMemoryModule(SCHEMA);
    StoreModule targetModule = StoreModule.forUrl("mem:", SCHEMA);
    // doc:start migration-guice
    Injector injector = Guice.createInjector(new MigrationModule(sourceModule, targetModule));
    // doc:end

    assertThat(injector.getInstance(Backend.class)).isInstanceOf(MigratingBackend.class);
    for (Store opened :
        List.of(
            injector.getInstance(Store.class),
            Store.open("migrate:?source=mem:%3Fseed%3D1&target=mem:", SCHEMA))) {
      closeLater(opened).put(item(K, 1));
      assertThat(value(opened, K)).isEqualTo(1);
    }
    assertThatThrownBy(() -> Store.open("migrate:?source=mem:", SCHEMA))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("target is missing");
  }

  @Test
  void aPatchIsMirroredAndAnEventualGetReachesThePrimary() {
    store.put(item(K, 1));
    prepareAll();
    List<Consistency> asked = new ArrayList<>();
    Backend patching =
        new ForwardingBackend(sourceBackend) {
          @Override
          public Traits traits() {
            return super.traits().patches(true);
          }

          @Override
          public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
            asked.add(consistency);
            return super.lookup(keys, consistency, call);
          }
        };
    Store adapter =
        closeLater(
            Store.open(
                new MigratingBackend(new Stores(patching, targetBackend, clock), false), SCHEMA));

    assertThat(adapter.patch(Patch.of(K).add("views", 2))).isTrue();
    assertThat(asked).doesNotContain(Consistency.EVENTUAL);
    assertThat(value(adapter.eventual(), K)).isEqualTo(1);

    assertThat(asked).containsOnlyOnce(Consistency.EVENTUAL);
    migration.catchUp(ALL);
    assertThat(target.get(K).orElseThrow().getLong("views")).isEqualTo(2);
  }
}
