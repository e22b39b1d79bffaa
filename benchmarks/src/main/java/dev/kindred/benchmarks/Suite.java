package dev.kindred.benchmarks;

/**
 * Related comparisons of Kindred with its peers.
 *
 * <p>{@code benchmarks/run NAME} runs the one public class in {@code dev.kindred.benchmarks.NAME}
 * whose name ends in {@code Suite}, in a JVM of its own.
 */
public interface Suite {
  /** Measures, with {@link Calls} or {@link WallClock}, and adds a row for each case and peer. */
  void run(Results results) throws Exception;
}
