package dev.kindred.cli.input;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.Normalizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers from text, and declines any that a long or a double would change. */
final class Numbers {
  private static final Pattern PLAIN =
      Pattern.compile(
          "-?(?:0|[1-9][0-9]*+)(?:\\.[0-9]++(?:[eE][+-]?[0-9]{1,3})?|[eE][+-][0-9]{1,3})?|-?\\.[0-9]++");
  private static final Pattern GROUPED =
      Pattern.compile(
          "-?[1-9][0-9]{0,2}([,'’\\u00A0\\u202F\\u2009])[0-9]{3}(?:\\1[0-9]{3}){0,5}(?:\\.[0-9]++)?");
  private static final Pattern LEDGER_MINUS = Pattern.compile("^\\(([^()-]++)\\)$|^([^()-]++)-$");
  private static final Pattern FULL_WIDTH = Pattern.compile("[０-９，．－（）]+");
  private static final int MAX_LENGTH = 60;
  private static final int SAFE_DIGITS = 15;

  private Numbers() {}

  /** A {@code Long} or a {@code Double}, or null if the text is neither without loss. */
  static @Nullable Number parse(String text, boolean decimalComma) {
    if (text.isEmpty() || text.length() > MAX_LENGTH || !isDigit(text.charAt(text.length() - 1))) {
      return null;
    } else if (text.length() <= 18 && isWhole(text)) {
      return Long.valueOf(text);
    }
    String plain = text.replace('−', '-');
    if (decimalComma) {
      plain = plain.replace('.', '\uFFFF').replace(',', '.').replace('\uFFFF', ',');
    }
    if (!PLAIN.matcher(plain).matches()) {
      Matcher grouped = GROUPED.matcher(plain);
      if (!grouped.matches()) {
        return null;
      }
      plain = plain.replace(grouped.group(1), "");
    }
    if (!isWhole(plain)) {
      return plain.equals("-0") ? null : exactDouble(plain);
    }
    try {
      return Long.valueOf(plain);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** As {@link #parse}, for text that a format's own syntax marks as a number. */
  static @Nullable Number parseMarked(String text) {
    Number number = parse(text, false);
    return number != null || !text.matches("-0|-?[1-9][0-9]{0,30}[eE][0-9]{1,3}")
        ? number
        : exactDouble(text);
  }

  /** The text with a ledger's minus, (12) or 12-, and full-width digits in their usual form. */
  static String usual(String text) {
    return LEDGER_MINUS
        .matcher(
            FULL_WIDTH
                .matcher(text)
                .replaceAll(wide -> Normalizer.normalize(wide.group(), Normalizer.Form.NFKC)))
        .replaceFirst("-$1$2");
  }

  /** The double, if it gives back every digit that was written. */
  private static @Nullable Double exactDouble(String text) {
    double value = Double.parseDouble(text);
    if (Double.isInfinite(value)) {
      return null;
    } else if (text.length() <= SAFE_DIGITS && Math.abs(value) >= Double.MIN_NORMAL) {
      return value;
    }
    BigDecimal written = new BigDecimal(text).stripTrailingZeros();
    BigDecimal held = new BigDecimal(value).round(new MathContext(written.precision()));
    return held.compareTo(written) == 0 ? Double.valueOf(value) : null;
  }

  static boolean fitsDouble(long value) {
    return value >= -(1L << 53) && value <= 1L << 53;
  }

  /** Digits with an optional minus sign and no leading zero. */
  private static boolean isWhole(String text) {
    int start = text.charAt(0) == '-' ? 1 : 0;
    for (int i = start; i < text.length(); i++) {
      if (!isDigit(text.charAt(i))) {
        return false;
      }
    }
    return text.charAt(start) != '0' || text.length() == 1;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
