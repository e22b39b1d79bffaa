package dev.kindred.datastore;

import static dev.kindred.datastore.RequestsTest.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.Catalog;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What Datastore would refuse is refused unsent, and no patch takes an entity past the limit. */
class SizeLimitsTest {
  private static final Key KEY = Key.of("Row", 1);
  private static final Entity POINT = Entity.embedded().set("x", 1).build();

  @AutoClose private final Fixture fixture = new Fixture(Emulators.FIRESTORE);

  private static Entity holding(List<?> values) {
    return Entity.builder(KEY).setUnindexed("points", values).build();
  }

  @Test
  void embeddedEntitiesCountOnEveryPath() {
    Store store = fixture.open(Schema.of());
    store.put(row(1, 1));
    Version version = store.getVersioned(KEY).orElseThrow().version();
    List<Entity> points = Collections.nCopies(26_000, POINT);
    Entity many = holding(points);
    fixture.proxy.clearLog();

    for (Runnable write :
        List.<Runnable>of(
            () -> store.put(many),
            () -> store.insert(many),
            () -> store.putIfUnchanged(many, version),
            () ->
                store.transact(
                    tx -> tx.putAll(List.of(row(2, tx.get(Key.of("Row", 3)).isEmpty()), many))),
            () -> store.patch(Patch.of(KEY).setUnindexed("points", points)))) {
      assertThatThrownBy(write::run)
          .isInstanceOf(LimitExceededException.class)
          .hasMessageContainingAll("Row:1", "1,048,572", "embedded", "points");
    }
    assertThat(fixture.proxy.operations()).isSubsetOf("Lookup");

    List<WriteResult> results = store.write(List.of(Write.put(many), Write.put(row(2, 2))));
    assertThat(results.get(0).error()).isInstanceOf(LimitExceededException.class);
    assertThat(fixture.proxy.count("Commit")).isEqualTo(1);
    assertThat(store.list(Query.of("Row"))).containsExactly(row(1, 1), row(2, 2));
  }

  @Test
  void theLimitIsThatOfTheStrictServerToTheByte() {
    List<Key> keys = Collections.nCopies(5_000, Key.of("K", "n").child("C", 1).inNamespace("ns"));
    // 28 for the key, 32 for the entity, 13 for the names, 33 for each key and 42 for the point.
    int room = 1_048_572 - 28 - 32 - 13 - 5_000 * 33 - 42;
    Entity.Builder entity = Entity.builder(KEY).setUnindexed("keys", keys).set("p", POINT);
    Entity full = entity.setUnindexed("bytes", new byte[room]).build();
    Entity over = entity.setUnindexed("bytes", new byte[room + 1]).build();
    try (Fixture strict = new Fixture(Emulators.DATASTORE.strict())) {
      Store store = strict.open(Schema.of());
      store.put(full);

      assertThatThrownBy(() -> store.put(over)).hasMessageContaining("1,048,573");
      assertThatThrownBy(() -> strict.putNative(over)).hasMessageContaining("too big");
    }
  }

  @Test
  void anEntityThatIsStoredOverTheLimitCanBeReadAndDeleted() {
    Entity many = holding(Collections.nCopies(26_000, POINT));
    fixture.putNative(many);
    Store store = fixture.open(Index.builtIn("Row", "v"));

    assertThat(store.get(KEY)).contains(many);
    store.delete(KEY);
    assertThat(store.get(KEY)).isEmpty();
  }

  /** It has 900 entries in an index on both lists, of about 1,270 bytes each. */
  private static Entity crossed() {
    List<String> texts = IntStream.range(100, 130).mapToObj(n -> "x".repeat(600) + n).toList();
    return Entity.builder(KEY).set("a", texts).set("b", texts).build();
  }

  @Test
  void compositeEntriesTake2MibWithTheirMirrors() {
    Index index = Index.on("Row").equalTo("a").asc("b");
    assertThat(refusal(index)).isNull();
    assertThat(refusal(index.reversible())).hasMessageContainingAll("Row:1", "2,282,400");
    Store store = fixture.open(Schema.of(index.reversible()));

    assertThatThrownBy(() -> store.put(crossed())).isInstanceOf(LimitExceededException.class);
    assertThat(fixture.proxy.count("Commit")).isZero();
  }

  private static LimitExceededException refusal(Index index) {
    Catalog catalog =
        Catalog.EMPTY.withEntries(List.of(new Catalog.Entry(index, Catalog.State.READY, -1)));
    return SizeLimits.refusal(catalog.put(crossed()), catalog);
  }

  @Test
  void aBuildNamesAnEntityWhoseEntriesWouldBeTooLarge() {
    fixture.putNative(crossed());
    Schema schema = Schema.of(Index.on("Row").equalTo("a").asc("b").reversible());

    assertThatThrownBy(() -> fixture.open(schema, Fixture.BRIEF))
        .hasMessageContainingAll("Row:1", "composite");
  }

  @Test
  void aKindThatHasHadALargeEntityIsReadBeforeAPatchInEveryProcess() {
    Store store = fixture.open(Schema.of());
    Entity full = Entity.builder(KEY).setUnindexed("bytes", new byte[999_900]).build();
    Key other = Key.of("Other", 1);
    store.putAll(List.of(full, Entity.builder(other).build()));
    // Its note must leave that of the large entity in the record.
    store.patch(Patch.of(other).set("note", "x"));

    for (Store process : List.of(store, fixture.open(Schema.of()))) {
      assertThatThrownBy(() -> process.patch(Patch.of(KEY).set("note", "x".repeat(1_000))))
          .isInstanceOf(LimitExceededException.class);
      Usage usage = new Usage();
      process.metered(usage).patch(Patch.of(other).set("note", "y"));
      assertThat(List.of(usage.requests(), usage.writes())).containsExactly(1L, 1L);
    }
    assertThat(store.get(KEY)).contains(full);
  }

  @Test
  void onlyAHundredNamesOfAKindAreSetUnread() {
    Store store = fixture.open(Schema.of());
    store.put(row(1, 1));
    Patch hundred = Patch.of(KEY);
    for (int n = 0; n < 100; n++) {
      hundred = hundred.set("p" + n, n);
    }
    store.patch(hundred);
    Store next = fixture.open(Schema.of());

    next.patch(Patch.of(KEY).set("p7", "known"));
    assertThat(fixture.proxy.operations()).containsExactly("Commit");
    next.patch(Patch.of(KEY).set("p100", "new"));
    assertThat(fixture.proxy.operations()).containsExactly("Commit", "Lookup", "Commit");
  }
}
