package dev.kindred.benchmarks.postgresql;

import java.util.List;

/** The calls that are timed. Every side has an index on a customer's orders, newest first. */
interface Orders {
  Order get(long id) throws Exception;

  /** Inserts or replaces an order. */
  void put(Order order) throws Exception;

  /** A customer's newest orders. */
  List<Order> page(String customer) throws Exception;

  /** In one transaction, reads the orders, whose ids ascend, and adds one to each total. */
  void raise(List<Long> ids) throws Exception;

  /** Stores new orders. */
  void load(List<Order> orders) throws Exception;
}
