package dev.kindred.benchmarks.peers;

/** An order under its customer, a key that each library can page in order. */
public record Order(String customer, String id, String status, long total, String note) {
  static final int FOR_EACH_CUSTOMER = 25;

  static Order sample(int number) {
    return new Order(
        "customer-" + number / FOR_EACH_CUSTOMER,
        "order-%06d".formatted(number),
        "status-" + number % 5,
        1_000L + number,
        "Leave parcel " + number + " with the neighbour if nobody is at home");
  }

  Order plus(long amount) {
    return new Order(customer, id, status, total + amount, note);
  }
}
