package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a patch costs, and where it is left to the Store. The conformance suite has its meaning. */
class PatchTest extends ProxiedTable {
  private final Entity stored =
      entity("Strong", 1).toBuilder()
          .set("views", 1)
          .setUnindexed("note", "a")
          .set("_odd #name", 1)
          .build();
  private final Patch patch = Patch.of(stored.key());

  @BeforeEach
  void store() {
    store.put(stored);
  }

  private void assertOneRequest(Patch change) {
    Entity expected = change.applyTo(store.get(stored.key()).orElseThrow()).orElseThrow();
    assertCost(store -> assertThat(store.patch(change)).isTrue(), 0, 1, "UpdateItem");
    assertThat(store.get(stored.key())).contains(expected);
  }

  @Test
  void settingAddingAndRemovingUnderConditionsIsOneRequest() {
    assertOneRequest(patch.set("owner", "~ann").add("views", 2).add("new", -1));
    assertOneRequest(patch.setUnindexed("body", "b").remove("_odd #name").onlyIf("status", "open"));
    assertOneRequest(patch.set("note", 1.5).remove("body").onlyIf("missing", null));
    assertCost(
        store -> assertThat(store.patch(patch.set("a", 1).onlyIf("views", 1))).isFalse(),
        0,
        1,
        "UpdateItem");
    assertCost(
        store -> assertThat(store.patch(Patch.of(Key.of("Strong", 2)).set("a", 1))).isFalse(),
        0,
        1,
        "UpdateItem");
    assertThat(store.list(open("Strong"))).hasSize(1);
  }

  @Test
  void aPatchMovesAnEntityToAnotherValueOfAnEventualIndexInOneRequest() {
    store.putAll(entities("Eventual", 3));
    store.put(with(entity("Eventual", 4), "status", "paid"));
    for (long id : List.of(3L, 1L)) {
      Patch pay = Patch.of(Key.of("Eventual", id)).set("status", "paid").onlyIf("status", "open");
      assertCost(store -> assertThat(store.patch(pay)).isTrue(), 0, 3, "UpdateItem");
      assertCost(store -> assertThat(store.patch(pay)).isFalse(), 0, 1, "UpdateItem");
    }
    assertThat(ranks("paid")).containsExactly(1L, 3L, 4L);
    assertThat(ranks("open")).containsExactly(2L);
  }

  @Test
  void aMoveThatDependsOnTheRestOfTheEntityReadsIt() {
    store.putAll(entities("Eventual", 4));
    store.put(Entity.builder(Key.of("Eventual", 5)).set("rank", 5).build());
    LongFunction<Patch> on = id -> Patch.of(Key.of("Eventual", id));
    assertThat(
            List.of(
                on.apply(1).set("status", "paid").set("rank", 9),
                on.apply(2).remove("status"),
                on.apply(3).setUnindexed("status", "paid"),
                on.apply(4).add("rank", 1),
                on.apply(5).set("status", "paid")))
        .allMatch(store::patch);
    assertThatThrownBy(() -> store.patch(on.apply(4).set("status", List.of("a", "b"))))
        .isInstanceOf(InvalidInputException.class);
    assertThat(ranks("paid")).containsExactly(3L, 5L, 9L);
    assertThat(ranks("open")).containsExactly(5L);
  }

  @Test
  void aConditionTellsTheOtherValueOfAnIndexOfTwo() {
    Schema schema = Schema.of(Index.on("Task").equalTo("project", "status").eventual());
    try (TableStorage own = new TableStorage(DYNALITE);
        FaultProxy wire = FaultProxy.http(DYNALITE.endpoint());
        Store tasks =
            Store.open("dynamodb://" + own.table() + "?endpoint=" + wire.hostAndPort(), schema)) {
      tasks.applySchema();
      Patch task = Patch.of(tasks.put(with(entity("Task", 1), "project", "p")));
      Query inProject = Query.of("Task").eq("project", "p");
      wire.clearLog();
      assertThat(tasks.patch(task.set("status", "done").onlyIf("project", "p"))).isTrue();
      assertThat(wire.count("UpdateItem")).isOne();
      assertThat(tasks.count(inProject.eq("status", "done"))).isOne();
      assertThat(tasks.patch(task.set("status", "gone"))).isTrue();
      assertThat(wire.count("UpdateItem")).isOne();
      assertThat(tasks.count(inProject.eq("status", "gone"))).isOne();
    }
  }

  private List<Long> ranks(String status) {
    return store.list(Query.of("Eventual").eq("status", status).orderBy("rank")).stream()
        .map(each -> each.getLong("rank"))
        .toList();
  }

  @Test
  void whatDynamoDbWouldGetWrongIsReadFirst() {
    store.put(with(with(stored, "views", 0.5), "most", Long.MAX_VALUE));
    assertThat(store.patch(patch.add("views", 1))).isTrue();
    assertThat(store.patch(patch.set("note", "b").setUnindexed("body", "c"))).isTrue();
    assertThatThrownBy(() -> store.patch(patch.add("most", 1)))
        .isInstanceOf(InvalidInputException.class);
    Entity patched = store.get(stored.key()).orElseThrow();
    assertThat(patched.get("views")).isEqualTo(1.5);
    assertThat(patched.isUnindexed("note")).isFalse();
    assertThat(patched.getLong("most")).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void patchesCannotTakeAnEntityPastALimit() {
    store.put(with(stored, "many", Collections.nCopies(8_900, true)));
    List<Boolean> more = Collections.nCopies(800, true);
    assertThatThrownBy(
            () -> IntStream.range(0, 12).forEach(n -> store.patch(patch.set("more" + n, more))))
        .isInstanceOf(LimitExceededException.class);
    store.put(store.get(stored.key()).orElseThrow());
  }

  @Test
  void aPatchWhoseReplyIsLostOrThatIsDeliveredTwiceCountsOnceAmongOthers() {
    try (Store other = Store.open(storage.open(), SCHEMA)) {
      for (boolean twice : List.of(false, true)) {
        proxy
            .on("UpdateItem")
            .once(
                (request, server) -> {
                  server.send(request.body());
                  IntStream.range(0, 3).forEach(n -> other.patch(patch.add("views", 10)));
                  return twice
                      ? server.send(request.body())
                      : request.error("InternalServerError", "Oops");
                });
        assertThat(store.patch(patch.add("views", 1))).isTrue();
      }
    }
    assertThat(store.get(stored.key()).orElseThrow().getLong("views")).isEqualTo(63);
    proxy.on("UpdateItem").once(Fault.dropRequest());
    assertThatThrownBy(() -> store.patch(patch.add("views", 1)))
        .isInstanceOf(CommitUnknownException.class);
  }
}
