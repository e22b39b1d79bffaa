package dev.kindred.spring.shop;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static dev.kindred.spring.shop.Shop.Status.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Cursor;
import dev.kindred.DuplicateValueException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Store;
import dev.kindred.spring.BadArgumentException;
import dev.kindred.spring.shop.Shop.Account;
import dev.kindred.spring.shop.Shop.Accounts;
import dev.kindred.spring.shop.Shop.Line;
import dev.kindred.spring.shop.Shop.Lines;
import dev.kindred.spring.shop.Shop.Note;
import dev.kindred.spring.shop.Shop.Notes;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import dev.kindred.spring.shop.Shop.Priced;
import dev.kindred.spring.shop.Shop.Total;
import dev.kindred.spring.test.KindredTest;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.TypeMismatchDataAccessException;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;
import org.springframework.data.support.WindowIterator;
import org.springframework.data.util.Streamable;
import org.springframework.test.context.TestPropertySource;

/**
 * Each test starts from the same five orders, which also shows that the slice empties the store.
 */
@KindredTest
@TestPropertySource(properties = "kindred.url=nowhere:")
class RepositoriesTest {
  @Autowired Orders orders;
  @Autowired Lines lines;
  @Autowired Notes notes;
  @Autowired Accounts accounts;
  @Autowired Store store;

  @BeforeEach
  void fill() {
    assertThat(orders.count()).isZero();
    orders.saveAll(
        LongStream.rangeClosed(1, 5)
            .mapToObj(id -> Order.of(id, id == 5 ? PAID : OPEN, id * 10))
            .toList());
  }

  private static List<Long> ids(Iterable<Order> found) {
    return Streamable.of(found).map(Order::id).toList();
  }

  @Test
  void createsReadsAndDeletes() {
    Order fresh = new Order(null, OPEN, 1, null, List.of(), null, false);
    Order saved = orders.save(fresh);
    assertThat(orders.findById(saved.id())).contains(saved);
    assertThat(orders.findByCustomerIsNull()).containsExactly(saved);
    assertThat(orders.saveAll(List.of(fresh, fresh)))
        .allMatch(each -> orders.existsById(each.id()));
    assertThat(ids(orders.findAllById(List.of(2L, 99L, 1L)))).containsExactly(2L, 1L);
    orders.delete(saved);
    orders.deleteById(1L);
    orders.deleteAllById(List.of(2L, 3L));
    assertThat(orders.findAll()).hasSize(4);
    orders.deleteAll();
    assertThat(orders.count()).isZero();
  }

  @Test
  void derivesQueriesFromNames() {
    assertThat(ids(orders.findByStatusOrderByTotalDesc(OPEN))).containsExactly(4L, 3L, 2L, 1L);
    assertThat(ids(orders.findByStatusAndTotalBetween(OPEN, 20, 30)))
        .containsExactlyInAnyOrder(2L, 3L);
    assertThat(orders.findByCustomerIgnoreCase("ANN")).hasSize(5);
    assertThat(orders.findByCustomerStartingWith("an")).hasSize(5);
    assertThat(ids(orders.findByTagsContaining("t0"))).containsExactly(2L, 4L);
    assertThat(ids(orders.findByRushTrue())).containsExactly(3L);
    assertThat(ids(orders.findByIdGreaterThan(2, Limit.of(2)))).containsExactly(3L, 4L);
    assertThat(orders.streamByAddressCity("Oslo")).hasSize(5);
    assertThat(orders.findFirstByOrderByTotalDesc().id()).isEqualTo(5);
    assertThat(orders.countByStatus(OPEN)).isEqualTo(4);
    assertThat(orders.existsByTotal(10)).isTrue();
    assertThat(orders.existsByTotal(11)).isFalse();
    assertThat(orders.getByStatus(PAID, Total.class)).containsExactly(new Total(50));
    assertThat(orders.getByStatus(PAID, Priced.class).get(0).getTotal()).isEqualTo(50);
    assertThat(ids(orders.removeByTotal(50))).containsExactly(5L);
    assertThat(orders.deleteByStatus(OPEN)).isEqualTo(4);
    assertThat(orders.count()).isZero();
  }

  @Test
  void aMethodForOneResultRefusesSeveral() {
    assertThat(orders.findByTotal(10)).isPresent();
    assertThat(orders.findByTotal(11)).isEmpty();
    orders.save(Order.of(6, OPEN, 10));
    assertThatThrownBy(() -> orders.findByTotal(10))
        .isInstanceOf(IncorrectResultSizeDataAccessException.class);
  }

  @Test
  void aFragmentRunsItsOwnCodeAndGetsNoIndex() {
    assertThat(orders.findByRushAndTags(true, "none")).isEqualTo(5);
    assertThat(store.schema().indexes())
        .noneMatch(index -> index.equalities().equals(List.of("rush", "tags")));
  }

