package dev.kindred.benchmarks;

import java.util.regex.Pattern;

/**
 * The parts of a suite that {@code benchmarks/run SUITE PART} selects. PART is a regular
 * expression, which arrives in the system property {@code part}. A suite that never asks runs
 * whole.
 */
public final class Selection {
  private static final String SELECTED = System.getProperty("part", "");

  private Selection() {}

  /** Returns whether the expression is found in a part's name, or none was given. */
  public static boolean wants(String name) {
    return Pattern.compile(SELECTED).matcher(name).find();
  }

  /** Returns whether a part whose name starts so may be wanted. */
  public static boolean mayWant(String prefix) {
    return wants(prefix) || SELECTED.startsWith(prefix);
  }

  static boolean all() {
    return SELECTED.isEmpty();
  }
}
