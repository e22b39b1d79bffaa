package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.kindred.BulkOptions;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the operator may and may not do. */
class StepsTest extends TwoStores {
  @Test
  void aBackfillFillsTheCommitsThatItsTargetAllows() {
    store.putAll(items(1_000));
    migration.start(KindGroup.all());
    LongAccumulator largest = new LongAccumulator(Math::max, 0);
    Backend roomy =
        new ForwardingBackend(targetBackend) {
          @Override
          public Traits traits() {
            return super.traits().commitKeys(1_000);
          }

          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            largest.accumulate(mutations.size());
            return super.commit(mutations, catalog, call);
          }
        };

    new Migration(new Stores(sourceBackend, roomy, clock), MigrationOptions.defaults())
        .backfill(ALL);

    assertThat(largest.get()).as("450 entities, their stamps and the gate").isEqualTo(901);
    assertThat(migration.verify(ALL).examples()).isEmpty();
  }

  @Test
  void aPreflightReportsWhatOnlyTheTargetWouldRefuse() {
    store.putAll(items(3));
    Backend narrow =
        new ForwardingBackend(targetBackend) {
          @Override
          public Traits traits() {
            return super.traits()
                .ownLimits(
                    (put, catalog) ->
                        put.key().equals(Key.of("Item", 2))
                            ? new LimitExceededException("Item 2 is too large here")
                            : null);
          }
        };
    Migration move =
        new Migration(new Stores(sourceBackend, narrow, clock), MigrationOptions.defaults());
    assertThat(move.preflight(KindGroup.all()).problems())
        .containsExactly("Item 2 is too large here");
  }

  @Test
  void aVerifyLeavesTheMarkersThatExplainNoDifference() {
    prepareAll();
    store.put(item(K, 1));
    store.delete(Key.of("Item", "never written"));

    assertThat(migration.verify(ALL).examples()).isEmpty();

    assertThat(value(target, K)).isOne();
    assertThat(migration.status(ALL).pending()).isOne();
  }

  @Test
  void closingEndsTheThreadsOfAMove() {
    Stores stores = new Stores(new InMemoryBackend(), new InMemoryBackend(), new Environment());
    CompletableFuture<Thread> helper = new CompletableFuture<>();
    stores
        .environment()
        .parallel()
        .helpers()
        .execute(() -> helper.complete(Thread.currentThread()));
    Thread thread = helper.join();

    new Migration(stores, MigrationOptions.defaults()).close();

    assertThat(thread.isAlive()).isFalse();
  }

  @Test
  void aPassingFailureToPrepareTheTargetIsRetried() {
    AtomicBoolean failed = new AtomicBoolean();
    Backend shaky =
        new ForwardingBackend(targetBackend) {
          @Override
          public void prepare(Schema schema, Call call) {
            if (failed.compareAndSet(false, true)) {
              throw new UnavailableException("Internal server error", null);
            }
          }
        };
    new Migration(new Stores(sourceBackend, shaky, clock), MigrationOptions.defaults())
        .start(KindGroup.all());
    assertThat(failed).isTrue();
    assertThat(phase(ALL)).isEqualTo(Phase.DUAL_WRITE);
  }

  @Test
  void aRouteIsNotTrustedAfterTheProcessWasSuspended() {
    prepareAll();
    AtomicBoolean suspended = new AtomicBoolean();
    Environment standingStill =
        new Environment() {
          @Override
          long nanoTime() {
            return 0;
          }

          @Override
          boolean jumpedSince(long nanoTime) {
            return suspended.get();
          }
        };
    Stores stores = new Stores(sourceBackend, targetBackend, standingStill);
    Store restored = closeLater(Store.open(new MigratingBackend(stores, false), SCHEMA));
    assertThat(value(restored, K)).isZero();
    migration.cutover(ALL);
    store.put(item(K, 1));

    suspended.set(true);

    assertThat(value(restored, K)).isOne();
  }

  @Test
  void bulkStepsStartSlowlyIfEitherSideHasHotSpots() {
    Traits cloud = Traits.defaults();
    Traits server = cloud.hotSpots(false);
    Traits embedded = server.roundTrips(false);
    assertThat(List.of(Walk.pace(server, cloud), Walk.pace(cloud, server))).containsOnly(cloud);
    assertThat(List.of(Walk.pace(server, embedded), Walk.pace(embedded, server)))
        .containsOnly(server);
  }

  @Test
  void eachStepIsRefusedUntilItsTurn() {
    store.putAll(items(3));
    assertRefused(() -> migration.backfill(ALL), "No group named all");
    operator.toSource.crashBefore(mutation -> mutation.key().kind().endsWith("Progress"));
    assertCrashes(() -> migration.start(KindGroup.all()));
    assertThat(phase(ALL)).isEqualTo(Phase.STARTING);
    assertRefused(() -> migration.backfill(ALL), "Run start again");

    migration.start(KindGroup.all());
    assertThat(phase(ALL)).isEqualTo(Phase.DUAL_WRITE);
    assertRefused(() -> migration.verify(ALL), "backfill is not complete");
    assertRefused(() -> migration.cutover(ALL), "backfill is not complete");

    migration.backfill(ALL);
    assertThat(migration.status(ALL).copied()).as("with the catalog").isEqualTo(4);
    assertRefused(() -> migration.cutover(ALL), "not been verified");

    assertThat(migration.verify(ALL).compared()).isEqualTo(4);
    assertRefused(() -> migration.rollback(ALL), "not been cut over");
    assertRefused(() -> migration.finish(ALL), "Cut over first");

    migration.cutover(ALL);
    migration.cutover(ALL);
    assertRefused(() -> migration.purge(ALL), "not finished");
    assertRefused(() -> migration.cancel(ALL), "Roll back first");
    assertThat(source.count(Query.of("Item"))).isEqualTo(3);

    migration.finish(ALL);
    assertThat(phase(ALL)).isEqualTo(Phase.FINISHED);
    assertRefused(() -> migration.rollback(ALL), "finished");
    assertThat(migration.purge(ALL)).isEqualTo(3);
    assertThat(phase(ALL)).isEqualTo(Phase.PURGED);
    assertThat(source.count(Query.of("Item"))).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterTheFinishTheTargetStandsAlone(boolean allKinds) {
    KindGroup group = allKinds ? KindGroup.all() : KindGroup.of("items", "Item");
    Store.open(targetBackend, Schema.of(Index.on("Item").asc("other"))).applySchema();
    prepare(group);
    store.putAll(items(3));
    migration.cutover(group.name());
    migration.finish(group.name());
    assertThat(target.list(Query.of("Item").orderBy("value"))).isEqualTo(items(3));
    Catalog own = target.admin().toolkit().catalog();
    Catalog left = source.admin().toolkit().catalog();
    assertThat(own.entries()).isEqualTo(left.entries());
    assertThat(own.guarded()).isEqualTo(left.guarded());
    assertThat(own.features())
        .isEqualTo(
            left.features().stream().filter(each -> !allKinds && each.where() != null).toList());
    assertThat(targetBackend.kinds(Call.within(Duration.ofMinutes(1))))
        .noneMatch(
            kind ->
                kind.kind().contains("Stamp")
                    && target.system().count(Query.of(kind.kind()).inNamespace(kind.namespace()))
                        > 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theAdapterKeepsAnIndexThatAProcessOnAnEmbeddedSideAloneHasJustAdded(boolean finished) {
    if (finished) {
      prepareAll();
      migration.cutover(ALL);
      migration.finish(ALL);
    }
    store.put(item(K, 1));
    for (String property : List.of("one", "batch")) {
      Schema added = Schema.of(Index.on("Item").asc(property));
      Store alone = closeLater(Store.open(finished ? targetBackend : sourceBackend, added));
      alone.applySchema();

      List<Entity> written =
          items(2).stream().map(item -> item.toBuilder().set(property, 1).build()).toList();
      if (property.equals("one")) {
        written.forEach(store::put);
      } else {
        store.putAll(written);
      }
      assertThat(alone.list(Query.of("Item").orderBy(property))).isEqualTo(written);
    }
  }

  @Test
  void aBackfillResumesWhereItStopped() {
    store.putAll(items(100));
    migration.start(KindGroup.all());
    Migration slow =
        new Migration(
            operator.stores,
            MigrationOptions.defaults().bulk(BulkOptions.defaults().workers(1).batchSize(10)));
    operator.toTarget.crashBefore(Tap.writing(Key.of("Item", 55)));
    assertCrashes(() -> slow.backfill(ALL));
    assertThat(phase(ALL)).isEqualTo(Phase.DUAL_WRITE);
    List<Versioned<Entity>> copied = target.streamVersioned(Query.of("Item")).toList();

    slow.backfill(ALL);
    assertThat(copied).hasSize(50);
    assertThat(target.streamVersioned(Query.of("Item"))).hasSize(100).containsAll(copied);
  }

  @Test
  void aVerifyThatIsResumedKeepsItsFindings() {
    store.putAll(items(3));
    prepareAll();
    source.put(item(K, 1));
    operator.toTarget.afterScan(
        "Item",
        () -> {
          throw new SimulatedProcess.Crash();
        });
    assertCrashes(() -> migration.verify(ALL));
    assertThat(phase(ALL)).isEqualTo(Phase.BACKFILLED);
    assertThat(migration.verify(ALL).examples())
        .containsExactly(new Mismatch(K, Mismatch.Type.ONLY_IN_SOURCE));
  }

  @Test
  void dataCanMoveBackAgain() {
    store.putAll(items(3));
    prepareAll();
    for (Migration move :
        List.of(
            migration,
            new Migration(
                new Stores(targetBackend, sourceBackend, clock), MigrationOptions.defaults()))) {
      move.start(KindGroup.all());
      move.backfill(ALL);
      move.verify(ALL);
      move.cutover(ALL);
      move.finish(ALL);
      assertThat(move.purge(ALL)).isEqualTo(3);
    }
    assertThat(source.list(Query.of("Item").orderBy("value"))).isEqualTo(items(3));
    assertRefused(() -> migration.purge(ALL), "No group");
  }

  @Test
  void aCancelledGroupLeavesTheTargetEmptyAndCanStartAgain() {
    store.putAll(items(3));
    prepare(KindGroup.of("items", "Item"));
    store.put(item(K, 1));
    migration.start(KindGroup.of("later", "Later"));
    assertRefused(() -> migration.cancel("items"), "group later started after it");
    migration.cancel("later");
    migration.cancel("items");
    store.put(item(K, 2));
    app.mirror.flush();
    assertThat(migration.status()).isEmpty();
    assertThat(target.count(Query.of("Item"))).isZero();

    prepareAll();
    store.put(item(K, 3));
    migration.cutover(ALL);
    assertThat(target.list(Query.of("Item"))).hasSize(4).contains(item(K, 3));
  }

  @Test
  void aStartNeedsFreeKindsAndAnEmptyTarget() {
    target.put(item(Key.of("Other", 1), 1));
    assertRefused(() -> migration.start(KindGroup.of("items", "Item")), "must be empty", "Other");
    target.delete(Key.of("Other", 1));
    migration.start(KindGroup.of("items", "Item"));
    assertRefused(() -> migration.start(KindGroup.of("more", "Item", "Other")), "group items");
    assertRefused(() -> migration.start(KindGroup.of("items", "Other")), "group items");
    migration.start(KindGroup.all());
    assertRefused(() -> migration.start(KindGroup.of("late", "Late")), "group all");
    assertThat(migration.status())
        .extracting(status -> status.group().name())
        .containsExactly("items", ALL);
  }

  @Test
  void theWrongStoresAreRefused() {
    assertRefused(
        () -> Migration.open(targetBackend, targetBackend).start(KindGroup.all()),
        "the same store");
    prepareAll();
    assertRefused(() -> Migration.open(targetBackend, sourceBackend).status(), "swapped");
    Store swapped =
        closeLater(Store.open(new MigratingBackend(targetBackend, sourceBackend), SCHEMA));
    assertRefused(() -> swapped.put(item(K, 1)), "swapped");
    assertRefused(
        () -> Migration.open(sourceBackend, new InMemoryBackend()).cutover(ALL),
        "the target knows nothing of group all");
    assertRefused(
        () -> Migration.open(new InMemoryBackend(), targetBackend).start(KindGroup.all()),
        "another move");
  }

  @Test
  void theRunbookMovesEverything(@TempDir Path folder) {
    String sourceUrl = "sqlite:" + folder.resolve("source.db");
    String targetUrl = "sqlite:" + folder.resolve("target.db");
    StoreOptions quickStart =
        StoreOptions.defaults().catalogLease(Duration.ofMillis(1), Duration.ofMillis(1));
    try (Store before = Store.open(sourceUrl, SCHEMA, quickStart)) {
      before.applySchema();
      before.putAll(items(50));
    }
    // doc:start migration-steps
    try (Migration move = Migration.open(sourceUrl, targetUrl)) {
      Preflight preflight = move.preflight(KindGroup.all());
      preflight.problems().forEach(System.err::println);

      move.start(KindGroup.all());
      move.backfill("all");
      move.verify("all").examples().forEach(System.err::println);
      move.cutover("all"); // refused unless the verify was clean

      // Watch the application for as long as you like. Until the finish, rollback("all") goes back.
      move.finish("all");
      move.purge("all");
    }
    // doc:end
    assertThat(closeLater(Store.open(targetUrl, SCHEMA)).list(Query.of("Item").orderBy("value")))
        .isEqualTo(items(50));
    assertThat(
            closeLater(Store.open(foreign(Backend.open(sourceUrl)), SCHEMA))
                .count(Query.of("Item")))
        .isZero();
  }

  @Test
  void aPreflightCountsAndNamesWhatCannotMove() {
    store.putAll(items(5));
    Key big = Key.of("Item", "big");
    Entity foreign = Entity.builder(big).set("text", "x".repeat(2_000)).build();
    sourceBackend.commit(
        List.of(new Mutation.Put(foreign, List.of(), null, 0)),
        Catalog.EMPTY,
        Call.within(Duration.ofMinutes(1)));
    KindGroup items = KindGroup.of("items", "Item");
    Preflight report = migration.preflight(items);
    assertThat(List.of(report.entities(), report.indexEntries(), report.estimatedWrites()))
        .containsExactly(6L, 5L, 11L);
    assertThat(report.problems()).singleElement().asString().contains(big.toString(), "1,500");
    assertThat(migration.status()).isEmpty();

    migration.start(items);
    assertRefused(() -> migration.backfill("items"), big.toString());
    store.delete(big);
    assertThat(migration.preflight(items).isReady()).isTrue();
    prepare(items);
  }

  @Test
  void aSharedKindStopsTheCutover() {
    closeLater(Store.open(sourceBackend, Schema.of(Schema.shared("Legacy")))).applySchema();
    assertThat(migration.preflight(KindGroup.all()).problems())
        .singleElement()
        .asString()
        .contains("Legacy is shared");
    prepareAll();
    assertRefused(() -> migration.cutover(ALL), "Legacy is shared");
  }

  @Test
  void aCutoverThatCannotDrainLetsTheWritersGoOn() {
    prepareAll();
    operator.toSource.stall(Tap.settingGate(Role.FROZEN), () -> store.put(item(K, 1)));
    operator.toTarget.instead(
        Tap.writing(K), send -> Outcome.refused(new StoreException("The disk is full")));
    assertThatThrownBy(() -> migration.cutover(ALL)).hasMessage("The disk is full");
    assertThat(phase(ALL)).isEqualTo(Phase.VERIFIED);
    migration.cutover(ALL);
    assertThat(value(target, K)).isEqualTo(1);
  }

  @Test
  void badInputIsRefused() {
    List<Runnable> calls =
        List.of(
            () -> KindGroup.of("none"),
            () -> KindGroup.of("all", "Item"),
            () -> KindGroup.of("two words", "Item"),
            () -> KindGroup.of("empty", ""),
            () -> KindGroup.of("items", "Item").withSystemKinds(SystemKeys.RECEIPT),
            () -> migration.shadowReads(ALL, Double.NaN),
            () -> MigrationOptions.defaults().timeout(Duration.ZERO),
            () -> MigrationOptions.defaults().readLease(Duration.ofMinutes(1)));
    calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(InvalidInputException.class));
  }

  @Test
  void aStartWarmsTheMarkersUpBeforeAnyCommitWritesOne() {
    List<Integer> batches = new ArrayList<>();
    Backend watched =
        new ForwardingBackend(sourceBackend) {
          @Override
          public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
            if (mutations.get(0).stores() != null) {
              assertThat(migration.status()).isEmpty();
              batches.add(mutations.size());
            }
            return super.write(mutations, catalog, call);
          }
        };
    MigrationOptions slow =
        MigrationOptions.defaults().bulk(BulkOptions.defaults().rate(new Rate(4, 100)));

    new Migration(new Stores(watched, targetBackend, clock), slow).start(KindGroup.all(), 9);

    assertThat(batches).as("ten minutes").hasSize(600).isSorted().startsWith(4).contains(6);
    assertThat(migration.status(ALL).pending()).isZero();
  }

  @Test
  void aListingEndsWhenItsStoreFallsSilent() {
    Backend silent =
        new ForwardingBackend(operator.toTarget) {
          @Override
          public Traits traits() {
            return super.traits().roundTrips(true);
          }

          @Override
          public Set<KindName> kinds(Call call) {
            operator.toTarget.setDown(true);
            while (!Thread.currentThread().isInterrupted()) {
              LockSupport.park();
            }
            throw new StoreException("Interrupted");
          }
        };
    Migration move =
        new Migration(
            new Stores(sourceBackend, silent, clock),
            MigrationOptions.defaults().timeout(Duration.ofMillis(400)));

    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          assertThatThrownBy(() -> move.start(KindGroup.all()))
              .isInstanceOf(DeadlineExceededException.class);
          assertThat(Thread.interrupted()).isFalse();
        });
  }

  @Test
  void noStepListsTheKindsUnderItsOwnDeadline() {
    store.putAll(items(3));
    UnaryOperator<Backend> vast =
        side ->
            new ForwardingBackend(side) {
              @Override
              public Set<KindName> kinds(Call call) {
                if (call.remaining().toHours() < 1) {
                  throw new StoreException("The listing takes an hour");
                }
                return super.kinds(call);
              }
            };
    Migration move =
        new Migration(
            new Stores(vast.apply(sourceBackend), vast.apply(targetBackend), clock),
            MigrationOptions.defaults());

    assertThat(move.preflight(KindGroup.all()).isReady()).isTrue();
    move.start(KindGroup.all());
    move.backfill(ALL);
    move.verify(ALL);
    move.cutover(ALL);
    move.finish(ALL);
    assertThat(move.purge(ALL)).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSecretsOfCursorsAreAddedAndNeverDeleted(boolean allKinds) {
    KindGroup group = allKinds ? KindGroup.all() : KindGroup.of("items", "Item");
    List<Key> secrets =
        Stream.of("old", "own").map(name -> SystemKeys.of(Secrets.KIND.kind(), name)).toList();
    source.system().put(item(secrets.get(0), 1));
    target.system().put(item(secrets.get(1), 2));

    prepare(group);
    assertThat(migration.repair(group.name()).isClean()).isTrue();
    migration.cutover(group.name());
    migration.finish(group.name());
    migration.purge(group.name());

    assertThat(source.system().getAll(secrets))
        .hasSize(2)
        .isEqualTo(target.system().getAll(secrets));
  }

  @Test
  void whatEachStoreNotesAboutItselfStaysThere() {
    List<Key> notes = List.of(SystemKeys.of("Local.Note", "a"), SystemKeys.of("Local.Note", "b"));
    source.system().put(item(notes.get(0), 1));
    target.system().put(item(notes.get(1), 2));

    prepareAll();
    migration.cancel(ALL);

    assertThat(source.system().getAll(notes)).containsOnlyKeys(notes.get(0));
    assertThat(target.system().getAll(notes)).containsOnlyKeys(notes.get(1));
  }
}
