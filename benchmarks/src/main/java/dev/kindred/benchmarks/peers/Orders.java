package dev.kindred.benchmarks.peers;

import java.util.List;

/** One library's table of orders. Where an order stands for a key, its other fields are ignored. */
public interface Orders {
  int PAGE = 20;

  Order get(Order key) throws Exception;

  /** Stores the order, whether or not it exists. */
  void put(Order order) throws Exception;

  /** Returns the customer's first {@value #PAGE} orders, by id. */
  List<Order> page(String customer) throws Exception;

  /** Reads two orders and atomically moves 1 between their totals, unless either has changed. */
  void transfer(Order from, Order to) throws Exception;
}
