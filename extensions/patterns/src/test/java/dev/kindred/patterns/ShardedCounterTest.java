package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.AlreadyExistsException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Query;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShardedCounterTest extends OnMemory {
  @Test
  void addsInAndOutsideTransactions() {
    Entity order = Entity.builder(Key.of("Order", 7)).build();
    // doc:start counter
    ShardedCounter orders = ShardedCounter.of(store, "orders");
    orders.add(10);
    store.transact(
        tx -> {
          tx.insert(order);
          orders.add(tx, 1);
        });
    long count = orders.get();
    // doc:end
    assertThat(count).isEqualTo(11);
    assertThatThrownBy(
            () ->
                store.transact(
                    tx -> {
                      orders.add(tx, -3);
                      assertThat(orders.get(tx)).isEqualTo(8);
                      tx.insert(order);
                    }))
        .isInstanceOf(AlreadyExistsException.class);
    assertThat(orders.get()).isEqualTo(11);
  }

  @Test
  void staysExactWhileItGrowsUnderWritersThatDoNotKnow() {
    ShardedCounter old = ShardedCounter.of(store, "hits");
    ShardedCounter grown = ShardedCounter.of(store, "hits");
    IntStream.range(0, 2_000)
        .parallel()
        .forEach(
            i -> {
              grown.growTo(32 + i / 41);
              (i % 2 == 0 ? old : grown).add(1);
            });
    grown.growTo(40);
    assertThat(ShardedCounter.of(store, "hits").get()).isEqualTo(2_000);
    assertThat(store.<Long>transactAndGet(old::get)).isEqualTo(2_000);
    assertThat(old.shards()).isEqualTo(80);
    assertThatThrownBy(() -> old.growTo(81)).isInstanceOf(LimitExceededException.class);
  }

  @Test
  void formatOneIsReadAndALaterOneRefused() {
    Entity.Builder size = Entity.builder(SystemKeys.of("CounterShard", "size/hits"));
    Entity.Builder shard = Entity.builder(SystemKeys.of("CounterShard", "39/hits"));
    store.system().put(size.set("format", 1).set("number", 40).build());
    store.system().put(shard.set("format", 1).set("number", 7).build());
    ShardedCounter hits = ShardedCounter.of(store, "hits");
    assertThat(hits.get()).isEqualTo(7);
    store.system().put(shard.set("format", 2).build());
    assertThatThrownBy(hits::get).hasMessageContaining("newer Kindred");
  }

  @Test
  void overflowIsAnErrorAndNotAWrongCount() {
    ShardedCounter counter = ShardedCounter.of(store, "huge");
    counter.add(Long.MAX_VALUE);
    assertThatThrownBy(() -> counter.add(1)).isInstanceOf(LimitExceededException.class);
    counter.growTo(2);
    store
        .system()
        .put(
            Entity.builder(SystemKeys.of("CounterShard", "1/huge"))
                .set("format", 1)
                .set("number", 1)
                .build());
    assertThatThrownBy(counter::get)
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("huge");
  }

  private long shardsStored() {
    return store
        .system()
        .count(Query.of(ShardedCounter.SYSTEM_KIND).inNamespace(SystemKeys.NAMESPACE));
  }

  @Test
  void aRarelyWrittenCounterCostsTwoReadsAndTwentyOfAnySizeTwoTrips() {
    List<String> names = IntStream.range(0, 20).mapToObj(i -> "post" + i).toList();
    for (int i = 0; i < 100; i++) {
      ShardedCounter.of(store, names.get(i % 20)).add(i % 20);
    }
    assertThat(ShardedCounter.of(remote, "post3").get()).isEqualTo(15);
    assertThat(watched.requests).hasSize(1);
    assertThat(watched.reads).hasValue(2);
    ShardedCounter busy = ShardedCounter.of(store, "post0");
    busy.growTo(80);
    IntStream.range(0, 80).forEach(i -> busy.add(1));
    watched.reset();
    Map<String, Long> likes = ShardedCounter.getAll(remote, names);
    assertThat(likes).hasSize(20).containsEntry("post0", 80L).containsEntry("post19", 95L);
    assertThat(watched.requests).hasSize(2);
  }

  @Test
  void collisionsWidenACounter() {
    ShardedCounter hits = ShardedCounter.of(store, "hits");
    hits.add(1);
    assertThat(hits.shards()).isEqualTo(1);
    store.transact(
        tx -> {
          hits.add(tx, 1);
          if (tx.attempt() == 1) {
            ShardedCounter.of(remote, "hits").add(1);
          }
        });
    assertThat(hits.shards()).isEqualTo(4);
    assertThat(ShardedCounter.of(store, "hits").get()).isEqualTo(3);
  }

  @Test
  void aDeletedCounterLeavesNothingAndWritersThatDoNotKnowStartFromZero() {
    ShardedCounter unaware = ShardedCounter.of(store, "hits");
    unaware.growTo(80);
    IntStream.range(0, 80).forEach(i -> unaware.add(1));
    ShardedCounter.of(store, "hits").delete();
    assertThat(shardsStored()).isZero();
    ShardedCounter.of(store, "hits").add(1);
    IntStream.range(0, 80).forEach(i -> unaware.add(1));
    assertThat(ShardedCounter.of(store, "hits").get()).isEqualTo(81);
  }

  @Test
  void countsTheShardsOfTheFirstReleaseBeforeAndAfterAnUpgrade() {
    Entity.Builder shard =
        Entity.builder(SystemKeys.of("CounterShard", "17/old")).set("format", 1).set("number", 7);
    store.system().put(shard.build());
    ShardedCounter.of(store, "old").add(1);
    assertThat(ShardedCounter.of(store, "old").get()).isEqualTo(8);

    store
        .system()
        .put(store.admin().toolkit().catalog().withEra(Catalog.Era.RELEASED).next().toEntity());
    ShardedCounter.of(store, "new").add(1);
    store.system().put(shard.build().withKey(SystemKeys.of("CounterShard", "31/new")));
    assertThat(ShardedCounter.of(store, "new").get()).isEqualTo(8);
    assertThat(
            store
                .system()
                .get(SystemKeys.of("CounterShard", "size/new"))
                .orElseThrow()
                .getLong("format"))
        .isEqualTo(1);
  }
}
