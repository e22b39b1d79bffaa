package dev.kindred.benchmarks.postgresql;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.List;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.cfg.JdbcSettings;

/**
 * Orders in the table of {@link JdbcOrders}, with optimistic locking and batches of 50, the most
 * that Hibernate's guide suggests. Reads run outside a transaction, which saves its commit.
 */
record HibernateOrders(SessionFactory sessions) implements Orders {
  private static final int BATCH = 50;

  @Entity(name = "Purchase")
  @Table(name = "orders")
  static class Purchase {
    @Id long id;
    String customer = "";
    long placed;
    long total;
    String note = "";
    @Version long version;

    Purchase set(Order order) {
      id = order.id();
      customer = order.customer();
      placed = order.placed();
      total = order.total();
      note = order.note();
      return this;
    }

    Order order() {
      return new Order(id, customer, placed, total, note);
    }
  }

  static HibernateOrders open(DataSource pool) {
    Configuration settings =
        new Configuration()
            .addAnnotatedClass(Purchase.class)
            .setProperty("hibernate.jdbc.batch_size", BATCH)
            .setProperty("hibernate.order_updates", true);
    settings.getProperties().put(JdbcSettings.JAKARTA_NON_JTA_DATASOURCE, pool);
    return new HibernateOrders(settings.buildSessionFactory());
  }

  @Override
  public Order get(long id) {
    return sessions.fromStatelessSession(session -> session.get(Purchase.class, id).order());
  }

  /** A versioned entity must be read before it is replaced. */
  @Override
  public void put(Order order) {
    sessions.inTransaction(session -> session.find(Purchase.class, order.id()).set(order));
  }

  @Override
  public List<Order> page(String customer) {
    return sessions.fromStatelessSession(
        session ->
            session
                .createSelectionQuery(
                    "from Purchase where customer = ?1 order by placed desc", Purchase.class)
                .setParameter(1, customer)
                .setMaxResults(Order.PAGE)
                .getResultList()
                .stream()
                .map(Purchase::order)
                .toList());
  }

  @Override
  public void raise(List<Long> ids) {
    sessions.inTransaction(
        session ->
            (ids.size() == 1
                    ? List.of(session.find(Purchase.class, ids.get(0)))
                    : session.findMultiple(Purchase.class, ids))
                .forEach(purchase -> purchase.total++));
  }

  @Override
  public void load(List<Order> orders) {
    sessions.inTransaction(
        session -> {
          for (int i = 1; i <= orders.size(); i++) {
            session.persist(new Purchase().set(orders.get(i - 1)));
            if (i % BATCH == 0) {
              session.flush();
              session.clear();
            }
          }
        });
  }
}
