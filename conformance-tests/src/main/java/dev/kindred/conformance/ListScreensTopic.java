package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.MissingIndexException;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Lists with a choice of filters, values and orders. */
final class ListScreensTopic extends Topic {
  private static final String KIND = "Listed";

  @Override
  Schema schema() {
    return Schema.of(
        Index.on(KIND).equalTo("state", "tags").desc("rank").asc("due").anyCombination(),
        Index.on(KIND).equalTo("state").reversible(),
        Index.on(KIND).asc("plain"));
  }

  @Rule
  void oneDeclarationServesAnyFiltersWithAnySortInBothDirections() {
    givenTickets(16);
    for (Query filtered :
        List.of(
            query(KIND),
            query(KIND).eq("state", 1),
            query(KIND).eq("tags", "a"),
            query(KIND).eq("state", 1).eq("tags", "a").eq("tags", "b"))) {
      assertReverses(filtered.orderByDesc("rank"));
      assertReverses(filtered.orderBy("due"));
    }
  }

  @Rule
  void aReversedQueryPagesBothWaysAndAppliesItsOffsetAndLimitAfterwards() {
    givenTickets(10);
    Query query = query(KIND).unionOver("state", List.of(0, 2)).ge("due", 1).orderBy("due");
    List<Long> reversed = assertReverses(query);
    assertThat(ids(query.offset(1).limit(3).reversed())).isEqualTo(reversed.subList(1, 4));
    assertThat(ids(query.reversed().reversed())).isEqualTo(ids(query));
    List<Page<Entity>> pages = Pages.forward(store(), query.reversed(), 2);
    assertThat(ids(pages.stream().flatMap(page -> page.items().stream()).toList()))
        .isEqualTo(reversed);
    assertThat(store().page(query.reversed(), 2, pages.get(1).previous().orElseThrow()).items())
        .isEqualTo(pages.get(0).items());
    assertThatThrownBy(() -> store().page(query, 2, pages.get(0).next().orElseThrow()))
        .hasMessageContaining("another query");
    assertReverses(query(KIND).unionOver("state", List.of(2, 0)).orderBy("state"));
  }

  @Rule
  void whatHasNoOppositeOrderIsRefusedWithTheWayOut() {
    assertThatThrownBy(() -> store().list(query(KIND).orderBy("plain").reversed()))
        .isInstanceOf(MissingIndexException.class)
        .hasMessageContaining(".reversible()");
    for (Query query :
        List.of(query(KIND), query(KIND).gt("due", 1), query(KIND).project("due").distinct())) {
      assertThatThrownBy(() -> store().list(query.reversed()))
          .isInstanceOf(InvalidQueryException.class)
          .hasMessageContaining("orderBy");
    }
  }

  @Rule
  void aUnionOverValuesPagesWhateverTheirOrder() {
    givenTickets(9);
    Query byRank = query(KIND).orderByDesc("rank").limit(5);
    Cursor cursor = store().page(byRank.unionOver("state", List.of(1, 2)), 2).next().orElseThrow();
    List<Long> all =
        ids(
            Query.union(query(KIND).eq("state", 1), query(KIND).eq("state", 2))
                .orderByDesc("rank"));
    assertThat(ids(store().page(byRank.unionOver("state", List.of(2, 1, 2L)), 9, cursor).items()))
        .isEqualTo(all.subList(2, 5));
    assertThat(
            ids(
                query(KIND)
                    .orderByDesc("rank")
                    .unionOver("state", List.of(1, 2))
                    .unionOver("tags", List.of("a", "b"))))
        .isEqualTo(all.stream().filter(id -> id % 4 != 3).toList());
  }

  @Rule
  void aUnionOverNoValuesGivesNothingAndStillNeedsItsIndex() {
    given(entity(key(KIND, 1), "state", null), entity(key(KIND, 2), "state", 1));
    Query none = query(KIND).unionOver("state", List.of()).scanBudget(0).limit(5);
    assertThat(store().page(none, 5).items()).isEmpty();
    assertThat(store().count(query(KIND).unionOver("state", List.of()))).isZero();
    assertThat(
            ids(Query.union(query(KIND).unionOver("state", List.of()), query(KIND).eq("state", 1))))
        .containsExactly(2L);
    assertThatThrownBy(() -> store().list(query(KIND).unionOver("other", List.of())))
        .isInstanceOf(MissingIndexException.class);
  }

  @Rule
  void aUnionReadsAtMostThreeTimesThePageAndOneRowMoreForEachBranch() {
    // The leading results come from all branches in turn, then from one at a time.
    store()
        .putAll(numbered(160, n -> entity(key(KIND, n), "state", n <= 40 ? n % 8 : (n - 41) / 15)));
    AtomicLong read = new AtomicLong();
    Store counted =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public ScanResult scan(Scan scan, Call call) {
                    ScanResult result = super.scan(scan, call);
                    read.addAndGet(scan.range().index() == null ? 0 : result.rows().size());
                    return result;
                  }
                });
    for (int branches : List.of(3, 8)) {
      Query union = query(KIND).unionOver("state", IntStream.range(0, branches).boxed().toList());
      Pages.Source source =
          cursor -> {
            read.set(0);
            Page<Entity> page = counted.page(union, 20, cursor);
            assertThat(read)
                .as("rows read from %d branches", branches)
                .hasValueLessThanOrEqualTo(3 * 20 + branches);
            return page;
          };
      assertThat(
              Pages.walk(source, source.page(null), Page::next).stream()
                  .flatMap(page -> page.items().stream()))
          .hasSize(20 * branches)
          .isEqualTo(store().list(union));
    }
  }

  @Rule
  void aRemoteStoreReadsTheBranchesOfAUnionSideBySide() {
    givenTickets(6);
    CountDownLatch all = new CountDownLatch(6);
    Store remote =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public Traits traits() {
                    return super.traits().roundTrips(true);
                  }

                  @Override
                  public ScanResult scan(Scan scan, Call call) {
                    all.countDown();
                    assertThat(assertDoesNotThrow(() -> all.await(20, TimeUnit.SECONDS)))
                        .as("all branches were asked before any answered")
                        .isTrue();
                    return super.scan(scan, call);
                  }
                });
    assertThat(ids(remote.list(query(KIND).unionOver("state", List.of(0, 1, 2, 3, 4, 5)))))
        .containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  /** Tickets with ties in each order, and with lists of dates. */
  private void givenTickets(int count) {
    List<List<String>> tags = List.of(List.of("a", "b"), List.of("a"), List.of("b"), List.of("c"));
    store()
        .putAll(
            numbered(
                count,
                n ->
                    entity(
                        key(KIND, n),
                        "state",
                        n % 3,
                        "tags",
                        tags.get((int) n % 4),
                        "rank",
                        n / 5,
                        "due",
                        List.of(n % 2, 9 - n / 3))));
  }

  private List<Long> assertReverses(Query query) {
    List<Long> expected = new ArrayList<>(ids(query));
    Collections.reverse(expected);
    assertThat(ids(query.reversed())).as("%s", query).hasSizeGreaterThan(1).isEqualTo(expected);
    return expected;
  }
}
