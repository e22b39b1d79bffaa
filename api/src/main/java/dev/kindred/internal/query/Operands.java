package dev.kindred.internal.query;

import dev.kindred.Filter;
import dev.kindred.InvalidQueryException;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Values;
import org.jspecify.annotations.Nullable;

/** Converts a filter's operand to the known type of its property. */
final class Operands {
  private Operands() {}

  /**
   * The filter with an operand of the type, if one is given; refused if that would lose anything.
   */
  static Filter convert(Filter filter, @Nullable ValueType type) {
    // This refuses an operand that only a repository could have converted.
    Object operand = Values.normalize(filter.operand(), filter.property());
    if (type == null || operand == null || ValueType.of(operand) == type) {
      return filter;
    }
    Object converted = type.convert(operand);
    if (converted != null) {
      return new Filter(filter.property(), filter.operator(), converted);
    }
    throw new InvalidQueryException(
        "Property "
            + filter.property()
            + " is a "
            + type
            + ", and the filter's "
            + ValueType.of(operand)
            + " operand does not convert to that without loss");
  }
}
