package dev.kindred.spi;

/** Where a lookup may get its answer. A backend may treat all as strong. */
public enum Consistency {
  /** From the store itself. */
  STRONG,
  /** From a cache, if there is one. The versions are not used. */
  CACHED,
  /**
   * From a cache, or from a replica that may lag, where that is cheaper. The versions are not used.
   */
  EVENTUAL
}
