package dev.kindred.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Times work. Ours and theirs take turns, and swap order each round, so that a server that warms up
 * or fills up favours neither.
 *
 * @param warmUps rounds whose times are discarded
 * @param rounds rounds whose median is taken
 */
public record WallClock(int warmUps, int rounds) {
  public static final WallClock DEFAULT = new WallClock(1, 5);

  /** Work to be timed. */
  @FunctionalInterface
  public interface Work {
    void run() throws Exception;
  }

  /** One thread's share of work; threads are numbered from 0. */
  @FunctionalInterface
  public interface Share {
    void run(int thread) throws Exception;
  }

  /** The median time of each side. */
  public record Medians(double oursMillis, double theirsMillis) {}

  public WallClock {
    if (warmUps < 0 || rounds < 1) {
      throw new IllegalArgumentException("Needs at least 0 warm-ups and 1 round");
    }
  }

  /** Returns work that runs the shares at the same time, and fails if any of them does. */
  public static Work inParallel(int threads, Share share) {
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int thread = i;
      tasks.add(
          () -> {
            share.run(thread);
            return thread;
          });
    }
    return () -> {
      ExecutorService pool = Executors.newFixedThreadPool(threads);
      try {
        for (Future<Integer> task : pool.invokeAll(tasks)) {
          task.get();
        }
      } finally {
        pool.shutdownNow();
      }
    };
  }

  public Medians compare(Work ours, Work theirs) throws Exception {
    return compare(() -> {}, ours, theirs);
  }

  /** Runs {@code prepare}, untimed, before each turn of either side. */
  public Medians compare(Work prepare, Work ours, Work theirs) throws Exception {
    List<Double> millis = millis(prepare, List.of(ours, theirs));
    return new Medians(millis.get(0), millis.get(1));
  }

  /** Returns the median time of each of any number of sides, which go first in turn. */
  public List<Double> millis(List<Work> sides) throws Exception {
    return millis(() -> {}, sides);
  }

  private List<Double> millis(Work prepare, List<Work> sides) throws Exception {
    long[][] nanos = new long[sides.size()][warmUps + rounds];
    for (int round = 0; round < warmUps + rounds; round++) {
      for (int turn = 0; turn < sides.size(); turn++) {
        int side = (round + turn) % sides.size();
        prepare.run();
        long started = System.nanoTime();
        sides.get(side).run();
        nanos[side][round] = System.nanoTime() - started;
      }
    }
    return Arrays.stream(nanos).map(this::medianMillis).toList();
  }

  double medianMillis(long[] nanos) {
    long[] sorted = Arrays.stream(nanos).skip(warmUps).sorted().toArray();
    return (sorted[(rounds - 1) / 2] + sorted[rounds / 2]) / 2e6;
  }
}
