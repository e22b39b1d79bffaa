package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.Declaration;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.ValueType;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * How processes with different schemas and releases share one catalog. Each store stands for a
 * process.
 */
@Timeout(60)
class CatalogTest {
  private static final Index EMAIL = Index.on("User").equalTo("email").unique();
  private static final Index BY_AGE = Index.on("User").asc("age");
  private static final Key ANN = Key.of("User", "ann");

  private final Backend backend = new InMemoryBackend();

  private Store process(Declaration... schema) {
    return Store.open(backend, Schema.of(schema));
  }

  private static Entity user(String name, String property, Object value) {
    return Entity.builder(Key.of("User", name)).set(property, value).build();
  }

  private Entity stored() {
    return process().system().get(SystemKeys.CATALOG).orElseThrow();
  }

  private void edit(UnaryOperator<Entity> change) {
    new SystemRecords(backend)
        .update(SystemKeys.CATALOG, change, Call.within(Duration.ofMinutes(1)));
  }

  @Test
  void aNewStoreHasTheNewestFormatAndEachChangeANewNonce() {
    process().applySchema();
    Entity first = stored();
    process(BY_AGE).applySchema();
    assertThat(first.getLong("format")).isEqualTo(2);
    assertThat(stored().getString("nonce")).isNotEmpty().isNotEqualTo(first.getString("nonce"));
  }

  @Test
  void aReleasedStoreKeepsItsFormatUntilItIsUpgraded() {
    process().applySchema();
    edit(
        catalog ->
            catalog.toBuilder()
                .set("format", 1)
                .remove("nonce")
                .remove("features")
                .remove("upgrading")
                .build());
    process(BY_AGE, EMAIL).applySchema();
    assertThat(stored().getLong("format")).isEqualTo(1);

    BulkOptions dying =
        BulkOptions.defaults()
            .onProgress(
                step -> {
                  throw new IllegalStateException("killed");
                });
    assertThatThrownBy(() -> process().admin().upgrade(dying)).hasMessage("killed");
    assertThat(Catalog.fromEntity(stored()).era()).isEqualTo(Catalog.Era.UPGRADING);
    assertThat(stored().getLong("format")).isEqualTo(2);
    process().admin().upgrade();
    assertThat(Catalog.fromEntity(stored()).era()).isEqualTo(Catalog.Era.CURRENT);
  }

  @Test
  void fieldsThatThisReleaseDoesNotKnowAreKept() {
    process(BY_AGE).applySchema();
    edit(
        catalog ->
            catalog.toBuilder()
                .set("later", 1)
                .set(
                    "indexes",
                    List.of(
                        catalog.getList("indexes", Entity.class).get(0).toBuilder()
                            .set("later", 2)
                            .build()))
                .build());
    process(EMAIL).applySchema();
    assertThat(stored().get("later")).isEqualTo(1L);
    assertThat(stored().getList("indexes", Entity.class))
        .extracting(index -> index.get("later"))
        .containsExactly(2L, null);
  }

  @Test
  void aFeatureOfALaterReleaseRefusesWhatItCoversWithItsWayOut() {
    Store store = process();
    store.put(user("ann", "age", 1));
    Catalog.Feature later =
        new Catalog.Feature(
            "later",
            "",
            Set.of("User"),
            false,
            false,
            "Upgrade Kindred.",
            Entity.embedded().build());
    edit(catalog -> Catalog.fromEntity(catalog).withFeature(later).next().toEntity());

    assertThatThrownBy(() -> store.delete(ANN))
        .isInstanceOf(FeatureRequiredException.class)
        .hasMessageContaining("Upgrade Kindred.");
    assertThat(store.get(ANN)).isPresent();
    assertThat(store.get(store.put(Entity.builder(Key.of("Other", 1)).build()))).isPresent();
  }

  @Test
  void aUniqueIndexThatWasNeverAppliedRefusesWrites() {
    process().put(user("ann", "email", "a"));
    Store declaring = process(EMAIL);
    assertThatThrownBy(() -> declaring.put(user("bob", "email", "a")))
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining("applySchema()");
    process(EMAIL).applySchema();
    assertThatThrownBy(() -> declaring.put(user("bob", "email", "a")))
        .isInstanceOf(DuplicateValueException.class);
  }

  @Test
  void anIndexThatAnotherProcessDroppedStopsRefusingAtOnce() {
    Index typed = BY_AGE.typed("age", ValueType.LONG);
    Store store = process();
    process(EMAIL, typed).applySchema();
    store.put(user("ann", "email", "a"));

    process().admin().drop(EMAIL);
    store.put(user("bob", "email", "a"));
    process().admin().drop(typed);
    store.putAll(
        List.of(
            Entity.builder(Key.of("User", "cy")).setUnindexed("age", "x".repeat(2_000)).build()));
    assertThat(store.count(Query.of("User"))).isEqualTo(3);
  }

  @Test
  void theBuildOfATypedIndexNamesEntitiesOfAnotherType() {
    process().putAll(List.of(user("ann", "age", 1), user("bob", "age", 1.5)));
    Store store = process(BY_AGE.typed("age", ValueType.DOUBLE));
    assertThatThrownBy(store::applySchema)
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining(ANN.toString())
        .hasMessageNotContaining("bob");
    store.put(user("ann", "age", 1.0));
    store.applySchema();
    assertThat(store.count(Query.of("User").ge("age", 1))).isEqualTo(2);
  }

  @Test
  void aTypeAddedToAReadyIndexIsCheckedToo() {
    Store old = process(BY_AGE);
    old.putAll(List.of(user("ann", "age", 1), user("bob", "age", 1.5)));
    Store store = process(BY_AGE.typed("age", ValueType.DOUBLE));
    assertThatThrownBy(store::applySchema)
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining(ANN.toString());
    assertThat(old.count(Query.of("User").orderBy("age"))).isEqualTo(2);

    old.put(user("ann", "age", 1.0));
    store.applySchema();
    assertThatThrownBy(() -> old.put(user("cy", "age", 1)))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void usersDeclarationsLeaveTheLibrarysRecordsAlone() {
    Store store =
        process(
            Index.on("Receipt").equalTo("format").unique(),
            Index.on("Receipt").asc("result").typed("result", ValueType.LONG),
            Index.on("Catalog").asc("indexes.kind"));
    store.applySchema();
    for (String id : List.of("a", "b")) {
      String result = id.repeat(2_000);
      assertThat(
              store.<String>transactAndGet(
                  TransactionOptions.defaults().idempotencyKey(id), tx -> result))
          .isEqualTo(result);
    }
    assertThat(store.admin().scrub(BulkOptions.defaults()).requireComplete().processed()).isZero();
  }
}
