package dev.kindred.benchmarks.jobs;

/** One side of a comparison, with a source and a target of its own. */
interface Mover extends AutoCloseable {
  String NOTE = "x".repeat(100);

  /** Stores orders with the ids 1 to {@code count} in the source. */
  void fill(int count);

  /** Copies the source to the target, and returns the number of orders. */
  long copy();

  /** Empties the target, and returns the number of orders. */
  long delete();

  /** A count that rises with each request of a copy or delete. */
  long requests();

  @Override
  void close();
}
