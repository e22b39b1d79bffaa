package dev.kindred.benchmarks.jobs;

import dev.kindred.benchmarks.WallClock;
import java.util.ArrayList;
import java.util.List;

/** The times of work that is set up and checked between its turns, and so is run by the suite. */
public final class Laps {
  /** Whose turn it is: three rounds, which swap their order. True is Kindred's bulk work. */
  public static final List<Boolean> TURNS = List.of(true, false, false, true, true, false);

  private final List<Double> ours = new ArrayList<>();
  private final List<Double> theirs = new ArrayList<>();

  public void time(boolean isOurs, Runnable work) {
    long start = System.nanoTime();
    work.run();
    (isOurs ? ours : theirs).add((System.nanoTime() - start) / 1e6);
  }

  public WallClock.Medians medians() {
    return new WallClock.Medians(median(ours), median(theirs));
  }

  private static double median(List<Double> times) {
    return times.stream().sorted().toList().get(times.size() / 2);
  }
}
