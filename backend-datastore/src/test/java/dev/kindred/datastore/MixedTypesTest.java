package dev.kindred.datastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.testing.TestServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Datastore sorts timestamps among longs and strings among blobs; no row may get lost in that. */
@ParameterizedClass
@MethodSource("servers")
class MixedTypesTest {
  private static final Query ROWS = Query.of("Row");
  private static final Instant EPOCH = Instant.EPOCH;

  private final Fixture fixture;
  private final Store store;

  static List<TestServer> servers() {
    return List.of(Emulators.DATASTORE, Emulators.FIRESTORE);
  }

  MixedTypesTest(TestServer server) {
    fixture = new Fixture(server);
    store = fixture.open(Index.builtIn("Row", "v"));
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  private void given(Object... values) {
    store.putAll(RequestsTest.rows(values.length, n -> values[(int) n - 1]));
  }

  @Test
  void pagesFollowTheServersOrder() {
    given(1, micros(2), 2, micros(3), List.of(9, micros(0)), "a", new byte[] {'b'}, "c");
    // The list counts once, at the element that comes first in Kindred's order.
    assertPaged(ROWS.orderBy("v"), 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
    assertPaged(ROWS.orderByDesc("v"), 8L, 7L, 6L, 4L, 2L, 3L, 1L, 5L);
  }

  @Test
  void aUnionOfRangesOfBothTypesIsComplete() {
    given(micros(10), 20, micros(30), 40);
    assertPaged(
        Query.union(ROWS.gt("v", 0).orderBy("v"), ROWS.gt("v", EPOCH).orderBy("v")),
        1L,
        2L,
        3L,
        4L);
  }

  @Test
  void aUnionOfAStringAndItsBlobIsComplete() {
    byte[] blob = {'a'};
    given("a", blob, "a", blob);
    assertPaged(
        Query.union(ROWS.eq("v", "a").orderBy("v"), ROWS.eq("v", blob).orderBy("v")),
        1L,
        2L,
        3L,
        4L);
  }

  @Test
  void anElementOfTheOtherTypeDoesNotMoveAnEntityInARange() {
    given(List.of(5, micros(3)), 4, micros(4), 6);
    assertPaged(ROWS.gt("v", 2), 2L, 1L, 4L);
  }

  @Test
  void rowsAfterAListSurviveABatchThatEndsOnIt() {
    given(List.of(micros(1), micros(9)), List.of(200, 2, 200), 3, 4);
    assertPaged(ROWS.gt("v", 0), 2L, 3L, 4L);
  }

  @Test
  void aScanThatInsistsOnKindredsOrderFailsRatherThanSkip() {
    given(micros(1), 2, 3);
    Scan scan =
        Range.of(
                new KindName("", "Row"),
                Index.on("Row").asc("v"),
                null,
                List.of(),
                Range.Bounds.NONE)
            .scan();
    try (Backend backend = Backend.open(fixture.url())) {
      Call call = Call.within(Duration.ofSeconds(30));
      assertThat(backend.scan(scan, call).rows())
          .map(found -> found.entity().key().id())
          .containsExactly(2L, 3L, 1L);
      assertThatThrownBy(() -> backend.scan(scan.batch(null, 2), call))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("would miss some");
    }
  }

  private static Instant micros(long micros) {
    return EPOCH.plusNanos(micros * 1_000);
  }

  private void assertPaged(Query query, Long... ids) {
    for (int size : List.of(1, 3, 100)) {
      List<Entity> seen = new ArrayList<>();
      Cursor cursor = null;
      do {
        Page<Entity> page = store.page(query, size, cursor);
        seen.addAll(page.items());
        cursor = page.next().orElse(null);
      } while (cursor != null);
      assertThat(seen).map(entity -> entity.key().id()).containsExactly(ids);
    }
  }
}
