package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.CursorToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/** Pages, and the cursors between them. */
final class CursorsTopic extends Topic {
  private static final String KIND = "Paged";

  @Override
  Schema schema() {
    return Schema.of(
        Index.on(KIND).asc("x").reversible(),
        Index.on(KIND).asc("y"),
        Index.on(KIND).equalTo("group").desc("x").asc("y").reversible());
  }

  @Rule
  void aCursorResumesJustAfterItsPageAlsoInAnotherProcess() {
    givenNumbers(10);
    Cursor cursor = next(byX(), 5);
    assertThat(cursor.toString()).matches("[A-Za-z0-9_-]+");
    assertThat(ids(other().page(byX(), 5, Cursor.parse(cursor.toString())).items()))
        .containsExactly(6L, 7L, 8L, 9L, 10L);
    assertThat(ids(store().page(byX(), 2, cursor).items())).containsExactly(6L, 7L);
  }

  @Rule
  void nextIsEmptyExactlyOnTheLastPage() {
    assertThat(pages(byX(), 2)).isEqualTo("[[]]");
    givenNumbers(3);
    for (Query query : List.of(query(KIND), byX(), byX().keysOnly())) {
      assertThat(pages(query, 5)).isEqualTo("[[1, 2, 3]]");
      assertThat(pages(query, 3)).isEqualTo("[[1, 2, 3]]");
      assertThat(pages(query, 1)).isEqualTo("[[1], [2], [3]]");
    }
  }

  @Rule
  void theOffsetAppliesOnceAndTheLimitToAllPagesTogether() {
    givenNumbers(8);
    assertThat(pages(byX().offset(1).limit(5), 2)).isEqualTo("[[2, 3], [4, 5], [6]]");
    assertThat(pages(byX().limit(4), 2)).isEqualTo("[[1, 2], [3, 4]]");
  }

  @Rule
  void pagesStayFullUnderAPredicate() {
    givenNumbers(10);
    assertThat(
            pages(
                byX().filter(entity -> entity.getLong("x") % 2 == 0 && entity.getLong("x") < 9), 2))
        .isEqualTo("[[2, 4], [6, 8]]");
  }

  @Rule
  void aUnionPagesAcrossItsBranches() {
    given(entity(key(KIND, 1), "x", 1), entity(key(KIND, 2), "x", 2), entity(key(KIND, 3), "x", 1));
    assertThat(pages(Query.union(query(KIND).eq("x", 1), query(KIND).eq("x", 2)), 2))
        .isEqualTo("[[1, 2], [3]]");
  }

  @Rule
  void aPageMayEndInsideARunOfTies() {
    store().putAll(numbered(9, n -> entity(key(KIND, n), "group", "g", "x", n / 7, "y", n % 2)));
    assertThat(pages(grouped("g"), 2)).isEqualTo("[[8, 7], [9, 2], [4, 6], [1, 3], [5]]");
  }

  @Rule
  void anEntityAppearsOnceAcrossPagesEvenWhenItsListMatchesSeveralTimes() {
    given(
        entity(key(KIND, 1), "x", List.of(1, 4, 9)),
        entity(key(KIND, 2), "x", List.of(2, 8)),
        entity(key(KIND, 3), "x", List.of(7, 3)));
    assertThat(pages(byX(), 1)).isEqualTo("[[1], [2], [3]]");
    assertThat(pages(byX().gt("x", 2).keysOnly(), 1)).isEqualTo("[[3], [1], [2]]");
    assertThat(pages(Query.union(byX().lt("x", 3), byX().gt("x", 6)), 1))
        .isEqualTo("[[1], [2], [3]]");
    assertBackwardMirrorsForward(byX(), 1);
  }

  @Rule
  void unchangedEntitiesAppearOnceWhileOthersComeAndGo() {
    givenNumbers(6);
    Cursor cursor = next(byX(), 3);
    other().deleteAll(List.of(key(KIND, 1), key(KIND, 3), key(KIND, 4)));
    given(
        entity(key(KIND, 7), "x", 0),
        entity(key(KIND, 8), "x", 5),
        entity(key(KIND, 2), "x", 2, "note", "new"));
    assertThat(ids(store().page(byX(), 9, cursor).items())).containsExactly(5L, 8L, 6L);
  }

