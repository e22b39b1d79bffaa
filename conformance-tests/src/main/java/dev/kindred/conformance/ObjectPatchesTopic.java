package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Decimal;
import dev.kindred.FormerNames;
import dev.kindred.Id;
import dev.kindred.IgnoreCase;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Patch;
import dev.kindred.Repository;
import dev.kindred.Revision;
import dev.kindred.Unindexed;
import dev.kindred.Updated;
import dev.kindred.conformance.ObjectsTopic.Patron;
import dev.kindred.conformance.ObjectsTopic.Status;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** Patches through a repository, which name fields and take the values that those hold. */
final class ObjectPatchesTopic extends Topic {
  record Stock(
      @Id long id,
      Status status,
      int sold,
      @FormerNames("left") long units,
      @IgnoreCase String label,
      @Unindexed String note,
      @Decimal(scale = 2) BigDecimal price,
      List<Status> history,
      @Updated Instant updated,
      @Revision String revision) {
    Stock {
      status = Objects.requireNonNullElse(status, Status.OPEN);
    }
  }

  @Rule
  void aPatchTakesFieldsAndTheirValues() {
    AtomicLong seconds = new AtomicLong();
    InstantSource ticking = () -> Instant.ofEpochSecond(seconds.incrementAndGet());
    Repository<Stock> stocks =
        withOptions(options -> options.clock(ticking.withZone(ZoneOffset.UTC)))
            .repository(Stock.class)
            .inNamespace(namespace());
    Key key = stocks.key(1);
    given(entity(key, "left", 5, "unknown", "kept"));

    // doc:start mapping-patch
    boolean done =
        stocks.patch(
            Patch.of(key)
                .set(Stock::status, Status.CLOSED)
                .add(Stock::sold, 1)
                .onlyIf(Stock::status, Status.OPEN));
    // doc:end
    stocks.patch(Patch.of(key).add("units", -1).add(Stock::price, new BigDecimal("0.25")));
    Stock before = stocks.get(key).orElseThrow();
    stocks.patch(
        Patch.of(key)
            .set("label", "Big")
            .set("note", "x".repeat(2_000))
            .set("history", List.of(Status.OPEN))
            .set("price", 3));

    assertThat(done).as("the default met the condition").isTrue();
    assertThat(before)
        .extracting("status", "sold", "units", "price")
        .containsExactly(Status.CLOSED, 1, 4L, new BigDecimal("0.25"));
    assertThat(stored(key))
        .extracting(
            now -> now.get("label_folded"),
            now -> now.get("history"),
            now -> now.get("price"),
            now -> now.get("unknown"))
        .containsExactly("big", List.of("OPEN"), 300L, "kept");
    assertThat(stocks.get(key).orElseThrow().updated()).isAfter(before.updated());
    assertThat(
            stocks.patch(
                Patch.of(key).remove(Stock::note).onlyIf(Stock::revision, before.revision())))
        .isFalse();
    assertThat(stocks.patch(Patch.of(key).remove(Stock::note).onlyIf(Stock::label, "BIG")))
        .isTrue();
    assertThat(stocks.patch(Patch.of(stocks.key(2)).add(Stock::sold, 1))).isFalse();
  }

  @Rule
  void aFieldThatAPatchGaveItsDefaultIsStillFoundByQueries() {
    Repository<Patron> patrons = repository(Patron.class);
    Key key = patrons.put(new Patron(1, "ann@example.com", BigDecimal.ONE));
    patrons.patch(Patch.of(key).remove(Patron::balance));
    assertThat(patrons.strict().list(patrons.query().orderByDesc(Patron::balance)))
        .extracting(Patron::balance)
        .containsOnlyNulls()
        .hasSize(1);
  }

  @Rule
  void aPatchThatWouldNotLoadIsRefused() {
    Repository<Stock> stocks = repository(Stock.class);
    Patch patch = Patch.of(stocks.key(1));
    given(entity(patch.key(), "sold", 1));

    for (Patch wrong :
        List.of(
            patch.set("slod", 1),
            patch.set("sold", "many"),
            patch.set("sold", 1L << 40),
            patch.set("sold", null),
            patch.set("status", "LOST"),
            patch.set("history", List.of(1)),
            patch.add("label", 1),
            patch.set("id", 2),
            patch.set(Stock::revision, "mine"))) {
      assertRefused("Stock", MappingException.class, () -> stocks.patch(wrong));
    }
    assertRefused(
            "Stock",
            InvalidInputException.class,
            () -> store().patch(patch.set("status", Status.OPEN)))
        .hasMessageContaining("repository");
  }

  static final class Shelf {
    @Id long id;
    long room = 10;
  }

  @Rule
  void anAdditionStartsFromTheFieldsDefault() {
    given(entity(key("Shelf", 1)));

    repository(Shelf.class).patch(Patch.of(key("Shelf", 1)).add("room", -1));

    assertThat(stored(key("Shelf", 1)).get("room")).isEqualTo(9L);
  }

  record Meter(@Id long id, int small, short tiny, long large) {}

  @Rule
  void anAdditionPastTheRangeOfItsFieldChangesNothing() {
    Repository<Meter> meters = repository(Meter.class);
    Meter full = new Meter(1, Integer.MAX_VALUE, Short.MIN_VALUE, 0);
    Patch patch = Patch.of(meters.put(full)).add(Meter::large, 1);

    for (Patch wrong :
        List.of(
            patch.add(Meter::small, 1),
            patch.add(Meter::tiny, -1),
            patch.set(Meter::small, 1).add(Meter::small, Integer.MAX_VALUE))) {
      assertRefused("Meter", MappingException.class, () -> meters.patch(wrong))
          .hasMessageContaining("range");
      assertRefused(
          "Meter",
          MappingException.class,
          () -> store().transact(tx -> meters.in(tx).patch(wrong)));
    }
    assertThat(meters.patch(patch.add(Meter::small, -1).add(Meter::tiny, 1))).isTrue();
    assertThat(meters.findById(1))
        .contains(new Meter(1, Integer.MAX_VALUE - 1, (short) (Short.MIN_VALUE + 1), 1));
  }
}
