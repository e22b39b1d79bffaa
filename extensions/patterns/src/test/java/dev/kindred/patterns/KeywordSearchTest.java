package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Revision;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoredAs;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.junit.jupiter.api.Test;

class KeywordSearchTest extends OnMemory {
  private static final KeywordSearch SEARCH = KeywordSearch.on("Post", "words");

  KeywordSearchTest() {
    super(SEARCH.index());
    List<String> texts =
        List.of("The quick brown fox", "Quick, quiet FOXES!", "東京タワーの夜景", "京都の猫カフェ", "ﾀﾜｰ ＡＢＣ");
    for (int i = 0; i < texts.size(); i++) {
      store.put(
          SEARCH.withTokens(
              Entity.builder(Key.of("Post", i + 1)).setUnindexed("text", texts.get(i)).build(),
              "text",
              "absent"));
    }
  }

  private List<Long> ids(Query query) {
    return store.list(query).stream().map(entity -> entity.key().id()).toList();
  }

  @Test
  void findsAllTermsInAnyCaseAndOrder() {
    assertThat(ids(SEARCH.allTerms("QUICK"))).containsExactly(1L, 2L);
    assertThat(ids(SEARCH.allTerms("fox quick"))).containsExactly(1L);
    assertThat(ids(SEARCH.allTerms("fox quiet"))).isEmpty();
  }

  @Test
  void findsJapaneseWordsSingleCharactersAndOtherWidths() {
    assertThat(ids(SEARCH.allTerms("東京"))).containsExactly(3L);
    assertThat(ids(SEARCH.allTerms("京都 カフェ"))).containsExactly(4L);
    assertThat(ids(SEARCH.allTerms("猫"))).containsExactly(4L);
    assertThat(ids(SEARCH.allTerms("タワー"))).containsExactly(3L, 5L);
    assertThat(ids(SEARCH.allTerms("abc"))).containsExactly(5L);
    assertThat(ids(SEARCH.prefix("東京タ"))).containsExactly(3L);
  }

  @Test
  void pagesThroughAPrefixWithEachEntityOnce() {
    Page<Entity> first = store.page(SEARCH.prefix("Qui"), 1);
    Page<Entity> second = store.page(SEARCH.prefix("Qui"), 1, first.next().orElseThrow());
    assertThat(List.of(first.items().get(0).key().id(), second.items().get(0).key().id()))
        .containsExactly(1L, 2L);
    assertThat(second.next()).isEmpty();
    assertThat(ids(SEARCH.prefix("quick foxe"))).containsExactly(2L);
  }

  @Test
  void aRepeatedLastWordDoesNotMakeAnEarlierOneAPrefix() {
    assertThat(ids(SEARCH.prefix("quick foxe quick"))).isEmpty();
    assertThat(ids(SEARCH.prefix("quick foxes quick"))).containsExactly(2L);
  }

  @Test
  void refusesTextPastTheLimitAndAQueryWithoutWords() {
    String fits = IntStream.range(0, 900).mapToObj(i -> "w" + i).collect(Collectors.joining(" "));
    assertThat(SEARCH.tokens(fits, fits)).hasSize(900);
    assertThatThrownBy(() -> SEARCH.tokens(fits, "more"))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("900");
    assertThatThrownBy(() -> SEARCH.allTerms(" ?! ")).isInstanceOf(InvalidQueryException.class);
  }

  @Test
  void theDocumentedExampleFindsItsPost() {
    // doc:start search
    KeywordSearch search = KeywordSearch.on("Post", "words");
    try (Store store = Store.open("mem:", search.over("title", "text"))) {
      store.applySchema();
      store.put(Entity.builder(Key.of("Post", 9)).set("title", "Night views of Kobe").build());

      assertThat(store.page(search.allTerms("kobe night"), 20).items()).hasSize(1);
      assertThat(store.page(search.prefix("kobe ni"), 20).items()).hasSize(1);
    }
    // doc:end
  }