  @Test
  void slicesAndCountsPagesInEitherDirection() {
    Slice<Order> first =
        orders.findByStatus(OPEN, PageRequest.of(0, 3, Sort.by("total").descending()));
    assertThat(ids(first)).containsExactly(4L, 3L, 2L);
    Slice<Order> last = orders.findByStatus(OPEN, first.nextPageable());
    assertThat(ids(last)).containsExactly(1L);
    assertThat(last.hasNext()).isFalse();
    var counted = orders.findAll(PageRequest.of(1, 2, Sort.by("total")));
    assertThat(ids(counted)).containsExactly(3L, 4L);
    assertThat(counted.getTotalElements()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rush", "nothing", "address", "tags.x"})
  void blamesTheCallerForASortThatNoIndexServes(String property) {
    assertThatThrownBy(() -> orders.findAll(Sort.by(property).descending()))
        .isInstanceOf(BadArgumentException.class);
  }

  @Test
  void scrollsByCursorAndByOffset() {
    for (ScrollPosition start : List.of(ScrollPosition.keyset(), ScrollPosition.offset())) {
      assertThat(
              WindowIterator.of(
                      position -> orders.findFirst2ByStatusOrderByTotalDesc(OPEN, position))
                  .startingAt(start))
          .toIterable()
          .extracting(Order::id)
          .containsExactly(4L, 3L, 2L, 1L);
    }
    Window<Order> first = orders.findFirst2ByStatusOrderByTotalDesc(OPEN, ScrollPosition.keyset());
    orders.save(Order.of(9, OPEN, 90));
    Window<Order> second = orders.findFirst2ByStatusOrderByTotalDesc(OPEN, first.positionAt(1));
    assertThat(ids(second)).containsExactly(2L, 1L);
    assertThat(second.hasPosition(0)).isFalse();
    assertThat(orders.findFirst2ByStatusOrderByTotalDesc(OPEN, second.positionAt(1))).isEmpty();
    assertThatThrownBy(() -> orders.findFirst2ByStatusOrderByTotalDesc(PAID, first.positionAt(1)))
        .isInstanceOf(BadArgumentException.class);
  }

  @Test
  void pagesBothWaysWithKindredsCursors() {
    Function<Cursor, Page<Order>> read =
        cursor -> orders.readByStatus(OPEN, Sort.by("total"), Limit.of(3), cursor);
    Page<Order> second = read.apply(read.apply(null).next().orElseThrow());
    assertThat(ids(second.items())).containsExactly(4L);
    assertThat(ids(read.apply(second.previous().orElseThrow()).items()))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void findsChildrenByTheirParent() {
    Key order = orders.key(1L);
    Line line = lines.save(new Line(order, null, 2, null));
    Line earlier = lines.save(new Line(order, null, 1, null));
    lines.save(new Line(order.child("Line", line.id()), null, 0, null));
    assertThat(lines.findByOrderOrderByPosition(order)).containsExactly(earlier, line);
    assertThat(lines.findById(order.child("Line", line.id()))).contains(line);
    assertThatThrownBy(() -> lines.findById(order)).isInstanceOf(BadArgumentException.class);
    lines.save(line);
    assertThatThrownBy(() -> lines.delete(line))
        .isInstanceOf(OptimisticLockingFailureException.class);
  }

  @Test
  void versionsAndAuditsARecord() {
    Note first = notes.save(new Note(null, "a", null, null, null, null));
    assertThat(first.version()).isZero();
    assertThat(first.author()).isEqualTo("ann");
    Note second = notes.save(first.withText("b"));
    assertThat(second.version()).isEqualTo(1);
    assertThat(second.created()).isNotNull().isEqualTo(first.created());
    assertThat(second.modified()).isAfter(first.modified());
    assertThatThrownBy(() -> notes.save(first.withText("c")))
        .isInstanceOf(OptimisticLockingFailureException.class);
    assertThatThrownBy(() -> notes.delete(first))
        .isInstanceOf(OptimisticLockingFailureException.class);
    assertThat(notes.findById(first.id())).contains(second);
    notes.delete(second);
    assertThatThrownBy(() -> notes.save(second))
        .isInstanceOf(OptimisticLockingFailureException.class);
  }

  @Test
  void aPatchMakesAMutableObjectStaleAndItStaysSo() {
    Account account = accounts.save(new Account("a", 1));
    assertThat(store.get(accounts.key("a")).orElseThrow().has("scratch")).isFalse();
    accounts.patch(Patch.of(accounts.key("a")).add("balance", 1));
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> accounts.save(account))
          .isInstanceOf(OptimisticLockingFailureException.class);
    }
    assertThatThrownBy(() -> accounts.save(new Account("a", 0)))
        .isInstanceOf(DuplicateKeyException.class);
    assertThat(accounts.findById("a").orElseThrow().balance).isEqualTo(2);
  }

  @Test
  void translatesErrorsAlsoWhileAStreamIsRead() {
    Account one = new Account("a", 1);
    Account other = new Account("b", 1);
    one.email = other.email = "same";
    assertThatThrownBy(() -> accounts.saveAll(List.of(one, other)))
        .isInstanceOf(DuplicateKeyException.class)
        .hasCauseInstanceOf(DuplicateValueException.class);
    store.patch(Patch.of(orders.key(1L)).set("total", "text"));
    Stream<Order> stream = orders.streamByAddressCity("Oslo");
    assertThatThrownBy(stream::toList).isInstanceOf(TypeMismatchDataAccessException.class);
  }
}
