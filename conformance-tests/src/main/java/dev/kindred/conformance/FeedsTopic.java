package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import dev.kindred.spi.support.FeedRecords;
import java.util.List;

/** The notices that a feed's writers leave for its workers. */
final class FeedsTopic extends Topic {
  private static final String KIND = "Fed";
  private static final Schema LATE = Schema.feed("late", KIND);

  @Override
  Schema schema() {
    return Schema.of(Schema.feed("search", KIND), Schema.feed("audit", KIND));
  }

  @Override
  Schema freshStorageIndexes() {
    return LATE;
  }

  /** The notices of this rule's keys, as a worker finds them. */
  private List<Entity> notices(Store store, String feed) {
    return store
        .system()
        .list(DueRecords.in(new FeedRecords(feed, KIND).noticeKind(), feed))
        .stream()
        .filter(notice -> FeedRecords.changed(notice).namespace().equals(namespace()))
        .toList();
  }

  /** Takes the notices of a feed away, and gives the ids of their keys. */
  private List<Long> deliver(String feed) {
    List<Entity> notices = notices(other(), feed);
    other().system().deleteAll(keys(notices));
    return notices.stream().map(notice -> FeedRecords.changed(notice).id()).sorted().toList();
  }

  @Rule
  void everyWayToWriteLeavesANoticeInEachFeed() {
    given(entity(key(KIND, 1)), entity(key(KIND, 2)), entity(key(KIND, 3)), entity(key(KIND, 4)));
    assertThat(deliver("search")).containsExactly(1L, 2L, 3L, 4L);
    Store store = store();
    store.patch(Patch.of(key(KIND, 1)).setUnindexed("n", 1));
    store.delete(key(KIND, 2));
    store.putIfUnchanged(entity(key(KIND, 3), "n", 1), version(key(KIND, 3)));
    store.deleteAll(List.of(key(KIND, 4)));
    store.insert(entity(key(KIND, 5)));
    store.write(List.of(Write.insert(entity(key(KIND, 6))), Write.put(entity(key("Unfed", 9)))));
    store.async().put(entity(key(KIND, 7))).join();
    store.transact(
        tx -> {
          tx.get(key(KIND, 9));
          tx.put(entity(key(KIND, 8)));
        });
    assertThat(deliver("search")).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
    assertThat(deliver("audit")).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
    long generated = store.put(entity(incomplete(KIND))).id();
    assertThat(deliver("search")).containsExactly(generated);
  }

  @Rule
  void aWriteThatIsNotAppliedLeavesNoNotice() {
    given(entity(key(KIND, 1)));
    deliver("search");
    assertThatThrownBy(() -> store().insert(entity(key(KIND, 1))))
        .isInstanceOf(AlreadyExistsException.class);
    assertThat(store().patch(Patch.of(key(KIND, 2)).set("n", 1))).isFalse();
    assertThat(
            store()
                .write(
                    List.of(
                        Write.insert(entity(key(KIND, 1))), Write.insert(entity(key(KIND, 3))))))
        .extracting(WriteResult::applied)
        .containsExactly(false, true);
    assertThat(deliver("search")).containsExactly(3L);
  }

  @Rule
  void changesOfOneKeyFoldAndEachEndsTheVersionOfItsNotice() {
    Key notice = new FeedRecords("search", KIND).noticeOf(key(KIND, 1));
    given(entity(key(KIND, 1)));
    Version seen = store().system().getVersioned(notice).orElseThrow().version();
    given(entity(key(KIND, 1)));
    assertThatThrownBy(() -> other().system().deleteIfUnchanged(notice, seen))
        .isInstanceOf(ConflictException.class);
    assertThat(deliver("search")).containsExactly(1L);
  }

  @Rule
  void aBatchLargerThanATransactionLeavesEveryNotice() {
    store().putAll(numbered(40, id -> entity(key(KIND, id))));
    assertThat(deliver("audit")).hasSize(40);
    assertRefused(
        KIND,
        LimitExceededException.class,
        () -> store().transact(tx -> tx.putAll(numbered(31, id -> entity(key(KIND, id))))));
  }

  @Rule
  void aFeedAddedToALiveStoreBindsOlderCodeAndLeavesNothingWhenDropped() {
    Storage storage = freshStorage();
    Store old = open(storage.open(), Schema.of(), SHORT_LEASES);
    old.applySchema();
    old.put(entity(key(KIND, 1)));
    Store store = open(storage.open(), LATE, SHORT_LEASES);
    assertThatThrownBy(() -> store.delete(key(KIND, 1)))
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining("applySchema()");
    assertThat(store.admin().diff().missing()).isEqualTo(LATE);
    open(storage.open(), LATE, SHORT_LEASES).applySchema();
    old.put(entity(key(KIND, 2)));
    store.put(entity(key(KIND, 3)));
    assertThat(notices(store, "late"))
        .extracting(FeedRecords::changed)
        .containsExactlyInAnyOrder(key(KIND, 2), key(KIND, 3));
    assertThat(old.admin().storedSchema()).isEqualTo(LATE);
    assertThat(store.admin().diff().isApplied()).isTrue();
    store.admin().drop(LATE);
    old.put(entity(key(KIND, 4)));
    store.put(entity(key(KIND, 5)));
    assertThat(old.admin().storedSchema()).isEqualTo(Schema.of());
    assertThat(
            store
                .system()
                .list(
                    Query.of(new FeedRecords("late", KIND).noticeKind())
                        .inNamespace(SystemKeys.NAMESPACE)))
        .isEmpty();
  }
}