  record Post(@Id long id, String text) {}

  @Test
  void aDeclaredSearchIsKeptByEveryWriterAndReachesWhatWasStoredBefore() {
    store.put(Entity.builder(Key.of("Post", 20)).set("text", "Forgotten café").build());
    store
        .inNamespace("acme")
        .put(Entity.builder(Key.of("Post", 1)).set("text", "Forgotten").build());
    store.put(Entity.builder(Key.of("Post", 21)).set("text", 7).build());
    Schema declared = SEARCH.over("text");
    try (Store newer = Store.open(watched, declared)) {
      assertThatThrownBy(newer::applySchema)
          .isInstanceOf(IndexNotReadyException.class)
          .hasMessageContaining("Post:21");
      store.delete(Key.of("Post", 21));
      newer.applySchema();
    }
    assertThat(ids(SEARCH.allTerms("forgotten cafe"))).containsExactly(20L);
    assertThat(ids(SEARCH.allTerms("forgotten").inNamespace("acme"))).containsExactly(1L);

    store.patch(Patch.of(Key.of("Post", 1)).setUnindexed("text", "Changed"));
    store.repository(Post.class).put(new Post(2, "Changed"));
    store.putAll(
        List.of(Entity.builder(Key.of("Post", 3)).set("text", List.of("Changed")).build()));
    store.transact(
        tx ->
            tx.put(
                tx.get(Key.of("Post", 4)).orElseThrow().toBuilder()
                    .set("text", "Changed")
                    .build()));
    assertThat(ids(SEARCH.allTerms("changed"))).containsExactly(1L, 2L, 3L, 4L);
    assertThat(ids(SEARCH.allTerms("quick"))).isEmpty();
    assertThat(store.admin().storedSchema()).isEqualTo(declared);

    try (Store wider = Store.open(watched, SEARCH.over("title"))) {
      wider.applySchema();
      wider.put(
          Entity.builder(Key.of("Post", 30)).set("title", "Both").set("text", "rules").build());
    }
    assertThat(ids(SEARCH.allTerms("both rules"))).containsExactly(30L);
    assertThatThrownBy(() -> SEARCH.over("words")).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> KeywordSearch.on("Post", "words", new StandardAnalyzer()).over("text"))
        .hasMessageContaining("withTokens");
  }

  @StoredAs("Post")
  record Revised(@Id long id, String text, List<String> words, @Revision String revision) {
    Revised saying(String other) {
      return new Revised(id, other, words, revision);
    }
  }

  @Test
  void theRevisionOfASavedObjectCoversItsTokens() {
    try (Store searched = Store.open("mem:", SEARCH.over("text"))) {
      Repository<Revised> posts = searched.repository(Revised.class);
      Revised saved = posts.save(new Revised(1, "one", null, null));
      assertThat(posts.findById(1)).contains(saved);
      Revised batched = posts.saveAll(List.of(saved.saying("two"))).get(0);
      Revised transacted =
          searched.transactAndGet(tx -> posts.in(tx).save(batched.saying("three")));
      assertThat(posts.findById(1)).contains(transacted);
      Revised updated = posts.update(posts.key(1), post -> post.saying("four")).orElseThrow();
      assertThat(posts.strict().list(SEARCH.allTerms("four"))).containsExactly(updated);
    }
  }

  @Test
  void aSearchThatIsAppliedOnATenantViewReachesEveryNamespace() {
    store.put(Entity.builder(Key.of("Post", 20)).set("text", "Forgotten").build());
    try (Store newer = Store.open(watched, SEARCH.over("text"))) {
      newer.inNamespace("acme").applySchema();
    }
    assertThat(ids(SEARCH.allTerms("forgotten"))).containsExactly(20L);
  }

  @Test
  void aSearchInTheFirstCatalogReachesWhatAnotherClientStored() {
    InMemoryBackend foreign = new InMemoryBackend();
    Entity post = Entity.builder(Key.of("Post", 1)).set("text", "Forgotten").build();
    foreign.write(List.of(Catalog.EMPTY.put(post)), Catalog.EMPTY, Call.within(MINUTE));
    try (Store adopted = Store.open(foreign, SEARCH.over("text"))) {
      adopted.applySchema();
      assertThat(adopted.count(SEARCH.allTerms("forgotten"))).isEqualTo(1);
    }
  }

  private void post(long id, List<String> tokens) {
    store.put(Entity.builder(Key.of("Post", id)).set("words", tokens).build());
  }

  @Test
  void unicodeFormsAccentsAndTypographicVariantsFold() {
    List<List<String>> spellings =
        List.of(
            List.of("cafe\u0301", "Café", "cafe"),
            List.of("o’clock", "o'clock", "oʼclock"),
            List.of("oﬃce", "office", "of\u00adfice"),
            List.of("Straße", "STRASSE"),
            List.of("οδός", "ΟΔΟΣ"),
            List.of("ёлка", "елка"),
            List.of("Việt", "viet"),
            List.of("ガス", "カ\u3099ス", "ｶﾞｽ"),
            List.of("한국", WordForms.decomposed("한국")));
    for (List<String> same : spellings) {
      for (String written : same) {
        post(100, SEARCH.tokens("word " + written));
        for (String typed : same) {
          assertThat(ids(SEARCH.allTerms(typed)))
              .as(typed + " in " + written)
              .containsExactly(100L);
          assertThat(ids(SEARCH.prefix("word " + typed)))
              .as(typed + " in " + written)
              .containsExactly(100L);
        }
      }
    }
    post(100, SEARCH.tokens("cafe\u0301 ガス мой"));
    for (String typed : List.of("cafe", "café", "cafe\u0301")) {
      assertThat(ids(SEARCH.prefix(typed))).containsExactly(100L);
    }
    assertThat(ids(SEARCH.allTerms("カス"))).isEmpty();
    assertThat(ids(SEARCH.allTerms("мои"))).isEmpty();
  }

  @Test
  void tokensOfTheFirstReleaseAreFoundAndItFindsTodays() {
    post(101, List.of("café", "o’clock"));
    post(102, List.of("cafe\u0301", "o’clock"));
    post(103, SEARCH.tokens("Café o’clock"));
    assertThat(ids(SEARCH.allTerms("café o’clock"))).containsExactly(101L, 102L, 103L);
    assertThat(ids(SEARCH.prefix("o’clock café"))).containsExactly(101L, 102L, 103L);
    assertThat(ids(SEARCH.prefix("cafe\u0301"))).containsExactlyInAnyOrder(101L, 102L, 103L);
    assertThat(ids(Query.of("Post").eq("words", "café"))).containsExactly(101L, 103L);
    String accented =
        IntStream.range(0, 900).mapToObj(i -> "é" + i).collect(Collectors.joining(" "));
    post(104, SEARCH.tokens(accented));
    assertThat(ids(SEARCH.allTerms("é899"))).containsExactly(104L);
  }

  @Test
  void theFirstReleasesCursorsOfSearchesWithAccentsResume() {
    KeywordSearch search = KeywordSearch.on("Shop", "words");
    try (Store shops = Store.open("mem:", Schema.of(search.index()))) {
      for (int id = 1; id <= 3; id++) {
        shops.put(
            Entity.builder(Key.of("Shop", id)).set("words", List.of("café", "crème")).build());
      }
      Map.of(
              search.allTerms("café"),
              "AQAG3cs0bEv5JAAAAAAAAAABVGlwcQABgAAAAAAAAAHWu1Be",
              search.prefix("café cr"),
              "AQD84BwPjtIFUwAAAAAAAAABVGlwcQABgAAAAAAAAAGOsbLT")
          .forEach(
              (query, cursor) ->
                  assertThat(shops.page(query, 5, Cursor.parse(cursor)).items())
                      .extracting(shop -> shop.key().id())
                      .containsExactly(2L, 3L));
    }
  }
}
