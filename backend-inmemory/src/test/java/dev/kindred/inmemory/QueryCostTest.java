package dev.kindred.inmemory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rows that a query reads follow its results, not what is stored. */
class QueryCostTest {
  private static final Query ALL = Query.of("Item");

  private final Usage usage = new Usage();
  private final Store store =
      Store.open(
          "mem:",
          Schema.of(
              Index.on("Item").asc("tenth"),
              Index.on("Item").equalTo("even"),
              Index.on("Item").asc("sizes")));
  private final Store metered = store.metered(usage);

  @BeforeEach
  void load() {
    store.applySchema();
    store.putAll(LongStream.rangeClosed(1, 3_000).mapToObj(QueryCostTest::item).toList());
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aCountReadsNoEntity() {
    assertThat(metered.count(ALL.ge("tenth", 2).lt("tenth", 9))).isEqualTo(2_100);
    assertThat(usage.reads()).isLessThan(5);
  }

  @Test
  void aCountFollowsAListThatGrowsAndShrinks() {
    Query sized = ALL.gt("sizes", 0);
    store.put(item(1).toBuilder().set("sizes", List.of(1, 2, 3)).build());
    assertThat(store.count(sized)).isEqualTo(3_000);
    store.put(item(1).toBuilder().set("sizes", List.of(2)).build());
    assertThat(metered.count(sized)).isEqualTo(3_000);
    assertThat(usage.reads()).isLessThan(5);
  }

  @Test
  void aDistinctQuerySeeksPastEachValue() {
    assertThat(metered.list(ALL.project("tenth").distinct())).hasSize(10);
    assertThat(usage.reads()).isLessThan(20);
  }

  @Test
  void aMergeStaysOnTheIndexThatGivesResults() {
    assertThat(metered.list(ALL.eq("tenth", 4).eq("even", true))).hasSize(300);
    assertThat(usage.reads()).isLessThan(320);
  }

  @Test
  void aUnionDoesNotReadAWholePageFromEachBranch() {
    assertThat(metered.page(ALL.unionOver("even", List.of(true, false)), 100).items())
        .isEqualTo(store.list(ALL.limit(100)));
    assertThat(usage.reads()).isLessThan(160);
  }

  @Test
  void aLongOffsetGivesWholeEntities() {
    Query late = ALL.orderBy("tenth").offset(299);
    assertThat(store.list(late.limit(2))).containsExactly(item(3_000), item(1));
    assertThat(store.page(late, 2).items()).containsExactly(item(3_000), item(1));
    assertThat(store.list(late.offset(3_000))).isEmpty();
    assertThat(store.page(late.offset(3_001), 2).items()).isEmpty();
  }

  @Test
  void manyPredicatesDoNotOverflowTheStack() {
    Query query = ALL.limit(2).filter(item -> item.getBoolean("even"));
    for (int i = 0; i < 20_000; i++) {
      query = query.filter(item -> item.getLong("tenth") != 2);
    }
    assertThat(store.list(query)).containsExactly(item(4), item(6));
  }

  private static Entity item(long id) {
    return Entity.builder(Key.of("Item", id))
        .set("tenth", id % 10)
        .set("even", id % 2 == 0)
        .set("sizes", List.of(1))
        .build();
  }
}
