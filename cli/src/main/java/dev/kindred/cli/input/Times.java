package dev.kindred.cli.input;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as people spell them, and declines any that a timestamp would change. */
final class Times {
  private static final String TIME =
      "(?:(?:T|,? )(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,6})0{0,3})?)?"
          + "(?:[ \\u202F]?(?<half>[AP])M)? ?(?<offset>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";
  private static final Pattern YEAR_FIRST =
      pattern("(?<year>\\d{4})(?<mark>[-/.])(?<month>\\d{1,2})\\k<mark>(?<day>\\d{1,2})");
  private static final Pattern YEAR_LAST =
      pattern("(?<day>\\d{1,2})(?<mark>[-/.])(?<month>\\d{1,2})\\k<mark>(?<year>\\d{4})");
  private static final List<Pattern> NAMED =
      List.of(
          pattern("(?<day>\\d{1,2})[- ](?<month>[a-z]{3,9})\\.?[- ](?<year>\\d{4})"),
          pattern("(?<month>[a-z]{3,9})\\.? (?<day>\\d{1,2}),? (?<year>\\d{4})"));

  private static final LocalDateTime SERIAL_ZERO = LocalDateTime.of(1899, 12, 30, 0, 0);

  private Times() {}

  private static Pattern pattern(String date) {
    return Pattern.compile(date + TIME, Pattern.CASE_INSENSITIVE);
  }

  /** The instant, or null if the text is none. A date alone stands for the start of its day. */
  static @Nullable Instant parse(String text, boolean dayFirst, ZoneId zone) {
    if (text.length() < 8 || text.length() > 50) {
      return null;
    }
    Matcher parts = YEAR_FIRST.matcher(text);
    if (parts.matches()) {
      return instant(parts, number(parts, "month"), number(parts, "day"), zone);
    } else if (parts.usePattern(YEAR_LAST).matches()) {
      // Nobody who writes dates with dots puts the month first.
      boolean swap = !dayFirst && !parts.group("mark").equals(".");
      return instant(
          parts,
          number(parts, swap ? "day" : "month"),
          number(parts, swap ? "month" : "day"),
          zone);
    }
    for (Pattern named : NAMED) {
      if (parts.usePattern(named).matches()) {
        return instant(parts, month(parts.group("month")), number(parts, "day"), zone);
      }
    }
    return null;
  }

  /**
   * The instant that a spreadsheet keeps as a number of days, to the millisecond. It is null before
   * March 1900, where spreadsheets disagree, and after the year 9999.
   */
  static @Nullable Instant ofSerial(@Nullable Double days, ZoneId zone) {
    return days != null && days >= 61 && days < 2_958_466
        ? SERIAL_ZERO
            .plus(Math.round(days * 86_400_000), ChronoUnit.MILLIS)
            .atZone(zone)
            .toInstant()
        : null;
  }

  private static int month(String name) {
    for (Month month : Month.values()) {
      if (month.name().startsWith(name.toUpperCase(Locale.ROOT))) {
        return month.getValue();
      }
    }
    return 0;
  }

  private static @Nullable Instant instant(Matcher parts, int month, int day, ZoneId zone) {
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half != null && hour <= 12) {
      hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
    }
    String fraction = parts.group("fraction");
    int nanos =
        fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
    String offset = parts.group("offset");
    try {
      LocalDateTime local =
          LocalDateTime.of(
              number(parts, "year"),
              month,
              day,
              hour,
              number(parts, "minute"),
              number(parts, "second"),
              nanos);
      ZoneId where = offset == null ? zone : ZoneId.of(offset.toUpperCase(Locale.ROOT));
      return local.getYear() == 0 ? null : local.atZone(where).toInstant();
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
