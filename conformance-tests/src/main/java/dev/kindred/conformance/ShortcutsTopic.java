package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * Offsets, sums, distinct values and merges are the same whether the backend or the Store works
 * them out.
 */
final class ShortcutsTopic extends Topic {
  private static final String KIND = "Shortcut";

  @Override
  Schema schema() {
    return Schema.of(
        Index.on(KIND).equalTo("group").asc("n").reversible(),
        Index.on(KIND).asc("rare").asc("n").reversible(),
        Index.on(KIND).equalTo("tags").asc("n").reversible(),
        Index.on(KIND).asc("group").desc("v"),
        Index.on(KIND).asc("v"));
  }

  @Rule
  void longRangesGiveTheSameResultsWithoutShortcuts() {
    store()
        .putAll(
            numbered(
                300,
                n ->
                    entity(
                        key(KIND, n),
                        "group",
                        1,
                        "n",
                        n == 280 ? List.of(280, 290) : n,
                        "rare",
                        n % 70 == 0,
                        "tags",
                        List.of("all", n < 5 || n > 270 ? "ends" : "middle"),
                        "amount",
                        n)));
    Query all = query(KIND).eq("group", 1).orderBy("n");
    for (int offset : List.of(3, 150, 295, 400)) {
      assertSame(store -> store.list(all.offset(offset).limit(3)));
      assertSame(store -> store.page(all.offset(offset).keysOnly().reversed(), 3).items());
    }
    assertThat(assertSame(store -> store.sum(all, "amount"))).isEqualTo(300L * 301 / 2);
    assertThat(assertSame(store -> store.sum(all.lt("n", 271), "amount")))
        .isEqualTo(270L * 271 / 2);
    for (Query merged :
        List.of(
            all.eq("rare", true),
            all.eq("tags", "ends").eq("rare", false),
            all.eq("tags", "all").eq("tags", "ends").gt("n", 2))) {
      assertThat(assertSame(store -> Pages.items(store, merged, 9))).isNotEqualTo(List.of());
      assertSame(store -> store.list(merged.keysOnly().reversed()));
      assertSame(store -> store.count(merged));
    }
  }

  @Rule
  void valuesOfEveryShapeGiveTheSameResultsWithoutShortcuts() {
    List<List<?>> runs =
        List.of(
            List.of("", "\0", "a", "a\0b", "ab", "\u00ff", "\ud83d\ude00"),
            List.of(-1, 0, 255, 256, Long.MAX_VALUE),
            List.of(1, 2, "a", "b", true, 0.5, 1.5, key(KIND, 1)),
            List.of("a", "b", List.of("b", "c", "e"), "d", "f"));
    for (List<?> values : runs) {
      store()
          .putAll(
              numbered(
                  18,
                  n ->
                      entity(
                          key(KIND, n),
                          "group",
                          1,
                          "n",
                          n,
                          "inner",
                          entity(key("Inner", "x"), "v", 7, "at", new GeoPoint(1, 2)),
                          "v",
                          values.get((int) n % values.size()),
                          "last",
                          null)));
      for (Query query :
          List.of(query(KIND).orderBy("v"), query(KIND).eq("group", 1).orderByDesc("v"))) {

        assertSame(store -> store.list(query.project("v").distinct()));
        assertSame(store -> Pages.items(store, query.project("v").distinct(), 2));
      }
      assertSame(store -> store.sum(query(KIND).eq("group", 1).orderBy("n"), "v"));
      assertSame(store -> store.average(query(KIND).eq("group", 1).orderBy("n"), "v"));
    }
  }

  @Rule
  void aLayerThatRebuildsScanResultsLosesNothing() {
    store().putAll(numbered(5, n -> entity(key(KIND, n), "v", n)));
    Store layered =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public ScanResult scan(Scan scan, Call call) {
                    ScanResult result = super.scan(scan, call);
                    return new ScanResult(result.rows(), result.resumeAfter());
                  }
                });
    assertThat(layered.sum(query(KIND).orderBy("v"), "v")).isEqualTo(15L);
    assertThat(ids(layered.list(query(KIND).orderBy("v").offset(2)))).containsExactly(3L, 4L, 5L);
  }

  private Object assertSame(Function<Store, Object> read) {
    Object result = read.apply(store());
    assertThat(result).isEqualTo(read.apply(decorated(WithoutShortcuts::new)));
    return result;
  }

  private static final class WithoutShortcuts extends ForwardingBackend {
    WithoutShortcuts(Backend delegate) {
      super(delegate);
    }

    @Override
    public Traits traits() {
      return super.traits().mergesRanges(false);
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      return super.scan(scan.withoutHints(), call);
    }

    @Override
    public OptionalLong count(Scan scan, Call call) {
      return OptionalLong.empty();
    }
  }
}
