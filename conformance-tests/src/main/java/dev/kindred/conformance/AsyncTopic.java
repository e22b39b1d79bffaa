package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.AlreadyExistsException;
import dev.kindred.AsyncRepository;
import dev.kindred.AsyncStore;
import dev.kindred.Entity;
import dev.kindred.FieldMismatchException;
import dev.kindred.Id;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.Store;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Calls that do not block, and gets that share requests. */
final class AsyncTopic extends Topic {
  record Parcel(@Id long id, long weight) {}

  @Rule
  void theVerbsGiveWhatTheBlockingOnesDo() {
    Store store = store();
    Entity parcel = entity(key("Parcel", 1), "weight", 2);

    // doc:start async-calls
    AsyncStore async = store.async();
    CompletableFuture<Optional<Entity>> stored = async.put(parcel).thenCompose(async::get);
    // doc:end

    assertThat(stored.join()).contains(parcel);
    async.transact(tx -> tx.put(entity(key("Parcel", 2), "weight", 3))).join();
    assertThat(ids(async.page(query("Parcel"), 5).join().items())).containsExactly(1L, 2L);
    assertThat(async.sum(query("Parcel"), "weight").join()).isEqualTo(5L);
    async
        .deleteIfUnchanged(
            parcel.key(), async.getVersioned(parcel.key()).join().orElseThrow().version())
        .join();
    assertThat(async.get(parcel.key()).join()).isEmpty();
  }

  @Rule
  void aRepositoryHasThemToo() {
    AsyncRepository<Parcel> parcels = repository(Parcel.class).async();

    Key key = parcels.insert(new Parcel(1, 2)).join();
    parcels.update(key, parcel -> new Parcel(1, parcel.weight() + 1)).join();

    assertThat(parcels.get(key).join()).contains(new Parcel(1, 3));
    assertThat(parcels.list(Query.of("Parcel")).join()).containsExactly(new Parcel(1, 3));
  }

  @Rule
  void everyFailureArrivesThroughTheFuture() {
    Entity parcel = entity(key("Parcel", 1), "weight", "heavy");
    given(parcel);
    AsyncStore async = store().async();

    assertThat(failure(async.insert(parcel))).isInstanceOf(AlreadyExistsException.class);
    assertThat(failure(async.get(incomplete("Parcel")))).isInstanceOf(InvalidInputException.class);
    assertThat(failure(async.list(query("Parcel").eq("weight", 1))))
        .isInstanceOf(MissingIndexException.class);
    assertThat(failure(repository(Parcel.class).async().get(parcel.key())))
        .isInstanceOf(FieldMismatchException.class);
  }

  private static Throwable failure(CompletableFuture<?> future) {
    return future.handle((value, failure) -> failure).join();
  }

  @Rule
  void concurrentGetsEachSeeTheirOwnLatestWrite() {
    Store store = withOptions(options -> options.concurrentGets(1));

    inParallel(
        4,
        thread -> {
          for (long weight = 1; weight <= 3; weight++) {
            Entity parcel = entity(key("Parcel", thread + 1), "weight", weight);
            store.put(parcel);
            assertThat(
                    thread % 2 == 0
                        ? store.get(parcel.key())
                        : store.async().get(parcel.key()).join())
                .contains(parcel);
          }
        });
  }

  @Rule
  void manyGetsAtOnceEachGetTheirOwnAnswer() {
    List<Entity> parcels = numbered(10, id -> entity(key("Parcel", id), "weight", id));
    store().putAll(parcels);

    List<CompletableFuture<Optional<Entity>>> gets =
        IntStream.range(0, 60)
            .mapToObj(i -> store().async().get(key("Parcel", i % 20 + 1)))
            .toList();

    for (int i = 0; i < gets.size(); i++) {
      assertThat(gets.get(i).join()).isEqualTo(parcels.stream().skip(i % 20).findFirst());
    }
  }

  @Rule
  void closeWaitsForEarlierCallsAndRefusesLaterOnes() {
    Store store = withOptions(options -> options);
    List<Entity> parcels = numbered(5, id -> entity(key("Parcel", id)));
    List<CompletableFuture<Key>> puts = parcels.stream().map(store.async()::put).toList();

    store.close();

    assertThat(puts.stream().map(CompletableFuture::join).toList()).isEqualTo(keys(parcels));
    assertThat(store().list(query("Parcel"))).isEqualTo(parcels);
    assertThat(failure(store.async().get(key("Parcel", 1)))).hasMessageContaining("closed");
  }
}
