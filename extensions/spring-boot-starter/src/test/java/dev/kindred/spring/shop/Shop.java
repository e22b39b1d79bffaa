package dev.kindred.spring.shop;

import dev.kindred.Cursor;
import dev.kindred.IgnoreCase;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Parent;
import dev.kindred.Query;
import dev.kindred.Revision;
import dev.kindred.Store;
import dev.kindred.StoredAs;
import dev.kindred.spring.KindredRepository;
import dev.kindred.spring.SortableBy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.data.annotation.CreatedBy;
import org.springframework.data.annotation.CreatedDate;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.LastModifiedDate;
import org.springframework.data.annotation.Transient;
import org.springframework.data.annotation.Version;
import org.springframework.data.domain.AuditorAware;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;
import org.springframework.data.repository.CrudRepository;

/** The application that most tests run. */
@SpringBootApplication
public class Shop {
  public enum Status {
    OPEN,
    PAID
  }

  public record Address(String city) {}

  public record Order(
      @Id Long id,
      Status status,
      long total,
      @StoredAs("by") @IgnoreCase String customer,
      List<String> tags,
      Address address,
      boolean rush) {
    public static Order of(long id, Status status, long total) {
      return new Order(
          id, status, total, "Ann", List.of("t" + id % 2), new Address("Oslo"), id % 3 == 0);
    }
  }

  public record Total(long total) {}

  public interface Priced {
    long getTotal();
  }

  public interface Reports {
    long findByRushAndTags(boolean rush, String tag);
  }

  public static class ReportsImpl implements Reports {
    private final Store store;

    public ReportsImpl(Store store) {
      this.store = store;
    }

    @Override
    public long findByRushAndTags(boolean rush, String tag) {
      return store.count(Query.of("Order"));
    }
  }

  @SortableBy("total")
  public interface Orders extends KindredRepository<Order, Long>, Reports {
    List<Order> findByStatusOrderByTotalDesc(Status status);

    List<Order> findByStatusAndTotalBetween(Status status, long from, long to);

    List<Order> findByCustomerIgnoreCase(String customer);

    List<Order> findByCustomerStartingWith(String prefix);

    List<Order> findByTagsContaining(String tag);

    List<Order> findByRushTrue();

    List<Order> findByCustomerIsNull();

    List<Order> findByIdGreaterThan(long id, Limit limit);

    Stream<Order> streamByAddressCity(String city);

    Optional<Order> findByTotal(long total);

    Order findFirstByOrderByTotalDesc();

    @SortableBy("total")
    Slice<Order> findByStatus(Status status, Pageable pageable);

    Window<Order> findFirst2ByStatusOrderByTotalDesc(Status status, ScrollPosition position);

    @SortableBy("total")
    Page<Order> readByStatus(Status status, Sort sort, Limit limit, Cursor cursor);

    <P> List<P> getByStatus(Status status, Class<P> projection);

    int countByStatus(Status status);

    boolean existsByTotal(long total);

    long deleteByStatus(Status status);

    List<Order> removeByTotal(long total);
  }

  public record Line(
      @Parent Key order, @dev.kindred.Id Long id, int position, @Revision String revision) {}

  public interface Lines extends KindredRepository<Line, Key> {
    List<Line> findByOrderOrderByPosition(Key order);
  }

  public record Note(
      @Id Long id,
      String text,
      @Version Long version,
      @CreatedDate Instant created,
      @LastModifiedDate Instant modified,
      @CreatedBy String author) {
    public Note withText(String other) {
      return new Note(id, other, version, created, modified, author);
    }
  }

  public interface Notes extends CrudRepository<Note, Long> {}

  public static class Account {
    @Id public String name;
    public long balance;
    public String email;
    @Version public int version;
    @Transient public String scratch;

    public Account() {}

    public Account(String name, long balance) {
      this.name = name;
      this.balance = balance;
    }
  }

  public interface Accounts extends KindredRepository<Account, String> {}

  @Bean
  Index uniqueEmails() {
    return Index.on(Account.class).equalTo("email").unique();
  }

  @Bean
  AuditorAware<String> auditor() {
    return () -> Optional.of("ann");
  }
}
