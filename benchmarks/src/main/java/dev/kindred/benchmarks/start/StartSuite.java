package dev.kindred.benchmarks.start;

import dev.kindred.benchmarks.Processes;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.testing.TestServers;
import java.io.BufferedReader;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The time of a fresh JVM, with its default options, that opens a store and gets one object. The
 * parts are sqlite, datastore and dynamodb. No side uses TLS or looks for credentials.
 */
public final class StartSuite implements Suite {
  private static final WallClock CLOCK = new WallClock(0, 7);
  private static final double LEVEL = 0.9;
  private static final List<String> CLASS_PATH =
      List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));

  /** Jars that a service loader would find, and that the program's users would not have. */
  private static final String STRANGERS = "/h2/|postgresql|spanner|spring|inmemory|migration";

  private record Program(String name, Class<?> main, String address, double target) {}

  private Path folder;

  @Override
  public void run(Results results) throws Exception {
    try (TempFolder temporary = new TempFolder()) {
      folder = temporary.path();
      compareAll(results);
    }
  }

  private void compareAll(Results results) throws Exception {
    if (Selection.wants("sqlite")) {
      compare(
          results,
          "SQLite",
          "sqlite:" + folder.resolve("kindred"),
          new Program("JDBC", FirstGet.Jdbc.class, folder.resolve("plain").toString(), 0.5),
          new Program("Xodus", FirstGet.Xodus.class, folder.resolve("xodus").toString(), LEVEL),
          new Program("ScalarDB", FirstGet.Scalar.class, folder.toString(), LEVEL));
    }
    if (Selection.wants("datastore")) {
      String port = String.valueOf(TestServers.datastore().endpoint().getPort());
      compare(
          results,
          "Datastore",
          "datastore://ours?endpoint=127.0.0.1:" + port,
          new Program("Objectify", FirstGet.Objectify.class, port, LEVEL));
    }
    if (Selection.wants("dynamodb")) {
      String port = String.valueOf(TestServers.dynalite().endpoint().getPort());
      compare(
          results,
          "DynamoDB",
          "dynamodb://ours?endpoint=127.0.0.1:" + port,
          new Program("Enhanced client", FirstGet.Enhanced.class, port, LEVEL));
    }
  }

  private void compare(Results results, String backend, String url, Program... peers)
      throws Exception {
    String scheme = url.substring(0, url.indexOf(':'));
    String strangers = STRANGERS + "|backend-(?!" + scheme + ")";
    List<WallClock.Work> sides = new ArrayList<>();
    sides.add(prepare(FirstGet.Kindred.class, url, strangers));
    for (Program peer : peers) {
      sides.add(prepare(peer.main(), peer.address(), strangers));
    }
    List<Double> millis = CLOCK.millis(sides);
    for (int i = 0; i < peers.length; i++) {
      results.lowerIsBetter(
          backend + ", first get",
          peers[i].name(),
          millis.get(0),
          millis.get(i + 1),
          "ms",
          peers[i].target());
    }
  }

  /** Creates a program's store, and cuts its class path down to the jars that it loads from. */
  private WallClock.Work prepare(Class<?> main, String address, String strangers) throws Exception {
    Pattern unwanted = Pattern.compile(strangers);
    List<String> all = CLASS_PATH.stream().filter(unwanted.asPredicate().negate()).toList();
    Processes.output(java(all, main.getName(), address, "create"));
    String loaded = Processes.output(java(all, "-verbose:class", main.getName(), address));
    List<String> used = all.stream().filter(loaded::contains).toList();
    return () -> awaitAnswer(java(used, main.getName(), address));
  }

  /** The exit is not timed: a JVM waits up to 300 ms there for threads that are in native code. */
  private static void awaitAnswer(ProcessBuilder program) throws Exception {
    Process process = program.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    try (BufferedReader out = process.inputReader(StandardCharsets.UTF_8)) {
      if (!"true".equals(out.readLine())) {
        throw new IllegalStateException(program.command() + " did not find its order");
      }
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  /** A program that halts leaves its unpacked native libraries, so they go into the folder. */
  private ProcessBuilder java(List<String> classPath, String... arguments) {
    ProcessBuilder java =
        Processes.java(
            List.of(
                "-Djava.io.tmpdir=" + folder, "-cp", String.join(File.pathSeparator, classPath)));
    java.command().addAll(List.of(arguments));
    return java;
  }
}
