package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.testing.Hold;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Where DynamoDB's limits are tighter than Kindred's, and what is left in the table. */
class StorageTest extends ProxiedTable {
  @Test
  void replacedChunksGoWhicheverWayTheyAreReplaced() {
    List<Entity> small = entities("Eventual", 2);
    List<Consumer<Store>> ways =
        List.of(
            store -> small.forEach(store::put),
            store -> store.putAll(small),
            store -> store.deleteAll(keys(small)),
            store -> store.transact(tx -> keys(small).forEach(tx::delete)));
    for (Consumer<Store> way : ways) {
      store.putAll(small.stream().map(entity -> sized(entity, 450_000)).toList());
      assertThat(stored(Addresses.CHUNK)).hasSize(4);
      try (Store otherProcess = Store.open(storage.open(), SCHEMA)) {
        way.accept(otherProcess);
      }
      assertThat(stored(Addresses.CHUNK)).isEmpty();
    }
    assertThat(stored("e#"))
        .allMatch(item -> item.text(Item.PARTITION).contains(SystemKeys.NAMESPACE));
  }

  @Test
  void aLargeEntityLosesItsRowsWithItsChunks() {
    store.put(sized(entity("Strong", 1), 900_000));
    store.delete(Key.of("Strong", 1));
    assertThat(stored(Addresses.ROW)).isEmpty();
    assertThat(stored(Addresses.CHUNK)).isEmpty();
  }

  @Test
  void aStalledLargePutSurvivesASweepWhoseBarrierABatchRemoves() throws InterruptedException {
    Entity large = sized(entity("Eventual", 1), 500_000);
    Hold batch = Hold.request();
    Hold commit = Hold.request();
    proxy.on("BatchWriteItem").once(batch);
    proxy.on("PutItem").once(commit);
    CompletableFuture<Void> delete =
        CompletableFuture.runAsync(
            () -> store.deleteAll(keys(entities("Eventual", 2))), task -> new Thread(task).start());
    batch.awaitArrival();
    CompletableFuture<Key> put =
        CompletableFuture.supplyAsync(() -> store.put(large), task -> new Thread(task).start());
    commit.awaitArrival();
    assertThat(backend.sweep(catalog(), call())).isGreaterThanOrEqualTo(2);
    batch.release();
    delete.join();
    assertThat(stored(partition(large.key()))).isEmpty();
    commit.release();
    assertThat(store.get(put.join())).contains(large);
  }

  @Test
  void aMissingChunkIsAnErrorThatAPutMends() {
    Entity large = sized(entity("Eventual", 1), 500_000);
    store.put(large);
    remove(stored(Addresses.CHUNK).get(0));
    assertThatThrownBy(() -> store.get(large.key()))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("chunk of Eventual:1");
    store.put(large);
    assertThat(store.get(large.key())).contains(large);
  }

  @Test
  void aTransactionWhoseItemsOutgrowFourMegabytesMovesSomeIntoChunks() {
    List<Instant> times = Collections.nCopies(12_000, Instant.EPOCH);
    List<Entity> entities =
        entities("Eventual", 13).stream()
            .map(entity -> entity.toBuilder().setUnindexed("times", times).build())
            .toList();
    store.transact(tx -> entities.forEach(tx::put));
    assertThat(store.getAll(keys(entities)).values()).containsExactlyElementsOf(entities);
    assertThat(stored(Addresses.CHUNK)).hasSize(3);
  }

  @Test
  void keysAndValuesThatDifferOnlyPastTheCutPageInOrder() {
    String common = "é".repeat(700);
    for (String kind : List.of("Strong", "Eventual")) {
      List<Entity> entities =
          IntStream.range(10, 40)
              .mapToObj(
                  n ->
                      Entity.builder(Key.of(kind, common + n))
                          .set("status", "open")
                          .set("rank", common + (n / 3 + 10))
                          .build())
              .toList();
      store.putAll(entities);
      for (Query query : List.of(open(kind), Query.of(kind))) {
        List<Entity> paged = new ArrayList<>();
        Cursor cursor = null;
        do {
          Page<Entity> page = store.page(query, 7, cursor);
          paged.addAll(page.items());
          cursor = page.next().orElse(null);
        } while (cursor != null);
        assertThat(paged).isEqualTo(entities);
      }
      assertThat(store.list(open(kind).gt("rank", common + 14).le("rank", common + 16)))
          .isEqualTo(entities.subList(5, 11));
    }
  }

  @Test
  void reindexingRestoresARowThatWasLost() {
    Entity entity = entity("Strong", 1);
    store.put(entity);
    assertThat(reindex(entity)).isEqualTo(Outcome.unchanged());
    remove(stored(Addresses.ROW).get(0));
    assertThat(store.list(open("Strong"))).isEmpty();
    assertThat(reindex(entity)).isEqualTo(Outcome.applied());
    assertThat(store.list(open("Strong"))).containsExactly(entity);
  }

  @Test
  void aDroppedIndexLeavesNoEntriesAndCanBeBuiltAgain() {
    for (Index index : List.of(STRONG, EVENTUAL)) {
      Entity entity = entity(index.kind(), 1);
      store.put(entity);
      backend.dropIndex(index, call());
      assertThat(store.list(open(index.kind()))).isEmpty();
      assertThat(store.get(entity.key())).contains(entity);
      assertThat(reindex(entity)).isEqualTo(Outcome.applied());
      assertThat(store.list(open(index.kind()))).containsExactly(entity);
    }
  }

  @Test
  void anEditedItemIsReadIfItIsWellFormedAndRefusedIfNot() {
    Entity entity = entity("Eventual", 1);
    store.put(entity);
    Item item = stored(partition(entity.key())).get(0);
    overwrite(item.with("note", createS("typed in the console")));
    assertThat(store.get(entity.key())).contains(with(entity, "note", "typed in the console"));
    for (AttributeValue value :
        List.of(
            createN("12.5"),
            createS("~"),
            createS("~t12.5"),
            createS("~k12.5"),
            createSs(List.of("12.5")))) {
      overwrite(item.with("note", value));
      assertThatThrownBy(() -> store.get(entity.key()))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("note of Eventual:1")
          .hasMessageNotContaining("12.5")
          .hasNoCause();
    }
    overwrite(item.with(Item.VERSION, createS("2abc")));
    assertThatThrownBy(() -> store.get(entity.key())).hasMessageContaining("Upgrade");
  }

  private Outcome reindex(Entity entity) {
    Version version = store.getVersioned(entity.key()).orElseThrow().version();
    return backend
        .reindex(List.of(catalog().put(entity).expecting(version)), catalog(), call())
        .get(0);
  }

  private void remove(Item item) {
    direct.deleteItem(
        request -> request.tableName(storage.table()).key(item.address().attributes()));
  }

  private void overwrite(Item item) {
    direct.putItem(request -> request.tableName(storage.table()).item(item.attributes()));
  }
}
