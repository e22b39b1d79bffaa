package dev.kindred.languages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.Repository;
import dev.kindred.Revision;
import dev.kindred.Schema;
import dev.kindred.Store;
import java.util.List;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Data;
import lombok.NonNull;
import lombok.Singular;
import lombok.Value;
import lombok.With;
import org.junit.jupiter.api.Test;

/** Compiled without {@code -parameters}, as most projects are. */
class LombokTest {
  @Value
  @With
  @Builder
  static class Ticket {
    @Id Long id;
    @NonNull String title;
    String owner;
    boolean isUrgent;
    int xCoordinate;
    @Builder.Default String queue = "inbox";
    @Singular List<String> tags;
    @Revision String revision;
  }

  @Test
  void aValueIsSavedQueriedByItsGettersAndUpdated() {
    Schema schema =
        Schema.of(Index.on(Ticket.class).equalTo(Ticket::isUrgent).asc(Ticket::getXCoordinate));
    try (Store store = Store.open("mem:", schema)) {
      Repository<Ticket> tickets = store.repository(Ticket.class);
      Ticket given = Ticket.builder().title("t").owner("ann").isUrgent(true).tag("a").build();

      Ticket saved = tickets.save(tickets.save(given).withXCoordinate(4));

      assertThat(saved.withId(null).withRevision(null)).isEqualTo(given.withXCoordinate(4));
      assertThat(
              tickets.list(
                  tickets.query().eq(Ticket::isUrgent, true).gt(Ticket::getXCoordinate, 3)))
          .containsExactly(saved);
    }
  }

  @Test
  void anAbsentPropertyGetsTheBuildersDefault() {
    Entity old = Entity.builder(Key.of("Ticket", 1)).set("title", "t").build();

    assertThat(Mapper.of(Ticket.class).fromEntity(old).withRevision(null))
        .isEqualTo(Ticket.builder().id(1L).title("t").build());
  }

  @Value
  static class Versioned {
    @Id String name;
    long format = 1;
    int size;
  }

  @Value
  static class Ambiguous {
    String format = "first";
    @Id String name;
  }

  @Data
  static class Required {
    @Id private final String name;
    private String note;
    private final long size;
  }

  @Data
  @AllArgsConstructor
  static class Everything {
    @Id private long id;
    private String first;
    private transient String cached;
    private String last;
  }

  @Test
  void eachOfLomboksConstructorsIsBound() {
    Required required = new Required("r", 2);
    required.setNote("later");

    assertComesBack(Required.class, required);
    assertComesBack(Everything.class, new Everything(1, "Ann", null, "Lee"));
    assertComesBack(Versioned.class, new Versioned("v", 3));
  }

  @Test
  void aParameterThatCouldBeEitherOfTwoFieldsIsRefused() {
    assertThatThrownBy(() -> Mapper.of(Ambiguous.class)).hasMessageContaining("-parameters");
  }

  static final class Swapped {
    @Id final long id;
    final String first;
    final String last;

    Swapped(long id, String last, String first) {
      this.id = id;
      this.first = first;
      this.last = last;
    }
  }

  @Test
  void aHandWrittenConstructorInAnotherOrderIsCaught() {
    assertThatThrownBy(() -> assertComesBack(Swapped.class, new Swapped(1, "Lee", "Ann")))
        .hasMessageContaining("order of the fields");
  }

  private static <T> void assertComesBack(Class<T> type, T object) {
    Mapper<T> mapper = Mapper.of(type).strict();
    assertThat(mapper.fromEntity(mapper.toEntity(object))).isEqualTo(object);
  }
}