  @Rule
  void aReversibleIndexPagesBackward() {
    store().putAll(numbered(7, n -> entity(key(KIND, n), "group", "g", "x", n / 4, "y", n % 2)));
    assertBackwardMirrorsForward(grouped("g"), 2);
    assertBackwardMirrorsForward(byX().ge("x", 0).offset(1), 2);
    Page<Entity> second = store().page(byX(), 3, next(byX(), 3));
    Page<Entity> first = store().page(byX(), 3, second.previous().orElseThrow());
    assertThat(store().page(byX(), 3, first.next().orElseThrow()).items())
        .isEqualTo(second.items());
  }

  @Rule
  void aPageReachedBackwardHasNoNextOnceAllAfterItAreGone() {
    givenNumbers(3);
    Cursor back = store().page(byX(), 2, next(byX(), 2)).previous().orElseThrow();
    assertThat(store().page(byX(), 2, back).next()).isPresent();
    assertThat(store().page(byX().limit(2), 2, back).next()).isEmpty();
    store().delete(key(KIND, 3));
    Page<Entity> page = store().page(byX(), 2, back);
    assertThat(ids(page.items())).containsExactly(1L, 2L);
    assertThat(page.next()).isEmpty();
  }

  @Rule
  void pagingBackToDeletedRowsShowsNoEntityTwice() {
    givenNumbers(5);
    Page<Entity> second = store().page(byX(), 2, next(byX(), 2));
    store().deleteAll(List.of(key(KIND, 1), key(KIND, 2)));
    Page<Entity> before = store().page(byX(), 2, second.previous().orElseThrow());
    assertThat(before.items()).isEmpty();
    assertThat(before.previous()).isEmpty();
    Page<Entity> again = store().page(byX(), 2, before.next().orElseThrow());
    assertThat(again.items()).isEqualTo(second.items());
    assertThat(again.previous()).isEmpty();
    assertThat(ids(store().page(byX(), 2, again.next().orElseThrow()).items())).containsExactly(5L);
  }

  @Rule
  void previousIsRefusedUnlessTheIndexIsReversible() {
    givenNumbers(3);
    Query byY = query(KIND).orderBy("y");
    Page<Entity> second = store().page(byY, 1, next(byY, 1));
    assertThatThrownBy(second::previous)
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining("reversible");
  }

  @Rule
  void aCursorOfAnotherQueryIsRefused() {
    givenNumbers(3);
    Query taken = byX().gt("x", 0);
    Cursor cursor = next(taken, 1);
    for (Query query :
        List.of(
            query(KIND).gt("y", 0),
            byX(),
            byX().gt("x", 1),
            byX().ge("x", 0),
            taken.inNamespace(namespace() + "-x"),
            query(KIND),
            query("Else"))) {
      assertThatThrownBy(() -> store().page(query, 1, cursor), "%s", query)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("cursor");
    }
  }

  @Rule
  void aDamagedCursorIsRefused() {
    givenNumbers(3);
    String token = next(byX(), 1).toString();
    List<String> damaged = new ArrayList<>(List.of("", "not a cursor", token + "AAAA"));
    for (int i = 0; i < token.length() - 1; i++) {
      damaged.add(token.substring(0, i));
      damaged.add(
          token.substring(0, i) + (token.charAt(i) == 'A' ? 'B' : 'A') + token.substring(i + 1));
    }
    for (String text : damaged) {
      assertThatThrownBy(() -> store().page(byX(), 1, Cursor.parse(text)), "%s", text)
          .isInstanceOf(InvalidInputException.class);
    }
  }

