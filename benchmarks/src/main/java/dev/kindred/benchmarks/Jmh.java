package dev.kindred.benchmarks;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.util.ListStatistics;

/**
 * Runs the {@code @Benchmark} methods of a class, each in a fork of its own, and returns their
 * median nanoseconds per operation. A method takes about 2.5 s plus its setup. JMH's own report
 * goes to {@code benchmarks/target/jmh-CLASS.log}.
 */
public final class Jmh {
  /** All the forks run so many times over, so that a slow spell does not fall on one side alone. */
  private static final int ROUNDS = 3;

  private final Class<?> benchmarks;
  private final ChainedOptionsBuilder options;
  private List<String> methods = List.of("\\w+");

  private Jmh(Class<?> benchmarks) {
    this.benchmarks = benchmarks;
    this.options =
        new OptionsBuilder()
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .shouldFailOnError(true)
            .output(Main.buildFile("jmh-" + benchmarks.getSimpleName() + ".log").toString());
  }

  public static Jmh of(Class<?> benchmarks) {
    return new Jmh(benchmarks)
        .jvmArgs("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch")
        .iterations(6, 5, Duration.ofMillis(200));
  }

  /** Runs just these methods. */
  public Jmh only(String... methods) {
    this.methods = Arrays.stream(methods).map(Pattern::quote).toList();
    return this;
  }

  /** Sets the values of a {@code @Param} field. */
  public Jmh param(String name, String... values) {
    options.param(name, values);
    return this;
  }

  public Jmh iterations(int warmUp, int measured, Duration each) {
    TimeValue time = TimeValue.milliseconds(each.toMillis());
    options.warmupIterations(warmUp).warmupTime(time);
    options.measurementIterations(measured).measurementTime(time);
    return this;
  }

  /**
   * Replaces the default arguments: the parallel collector and a 2 GB heap, touched at the start so
   * that no side is timed on page faults.
   */
  public Jmh jvmArgs(String... arguments) {
    options.jvmArgs(arguments);
    return this;
  }

  public Scores run() throws RunnerException {
    String prefix = "^" + Pattern.quote(benchmarks.getName().replace('$', '.') + ".");
    options.include(prefix + "(" + String.join("|", methods) + ")$");
    Map<String, ListStatistics> forks = new TreeMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (RunResult result : new Runner(options.build()).run()) {
        forks
            .computeIfAbsent(key(result.getParams()), key -> new ListStatistics())
            .addValue(result.getPrimaryResult().getStatistics().getPercentile(50));
      }
    }
    Map<String, Double> scores = new TreeMap<>();
    forks.forEach((key, medians) -> scores.put(key, medians.getPercentile(50)));
    return new Scores(scores);
  }

  private static String key(BenchmarkParams run) {
    String method = run.getBenchmark().substring(run.getBenchmark().lastIndexOf('.') + 1);
    return Scores.key(method, run.getParamsKeys().stream().sorted().map(run::getParam).toList());
  }

  /** Nanoseconds per operation, by method and parameter values. */
  public record Scores(Map<String, Double> byName) {
    /** Takes the values of any {@code @Param} fields in the alphabetical order of the fields. */
    public double nanos(String method, String... params) {
      String key = key(method, List.of(params));
      Double score = byName.get(key);
      if (score == null) {
        throw new IllegalArgumentException("No score for " + key + " among " + byName.keySet());
      }
      return score;
    }

    private static String key(String method, List<String> params) {
      return method + params;
    }
  }
}
