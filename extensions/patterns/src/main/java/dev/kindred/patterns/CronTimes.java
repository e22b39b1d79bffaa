package dev.kindred.patterns;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Optional;

/**
 * The instants of a cron expression in a zone.
 *
 * <p>The library finds times on the wall clock, and changes of clocks are handled here. An
 * expression for every hour follows elapsed time. Any other runs once for each time on the wall: as
 * the clocks jump if they skip it, and the first time if they repeat it.
 */
final class CronTimes {
  private static final CronParser PARSER =
      new CronParser(
          CronDefinitionBuilder.defineCron()
              .withMinutes()
              .withValidRange(0, 59)
              .withStrictRange()
              .and()
              .withHours()
              .withValidRange(0, 23)
              .withStrictRange()
              .and()
              .withDayOfMonth()
              .withValidRange(1, 31)
              .supportsL()
              .withStrictRange()
              .and()
              .withMonth()
              .withValidRange(1, 12)
              .withStrictRange()
              .and()
              .withDayOfWeek()
              .withValidRange(0, 7)
              .withMondayDoWValue(1)
              .withIntMapping(7, 0)
              .withStrictRange()
              .and()
              .instance());

  private final String expression;
  private final ZoneId zone;
  private final ExecutionTime wallTimes;
  private final boolean everyHour;

  /**
   * Throws {@link IllegalArgumentException} if the expression is malformed, or names no day that
   * exists.
   */
  CronTimes(String expression, ZoneId zone) {
    this.expression =
        String.join(" ", expression.trim().toUpperCase(Locale.ROOT).split("\\s+", -1));
    this.zone = zone;
    // The parser takes SUN for 7, with which no range can start.
    this.wallTimes =
        ExecutionTime.forCron(
            PARSER.parse(this.expression.replace("SUN-SUN", "0").replace("SUN-", "0-")));
    this.everyHour = this.expression.split(" ", -1)[1].matches("(\\*|0-23)(/1)?");
    if (onWallAfter(LocalDateTime.of(2000, 1, 1, 0, 0)).isEmpty()) {
      throw new IllegalArgumentException("none of its months has any of its days");
    }
  }

  /** The first instant after the given one. */
  Instant after(Instant time) {
    ZoneRules rules = zone.getRules();
    Instant from = time;
    ZoneOffset offset = rules.getOffset(from);
    ZoneOffsetTransition change = rules.nextTransition(from);
    while (true) {
      LocalDateTime wall = onWallAfter(LocalDateTime.ofInstant(from, offset)).orElseThrow();
      Instant next = wall.toInstant(offset);
      if (change == null || next.isBefore(change.getInstant())) {
        ZoneOffsetTransition repeat = rules.getTransition(wall);
        if (everyHour || repeat == null || offset.equals(repeat.getOffsetBefore())) {
          return next;
        }
        from = next;
      } else if (!everyHour && change.isGap() && wall.isBefore(change.getDateTimeAfter())) {
        return change.getInstant();
      } else {
        from = change.getInstant().minusSeconds(1);
        offset = change.getOffsetAfter();
        change = rules.nextTransition(change.getInstant());
      }
    }
  }

  private Optional<LocalDateTime> onWallAfter(LocalDateTime wall) {
    return wallTimes
        .nextExecution(wall.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime);
  }

  /** The expression and the zone. It is stored, to tell when a schedule has been changed. */
  @Override
  public String toString() {
    return expression + " " + zone;
  }
}
