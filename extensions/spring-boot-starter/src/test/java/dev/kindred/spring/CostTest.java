package dev.kindred.spring;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import dev.kindred.spring.shop.Shop;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.transaction.support.TransactionTemplate;

/** A repository of the starter against Kindred's own. */
class CostTest {
  private record Pair(String name, Runnable spring, Runnable own) {}

  private static List<Pair> pairs(ApplicationContext context) {
    Orders orders = context.getBean(Orders.class);
    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
    Store store = context.getBean(Store.class).inNamespace("acme");
    Repository<Order> own = store.repository(Order.class);
    List<Order> some = List.of(Order.of(1, OPEN, 1), Order.of(2, OPEN, 2), Order.of(3, OPEN, 3));
    Supplier<Query> open = () -> own.query().eq("status", OPEN);
    Supplier<Query> sorted = () -> open.get().orderByDesc("total");
    Patch patch = Patch.of(own.key(1L)).set("rush", true);
    return List.of(
        new Pair("saveAll", () -> orders.saveAll(some), () -> own.putAll(some)),
        new Pair("save", () -> orders.save(some.get(0)), () -> own.save(some.get(0))),
        new Pair("findById", () -> orders.findById(1L), () -> own.findById(1L)),
        new Pair(
            "findAllById",
            () -> orders.findAllById(List.of(1L, 2L)),
            () -> own.getAll(List.of(own.key(1L), own.key(2L)))),
        new Pair(
            "list", () -> orders.findByStatusOrderByTotalDesc(OPEN), () -> own.list(sorted.get())),
        new Pair(
            "window",
            () -> orders.findFirst2ByStatusOrderByTotalDesc(OPEN, ScrollPosition.keyset()),
            () -> own.page(sorted.get(), 2)),
        new Pair("count", () -> orders.countByStatus(OPEN), () -> own.count(open.get())),
        new Pair("patch", () -> orders.patch(patch), () -> own.patch(patch)),
        new Pair("deleteById", () -> orders.deleteById(9L), () -> own.delete(own.key(9L))),
        new Pair(
            "transaction",
            () ->
                transaction.executeWithoutResult(
                    status -> orders.save(orders.findById(2L).orElseThrow())),
            () -> store.transact(tx -> own.in(tx).save(own.in(tx).findById(2L).orElseThrow()))));
  }

  private static ApplicationContextRunner shop() {
    return Contexts.shop().withBean(TenantResolver.class, () -> () -> "acme");
  }

  @Test
  void aCallAddsNoRequest() {
    List<String> requests = new CopyOnWriteArrayList<>();
    Backend memory = Backend.open("mem:");
    InvocationHandler recording =
        (proxy, method, arguments) -> {
          if (method.getName().equals("traits")) {
            return memory.traits().roundTrips(true);
          }
          requests.add(method.getName());
          return method.invoke(memory, arguments);
        };
    shop()
        .withPropertyValues("kindred.catalog-lease=1h")
        .withBean(
            Backend.class,
            () ->
                (Backend)
                    Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Backend.class}, recording))
        .run(
            context -> {
              for (Pair pair : pairs(context)) {
                pair.own.run();
                requests.clear();
                pair.own.run();
                List<String> expected = List.copyOf(requests);
                requests.clear();
                pair.spring.run();
                assertThat(requests)
                    .as(pair.name)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(expected);
              }
            });
  }

  @Test
  @EnabledIfSystemProperty(
      named = "kindred.measure",
      matches = "true",
      disabledReason = "It depends on the machine")
  void aCallAddsUnderTenMicroseconds() {
    shop()
        .run(
            context -> {
              for (Pair pair : pairs(context)) {
                long own = nanos(pair.own);
                long added = nanos(pair.spring) - own;
                System.out.printf("%-12s %6d ns, and %5d more%n", pair.name, own, added);
                assertThat(added).as(pair.name).isLessThan(10_000);
              }
            });
  }

  /** The time of one call, in the best of many rounds. */
  private static long nanos(Runnable call) {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 200; round++) {
      long start = System.nanoTime();
      for (int i = 0; i < 300; i++) {
        call.run();
      }
      best = Math.min(best, (System.nanoTime() - start) / 300);
    }
    return best;
  }

  /** A remote store that shows each request for notes to a listener. */
  private static ApplicationContextRunner notes(Consumer<String> requests) {
    Backend remote =
        new ForwardingBackend(Backend.open("mem:")) {
          @Override
          public Traits traits() {
            return super.traits().roundTrips(true).parallelism(4);
          }

          @Override
          public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
            note("lookup", keys.stream());
            return super.lookup(keys, consistency, call);
          }

          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            note("commit", mutations.stream().map(Mutation::key));
            return super.commit(mutations, catalog, call);
          }

          private void note(String request, Stream<Key> keys) {
            if (keys.anyMatch(key -> key.kind().equals("Note"))) {
              requests.accept(request);
            }
          }
        };
    return shop().withBean(Backend.class, () -> remote);
  }

  private static List<Shop.Note> versioned(long... ids) {
    return LongStream.of(ids)
        .mapToObj(id -> new Shop.Note(id, "a", null, null, null, null))
        .toList();
  }

  @Test
  void aTransactionReadsTheVersionsOfSeveralObjectsInOneRequest() {
    List<String> requests = new CopyOnWriteArrayList<>();
    notes(requests::add)
        .run(
            context -> {
              Shop.Notes notes = context.getBean(Shop.Notes.class);
              TransactionTemplate transaction = context.getBean(TransactionTemplate.class);

              Iterable<Shop.Note> saved =
                  transaction.execute(status -> notes.saveAll(versioned(1, 2, 3)));
              transaction.executeWithoutResult(status -> notes.deleteAll(saved));

              assertThat(requests).containsExactly("lookup", "commit", "lookup", "commit");
              assertThat(notes.count()).isZero();
            });
  }

  @Test
  void outsideATransactionVersionedObjectsAreWrittenSideBySide() {
    CyclicBarrier together = new CyclicBarrier(3);
    notes(
            request -> {
              if (request.equals("commit")) {
                assertThatNoException().isThrownBy(() -> together.await(20, TimeUnit.SECONDS));
              }
            })
        .run(
            context -> {
              Shop.Notes notes = context.getBean(Shop.Notes.class);

              Iterable<Shop.Note> saved = notes.saveAll(versioned(3, 1, 2));
              assertThat(saved).extracting(Shop.Note::id).containsExactly(3L, 1L, 2L);
              notes.deleteAll(saved);

              assertThat(notes.count()).isZero();
            });
  }

  @Test
  void ofTwoVersionedObjectsWithOneIdTheFirstIsSaved() {
    notes(request -> {})
        .run(
            context -> {
              Shop.Notes notes = context.getBean(Shop.Notes.class);
              Shop.Note first = versioned(1).get(0);

              assertThatThrownBy(() -> notes.saveAll(List.of(first, first.withText("b"))))
                  .isInstanceOf(DuplicateKeyException.class);

              assertThat(notes.findById(1L).orElseThrow().text()).isEqualTo("a");
            });
  }
}
