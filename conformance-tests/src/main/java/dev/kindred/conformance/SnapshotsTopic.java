package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A snapshot shows one moment. A backend that has none says so, to every process and every time.
 */
final class SnapshotsTopic extends Topic {
  private static final String KIND = "Frozen";

  @Override
  Schema schema() {
    return Schema.of(Index.on(KIND).asc("n"));
  }

  @Rule
  void getsQueriesAndCountsSeeEveryEarlierWriteAndNoLaterOne() {
    List<Entity> before = numbered(5, id -> row(id, id));
    other().putAll(before);
    withSnapshot(
        snapshot -> {
          // Before the first read too: the moment is that at which the snapshot was taken.
          other().put(row(1, 9));
          other().delete(key(KIND, 2));
          assertThat(snapshot.get(key(KIND, 1))).contains(row(1, 1));
          given(row(6, 0), row(5, -1));

          assertThat(snapshot.getAll(keys(numbered(6, id -> row(id, id)))).values())
              .containsExactlyInAnyOrderElementsOf(before);
          assertThat(snapshot.list(query(KIND))).isEqualTo(before);
          assertThat(snapshot.list(query(KIND).orderBy("n"))).isEqualTo(before);
          assertThat(snapshot.count(query(KIND).ge("n", 2))).isEqualTo(4);
          assertThat(ids(query(KIND).orderBy("n"))).containsExactly(5L, 6L, 3L, 4L, 1L);
        });
  }

  @Rule
  void aKindThatIsEmptiedLaterIsListedAndOneThatIsFilledLaterIsNot() {
    given(entity(key("Earlier", 1)));
    withSnapshot(
        snapshot -> {
          store().delete(key("Earlier", 1));
          given(entity(key("Later", 1)));
          assertThat(snapshot.admin().kinds(namespace())).containsExactly("Earlier");
        });
  }

  @Rule
  void severalThreadsCanReadOneSnapshotBesideAWriter() {
    List<Entity> before = numbered(4, id -> row(id, id));
    store().putAll(before);
    withSnapshot(
        snapshot ->
            inParallel(
                4,
                thread -> {
                  given(row(thread + 1, 0));
                  assertThat(snapshot.list(query(KIND).orderBy("n"))).isEqualTo(before);
                }));
  }

  @Rule
  void nothingIsWrittenThroughASnapshot() {
    given(row(1, 1));
    withSnapshot(
        snapshot -> {
          assertRefused(KIND, StoreException.class, () -> snapshot.put(row(2, 2)));
          assertRefused(
              KIND, StoreException.class, () -> snapshot.deleteAll(List.of(key(KIND, 1))));
        });
  }

  @Rule
  void closingASnapshotLeavesTheStoreAndOtherSnapshotsOpen() {
    given(row(1, 1));
    withSnapshot(
        first -> {
          withSnapshot(second -> assertThat(second.get(key(KIND, 1))).isPresent());
          given(row(1, 2));
          given(row(1, 3));
          assertThat(first.get(key(KIND, 1))).contains(row(1, 1));
        });
    given(row(1, 4));
    assertThat(stored(key(KIND, 1))).isEqualTo(row(1, 4));
  }

  @Rule
  void theSnapshotOfATenantsViewReadsNoOtherTenant() {
    given(row(1, 1));
    Store stranger = store().inNamespace(namespace() + "-other");
    withSnapshot(
        stranger,
        snapshot -> {
          assertThat(snapshot.namespace()).isEqualTo(stranger.namespace());
          assertThatThrownBy(() -> snapshot.get(key(KIND, 1)))
              .isInstanceOf(InvalidInputException.class);
        });
  }

  private void withSnapshot(Consumer<Store> test) {
    withSnapshot(store(), test);
  }

  private void withSnapshot(Store of, Consumer<Store> test) {
    Optional<Store> taken = of.admin().toolkit().snapshot();
    if (taken.isEmpty()) {
      assertThat(backend().snapshot(call())).isEmpty();
      assertThat(other().admin().toolkit().snapshot()).isEmpty();
      return;
    }
    try (Store snapshot = taken.get()) {
      test.accept(snapshot);
    }
  }

  private Entity row(long id, long n) {
    return entity(key(KIND, id), "n", n);
  }
}
