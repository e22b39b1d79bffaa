package dev.kindred.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jetbrains.exodus.ArrayByteIterable;
import jetbrains.exodus.ByteIterable;
import jetbrains.exodus.bindings.StringBinding;
import jetbrains.exodus.env.Cursor;
import jetbrains.exodus.env.Environment;
import jetbrains.exodus.env.EnvironmentConfig;
import jetbrains.exodus.env.Environments;
import jetbrains.exodus.env.Store;
import jetbrains.exodus.env.StoreConfig;
import jetbrains.exodus.env.Transaction;

/**
 * Orders in Xodus's key-value layer, which is its fastest, with a sync for each commit. Writers are
 * exclusive, as it would otherwise replay each commit that another had overtaken.
 */
public final class XodusOrders implements Orders, AutoCloseable {
  private final Environment environment;
  private final Store orders;

  public XodusOrders(Path folder) {
    environment =
        Environments.newInstance(folder.toFile(), new EnvironmentConfig().setLogDurableWrite(true));
    orders =
        environment.computeInTransaction(
            tx ->
                environment.openStore("orders", StoreConfig.WITHOUT_DUPLICATES_WITH_PREFIXING, tx));
  }

  @Override
  public Order get(Order key) {
    return environment.computeInReadonlyTransaction(tx -> get(tx, key));
  }

  @Override
  public void put(Order order) {
    environment.executeInExclusiveTransaction(tx -> put(tx, order));
  }

  @Override
  public List<Order> page(String customer) {
    return environment.computeInReadonlyTransaction(
        tx -> {
          List<Order> page = new ArrayList<>();
          try (Cursor cursor = orders.openCursor(tx)) {
            boolean more =
                cursor.getSearchKeyRange(StringBinding.stringToEntry(customer + "/")) != null;
            for (; more && page.size() < PAGE; more = cursor.getNext()) {
              page.add(order(cursor.getValue()));
            }
          }
          page.removeIf(order -> !order.customer().equals(customer));
          return page;
        });
  }

  @Override
  public void transfer(Order from, Order to) {
    environment.executeInExclusiveTransaction(
        tx -> {
          put(tx, get(tx, from).plus(-1));
          put(tx, get(tx, to).plus(1));
        });
  }

  @Override
  public void close() {
    environment.close();
  }

  private Order get(Transaction tx, Order key) {
    return order(requireNonNull(orders.get(tx, key(key))));
  }

  private void put(Transaction tx, Order order) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput(128);
    out.writeUTF(order.customer());
    out.writeUTF(order.id());
    out.writeUTF(order.status());
    out.writeLong(order.total());
    out.writeUTF(order.note());
    orders.put(tx, key(order), new ArrayByteIterable(out.toByteArray()));
  }

  private static ByteIterable key(Order order) {
    return StringBinding.stringToEntry(order.customer() + "/" + order.id());
  }

  private static Order order(ByteIterable value) {
    ByteArrayDataInput in = ByteStreams.newDataInput(value.getBytesUnsafe());
    return new Order(in.readUTF(), in.readUTF(), in.readUTF(), in.readLong(), in.readUTF());
  }
}
