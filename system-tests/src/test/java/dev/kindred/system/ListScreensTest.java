package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class ListScreensTest {
  record Ticket(@Id Long id, State state) {}

  enum State {
    OPEN,
    HELD,
    DONE
  }

  @Test
  void fourFiltersAndThreeSortsTakeFifteenIndexes() {
    Index screen =
        Index.on("T")
            .equalTo("project", "a", "b", "c", "d")
            .desc("x")
            .asc("y")
            .asc("z")
            .typed("x", ValueType.DOUBLE);
    assertThat(screen.anyCombination("project").indexes())
        .hasSize(15)
        .contains(
            Index.on("T").equalTo("project").asc("y").reversible(),
            Index.on("T")
                .equalTo("project", "b")
                .desc("x")
                .typed("x", ValueType.DOUBLE)
                .reversible());
    assertThatThrownBy(() -> screen.anyCombination("typo"))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> Index.on("T").equalTo("a").anyCombination())
        .hasMessageContaining("at least one sort");
  }

  @Test
  void aJobOverAUnionOfValuesTouchesOnlyItsResults() {
    try (Store store =
        Store.open("mem:", Schema.of(Index.on(Ticket.class).equalTo(Ticket::state).reversible()))) {
      Repository<Ticket> tickets = store.repository(Ticket.class);
      tickets.putAll(
          List.of(
              new Ticket(1L, State.OPEN),
              new Ticket(2L, State.HELD),
              new Ticket(3L, State.DONE),
              new Ticket(4L, null)));
      Jobs.on(store).run(Job.delete("none", tickets.query().unionOver(Ticket::state, List.of())));
      assertThat(tickets.count(tickets.query())).isEqualTo(4);
      Jobs.on(store)
          .run(
              Job.delete(
                  "some",
                  tickets
                      .query()
                      .unionOver(Ticket::state, EnumSet.of(State.HELD, State.DONE))
                      .reversed()));
      assertThat(tickets.list(tickets.query())).extracting(Ticket::id).containsExactly(1L, 4L);
    }
  }

  @Test
  void plansAreLoggedWithoutValues() {
    Logger logger = Logger.getLogger("dev.kindred.query");
    List<String> lines = new CopyOnWriteArrayList<>();
    logger.setFilter(record -> !lines.add(record.getLevel() + " " + record.getMessage()));
    logger.setLevel(Level.FINE);
    try (Store store = Store.open("mem:", Schema.of(Index.on("Logged").equalTo("email")))) {
      store.list(
          Query.of("Logged")
              .ancestor(Key.of("Team", "private"))
              .unionOver("email", List.of("private 1", "private 2")));
    } finally {
      logger.setLevel(null);
      logger.setFilter(null);
    }
    assertThat(lines)
        .filteredOn(line -> line.contains("Logged"))
        .singleElement()
        .asString()
        .startsWith("FINE")
        .contains("equalTo(\"email\")")
        .doesNotContain("private");
  }
}
