package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Outcome.Status;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The duties that {@link Backend} states, tested without a store in between. */
final class BackendTopic extends Topic {
  private static final String KIND = "Direct";
  private static final Index BY_N = Index.on(KIND).equalTo("group").desc("n").reversible();
  private static final Index DROPPED = Index.on("Dropping").asc("old");

  @Override
  Schema schema() {
    return Schema.of(BY_N, DROPPED, Index.on("Dropping").asc("kept"));
  }

  @Rule
  void traitsArePositiveAndNeverChange() {
    Traits traits = backend().traits();
    assertThat(
            LongStream.of(
                    traits.lookupKeys(),
                    traits.writeKeys(),
                    traits.writeBytes(),
                    traits.parallelism())
                .min()
                .orElseThrow())
        .isPositive();
    given(row(1, 1));
    assertThat(backend().traits()).isEqualTo(traits);
  }

  @Rule
  void aLookupAnswersOnlyForItsKeysAtEitherConsistency() {
    given(row(1, 1), row(2, 2));
    for (Consistency consistency : Consistency.values()) {
      Map<Key, Versioned<Entity>> found =
          Reads.lookup(backend(), List.of(key(KIND, 1), key(KIND, 3)), consistency, call());
      assertThat(found).containsOnlyKeys(key(KIND, 1));
      assertThat(found.values()).extracting(Versioned::value).containsExactly(row(1, 1));
    }
  }

  @Rule
  void theLargestCommitAppliesAllOrNone() {
    given(row(100, 1));
    Catalog catalog = catalog();
    int puts = backend().traits().commitKeys() - 1;
    List<Entity> fresh = numbered(puts, n -> entity(key("Many", n)));
    List<Mutation> mutations = new ArrayList<>(fresh.stream().map(catalog::put).toList());
    mutations.add(Mutation.check(key(KIND, 100), Version.ABSENT));
    assertThat(commit(mutations)).isEqualTo(Status.CONFLICT);
    assertThat(store().list(query("Many"))).isEmpty();
    mutations.set(puts, Mutation.check(key(KIND, 100), version(key(KIND, 100))));
    assertThat(commit(mutations)).isEqualTo(Status.APPLIED);
    assertThat(store().list(query("Many"))).isEqualTo(fresh);
    store().deleteAll(keys(fresh));
  }

  @Rule
  void checksAloneAreTestedAndChangeNothing() {
    given(row(1, 1));
    Version version = version(key(KIND, 1));
    List<Mutation> checks =
        List.of(
            Mutation.check(key(KIND, 1), version), Mutation.check(key(KIND, 2), Version.ABSENT));
    assertThat(commit(checks)).isEqualTo(Status.APPLIED);
    assertThat(store().streamVersioned(query(KIND)).toList())
        .containsExactly(new Versioned<>(row(1, 1), version));
    given(row(2, 2));
    assertThat(commit(checks)).isEqualTo(Status.CONFLICT);
    assertThat(commit(checks.subList(0, 1))).isEqualTo(Status.APPLIED);
    assertThat(commit(checks.subList(1, 2))).isEqualTo(Status.CONFLICT);
    assertThat(commit(List.of(Mutation.check(key(KIND, 1), Version.of("foreign")))))
        .isEqualTo(Status.CONFLICT);
  }

