package dev.kindred.benchmarks.memory;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** A loaded contender, checked against the expected results, and random operations on it. */
final class Workload<T> {
  private static final int BATCH = 10_000;

  private final Contender<T> contender;
  private final List<T> orders = new ArrayList<>();

  Workload(Contender<T> contender, int size) throws Exception {
    this.contender = contender;
    for (int loaded = 0; loaded < size; loaded += BATCH) {
      List<T> batch =
          LongStream.rangeClosed(loaded + 1L, Math.min(loaded + BATCH, size))
              .mapToObj(id -> contender.from(Order.sample(id)))
              .toList();
      contender.load(batch);
      orders.addAll(batch);
    }
    check();
  }

  T get(SplittableRandom random) throws Exception {
    return contender.get(anyId(random));
  }

  T put(SplittableRandom random) throws Exception {
    T order = orders.get(anyId(random) - 1);
    contender.put(order, Order.anyStatus(random), Order.anyTime(random));
    return order;
  }

  List<T> page(SplittableRandom random) throws Exception {
    return contender.page(Order.anyStatus(random), Order.anyTime(random));
  }

  int raise(SplittableRandom random) throws Exception {
    int id = anyId(random);
    contender.raise(id);
    return id;
  }

  private int anyId(SplittableRandom random) {
    return 1 + random.nextInt(orders.size());
  }

  /** Moves and raises the first order, and expects it to lead the page at its new time. */
  private void check() throws Exception {
    Instant until = Order.anyTime(new SplittableRandom(0));
    Order first = Order.sample(1).moved("paid", until).raised();
    contender.put(orders.get(0), first.status(), until);
    contender.raise(1);
    List<Order> expected =
        LongStream.rangeClosed(1, orders.size())
            .mapToObj(id -> id == 1 ? first : Order.sample(id))
            .filter(order -> order.status().equals("paid") && !order.placedAt().isAfter(until))
            .sorted(Comparator.comparing(Order::placedAt).reversed())
            .limit(Contender.PAGE)
            .toList();
    List<Order> page = contender.page("paid", until).stream().map(contender::toOrder).toList();
    if (!page.equals(expected) || !contender.toOrder(contender.get(1)).equals(first)) {
      throw new IllegalStateException(
          contender.getClass().getSimpleName() + " gave a wrong result");
    }
  }
}
