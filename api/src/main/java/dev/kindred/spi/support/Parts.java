package dev.kindred.spi.support;

import java.util.ArrayList;
import java.util.List;

/** Cuts work into parts that one request can carry. */
public final class Parts {
  private Parts() {}

  /** Returns consecutive views of the list, each of {@code most} items but for the last. */
  public static <T> List<List<T>> of(List<T> items, int most) {
    if (most < 1) {
      throw new IllegalArgumentException("A part needs at least 1 item, not " + most);
    }
    List<List<T>> parts = new ArrayList<>();
    for (int from = 0, to; from < items.size(); from = to) {
      to = from + Math.min(most, items.size() - from);
      parts.add(items.subList(from, to));
    }
    return parts;
  }
}
