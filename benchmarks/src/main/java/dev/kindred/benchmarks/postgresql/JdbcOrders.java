package dev.kindred.benchmarks.postgresql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Orders in a typed table, by hand, in as few round trips as plain JDBC allows. */
record JdbcOrders(DataSource pool) implements Orders {
  private static final String SELECT =
      "SELECT id, customer, placed, total, note FROM orders WHERE ";
  private static final String INSERT = "INSERT INTO orders VALUES (?, ?, ?, ?, ?, 0)";

  @Override
  public Order get(long id) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return select(connection, "id = ?", id).get(0);
    }
  }

  @Override
  public void put(Order order) throws SQLException {
    String upsert =
        INSERT
            + " ON CONFLICT (id) DO UPDATE SET customer = excluded.customer, placed = excluded.placed,"
            + " total = excluded.total, note = excluded.note, version = orders.version + 1";
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(upsert)) {
      bind(statement, order);
      statement.executeUpdate();
    }
  }

  @Override
  public List<Order> page(String customer) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return select(connection, "customer = ? ORDER BY placed DESC LIMIT " + Order.PAGE, customer);
    }
  }

  @Override
  public void raise(List<Long> ids) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement update =
            connection.prepareStatement(
                "UPDATE orders SET total = ?, version = version + 1 WHERE id = ?")) {
      connection.setAutoCommit(false);
      long[] array = ids.stream().mapToLong(id -> id).toArray();
      for (Order order : select(connection, "id = ANY (?) ORDER BY id FOR UPDATE", array)) {
        update.setLong(1, order.total() + 1);
        update.setLong(2, order.id());
        update.addBatch();
      }
      update.executeBatch();
      connection.commit();
    }
  }

  @Override
  public void load(List<Order> orders) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(INSERT)) {
      connection.setAutoCommit(false);
      for (Order order : orders) {
        bind(statement, order);
        statement.addBatch();
      }
      statement.executeBatch();
      connection.commit();
    }
  }

  private static void bind(PreparedStatement statement, Order order) throws SQLException {
    statement.setLong(1, order.id());
    statement.setString(2, order.customer());
    statement.setLong(3, order.placed());
    statement.setLong(4, order.total());
    statement.setString(5, order.note());
  }

  private static List<Order> select(Connection connection, String condition, Object argument)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(SELECT + condition)) {
      statement.setObject(1, argument);
      List<Order> orders = new ArrayList<>();
      for (ResultSet row = statement.executeQuery(); row.next(); ) {
        orders.add(
            new Order(
                row.getLong(1),
                row.getString(2),
                row.getLong(3),
                row.getLong(4),
                row.getString(5)));
      }
      return orders;
    }
  }
}