  @Rule
  void aScanKeepsToItsLimitAndResumesInBothDirections() {
    given(
        row(1, 5),
        row(2, List.of(9, 4, 1)),
        row(3, 5),
        row(4, 0),
        entity(key(KIND, 5), "group", 2, "n", 5));
    Scan scan = scan(new Range.Bounds(new Range.Bound(0L, false), null));
    assertThat(read(scan, 2)).containsExactly(2L, 1L, 3L, 2L, 2L);
    assertThat(read(scan.backward(), 2)).containsExactly(2L, 2L, 3L, 1L, 2L);
    assertThat(read(Range.ofKeys(new KindName(namespace(), KIND)).scan(), 2))
        .containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Rule
  void aScanKeepsToItsBoundInBytes() {
    Blob large = Blob.of(new byte[50_000]);
    for (int id = 1; id <= 12; id++) {
      given(row(id, id).toBuilder().setUnindexed("large", large).build());
    }
    Scan byIndex = scan(Range.Bounds.NONE);
    Scan byKey = Range.ofKeys(new KindName(namespace(), KIND)).scan();
    for (Scan whole : List.of(byIndex, byIndex.backward(), byKey)) {
      for (int bytes : List.of(1, 120_000)) {
        Scan scan = whole.within(bytes);
        assertThat(Reads.retrying(call(), () -> backend().scan(scan, call())).rows())
            .as("rows of 50,000 bytes within %d", bytes)
            .hasSizeLessThanOrEqualTo(bytes / large.size() + 1);
        assertThat(read(scan, 100)).hasSize(12).doesNotHaveDuplicates();
      }
    }
  }

  @Rule
  void aNativeCountIsOfEntitiesNotEntries() {
    given(row(1, List.of(1, 2, 3)), row(2, 2), row(3, "2"));
    Scan longs = scan(new Range.Bounds(new Range.Bound(2L, true), null));
    assertThat(Reads.retrying(call(), () -> backend().count(longs, call())))
        .isIn(OptionalLong.empty(), OptionalLong.of(2));
  }

  @Rule
  void kindsNamesEveryKindThatHoldsAnEntity() {
    Key child = key("Unstored", 1).child("Child", 1);
    Key plain = Key.of("InDefaultNamespace", 1);
    given(row(1, 1), entity(child), entity(plain));
    assertThat(Reads.retrying(call(), () -> backend().kinds(call())))
        .contains(
            KindName.of(key(KIND, 1)),
            KindName.of(child),
            KindName.of(plain),
            KindName.of(SystemKeys.CATALOG));
  }

  @Rule
  void splitKeysAscendWithinTheirKind() {
    KindName kind = new KindName(namespace(), "Split");
    store().putAll(numbered(20, n -> entity(key(kind.kind(), n))));
    List<Key> cuts = Reads.retrying(call(), () -> backend().split(kind, 4, call()));
    assertThat(cuts)
        .isSorted()
        .doesNotHaveDuplicates()
        .allMatch(cut -> KindName.of(cut).equals(kind));
  }

  @Rule
  void aReservedIdHoldsNoEntityAndCanBeWritten() {
    retrying(call -> backend().reserveIds(List.of(key(KIND, 1)), call));
    store().insert(row(1, 1));
    assertThat(store().list(query(KIND))).containsExactly(row(1, 1));
  }

  @Rule
  void reindexAddsTheEntriesThatAnEarlierCatalogLacked() {
    Entity old = Entity.builder(key(KIND, 1)).setUnindexed("group", 1).setUnindexed("n", 1).build();
    assertThat(
            answered(
                () -> backend().commit(List.of(Catalog.EMPTY.put(old)), Catalog.EMPTY, call())))
        .isEqualTo(Status.APPLIED);
    assertThat(reindex(old, version(old.key()))).isIn(Status.APPLIED, Status.UNCHANGED);
    assertThat(read(scan(Range.Bounds.NONE), 9)).containsExactly(1L);
    assertThat(reindex(row(1, 1), version(old.key()))).isIn(Status.APPLIED, Status.UNCHANGED);
    assertThat(store().list(query(KIND).eq("group", 1).orderByDesc("n")))
        .containsExactly(row(1, 1));
  }

  @Rule
  void reindexNeverUndoesAWriteOrADelete() {
    given(row(1, 1));
    Version stale = version(key(KIND, 1));
    given(row(1, 2));
    assertThat(reindex(row(1, 1), stale)).isIn(Status.CONFLICT, Status.UNCHANGED);
    assertThat(store().list(query(KIND).eq("group", 1).orderByDesc("n")))
        .containsExactly(row(1, 2));
    store().delete(key(KIND, 1));
    assertThat(reindex(row(1, 1), stale)).isIn(Status.CONFLICT, Status.UNCHANGED);
    assertThat(store().list(query(KIND))).isEmpty();
    assertThat(read(scan(Range.Bounds.NONE), 9)).isEmpty();
  }

  @Rule
  void fillAddsMissingEntriesButNoneOfAnEntityThatHasChanged() {
    List<Entity> old = List.of(row(1, 1), row(2, 2), row(3, 3));
    for (Entity entity : old) {
      List<Mutation> bare = List.of(Catalog.EMPTY.put(entity));
      assertThat(answered(() -> backend().commit(bare, Catalog.EMPTY, call())))
          .isEqualTo(Status.APPLIED);
    }
    Catalog catalog = catalog();
    List<Mutation> asRead =
        old.stream()
            .<Mutation>map(entity -> catalog.put(entity).expecting(version(entity.key())))
            .toList();
    given(row(2, 9));
    store().delete(key(KIND, 3));

    for (int again = 0; again < 2; again++) {
      for (Mutation put : asRead) {
        assertThat(
                answered(() -> backend().fill(List.of(put), List.of(BY_N), catalog, call()).get(0)))
            .isIn(Status.APPLIED, Status.UNCHANGED, Status.CONFLICT);
      }
    }
    assertThat(read(scan(Range.Bounds.NONE), 9)).containsExactly(2L, 1L);
    assertThat(store().list(query(KIND))).containsExactly(row(1, 1), row(2, 9));
  }

  @Rule
  void droppingAnIndexLeavesEntitiesAndOtherIndexesAlone() {
    Entity entity = entity(key(DROPPED.kind(), 1), "old", 1, "kept", 1);
    given(entity);
    retrying(call -> backend().dropIndex(DROPPED, call));
    retrying(call -> backend().dropIndex(DROPPED, call));
    assertThat(store().list(query(DROPPED.kind()).orderBy("kept"))).containsExactly(entity);
  }

  @Rule
  void aWritePlannedUnderAnOutdatedCatalogDoesNotLand() {
    // An embedded backend must compare revisions; on any other, the deadline does the same job.
    Catalog current = catalog();
    Catalog outdated = current.withEntries(List.of()).next();
    Call call = current.fenced() ? call() : Call.within(Duration.ZERO);
    List<Mutation> put = List.of(outdated.put(row(1, 1)));
    for (Supplier<Outcome> send :
        List.<Supplier<Outcome>>of(
            () -> backend().commit(put, outdated, call),
            () -> backend().write(put, outdated, call).get(0))) {
      try {
        assertThat(send.get().status()).isIn(Status.NOT_APPLIED, Status.UNKNOWN);
      } catch (UnavailableException ignored) {
        // This too says that nothing was written.
      }
      assertThat(store().list(query(KIND))).isEmpty();
    }
  }

  @Rule
  void twoProcessesCanSetUpEmptyStorageWhoseDataOutlivesThemAndASweep() {
    Storage storage = freshStorage();
    Schema schema = Schema.of(BY_N);
    inParallel(
        2,
        thread -> {
          try (Store store = Store.open(storage.open(), schema, SharedStorage.OPTIONS)) {
            store.applySchema();
            store.put(row(thread + 1, 0));
            store.put(row(thread + 1, thread + 1));
          }
        });
    Backend backend = storage.open();
    Store later = open(backend, schema, SharedStorage.OPTIONS);
    retrying(call -> backend.prepare(schema, call));
    retrying(call -> assertThat(backend.sweep(catalog(later, backend), call)).isNotNegative());
    assertThat(later.list(query(KIND).eq("group", 1).orderByDesc("n")))
        .containsExactly(row(2, 2), row(1, 1));
  }

  /** The ids at the genuine positions of a whole scan, checking each batch on the way. */
  private List<Long> read(Scan whole, int limit) {
    List<Row> genuine = new ArrayList<>();
    for (Scan scan = whole.batch(null, limit); !scan.isEmpty(); ) {
      Scan batch = scan;
      ScanResult result = Reads.retrying(call(), () -> backend().scan(batch, call()));
      assertThat(result.rows())
          .hasSizeLessThanOrEqualTo(limit)
          .allMatch(row -> batch.includes(row.position()), "in range");
      for (Row row : result.rows()) {
        List<byte[]> positions = whole.range().positions(row.entity());
        boolean matches =
            positions.stream().anyMatch(position -> Arrays.equals(position, row.position()));
        assertThat(!row.sole() || (matches && positions.size() == 1))
            .as("a sole row is its entity's only entry")
            .isTrue();
        if (matches) {
          genuine.add(row);
        }
      }
      byte[] resume = result.resumeAfter();
      if (resume == null) {
        break;
      }
      scan = whole.batch(resume, limit);
      assertThat(
              Arrays.equals(scan.lower(), batch.lower())
                  && Arrays.equals(scan.upper(), batch.upper()))
          .as("the scan stood still")
          .isFalse();
    }
    return ids(genuine.stream().map(Row::entity).toList());
  }

  private Scan scan(Range.Bounds range) {
    return Range.of(new KindName(namespace(), KIND), BY_N, null, List.of(1L), range).scan();
  }

  private Status commit(List<Mutation> mutations) {
    Catalog catalog = catalog();
    return answered(() -> backend().commit(mutations, catalog, call()));
  }

  private Status reindex(Entity entity, Version expected) {
    Catalog catalog = catalog();
    return answered(
        () ->
            backend()
                .reindex(List.of(catalog.put(entity).expecting(expected)), catalog, call())
                .get(0));
  }

  private Catalog catalog() {
    return catalog(store(), backend());
  }

  private static Catalog catalog(Store store, Backend backend) {
    return Catalog.fromEntity(store.system().get(SystemKeys.CATALOG).orElseThrow())
        .withFence(backend.traits().fenced());
  }

  private Entity row(long id, Object n) {
    return entity(key(KIND, id), "group", 1, "n", n);
  }
}
