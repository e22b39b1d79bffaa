package dev.kindred.cache;

import static dev.kindred.cache.Node.KEY;
import static dev.kindred.cache.Node.KIND;
import static dev.kindred.cache.Node.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds for every tier. */
abstract class TierContract extends Fleet {
  Node reader;
  Node writer;

  abstract CacheOptions options();

  /** Another user of the reader's cache. */
  abstract Node peer();

  @BeforeEach
  final void open() {
    reader = node(options());
    writer = peer();
    writer.put(0);
  }

  @Test
  void aSecondGetCostsNoLoadWhetherTheKeyIsPresentOrAbsent() {
    Key absent = Key.of(KIND, 2);
    for (int round = 0; round < 2; round++) {
      assertThat(reader.store.getAll(List.of(KEY, absent)).values()).containsExactly(item(KEY, 0));
    }
    assertThat(reader.loads).hasValue(1);
    assertThat(reader.cache.stats()).isEqualTo(new CacheStats(2, 2));

    writer.store.insert(item(absent, 5));
    writer.store.delete(KEY);
    assertThat(reader.store.getAll(List.of(KEY, absent)).values()).containsExactly(item(absent, 5));
  }

  @Test
  void keysThatDifferInNamespaceOrIdTypeDoNotMix() {
    assertThat(reader.get()).isZero();
    assertThat(reader.store.get(KEY.inNamespace("other"))).isEmpty();
    assertThat(reader.store.get(Key.of(KIND, "1"))).isEmpty();
  }

  @Test
  void otherKindsAndLargeEntitiesAreLoadedEachTimeInOneRequest() {
    Entity other = item(Key.of("Other", 1), 1);
    Entity large = Entity.builder(KEY).setUnindexed("text", "x".repeat(300_000)).build();
    writer.store.putAll(List.of(other, large));
    for (int round = 0; round < 2; round++) {
      assertThat(reader.store.getAll(List.of(other.key(), KEY)).values())
          .containsExactly(other, large);
    }
    assertThat(reader.loads).hasValue(2);
    assertThat(reader.cache.stats()).isEqualTo(new CacheStats(0, 2));
  }

  @Test
  void transactionsAndVersionedReadsSkipTheCacheButTheirWritesDoNot() {
    reader.awaitHit(0);
    storage.commit(
        List.of(Catalog.EMPTY.put(item(KEY, 7))),
        Catalog.EMPTY,
        Call.within(Duration.ofMinutes(1)));
    assertThat(reader.get()).isZero();
    assertThat(reader.store.getVersioned(KEY).orElseThrow().value()).isEqualTo(item(KEY, 7));
    writer.store.transact(tx -> tx.put(item(KEY, tx.get(KEY).orElseThrow().getLong("value") + 1)));
    assertThat(reader.get()).isEqualTo(8);
  }

  @Test
  void aValueLoadedBeforeAWriteIsNotCachedAfterIt() {
    reader.aroundNextLoad(
        load -> {
          Lookup old = load.get();
          writer.put(1);
          return old;
        });
    assertThat(reader.get()).isZero();
    reader.awaitHit(1);
  }

  @Test
  void theEndOfOneWriterLeavesTheLockOfAnother() {
    writer.aroundNextWrite(
        commit -> {
          writer.put(1);
          assertThat(reader.get()).isEqualTo(1);
          Outcome outcome = commit.get();
          assertThat(reader.get()).isEqualTo(2);
          return outcome;
        });
    writer.put(2);
    reader.awaitHit(2);
  }

  @Test
  void theOldValueIsNotServedAfterACommitThatLandsButThrows() {
    reader.awaitHit(0);
    writer.aroundNextWrite(
        commit -> {
          throw new IllegalStateException("after " + commit.get().status());
        });
    assertThatThrownBy(() -> writer.put(1)).hasMessageContaining("after APPLIED");
    assertThat(reader.get()).isEqualTo(1);
  }

  @Test
  void nothingIsCachedWhileALostCommitCanStillLand() {
    List<Supplier<Outcome>> underWay = new ArrayList<>();
    writer.aroundNextWrite(
        commit -> {
          underWay.add(commit);
          return Outcome.unknown(null);
        });
    assertThatThrownBy(() -> writer.put(1)).isInstanceOf(CommitUnknownException.class);
    assertThat(reader.get()).isZero();
    assertThat(underWay.get(0).get()).isEqualTo(Outcome.applied());
    assertThat(reader.get()).isEqualTo(1);
  }

  @Test
  void aConflictLeavesNoLockAndAReindexInvalidates() {
    Call call = Call.within(Duration.ofMinutes(1));
    var put = Catalog.EMPTY.put(item(KEY, 1));
    assertThat(writer.cache.commit(List.of(put.expecting(Version.ABSENT)), Catalog.EMPTY, call))
        .isEqualTo(Outcome.conflict());
    reader.awaitHit(0);
    assertThat(writer.cache.reindex(List.of(put), Catalog.EMPTY, call))
        .containsExactly(Outcome.applied());
    reader.awaitHit(1);
  }

  @Test
  void aSharedKindIsRefusedWhoeverDeclaredIt() {
    Schema shared = Schema.shared(KIND);
    assertThatThrownBy(() -> reader.cache.prepare(shared, Call.within(Duration.ofMinutes(1))))
        .isInstanceOf(InvalidInputException.class);
    closeLater(Store.open(node(options().kindsMatching(kind -> false)).cache, shared))
        .applySchema();
    assertThatThrownBy(reader::get)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Item cannot be both cached and shared");
  }

  @Test
  void aPatchInvalidates() {
    reader.awaitHit(0);

    assertThat(writer.store.patch(Patch.of(KEY).add("value", 2))).isTrue();

    reader.awaitHit(2);
  }

  @Test
  void anEventualGetIsServedButNeverFillsFromAReplica() {
    assertThat(reader.store.eventual().get(KEY)).isPresent();
    assertThat(reader.store.eventual().get(KEY)).isPresent();

    assertThat(reader.loads).hasValue(1);
    assertThat(reader.asked).doesNotContain(Consistency.EVENTUAL);
  }

  @Test
  void aSnapshotIsNotServedFromTheCache() {
    try (Store then = reader.store.admin().toolkit().snapshot().orElseThrow()) {
      writer.put(1);
      reader.awaitHit(1);

      assertThat(then.get(KEY)).contains(Node.item(KEY, 0));
    }
  }
}
