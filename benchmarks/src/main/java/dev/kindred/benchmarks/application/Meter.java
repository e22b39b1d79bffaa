package dev.kindred.benchmarks.application;

import dev.kindred.testing.Fault;
import java.util.concurrent.atomic.DoubleAdder;

/**
 * Passes requests on, and adds up the units that the service would bill by its published rules. It
 * trusts no client's own count.
 */
abstract class Meter implements Fault {
  final DoubleAdder reads = new DoubleAdder();
  final DoubleAdder writes = new DoubleAdder();
  private final int readsForAWrite;

  Meter(int readsForAWrite) {
    this.readsForAWrite = readsForAWrite;
  }

  /** The price of all units, in read units. */
  final double bill() {
    return reads.sum() + readsForAWrite * writes.sum();
  }

  @Override
  public final String toString() {
    return reads + " R and " + writes + " W";
  }
}
