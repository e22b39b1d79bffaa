package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.AlreadyExistsException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.Versioned;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The races that the protocol exists to win, each played out step by step. */
class HistoriesTest extends TwoStores {
  @AfterEach
  void everyTrapWasSprung() {
    assertThat(List.of(app.toSource, app.toTarget, operator.toSource, operator.toTarget))
        .allMatch(Tap::isSprung);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBackfillDoesNotUndoAWrite(boolean syncedFirst) {
    store.put(item(K, 1));
    migration.start(KindGroup.all());
    operator.toTarget.stall(
        Tap.writing(K),
        () -> {
          store.put(item(K, 2));
          if (syncedFirst) {
            app.mirror.flush();
          }
        });
    migration.backfill(ALL);
    app.mirror.flush();
    assertThat(value(target, K)).isEqualTo(2);
  }

  @Test
  void aWriteFromBeforeTheStartMayLandAfterAMirroredOne() {
    app.toSource.stall(
        Tap.writing(K),
        () -> {
          operator.toSource.crashBefore(mutation -> mutation.key().kind().endsWith("Progress"));
          assertCrashes(() -> migration.start(KindGroup.all()));
          operator.store.put(item(K, 1));
          operator.mirror.flush();
          assertRefused(() -> migration.catchUp(ALL), "start has not completed");
        });
    store.put(item(K, 2));
    prepareAll();
    assertThat(value(target, K)).isEqualTo(2);
  }

  @Test
  void aBackfillDoesNotResurrect() {
    Key other = Key.of("Item", "other");
    store.putAll(List.of(item(K, 1), item(other, 5)));
    migration.start(KindGroup.all());
    operator.toTarget.stall(
        Tap.writing(K),
        () -> {
          store.delete(K);
          app.mirror.flush();
        });
    migration.backfill(ALL);
    assertThat(target.list(Query.of("Item"))).containsExactly(item(other, 5));
  }

  @Test
  void aStalledCopyLosesEvenIfTheValueIsTheSameAgain() {
    store.put(item(K, 1));
    prepareAll();
    store.put(item(K, 2));
    app.toTarget.instead(
        Tap.writing(K),
        send -> {
          operator.store.put(item(K, 1));
          operator.mirror.flush();
          Outcome outcome = send.get();
          assertThat(value(target, K)).isEqualTo(1);
          return outcome;
        });
    app.mirror.flush();
    assertThat(value(target, K)).isEqualTo(1);
  }

  @Test
  void aCrashBetweenTheWritesIsMadeGood() {
    prepareAll();
    store.put(item(K, 1));
    store.close();
    assertThat(target.get(K)).isEmpty();
    assertThat(migration.status(ALL).pending()).isEqualTo(1);

    assertThat(migration.repair(ALL).isClean()).isTrue();
    assertThat(value(target, K)).isEqualTo(1);
    assertThat(migration.status(ALL).pending()).isZero();
  }

  @Test
  void aLateCommitIsRefusedOnTheOldSideAndRerunOnTheNew() {
    store.put(item(K, 1));
    prepareAll();
    app.toSource.stall(Tap.writing(K), () -> migration.cutover(ALL));
    store.transact(adding(1, K));
    assertThat(value(source, K)).isEqualTo(1);
    assertThat(value(target, K)).isEqualTo(2);
  }

  @Test
  void aLateMirrorLeavesTheNewWrite() {
    prepareAll();
    store.put(item(K, 1));
    app.toTarget.stall(
        Tap.writing(K),
        () -> {
          migration.cutover(ALL);
          operator.store.put(item(K, 2));
        });
    app.mirror.flush();
    assertThat(value(target, K)).isEqualTo(2);
  }

  @Test
  void aLateBackfillLeavesTheNewWrite() {
    store.put(item(K, 1));
    migration.start(KindGroup.all());
    app.toTarget.stall(
        Tap.writing(K),
        () -> {
          prepareAll();
          migration.cutover(ALL);
          store.put(item(K, 2));
        });
    // Its lock is out of sight, as after a stall so long that the work was taken over.
    Environment takenOver =
        new Environment() {
          @Override
          Backend checkpoints(Stores stores) {
            return new InMemoryBackend();
          }
        };
    Migration stalled =
        new Migration(
            new Stores(app.toSource, app.toTarget, takenOver), MigrationOptions.defaults());
    assertRefused(() -> stalled.backfill(ALL), "Another coordinator");
    assertThat(value(target, K)).isEqualTo(2);
  }

  @Test
  void anAbortThatComesFirstBeatsThePromotion() {
    prepareAll();
    operator.toTarget.stall(Tap.settingGate(Role.PRIMARY), () -> app.migration.abort(ALL));
    assertRefused(() -> migration.cutover(ALL), "aborted");
    store.put(item(K, 1));
    assertThat(phase(ALL)).isEqualTo(Phase.VERIFIED);
    assertThat(List.of(value(source, K), value(target, K))).containsExactly(1L, 0L);
  }

  @Test
  void aPromotionThatComesFirstBeatsTheAbort() {
    prepareAll();
    operator.toTarget.crashBefore(Tap.settingGate(Role.PRIMARY));
    assertCrashes(() -> migration.cutover(ALL));
    app.toTarget.stall(Tap.settingGate(Role.MIRROR), () -> migration.cutover(ALL));
    app.migration.abort(ALL);
    store.put(item(K, 1));
    assertThat(phase(ALL)).isEqualTo(Phase.CUT_OVER);
    assertThat(List.of(value(source, K), value(target, K))).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReplyLostAcrossTheCutoverIsAppliedOnce(boolean allKinds) {
    KindGroup group = allKinds ? KindGroup.all() : KindGroup.of("items", "Item");
    prepare(group);
    app.toSource.instead(
        Tap.writing(K),
        send -> {
          assertThat(send.get()).isEqualTo(Outcome.applied());
          migration.cutover(group.name());
          return Outcome.unknown(null);
        });
    TransactionOptions once = TransactionOptions.defaults().idempotencyKey("once");
    store.transact(once, adding(1, K));
    migration.finish(group.name());
    migration.purge(group.name());
    new Node().store.transact(once, adding(1, K));
    assertThat(value(target, K)).isEqualTo(1);
  }

  @Test
  void aMixedFleetCountsRight() throws InterruptedException {
    prepareAll();
    Store other = new Node().store;
    CountDownLatch stalled = new CountDownLatch(1);
    CompletableFuture<Void> cutOver = new CompletableFuture<>();
    TransactionOptions patient = TransactionOptions.defaults().maxAttempts(1_000);
    app.toSource.stall(
        mutation -> item(K, 51).equals(mutation.stores()),
        () -> {
          stalled.countDown();
          cutOver.join();
        });
    CompletableFuture<Void> behind =
        CompletableFuture.runAsync(
            () -> IntStream.range(0, 100).forEach(i -> store.transact(patient, adding(1, K))));
    stalled.await();
    migration.cutover(ALL);
    for (int i = 0; i < 100; i++) {
      other.transact(patient, adding(1, K));
      cutOver.complete(null);
    }
    behind.join();
    migration.catchUp(ALL);
    assertThat(List.of(value(source, K), value(target, K))).containsExactly(200L, 200L);
  }

  @Test
  void aFailedConditionLeavesTheMirrorAlone() {
    store.put(item(K, 1));
    prepareAll();
    Versioned<Entity> before = target.getVersioned(K).orElseThrow();
    assertThatThrownBy(() -> store.insert(item(K, 2))).isInstanceOf(AlreadyExistsException.class);
    app.mirror.flush();
    assertThat(migration.catchUp(ALL)).isZero();
    assertThat(target.getVersioned(K)).contains(before);
  }

  @Test
  void aCursorCrossesTheCutover() {
    store.putAll(items(10));
    prepareAll();
    Query query = Query.of("Item").orderBy("value");
    Page<Entity> first = store.page(query, 4);
    migration.cutover(ALL);
    migration.finish(ALL);
    migration.purge(ALL);
    assertThat(first.items()).isEqualTo(items(4));
    assertThat(store.page(query, 10, first.next().orElseThrow()).items())
        .isEqualTo(items(10).subList(4, 10));
  }

  @Test
  void generatedIdsSpareThoseCopied() {
    Key next = Key.of("Item", new InMemoryBackend(2).traits().nextId());
    Key three = Key.of("Item", 3);
    store.put(item(three, 3));
    prepareAll();
    store.put(item(next, 4));
    migration.cutover(ALL);
    IntStream.range(0, 100).forEach(i -> store.put(item(Key.incomplete("Item"), 0)));
    assertThat(target.count(Query.of("Item"))).isEqualTo(102);
    assertThat(List.of(value(store, three), value(store, next))).containsExactly(3L, 4L);
    assertThat(operator.toTarget.reserved()).containsExactly(three, next);
  }

  @Test
  void verifyReportsAStrayRowButNotAWriteUnderWay() {
    store.put(item(K, 1));
    prepareAll();
    Key stray = Key.of("Stray", 1);
    target.put(item(stray, 1));
    operator.toSource.afterScan(
        "Item",
        () -> {
          store.put(item(K, 2));
          app.mirror.flush();
          store.put(item(K, 3));
        });
    assertThat(migration.verify(ALL).examples())
        .containsExactly(new Mismatch(stray, Mismatch.Type.ONLY_IN_TARGET));
  }

  @Test
  void aRollbackKeepsTheWritesMadeSinceTheCutover() {
    Key gone = Key.of("Item", "gone");
    store.put(item(gone, 1));
    prepareAll();
    migration.cutover(ALL);
    store.put(item(K, 1));
    store.delete(gone);
    migration.rollback(ALL);
    assertThat(phase(ALL)).isEqualTo(Phase.VERIFIED);
    assertThat(source.list(Query.of("Item").orderBy("value"))).containsExactly(item(K, 1));
  }

  @Test
  void aTransactionOverTwoPrimariesIsRefused() {
    prepare(KindGroup.of("items", "Item"));
    migration.cutover("items");
    Key stays = Key.of("Stays", 1);
    assertThatThrownBy(() -> store.transact(adding(1, K, stays)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("[Stays] is the source", "[Item] is the target");
    assertThat(store.getAll(List.of(K, stays))).isEmpty();
  }

  @Test
  void aForeignWriterIsReportedAndStopsTheCutover() {
    store.putAll(items(2));
    prepareAll();
    source.put(item(K, 1));
    source.put(item(Key.of("Item", 1), 9));
    source.delete(Key.of("Item", 2));
    assertThat(migration.verify(ALL).examples())
        .containsExactlyInAnyOrder(
            new Mismatch(K, Mismatch.Type.ONLY_IN_SOURCE),
            new Mismatch(Key.of("Item", 1), Mismatch.Type.DIFFERENT),
            new Mismatch(Key.of("Item", 2), Mismatch.Type.ONLY_IN_TARGET));
    assertRefused(() -> migration.cutover(ALL), "disagree on 3 keys");

    assertThat(migration.repair(ALL).mismatches()).isEqualTo(3);
    assertRefused(() -> migration.cutover(ALL), "verify again");
    assertThat(migration.verify(ALL).isClean()).isTrue();
    migration.cutover(ALL);
    assertThat(store.list(Query.of("Item"))).isEqualTo(source.list(Query.of("Item")));
  }
}
