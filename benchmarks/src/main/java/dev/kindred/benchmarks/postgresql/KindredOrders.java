package dev.kindred.benchmarks.postgresql;

import dev.kindred.Index;
import dev.kindred.Repository;
import dev.kindred.RepositoryOperations;
import dev.kindred.Schema;
import dev.kindred.Store;
import java.util.List;

/** Orders through a repository. Like an SQL upsert, its writes do not read the old order. */
record KindredOrders(Store store, Repository<Order> orders) implements Orders {
  KindredOrders(Store store) {
    this(store, store.repository(Order.class));
  }

  static KindredOrders open(String hostAndPort) {
    Store store =
        Store.open(
            "postgresql://" + hostAndPort + "/postgres?user=postgres",
            Schema.of(Index.on(Order.class).equalTo(Order::customer).desc(Order::placed)));
    store.applySchema();
    return new KindredOrders(store);
  }

  @Override
  public Order get(long id) {
    return orders.findById(id).orElseThrow();
  }

  @Override
  public void put(Order order) {
    orders.replace(order);
  }

  @Override
  public List<Order> page(String customer) {
    return orders.list(
        orders.query().eq(Order::customer, customer).orderByDesc(Order::placed).limit(Order.PAGE));
  }

  @Override
  public void raise(List<Long> ids) {
    store.transact(
        tx -> {
          RepositoryOperations<Order> inside = orders.in(tx);
          for (Order order : inside.getAll(ids.stream().map(orders::key).toList()).values()) {
            inside.put(order.plus(1));
          }
        });
  }

  @Override
  public void load(List<Order> batch) {
    orders.replaceAll(batch);
  }
}
