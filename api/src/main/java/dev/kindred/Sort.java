package dev.kindred;

import dev.kindred.spi.support.Text;

/** One property of a sort order. The property may be a dotted path or {@link Query#KEY}. */
public record Sort(String property, boolean descending) {
  public Sort {
    Text.checkName("property name", property);
  }

  @Override
  public String toString() {
    return property + (descending ? " desc" : "");
  }
}