  @Rule
  void aForgedCursorCannotLeaveTheRangeOfItsQuery() {
    store()
        .putAll(
            numbered(
                9,
                n -> entity(key(KIND, n), "x", n, "y", 0, "group", n % 2 == 0 ? "even" : "odd")));
    for (Query narrow :
        List.of(
            byX().gt("x", 3).lt("x", 7),
            grouped("odd").gt("x", 2).lt("x", 8),
            query(KIND).gt(Query.KEY, key(KIND, 3)))) {
      List<Entity> allowed = store().list(narrow);
      Page<Entity> second = store().page(narrow, 1, next(narrow, 1));
      List<Cursor> genuine = new ArrayList<>(List.of(second.next().orElseThrow()));
      if (!store().explain(narrow).indexes().isEmpty()) {
        genuine.add(second.previous().orElseThrow());
      }
      for (Cursor position :
          List.of(next(byX(), 1), next(byX(), 8), next(grouped("even"), 1), next(query(KIND), 1))) {
        for (Cursor header : genuine) {
          List<Entity> seen = new ArrayList<>();
          Throwable refusal =
              catchThrowable(
                  () -> seen.addAll(store().page(narrow, 9, splice(header, position)).items()));
          assertThat(refusal == null || refusal instanceof InvalidInputException)
              .as("answered or refused, not %s", refusal)
              .isTrue();
          assertThat(allowed.containsAll(seen)).as("%s holds all of %s", allowed, seen).isTrue();
        }
      }
    }
  }

  @Rule
  void aServerThatStopsEarlyOrSendsEmptyBatchesChangesNoResult() {
    givenNumbers(5);
    Store stingy = decorated(ShortBatches::new);
    for (Query query : List.of(query(KIND), byX())) {
      assertThat(ids(stingy.list(query))).containsExactly(1L, 2L, 3L, 4L, 5L);
      assertThat(ids(Pages.items(stingy, query, 2))).containsExactly(1L, 2L, 3L, 4L, 5L);
    }
  }

  /** Sends one row at a time, each after two empty batches that stop just short of it. */
  private static final class ShortBatches extends ForwardingBackend {
    private int calls;

    ShortBatches(Backend delegate) {
      super(delegate);
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      ScanResult full = super.scan(scan, call);
      if (full.rows().isEmpty() || !scan.range().kind().kind().equals(KIND)) {
        return full;
      }
      Row row = full.rows().get(0);
      int turn = calls++ % 3;
      if (turn == 2) {
        return ScanResult.stoppedAt(List.of(row), row.position());
      }
      // The position that the same values would have under a key just below the row's.
      Key key = row.entity().key();
      Key below = key.withId(key.id() == 1 ? -1 : key.id() - 1).child(KIND, turn + 1);
      byte[] before = scan.range().positions(row.entity().withKey(below)).get(0);
      return ScanResult.stoppedAt(List.of(), before);
    }
  }

  /** A cursor of the unsealed format, with the header of one cursor and the position of another. */
  private Cursor splice(Cursor header, Cursor position) {
    CursorToken token = unseal(header);
    return Cursor.parse(
        new CursorToken(
                token.fingerprint(), token.backward(), token.ordinal(), unseal(position).position())
            .encode(null));
  }

  private CursorToken unseal(Cursor cursor) {
    return CursorToken.decode(
        cursor.toString(),
        id ->
            new CursorSeal(
                store()
                    .system()
                    .get(SystemKeys.of(CursorSeal.KIND, HexFormat.of().toHexDigits(id)))
                    .orElseThrow()
                    .getBytes("secret")));
  }

  private void assertBackwardMirrorsForward(Query query, int size) {
    List<Page<Entity>> forward = Pages.forward(store(), query, size);
    List<Page<Entity>> backward =
        Pages.backward(store(), query, size, forward.get(forward.size() - 1));
    Collections.reverse(backward);
    assertThat(describe(backward)).isEqualTo(describe(forward));
  }

  private void givenNumbers(int count) {
    store().putAll(numbered(count, n -> entity(key(KIND, n), "x", n, "y", n)));
  }

  private Query byX() {
    return query(KIND).orderBy("x");
  }

  private Query grouped(String group) {
    return query(KIND).eq("group", group).orderByDesc("x").orderBy("y");
  }

  private Cursor next(Query query, int size) {
    return store().page(query, size).next().orElseThrow();
  }

  private String pages(Query query, int size) {
    return describe(Pages.forward(store(), query, size));
  }

  private static String describe(List<Page<Entity>> pages) {
    return pages.stream().map(page -> ids(page.items())).toList().toString();
  }
}
