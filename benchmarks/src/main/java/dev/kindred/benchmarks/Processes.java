package dev.kindred.benchmarks;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** The JVMs that suites start. */
public final class Processes {
  private Processes() {}

  /** This JVM's launcher with the arguments. */
  public static ProcessBuilder java(List<String> arguments) {
    ProcessBuilder java =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.command().addAll(arguments);
    return java;
  }

  /** Runs a process to its end, and returns what it printed. */
  public static String output(ProcessBuilder builder) throws IOException, InterruptedException {
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(builder.command() + " failed: " + output);
    }
    return output;
  }

  /** The command line's jar, which benchmarks/run packages. */
  public static String cliJar() {
    return Path.of("cli/target/kindred.jar").toAbsolutePath().toString();
  }

  /** The jar or folder that a class came from. */
  public static String location(Class<?> type) {
    String url = type.getProtectionDomain().getCodeSource().getLocation().toString();
    return Path.of(URI.create(url)).toString();
  }

  /** A class of the benchmarks in a JVM of its own, which shares this one's error stream. */
  public static ProcessBuilder java(List<String> options, Class<?> main, String argument) {
    ProcessBuilder java = java(options).redirectError(ProcessBuilder.Redirect.INHERIT);
    java.command()
        .addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName(), argument));
    return java;
  }
}
