package dev.kindred.benchmarks;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Times calls that are too short to time one by one. The sides take short turns, at first until the
 * compiler has nothing left to do, and then the median turn counts.
 */
public final class Calls {
  /** One call, which draws its arguments. Every side draws the same ones. */
  public interface Call {
    Object run(SplittableRandom random) throws Exception;
  }

  private static final CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();

  /** Longer than a large method takes to compile, which is counted only once it is done. */
  private static final int QUIET_WARM_UPS = 10;

  private static final int MOST_WARM_UPS = 40;
  private static final int ROUNDS = 7;
  private static final double TURN_MILLIS = 10;

  private Calls() {}

  /** The microseconds of one call on each side. Each makes as many calls as fill a turn. */
  public static List<Double> micros(List<Call> sides) throws Exception {
    return micros(sides, false);
  }

  /** As {@link #micros(List)}, but all make as many calls, so writers keep the same data. */
  public static List<Double> microsInStep(List<Call> sides) throws Exception {
    return micros(sides, true);
  }

  private static List<Double> micros(List<Call> sides, boolean inStep) throws Exception {
    List<Turn> turns = sides.stream().map(Turn::new).toList();
    for (int i = 0, quiet = 0; i < MOST_WARM_UPS && quiet < QUIET_WARM_UPS; i++) {
      long compiled = COMPILER.getTotalCompilationTime();
      List<Double> each = time(turns, 1);
      quiet = COMPILER.getTotalCompilationTime() - compiled > 1 ? 0 : quiet + 1;
      for (int side = 0; side < turns.size(); side++) {
        double micros = inStep ? Collections.max(each) : each.get(side);
        turns.get(side).calls = (int) Math.ceil(TURN_MILLIS * 1000 / micros);
      }
    }
    return time(turns, ROUNDS);
  }

  private static List<Double> time(List<Turn> turns, int rounds) throws Exception {
    List<Double> millis = new WallClock(0, rounds).millis(List.copyOf(turns));
    return IntStream.range(0, turns.size())
        .mapToObj(side -> millis.get(side) * 1000 / turns.get(side).calls)
        .toList();
  }

  private static final class Turn implements WallClock.Work {
    private final Call call;
    private final SplittableRandom random = new SplittableRandom(-1);
    private int calls = 1;

    /** Keeps the compiler from dropping work whose result is not used. */
    @SuppressWarnings("UnusedVariable")
    private volatile @Nullable Object last;

    Turn(Call call) {
      this.call = call;
    }

    @Override
    public void run() throws Exception {
      for (int i = 0; i < calls; i++) {
        last = call.run(random);
      }
    }
  }
}
