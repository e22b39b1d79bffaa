package dev.kindred.cli.input;

import static java.util.Objects.requireNonNull;

import dev.kindred.InvalidInputException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Times as dsio reads them. Its time-format is Go's reference time, written in the wanted way. */
final class DsioTimes {
  private static final Pattern UNDECLARED =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d(T\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[-+]\\d\\d:\\d\\d))?");

  /** The elements of a layout. Where one starts another, the longer comes first. */
  private static final Pattern ELEMENT =
      Pattern.compile(
          "January|Jan|Monday|Mon|MST|2006|002|0[1-6]|_2(?!006)|15|PM|pm|[Z-]07(?::?00){0,2}|(?<=5)[.,](?:0+|9+)(?!\\d)|[1-5]");

  private final String layout;
  private final @Nullable DateTimeFormatter format;

  /** The layout is empty if the file has none. */
  DsioTimes(String layout) {
    this.layout = layout;
    this.format = layout.isEmpty() ? null : format(layout);
  }

  private static DateTimeFormatter format(String layout) {
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().parseCaseInsensitive();
    Matcher element = ELEMENT.matcher(layout);
    int at = 0;
    for (; element.find(); at = element.end()) {
      format.appendLiteral(layout.substring(at, element.start()));
      append(element.group(), format, layout);
    }
    return format
        .appendLiteral(layout.substring(at))
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private static void append(String element, DateTimeFormatterBuilder format, String layout) {
    switch (element) {
      case "2006" -> format.appendValue(ChronoField.YEAR, 4);
      case "06" -> format.appendValueReduced(ChronoField.YEAR, 2, 2, 1969);
      case "January" -> format.appendPattern("MMMM");
      case "Jan" -> format.appendPattern("MMM");
      case "Monday" -> format.appendPattern("EEEE");
      case "Mon" -> format.appendPattern("EEE");
      case "01", "1" -> format.appendPattern("M".repeat(element.length()));
      case "02", "2" -> format.appendPattern("d".repeat(element.length()));
      case "_2" -> format.appendPattern("[ ]d");
      case "002" -> format.appendPattern("DDD");
      case "15" ->
          format.appendValue(
              ChronoField.HOUR_OF_DAY, 1, 2, java.time.format.SignStyle.NOT_NEGATIVE);
      case "03", "3" -> format.appendPattern("h".repeat(element.length()));
      case "04", "4" -> format.appendPattern("m".repeat(element.length()));
      // Go takes a fraction after the seconds, whether or not the layout has one.
      case "05", "5" ->
          format
              .appendPattern("s".repeat(element.length()))
              .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true);
      case "PM", "pm" -> format.appendPattern("a");
      case "MST" ->
          throw new InvalidInputException(
              "the time-format "
                  + layout
                  + " has a zone's abbreviation, which can stand for several. Use offsets, or time-locale.");
      default -> {
        if (element.startsWith("07", 1)) {
          format.appendOffset(
              "+HH" + element.substring(3).replaceFirst("00", "MM").replace("00", "SS"), "Z");
        }
      }
    }
  }

  boolean hasLayout() {
    return format != null;
  }

  /** The time of a value that is declared as one, in the file's layout. */
  Instant declared(String text, ZoneId zone, String path) {
    try {
      TemporalAccessor parts = requireNonNull(format).parse(text);
      LocalTime time = parts.query(TemporalQueries.localTime());
      ZoneId offset = parts.query(TemporalQueries.offset());
      if (time == null && parts.isSupported(ChronoField.HOUR_OF_AMPM)) {
        throw new DateTimeException("no half of the day");
      }
      return LocalDate.from(parts)
          .atTime(time == null ? LocalTime.MIDNIGHT : time)
          .atZone(offset == null ? zone : offset)
          .toInstant();
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          path + " must be a whole date or time in the time-format " + layout);
    }
  }

  /** The time that dsio finds in text of no declared type, quoted or not; or null. */
  @Nullable Instant undeclared(String text, ZoneId zone) {
    return UNDECLARED.matcher(text).matches() ? Times.parse(text, true, zone) : null;
  }
}
