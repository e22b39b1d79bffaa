package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.spi.Catalog;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Transactions at Spanner's limit, which would take the emulator minutes. */
class RowsTest {
  private static final Catalog CATALOG =
      Catalog.EMPTY.withEntries(
          List.of(new Catalog.Entry(Index.on("Doc").asc("tags"), Catalog.State.READY, -1)));

  private static RowWrite put(long id, long firstTag, int tags) {
    Entity doc =
        Entity.builder(Key.of("Doc", id))
            .set("tags", LongStream.range(firstTag, firstTag + tags).boxed().toList())
            .build();
    return new RowWrite(CATALOG.put(doc));
  }

  /** How many of the docs fit, if each had the tags 0 to 999 and gets the given ones. */
  private static int fitting(int docs, long firstTag, int tags, boolean entriesRead) {
    Rows rows = new Rows(CATALOG);
    int fit = 0;
    for (long id = 1; id <= docs; id++) {
      OldRow old = OldRow.UNREAD;
      if (entriesRead) {
        old = old.withEntries(put(id, 0, Limits.INDEX_ENTRIES).entries());
      }
      fit += rows.add(put(id, firstTag, tags), old) ? 1 : 0;
    }
    return fit;
  }

  @Test
  void entriesThatStayTheSameCostNothingOnceRead() {
    assertThat(fitting(20, 0, 500, false)).isEqualTo(19);
    assertThat(fitting(20, 0, 500, true)).isEqualTo(20);
  }

  @Test
  void theDescendingIndexCountsOnceMoreForEachEntry() {
    Index reversible = Index.on("Other").asc("n").reversible();
    Rows rows =
        new Rows(
            Catalog.EMPTY.withEntries(
                List.of(new Catalog.Entry(reversible, Catalog.State.READY, -1))));
    assertThat(LongStream.rangeClosed(1, 50).filter(id -> rows.add(put(id, 0, 200), OldRow.UNREAD)))
        .hasSize(80_000 / (8 + 7 * 200 + 2 * 1_000));
  }

  @Test
  void entriesThatAllChangeAreStillDeletedAtOnce() {
    assertThat(fitting(50, 1_000, 200, true)).isEqualTo(80_000 / (8 + 6 * 200 + 1_000));
  }
}
