package dev.kindred;

import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.ValueList;
import dev.kindred.spi.support.Values;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One condition of a query. It matches values of its operand's type only. An operand that is no
 * {@link ValueType}, such as an enum, is for a {@link Repository} to convert; a store refuses it.
 */
public record Filter(String property, Operator operator, @Nullable Object operand) {
  /** The comparisons that an index can serve. */
  public enum Operator {
    EQ,
    LT,
    LE,
    GT,
    GE,
    /** A string starts with the operand; on {@link Query#KEY}, see {@link Query#keyPrefix}. */
    PREFIX;

    static Operator parse(String symbol) {
      return switch (symbol.strip().toUpperCase(Locale.ROOT)) {
        case "=", "==" -> EQ;
        case "<" -> LT;
        case "<=" -> LE;
        case ">" -> GT;
        case ">=" -> GE;
        case "!=", "<>", "OR", "||", "IN", "NOT IN", "NOT_IN", "LIKE", "NOT LIKE" ->
            throw new InvalidQueryException(
                "The operator "
                    + symbol.strip()
                    + " is not supported: OR, IN, != and LIKE do not map to one index range."
                    + " Merge one query for each alternative with unionOver(...) or Query.union(...), or use startsWith for a prefix.");
        default ->
            throw new InvalidQueryException(
                "Unknown operator " + Text.abbreviate(symbol) + ". Use =, <, <=, > or >=.");
      };
    }
  }

  public Filter {
    Text.checkName("property name", property);
    operand = Values.isValue(operand) ? Values.normalize(operand, property) : operand;
    if (operand instanceof ValueList) {
      throw new InvalidQueryException(
          "The filter on "
              + property
              + " has a list as its operand. IN is not supported: merge one query for each value"
              + " with unionOver(...) or Query.union(...), or repeat eq to require them all.");
    } else if (operand instanceof Entity) {
      throw new InvalidQueryException(
          "The filter on "
              + property
              + " compares an embedded entity. Filter on a dotted path instead.");
    } else if (operand == null && operator != Operator.EQ) {
      throw new InvalidQueryException("The range on " + property + " has null as a bound");
    } else if (property.equals(Query.KEY)) {
      if (!(operand instanceof Key key) || (operator == Operator.PREFIX && !key.hasName())) {
        throw new InvalidQueryException(
            "A filter on " + Query.KEY + " needs a Key, and a prefix needs one with a name");
      }
    } else if (operator == Operator.PREFIX && !(operand instanceof String)) {
      throw new InvalidQueryException("The prefix of " + property + " must be a string");
    }
    int bytes =
        operand instanceof String text
            ? Text.utf8Length(text)
            : operand instanceof Blob blob ? blob.size() : 0;
    if (bytes < 0) {
      throw new InvalidInputException(
          "The operand of the filter on " + property + " holds a lone surrogate");
    } else if (bytes > Limits.INDEXABLE_BYTES) {
      throw new LimitExceededException(
          Text.format(
              "The operand of the filter on %s takes %,d bytes; no indexed value is over %,d.",
              property, bytes, Limits.INDEXABLE_BYTES));
    }
  }
}
