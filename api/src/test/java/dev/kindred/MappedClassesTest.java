package dev.kindred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.beans.ConstructorProperties;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Constructors, typed names, and the values whose plain stored form would mislead. */
class MappedClassesTest {
  private static <T> T load(Class<T> type, Object... namesAndValues) {
    Entity.Builder entity = Entity.builder(Key.of(Mapper.of(type).kind(), 1));
    for (int i = 0; i < namesAndValues.length; i += 2) {
      entity.set((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return Mapper.of(type).fromEntity(entity.build());
  }

  private static <T> T again(Class<T> type, T object) {
    return Mapper.of(type).strict().fromEntity(Mapper.of(type).toEntity(object));
  }

  private static Query query(Class<?> type) {
    return Mapper.of(type).convert(Query.of(Mapper.of(type).kind()));
  }

  static final class Named {
    @Id final long id;
    final String first;
    final String last;

    @ConstructorProperties({"last", "first", "id"})
    Named(String a, String b, long c) {
      id = c;
      first = b;
      last = a;
    }
  }

  static final class InOrder {
    final String first;
    final String last;
    @Id final long id;

    InOrder(long id, String first, String last) {
      this.id = id;
      this.first = first;
      this.last = last == null ? first : last;
    }
  }

  @Test
  void aConstructorIsBoundByNamesOrElseByTypesAndOrder() {
    assertThat(load(Named.class, "first", "A", "last", "B"))
        .extracting("id", "first", "last")
        .containsExactly(1L, "A", "B");
    assertThat(load(InOrder.class, "first", "A"))
        .extracting("id", "first", "last")
        .containsExactly(1L, "A", "A");
  }

  enum Priority {
    @StoredAs("low")
    LOW,
    @FormerNames("NORMAL")
    MEDIUM,
    HIGH
  }

  record Line(@StoredAs("code") @IgnoreCase String sku) {}

  record Review(
      @Id long id,
      Priority priority,
      float stars,
      double weight,
      Line best,
      List<Line> lines,
      BigDecimal text,
      @Decimal(scale = 2) BigDecimal price) {
    String shout() {
      return "";
    }
  }

  @Test
  void anEnumConstantHasItsStoredAndFormerNames() {
    assertThat(
            Stream.of("low", "LOW", "NORMAL")
                .map(name -> load(Review.class, "priority", name).priority()))
        .containsExactly(Priority.LOW, Priority.LOW, Priority.MEDIUM);
    assertThat(
            Mapper.of(Review.class).toEntity(load(Review.class, "priority", "LOW")).get("priority"))
        .isEqualTo("low");
  }

  @Test
  void operandsAndNamesAreThoseThatAreStored() {
    Query query =
        query(Review.class)
            .eq(Review::priority, Priority.LOW)
            .eq("stars", 4.9)
            .eq(Review::price, new BigDecimal("2.0"))
            .eq(Getter.path(Review::best, Line::sku), "STRASSE")
            .eq(Getter.each(Review::lines, Line::sku), "Straße");

    assertThat(Mapper.of(Review.class).convert(query).filters())
        .extracting(filter -> filter.property() + "=" + filter.operand())
        .containsExactly(
            "priority=low",
            "stars=" + (double) 4.9f,
            "price=200",
            "best.code_folded=strasse",
            "lines.code_folded=strasse");
    assertThat(
            Index.on(Review.class)
                .equalTo(Getter.each(Review::lines, Line::sku))
                .desc(Review::stars))
        .isEqualTo(Index.on("Review").equalTo("lines.code_folded").desc("stars"));
    assertThat(
            Index.on(Review.class)
                .equalTo(Review::priority, Review::weight)
                .desc(Review::stars)
                .anyCombination(Review::priority))
        .isEqualTo(
            Index.on("Review")
                .equalTo("priority", "weight")
                .desc("stars")
                .anyCombination("priority"));
  }

  @Test
  void whatWouldCompareWronglyOrNamesNoFieldIsRefused() {
    Query all = query(Review.class);
    Map.<ThrowingCallable, String>of(
            () -> all.ge("priority", Priority.HIGH), "do not sort",
            () -> all.orderBy(Review::priority), "do not sort",
            () -> all.eq("text", new BigDecimal("2.0")), "@Decimal",
            () -> all.eq("price", new BigDecimal("2.001")), "decimal places",
            () -> all.eq((Review review) -> review.stars(), 1), "not by a lambda",
            () -> all.eq(Review::shout, ""), "not the getter of a field",
            () -> all.eq(Line::sku, ""), "no field of Review",
            () -> Query.of("Review").eq(Review::stars, 1), "repository",
            () -> Index.on("Review").asc(Review::stars), "Index.on(Class)")
        .forEach(
            (call, advice) ->
                assertThatThrownBy(call)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining(advice));
  }

  @Test
  void valuesLoadAfterTheirFieldChanged() {
    Review review = load(Review.class, "weight", 2, "price", "2.5");

    assertThat(review.weight()).isEqualTo(2.0);
    assertThat(Mapper.of(Review.class).toEntity(review).get("price")).isEqualTo(250L);
    assertThatThrownBy(() -> load(Review.class, "weight", Long.MAX_VALUE))
        .isInstanceOf(FieldMismatchException.class);
  }

  @SuppressWarnings("NonApiType")
  static final class Ordered {
    @Id long id = 1;
    Set<Integer> falling = new TreeSet<>(Comparator.reverseOrder());
    SortedMap<String, Long> caseless = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    LinkedHashMap<Integer, String> steps = new LinkedHashMap<>();
  }

  @SuppressWarnings("NonApiType")
  record Buried(@Id long id, List<LinkedHashMap<String, String>> maps) {}

  @Test
  void collectionsKeepTheirOrder() {
    Ordered given = new Ordered();
    given.falling.addAll(List.of(1, 3));
    given.caseless.put("a", 1L);
    List.of(3, 10, 2).forEach(step -> given.steps.put(step, ""));

    Ordered loaded = again(Ordered.class, given);
    loaded.falling.add(2);

    assertThat(loaded.falling).containsExactly(3, 2, 1);
    assertThat(loaded.caseless.get("A")).isOne();
    assertThat(loaded.steps.keySet()).containsExactly(3, 10, 2);
    assertThatThrownBy(() -> Mapper.of(Buried.class)).hasMessageContaining("order would be lost");
  }

  record Settings(
      @Id CompositeName id, Locale locale, Currency currency, Map<String, Object> free) {}

  @Test
  void localesCurrenciesAndFreeMapsComeBack() {
    CompositeName name = CompositeName.of("acme", YearMonth.of(2027, 1));
    Map<String, Object> free = Map.of("n", 1L, "list", List.of("a", Map.of("deep", true)));
    for (Locale locale : List.of(Locale.CANADA_FRENCH, Locale.ROOT)) {
      Settings settings = new Settings(name, locale, Currency.getInstance("EUR"), free);
      assertThat(again(Settings.class, settings)).isEqualTo(settings);
    }
    assertThatThrownBy(
            () -> again(Settings.class, new Settings(name, null, null, Map.of("p", Priority.LOW))))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("Settings.free");
  }

  record Node(@Id long id, List<Node> children) {}

  @Test
  void sharedChildrenThatWouldFillTheHeapAreRefused() {
    Node node = new Node(1, List.of());
    for (int level = 0; level < 9; level++) {
      node = new Node(1, Collections.nCopies(10, node));
    }
    Node root = node;

    assertThatThrownBy(() -> Mapper.of(Node.class).toEntity(root))
        .isInstanceOf(LimitExceededException.class);
  }
}
