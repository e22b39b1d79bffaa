package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Declaration;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.IndexState;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schema changes after a named group's finish, with processes on the adapter and on the target. */
class TwoCatalogsTest extends TwoStores {
  private static final KindGroup ITEMS = KindGroup.of("items", "Item");
  private static final Index RANKED = Index.on("Item").asc("rank");
  private static final Query BY_RANK = Query.of("Item").orderBy("rank");

  private final Store direct = closeLater(Store.open(targetBackend, Schema.of()));

  @BeforeEach
  void shortenTheLease() {
    Entity catalog = source.system().get(SystemKeys.CATALOG).orElseThrow();
    source
        .system()
        .put(
            Catalog.fromEntity(catalog)
                .withTimes(Duration.ofMillis(100), Duration.ofMillis(300))
                .toEntity());
  }

  private void finish(KindGroup group) {
    prepare(group);
    migration.cutover(group.name());
    migration.finish(group.name());
  }

  private Store declaring(boolean throughAdapter, Declaration declaration) {
    return closeLater(
        Store.open(throughAdapter ? new Node().backend : targetBackend, Schema.of(declaration)));
  }

  private static Entity ranked(long rank) {
    return Entity.builder(Key.of("Item", rank)).setUnindexed("rank", rank).build();
  }

  /** Has a process of each sort write, and expects both to find all in the index. */
  private void assertBothKeepTheIndex() {
    store.put(ranked(1));
    store.transact(tx -> tx.put(ranked(2)));
    store.putAll(List.of(ranked(3), ranked(4)));
    direct.put(ranked(5));
    for (Store reader : List.of(store, direct)) {
      assertThat(reader.list(BY_RANK))
          .extracting(item -> item.key().id())
          .containsExactly(1L, 2L, 3L, 4L, 5L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whoeverAddsOrDropsAnIndexAllFollow(boolean throughAdapter) {
    finish(ITEMS);
    store.put(ranked(1));
    direct.put(ranked(2));

    declaring(throughAdapter, RANKED).applySchema();
    assertBothKeepTheIndex();

    declaring(!throughAdapter, RANKED).admin().drop(RANKED);
    for (Store reader : List.of(store, direct)) {
      assertThat(reader.admin().storedSchema()).isEqualTo(SCHEMA);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void soDoUniqueValuesAndRules(boolean throughAdapter) {
    finish(ITEMS);
    store.put(item(K, 1));
    Schema more =
        Schema.of(Index.on("Item").equalTo("value").unique(), Schema.expiring("Item", "until"));

    declaring(throughAdapter, more).applySchema();

    Store other = throughAdapter ? direct : store;
    assertThatThrownBy(() -> other.put(item(Key.of("Item", 2), 1)))
        .isInstanceOf(DuplicateValueException.class);
    other.put(item(K, 1).toBuilder().set("until", Instant.EPOCH).build());
    assertThat(other.get(K)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTallyCountsTheWritesOfBoth(boolean throughAdapter) {
    finish(ITEMS);
    store.put(item(K, 1));

    declaring(throughAdapter, Index.on("Item").equalTo("value").tallied()).applySchema();
    store.put(item(Key.of("Item", 1), 1));
    direct.put(item(Key.of("Item", 2), 1));

    for (Store reader : List.of(store, direct)) {
      assertThat(reader.count(Query.of("Item").eq("value", 1))).isEqualTo(3);
    }
  }

  @Test
  void anIndexAddedDuringTheMoveIsOnTheTargetBeforeThatTakesWrites() {
    prepare(ITEMS);
    migration.cutover("items");
    declaring(true, RANKED).applySchema();
    operator.toSource.crashBefore(Tap.settingGate(Gate.Role.RETIRED));

    assertCrashes(() -> migration.finish("items"));

    assertBothKeepTheIndex();
  }

  @Test
  void aReaderOnTheTargetFollowsTheChangesFromTheCutoverOn() {
    prepare(ITEMS);
    declaring(true, RANKED).applySchema();
    store.put(ranked(1));
    migration.cutover("items");
    assertThat(direct.count(BY_RANK)).isOne();

    store.admin().drop(RANKED);

    assertThatThrownBy(() -> direct.list(BY_RANK))
        .isInstanceOfAny(MissingIndexException.class, IndexNotReadyException.class);
  }

  @Test
  void aChangeThatDiesBetweenTheTwoCatalogsIsResumed() {
    finish(ITEMS);
    Node dying = new Node();
    dying.toSource.crashBefore(Tap.writing(SystemKeys.CATALOG));
    assertCrashes(closeLater(Store.open(dying.backend, Schema.of(RANKED)))::applySchema);
    direct.put(ranked(5));

    declaring(true, RANKED).applySchema();

    assertBothKeepTheIndex();
  }

  @Test
  void twoChangesAtOnceAreBothKept() {
    finish(ITEMS);
    Index other = Index.on("Item").asc("other");
    Node slow = new Node();
    slow.toTarget.stall(Tap.writing(SystemKeys.CATALOG), declaring(false, other)::applySchema);

    closeLater(Store.open(slow.backend, Schema.of(RANKED))).applySchema();

    assertThat(slow.toTarget.isSprung()).isTrue();
    for (Store reader : List.of(store, direct)) {
      assertThat(reader.admin().status())
          .containsEntry(RANKED, IndexState.READY)
          .containsEntry(other, IndexState.READY);
    }
  }

  @Test
  void laterGroupsKeepWhatTheTargetDeclaredAndBringTheirOwn() {
    finish(ITEMS);
    declaring(false, RANKED).applySchema();
    Index other = Index.on("Other").asc("value");
    prepare(KindGroup.of("others", "Other"));
    declaring(true, other).applySchema();
    migration.cutover("others");
    migration.finish("others");
    assertThat(direct.admin().status()).containsKeys(RANKED, other);

    Index last = Index.on("Item").asc("last");
    declaring(false, last).applySchema();
    finish(KindGroup.all());

    assertThat(direct.admin().status()).containsKeys(RANKED, other, last);
    assertThat(direct.admin().toolkit().catalog().features()).isEmpty();
    assertBothKeepTheIndex();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whileTheLastGroupMovesAChangeDoesNotWaitForTheMirror(boolean finishedBefore) {
    if (finishedBefore) {
      finish(ITEMS);
      prepareAll();
    } else {
      prepare(ITEMS);
      prepareAll();
      migration.cutover("items");
      migration.finish("items");
    }
    assertThatThrownBy(declaring(false, RANKED)::applySchema)
        .isInstanceOf(FeatureRequiredException.class);

    declaring(true, RANKED).applySchema();

    assertBothKeepTheIndex();
    migration.cancel(ALL);
    declaring(false, RANKED).admin().drop(RANKED);
    assertThat(store.admin().storedSchema()).isEqualTo(SCHEMA);
  }
}
