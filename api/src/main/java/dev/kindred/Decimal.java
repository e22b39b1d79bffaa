package dev.kindred;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stores a {@link java.math.BigDecimal} field, such as an amount of money, as a long that counts
 * its smallest unit. It can then be compared, sorted and summed exactly. A value with more decimal
 * places than the scale is refused, and never rounded.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Decimal {
  /** The number of decimal places, from 0 to 18. It cannot change once values are stored. */
  int scale();
}
