package dev.kindred.benchmarks.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.benchmarks.Processes;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;
import java.io.BufferedReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Each form of query and write: in memory beside H2, and on SQLite beside hand-written JDBC.
 *
 * <p>Each backend has five parts. {@code usual} runs on entities at the usual size, which is
 * 100,000 in memory and 10,000 on SQLite, and gives a row for each case. {@code small} (1,000),
 * {@code large} (ten times the usual size), {@code records} and {@code async} give rows for their
 * two worst cases and their median one. Every time is printed as it is measured.
 *
 * <p>{@code benchmarks/run shapes "mem usual"} runs one part. The whole takes about seven minutes
 * and a heap of 7 GB.
 */
public class ShapesSuite implements Suite {
  private record Measured(String name, double ours, double theirs) {}

  @Override
  public void run(Results results) throws Exception {
    for (String backend : List.of("mem", "sqlite")) {
      Map<String, List<Measured>> byPart = measure(backend);
      for (Measured each : byPart.getOrDefault("usual", List.of())) {
        add(results, backend, "", each);
      }
      byPart.remove("usual");
      byPart.forEach((part, all) -> summarize(results, backend, part, all));
    }
  }

  private static void summarize(Results results, String backend, String part, List<Measured> all) {
    all.sort(Comparator.comparingDouble(each -> each.theirs / each.ours));
    add(results, backend, " " + part + ", worst", all.get(0));
    if (all.size() > 4) {
      add(results, backend, " " + part + ", next", all.get(1));
      add(results, backend, " " + part + ", median", all.get((all.size() - 1) / 2));
    }
  }

  private static void add(Results results, String backend, String part, Measured times) {
    boolean inMemory = backend.equals("mem");
    results.lowerIsBetter(
        backend + part + ": " + times.name,
        inMemory ? "H2" : "JDBC",
        times.ours / 1e3,
        times.theirs / 1e3,
        "us",
        inMemory ? 2 : times.name.equals("index build") ? 0.1 : 0.5);
  }

  private static Map<String, List<Measured>> measure(String backend) throws Exception {
    Process process =
        Processes.java(
                List.of(
                    "-Xms7g",
                    "-Xmx7g",
                    "-Xmn1g",
                    "-XX:+UseParallelGC",
                    "-Dpart=" + System.getProperty("part", "")),
                Measurer.class,
                backend)
            .start();
    Map<String, List<Measured>> byPart = new LinkedHashMap<>();
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] fields = line.split("\t", -1);
        Measured times =
            new Measured(fields[1], Double.parseDouble(fields[2]), Double.parseDouble(fields[3]));
        byPart.computeIfAbsent(fields[0], part -> new ArrayList<>()).add(times);
        System.err.printf(
            "%s %s: %s, %.0f ns against %.0f%n",
            backend, fields[0], times.name, times.ours, times.theirs);
      }
      if (process.waitFor() != 0) {
        throw new IllegalStateException("The measurement of " + backend + " failed");
      }
    } finally {
      process.destroy();
    }
    return byPart;
  }
}
