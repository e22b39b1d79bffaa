package dev.kindred.benchmarks.application;

import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.WallClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The same days on the trackers of one server, and the rows that compare them. */
final class Contest {
  private static final int ROUNDS = 3;
  private static final int READERS = 8;

  /** The target for a time that round trips set on both sides. */
  private static final double LEVEL = 0.9;

  private static final double WITHIN_A_QUARTER = 1 / 1.25;

  /** What is asked of one of our sides. Each is the least ratio of the peer's figure to ours. */
  record Targets(ToDoubleFunction<Step> step, double writes) {}

  private final Results results;
  private final Side peer;
  private final Map<Side, Targets> ours = new LinkedHashMap<>();
  private final List<Side> sides = new ArrayList<>();
  private final Day first = new Day(0);

  Contest(Results results, Side peer) {
    this.results = results;
    this.peer = peer;
    sides.add(peer);
  }

  /** Adds one of our sides. */
  Contest with(Side side, Targets targets) {
    ours.put(side, targets);
    sides.add(side);
    return this;
  }

  /** Counts trips and units, which also warms each side up. */
  void count() throws Exception {
    WallClock.inParallel(sides.size(), side -> sides.get(side).count(first)).run();
    ours.forEach(this::reportCounts);
  }

  /** Times one user, who mostly waits. So several contests can do this at once. */
  void timeDays() {
    for (int round = 1; round <= ROUNDS; round++) {
      Day day = new Day(round);
      Collections.rotate(sides, 1);
      sides.forEach(side -> side.time(day));
    }
  }

  /** Times reads under stalls, and reports all the times. */
  void timeStalls() throws Exception {
    List<List<Day.Action>> users = Stream.generate(first::laterReads).limit(READERS).toList();
    for (Side side : sides) {
      side.together(users); // opens a connection for each thread
    }
    for (int round = 1; round <= ROUNDS; round++) {
      Collections.rotate(sides, 1);
      for (Side side : sides) {
        side.timeStalled(users, round);
      }
    }
    ours.keySet().forEach(this::reportTimes);
  }

  private void reportCounts(Side side, Targets targets) {
    for (Step step : Step.values()) {
      add(side, step.label, each -> each.trips(step), "trips", targets.step.applyAsDouble(step));
    }
    add(
        side,
        "all writes",
        each ->
            Stream.of(Step.values())
                .filter(Step::writes)
                .mapToDouble(step -> step.times * each.trips(step))
                .sum(),
        "trips",
        targets.writes);
    Meter mine = side.meter;
    Meter theirs = peer.meter;
    if (mine != null && theirs != null) {
      System.err.println(side.name + ": " + mine + "; " + peer.name + ": " + theirs);
      results.lowerIsBetter(
          side.name + ", bill", peer.name, mine.bill(), theirs.bill(), "reads", WITHIN_A_QUARTER);
    }
  }

  private void reportTimes(Side side) {
    add(side, "median step", each -> Side.percentile(each.medians, 50), "ms", LEVEL);
    add(side, "p99 step", each -> Side.percentile(each.tails, 50), "ms", LEVEL);
    add(side, "p99 read, stalls", each -> Side.percentile(each.stalledTails, 50), "ms", 2);
  }

  private void add(
      Side side, String what, ToDoubleFunction<Side> figure, String unit, double target) {
    results.lowerIsBetter(
        side.name + ", " + what,
        peer.name,
        figure.applyAsDouble(side),
        figure.applyAsDouble(peer),
        unit,
        target);
  }
}
