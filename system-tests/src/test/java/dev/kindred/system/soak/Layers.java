package dev.kindred.system.soak;

import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Backend;

/** What a soak puts between its stores and the backend, and checks of that. By default, nothing. */
interface Layers extends AutoCloseable {
  Layers NONE = new Layers() {};

  default Schema schema() {
    return Items.SCHEMA;
  }

  /** The backend as the application sees it; what is added meets faults too, if it does. */
  default Backend around(Backend backend, boolean faulty) {
    return backend;
  }

  /** Starts background work on the store that the workers share, until {@link #close}. */
  default void start(Store store) {}

  /** Runs beside the workers, in a round that is numbered from 1. */
  default void during(int round) {}

  /** Odd while the primary is changing, and higher after each change. */
  default long handOvers() {
    return 0;
  }

  /** How many more threads or descriptors the layers' own pools may take as their load changes. */
  default int pools() {
    return 0;
  }

  /** Checks the end state, through a store without faults. */
  default void check(Store store) throws InterruptedException {}

  @Override
  default void close() {}
}
