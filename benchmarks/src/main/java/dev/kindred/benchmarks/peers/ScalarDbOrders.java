package dev.kindred.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import com.scalar.db.api.DistributedTransaction;
import com.scalar.db.api.DistributedTransactionManager;
import com.scalar.db.api.Get;
import com.scalar.db.api.Result;
import com.scalar.db.api.Scan;
import com.scalar.db.api.TableMetadata;
import com.scalar.db.api.Update;
import com.scalar.db.api.Upsert;
import com.scalar.db.exception.transaction.TransactionException;
import com.scalar.db.io.DataType;
import com.scalar.db.io.Key;
import java.util.List;

/** Orders in ScalarDB, partitioned by customer and clustered by id. */
public record ScalarDbOrders(DistributedTransactionManager manager) implements Orders {
  public static final String TABLE = "orders";
  public static final TableMetadata COLUMNS =
      TableMetadata.newBuilder()
          .addColumn("customer", DataType.TEXT)
          .addColumn("id", DataType.TEXT)
          .addColumn("status", DataType.TEXT)
          .addColumn("total", DataType.BIGINT)
          .addColumn("note", DataType.TEXT)
          .addPartitionKey("customer")
          .addClusteringKey("id")
          .build();

  @Override
  public Order get(Order key) throws TransactionException {
    return order(manager.get(lookup(key)).orElseThrow());
  }

  @Override
  public void put(Order order) throws TransactionException {
    manager.upsert(
        Upsert.newBuilder()
            .namespace(ScalarDb.NAMESPACE)
            .table(TABLE)
            .partitionKey(Key.ofText("customer", order.customer()))
            .clusteringKey(Key.ofText("id", order.id()))
            .textValue("status", order.status())
            .bigIntValue("total", order.total())
            .textValue("note", order.note())
            .build());
  }

  @Override
  public List<Order> page(String customer) throws TransactionException {
    Scan scan =
        Scan.newBuilder()
            .namespace(ScalarDb.NAMESPACE)
            .table(TABLE)
            .partitionKey(Key.ofText("customer", customer))
            .limit(PAGE)
            .build();
    return manager.scan(scan).stream().map(ScalarDbOrders::order).toList();
  }

  @Override
  public void transfer(Order from, Order to) throws TransactionException {
    DistributedTransaction tx = manager.begin();
    try {
      tx.update(total(order(tx.get(lookup(from)).orElseThrow()).plus(-1)));
      tx.update(total(order(tx.get(lookup(to)).orElseThrow()).plus(1)));
      tx.commit();
    } catch (TransactionException e) {
      tx.rollback();
      throw e;
    }
  }

  private static Get lookup(Order key) {
    return Get.newBuilder()
        .namespace(ScalarDb.NAMESPACE)
        .table(TABLE)
        .partitionKey(Key.ofText("customer", key.customer()))
        .clusteringKey(Key.ofText("id", key.id()))
        .build();
  }

  private static Update total(Order order) {
    return Update.newBuilder()
        .namespace(ScalarDb.NAMESPACE)
        .table(TABLE)
        .partitionKey(Key.ofText("customer", order.customer()))
        .clusteringKey(Key.ofText("id", order.id()))
        .bigIntValue("total", order.total())
        .build();
  }

  private static Order order(Result row) {
    return new Order(
        requireNonNull(row.getText("customer")),
        requireNonNull(row.getText("id")),
        requireNonNull(row.getText("status")),
        row.getBigInt("total"),
        requireNonNull(row.getText("note")));
  }
}
