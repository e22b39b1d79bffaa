package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.ValueType;
import java.math.BigDecimal;
import java.util.List;

/**
 * A {@link BigDecimal} that is marked {@link dev.kindred.Decimal}, stored as a count of its
 * smallest unit.
 */
final class DecimalCodec extends Codec {
  private static final int LONG_DIGITS = 19;

  private final int scale;

  DecimalCodec(int scale) {
    if (scale < 0 || scale >= LONG_DIGITS) {
      throw new Misfit("is a @Decimal, whose scale must be from 0 to 18");
    }
    this.scale = scale;
  }

  /** The amount that a sum or a mean of stored values stands for. */
  BigDecimal amount(Number units) {
    return new BigDecimal(units.toString()).scaleByPowerOfTen(-scale);
  }

  @Override
  Long save(Object value, Saving saving) {
    try {
      return ((BigDecimal) value).scaleByPowerOfTen(scale).longValueExact();
    } catch (ArithmeticException e) {
      throw new Misfit(
          "takes at most "
              + scale
              + " decimal places, and 18 digits in all. Round the value first");
    }
  }

  @Override
  Object load(Object stored, Loading loading) {
    if (stored instanceof Long units) {
      return BigDecimal.valueOf(units, scale);
    }
    // Text is what the field stored before it was marked.
    return requireNonNull(ScalarCodec.find(BigDecimal.class)).load(stored);
  }

  @Override
  ValueType storedType() {
    return ValueType.LONG;
  }

  @Override
  List<String> formerForms() {
    return List.of("text");
  }

  @Override
  Object operand(Object operand) {
    if (operand instanceof Number number && Double.isFinite(number.doubleValue())) {
      return save(new BigDecimal(operand.toString()), new Saving());
    }
    throw Misfit.operand(BigDecimal.class, operand);
  }
}
