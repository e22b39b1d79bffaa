package dev.kindred.benchmarks.postgresql;

import static java.util.Objects.requireNonNull;

import com.scalar.db.api.DistributedTransaction;
import com.scalar.db.api.DistributedTransactionManager;
import com.scalar.db.api.Get;
import com.scalar.db.api.Result;
import com.scalar.db.api.TableMetadata;
import com.scalar.db.api.Update;
import com.scalar.db.api.Upsert;
import com.scalar.db.exception.storage.ExecutionException;
import com.scalar.db.exception.transaction.TransactionException;
import com.scalar.db.io.DataType;
import com.scalar.db.io.Key;
import dev.kindred.benchmarks.peers.ScalarDb;
import java.util.List;
import java.util.Locale;

/** Orders in ScalarDB, in a namespace for each of its transaction managers. */
record ScalarDbOrders(DistributedTransactionManager manager, String namespace) implements Orders {
  private static final String TABLE = "orders";
  private static final TableMetadata COLUMNS =
      TableMetadata.newBuilder()
          .addColumn("id", DataType.BIGINT)
          .addColumn("customer", DataType.TEXT)
          .addColumn("placed", DataType.BIGINT)
          .addColumn("total", DataType.BIGINT)
          .addColumn("note", DataType.TEXT)
          .addPartitionKey("id")
          .build();

  static ScalarDbOrders open(ScalarDb kind, String jdbcUrl) throws ExecutionException {
    String namespace = kind.name().toLowerCase(Locale.ROOT);
    return new ScalarDbOrders(kind.open(jdbcUrl, namespace, TABLE, COLUMNS), namespace);
  }

  @Override
  public Order get(long id) throws TransactionException {
    return order(manager.get(lookup(id)).orElseThrow());
  }

  @Override
  public void put(Order order) throws TransactionException {
    manager.upsert(
        Upsert.newBuilder()
            .namespace(namespace)
            .table(TABLE)
            .partitionKey(Key.ofBigInt("id", order.id()))
            .textValue("customer", order.customer())
            .bigIntValue("placed", order.placed())
            .bigIntValue("total", order.total())
            .textValue("note", order.note())
            .build());
  }

  @Override
  public List<Order> page(String customer) {
    throw new UnsupportedOperationException("Its secondary indexes have no order");
  }

  @Override
  public void raise(List<Long> ids) throws TransactionException {
    DistributedTransaction tx = manager.begin();
    try {
      for (long id : ids) {
        tx.update(
            Update.newBuilder()
                .namespace(namespace)
                .table(TABLE)
                .partitionKey(Key.ofBigInt("id", id))
                .bigIntValue("total", order(tx.get(lookup(id)).orElseThrow()).total() + 1)
                .build());
      }
      tx.commit();
    } catch (TransactionException e) {
      tx.rollback();
      throw e;
    }
  }

  @Override
  public void load(List<Order> orders) {
    throw new UnsupportedOperationException("It loads through a separate tool");
  }

  private Get lookup(long id) {
    return Get.newBuilder()
        .namespace(namespace)
        .table(TABLE)
        .partitionKey(Key.ofBigInt("id", id))
        .build();
  }

  private static Order order(Result row) {
    return new Order(
        row.getBigInt("id"),
        requireNonNull(row.getText("customer")),
        row.getBigInt("placed"),
        row.getBigInt("total"),
        requireNonNull(row.getText("note")));
  }
}
