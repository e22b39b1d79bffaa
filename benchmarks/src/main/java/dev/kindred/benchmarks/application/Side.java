package dev.kindred.benchmarks.application;

import dev.kindred.benchmarks.WallClock;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A tracker behind a proxy of its own, and what has been measured of it. */
final class Side {
  static final Duration ROUND_TRIP = Duration.ofMillis(20);

  /** Long enough that the requests of a batch overlap, even on a busy machine. */
  private static final Duration SLOW_ROUND_TRIP = Duration.ofMillis(500);

  private static final Duration STALL = Duration.ofSeconds(1);
  private static final double STALLED_SHARE = 0.03;

  final String name;
  final Tracker tracker;
  final @Nullable Meter meter;

  /** One figure for each round, in milliseconds. */
  final List<Double> medians = new ArrayList<>();

  final List<Double> tails = new ArrayList<>();
  final List<Double> stalledTails = new ArrayList<>();

  private final FaultProxy proxy;
  private final Map<Step, List<Double>> trips = new EnumMap<>(Step.class);

  /**
   * @param meter null where the service bills no units
   */
  Side(String name, Tracker tracker, FaultProxy proxy, @Nullable Meter meter) {
    this.name = name;
    this.tracker = tracker;
    this.proxy = proxy;
    this.meter = meter;
  }

  /** Runs a day, and counts the round trips that each step waits for and the units of all. */
  void count(Day day) throws InterruptedException {
    tracker.importAll(day.backlog());
    // Taken as each reply leaves, so that what a step leaves to the background is not counted.
    AtomicInteger waited = new AtomicInteger();
    proxy
        .onAny()
        .always(
            (request, server) -> {
              Reply reply =
                  meter == null ? server.send(request.body()) : meter.apply(request, server);
              waited.set(proxy.roundTrips());
              return reply;
            });
    for (Day.Action action : day.actions()) {
      proxy.delay(action.step() == Step.IMPORT ? SLOW_ROUND_TRIP : ROUND_TRIP).clearLog();
      action.run().accept(tracker);
      trips.computeIfAbsent(action.step(), step -> new ArrayList<>()).add((double) waited.get());
    }
    TimeUnit.NANOSECONDS.sleep(SLOW_ROUND_TRIP.toNanos());
    proxy.reset();
    day.check(tracker);
  }

  /** The round trips of the median step of a sort. */
  double trips(Step step) {
    return percentile(trips.getOrDefault(step, List.of()), 50);
  }

  /** Times a day as one user sees it. */
  void time(Day day) {
    tracker.importAll(day.backlog());
    proxy.delay(ROUND_TRIP);
    List<Double> millis = millis(day.actions());
    proxy.reset();
    day.check(tracker);
    medians.add(percentile(millis, 50));
    tails.add(percentile(millis, 99));
  }

  /** Times the reads of several users at once, while some requests stall. */
  void timeStalled(List<List<Day.Action>> users, int seed) throws Exception {
    Random random = new Random(seed);
    proxy.on(request -> random.nextDouble() < STALLED_SHARE).always(Fault.delay(STALL));
    stalledTails.add(percentile(together(users), 99));
  }

  /** Runs each user's steps on a thread of its own, and returns the time of each step. */
  List<Double> together(List<List<Day.Action>> users) throws Exception {
    List<Double> millis = Collections.synchronizedList(new ArrayList<>());
    proxy.delay(ROUND_TRIP);
    WallClock.inParallel(users.size(), user -> millis.addAll(millis(users.get(user)))).run();
    proxy.reset();
    return millis;
  }

  private List<Double> millis(List<Day.Action> actions) {
    List<Double> millis = new ArrayList<>();
    for (Day.Action action : actions) {
      long start = System.nanoTime();
      action.run().accept(tracker);
      millis.add((System.nanoTime() - start) / 1e6);
    }
    return millis;
  }

  /** The least value that so many percent of all do not exceed. */
  static double percentile(List<Double> values, int percent) {
    return values.stream().sorted().toList().get((values.size() * percent + 99) / 100 - 1);
  }
}
