package dev.kindred.benchmarks;

import dev.kindred.testing.ServerUnavailableException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Runs the suite whose class is named by the one argument. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Logger.getLogger("").setLevel(Level.WARNING);
    int status = 0;
    try {
      run(Class.forName(args[0]).asSubclass(Suite.class));
    } catch (ServerUnavailableException e) {
      System.err.println(args[0] + " did not run; its earlier results are kept.");
    } catch (Exception | Error e) {
      System.getLogger(args[0]).log(System.Logger.Level.ERROR, "The suite failed", e);
      status = 1;
    }
    // Peers leave threads running, and exiting stops the servers.
    System.exit(status);
  }

  /** Returns a file in the build directory, where this class's folder also lies. */
  static Path buildFile(String name) {
    return Path.of(Processes.location(Main.class)).resolveSibling(name);
  }

  private static void run(Class<? extends Suite> suite) throws Exception {
    String name = suite.getPackageName().substring(Main.class.getPackageName().length() + 1);
    System.err.println("Running " + name + "...");
    Results results = new Results(name);
    suite.getConstructor().newInstance().run(results);
    System.out.println(results.table());
    System.err.println(
        name + " took " + ManagementFactory.getRuntimeMXBean().getUptime() / 1000 + " s");
    results.writeTo(buildFile("results.csv"));
  }
}
