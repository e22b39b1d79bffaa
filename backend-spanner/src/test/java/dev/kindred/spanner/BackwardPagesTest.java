package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.spanner.v1.ExecuteSqlRequest;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.testing.Fault;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Spanner reads an index only forwards, so a backward page needs a descending one. */
class BackwardPagesTest extends OnEmulator {
  private static final Index BY_N = Index.on("Row").asc("n");
  private static final Schema REVERSIBLE = Schema.of(BY_N.reversible());
  private static final Query ROWS = Query.of("Row").orderBy("n");

  @Test
  void aReversibleIndexGetsADescendingOneThatCoversEarlierWrites() {
    try (Store before = Store.open(storage.open(), Schema.of(BY_N))) {
      before.applySchema();
      before.putAll(rows());
    }
    assertThat(sql("SELECT 1 FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_NAME LIKE '%Desc'"))
        .isEmpty();
    open(REVERSIBLE);
    assertThat(indexesOfABackwardPage()).containsExactly(Layout.BY_ENTRY_DESC);

    store.applySchema();
    assertThat(proxy.count("UpdateDatabaseDdl")).isZero();
  }

  @Test
  void withoutTheRightToCreateItPagesAreStillRightAndDoNotKeepAsking() throws Exception {
    createDatabase(SpannerBackend.ddl());
    proxy.on("UpdateDatabaseDdl").always(Fault.error("PERMISSION_DENIED", "no DDL"));
    open(REVERSIBLE);
    store.putAll(rows());
    assertThat(indexesOfABackwardPage()).containsExactly(Layout.BY_ENTRY_DESC, Layout.BY_ENTRY);
    assertThat(indexesOfABackwardPage()).containsExactly(Layout.BY_ENTRY);
  }

  @Test
  void theDdlOfASchemaLeavesNothingToCreate() throws Exception {
    createDatabase(SpannerBackend.ddl(REVERSIBLE));
    var ddl = proxy.on("UpdateDatabaseDdl").always(Fault.error("PERMISSION_DENIED", "no DDL"));
    open(REVERSIBLE);
    assertThat(ddl.hits()).isZero();
  }

  private static List<Entity> rows() {
    return LongStream.rangeClosed(1, 6)
        .mapToObj(n -> Entity.builder(Key.of("Row", n)).set("n", n / 2).build())
        .toList();
  }

  private List<String> indexesOfABackwardPage() {
    Cursor back =
        store.page(ROWS, 3, store.page(ROWS, 3).next().orElseThrow()).previous().orElseThrow();
    List<String> forced = new CopyOnWriteArrayList<>();
    proxy
        .on("ExecuteStreamingSql")
        .always(
            (request, server) -> {
              String sql = ExecuteSqlRequest.parseFrom(request.body()).getSql();
              if (sql.contains("Entry DESC")) {
                forced.add(sql.replaceAll(".*FORCE_INDEX=(\\w+).*", "$1"));
              }
              return server.send(request.body());
            });
    assertThat(store.page(ROWS, 3, back).items()).isEqualTo(rows().subList(0, 3));
    proxy.clearFaults();
    return forced;
  }
}
