package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.InvalidInputException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CronScheduleTest extends OnMemory {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration DAY = Duration.ofDays(1);
  private final TaskQueue queue = TaskQueue.of(store, "reports");

  CronScheduleTest() {
    super(TaskQueue.SCHEMA);
  }

  private static CronSchedule at(String expression) {
    return CronSchedule.of("report", expression, ZoneOffset.UTC, task(1));
  }

  private static List<Instant> runs(String expression, ZoneId zone, Instant from, int count) {
    CronTimes times = new CronTimes(expression, zone);
    return Stream.iterate(times.after(from), times::after).limit(count).toList();
  }

  @Test
  void eachDayHasOneRunAtEveryChangeOfClocksInEveryZoneForAYear() {
    Instant start = Instant.parse("2027-01-01T00:00:00Z");
    Set<ZoneOffsetTransition> tested = new HashSet<>();
    for (String id : ZoneId.getAvailableZoneIds()) {
      ZoneId zone = ZoneId.of(id);
      for (ZoneOffsetTransition change = zone.getRules().nextTransition(start);
          change != null && change.getInstant().isBefore(start.plus(DAY.multipliedBy(365)));
          change = zone.getRules().nextTransition(change.getInstant())) {
        if (tested.add(change)) {
          check(zone, change);
        }
      }
    }
    assertThat(tested).hasSizeGreaterThan(40);
  }

  private static void check(ZoneId zone, ZoneOffsetTransition change) {
    for (int minutes = -135; minutes <= 135; minutes += 15) {
      LocalDateTime wall = change.getDateTimeBefore().plusMinutes(minutes);
      List<Instant> days =
          Stream.of(-1, 0, 1)
              .map(wall::plusDays)
              .map(
                  time ->
                      zone.getRules().getValidOffsets(time).isEmpty()
                          ? change.getInstant()
                          : time.atZone(zone).toInstant())
              .toList();
      assertThat(
              runs(
                  wall.getMinute() + " " + wall.getHour() + " * * *",
                  zone,
                  days.get(0).minusSeconds(1),
                  3))
          .as(zone + " " + wall)
          .isEqualTo(days);
    }
    Instant from = change.getInstant().minus(HOUR);
    assertThat(runs("*/15 * * * *", zone, from, 16))
        .as(zone + " every 15 minutes")
        .isEqualTo(
            IntStream.rangeClosed(1, 16)
                .mapToObj(i -> from.plus(MINUTE.multipliedBy(15L * i)))
                .toList());
  }

  private List<Integer> days(String expression, int count) {
    return runs(expression, ZoneOffset.UTC, clock.instant(), count).stream()
        .map(time -> time.atZone(ZoneOffset.UTC).getDayOfMonth())
        .toList();
  }

  @Test
  void takesRangesFromSundayAndTheLastDayAndRefusesADayThatNeverComes() {
    assertThat(days("0 9 * * sun-thu", 6)).containsExactly(2, 3, 4, 7, 8, 9);
    assertThat(days("0 9 * * FRI-SUN", 4)).containsExactly(5, 6, 7, 12);
    assertThat(days("0 9 10 * SUN", 3)).containsExactly(7, 10, 14);
    assertThat(days("0 9 L * *", 12))
        .containsExactly(31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 29);
    assertThat(days("0 0 29 2 *", 2)).containsExactly(29, 29);
    for (String never : List.of("0 0 31 2 *", "0 0 30 2 *", "0 0 31 4,6 *")) {
      assertThatThrownBy(() -> at(never))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("report");
    }
  }

  @Test
  void aMovedScheduleWaitsForItsNextTimeAndBothRunDuringADeployment() {
    CronSchedule old = at("0 3 * * *");
    old.fire(queue);
    pass(HOUR.multipliedBy(17));
    assertThat(old.fire(queue)).isTrue();
    pass(HOUR.multipliedBy(11));
    CronSchedule moved = at("0 4 * * *");
    assertThat(moved.fire(queue)).as("at 14:00").isFalse();
    assertThat(at("0 4 * * *").fire(queue)).as("in a second process").isFalse();
    pass(HOUR.multipliedBy(13));
    assertThat(old.fire(queue)).isTrue();
    pass(HOUR);
    assertThat(moved.fire(queue)).isTrue();
    pass(DAY.multipliedBy(2));
    assertThat(at("0 5 * * *").fire(queue)).as("a run that both expressions missed").isTrue();
  }

  @Test
  void recoversFromOnePollWithAClockAYearAhead() {
    CronSchedule misled = at("0 3 * * *");
    CronSchedule other = at("0 3 * * *");
    other.fire(queue);
    Logger logger = Logger.getLogger(CronSchedule.class.getName());
    List<String> lines = new ArrayList<>();
    logger.setFilter(record -> !lines.add(record.getLevel() + " " + record.getMessage()));
    try {
      for (CronSchedule next : List.of(other, misled)) {
        pass(DAY.multipliedBy(365));
        misled.fire(queue);
        pass(DAY.multipliedBy(-365));
        lines.clear();
        assertThat(next.fire(queue)).isFalse();
        pass(DAY);
        assertThat(next.fire(queue)).isTrue();
        assertThat(lines).singleElement().asString().startsWith("WARNING").contains("clock");
      }
    } finally {
      logger.setFilter(null);
    }
  }
}
