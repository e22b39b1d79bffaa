package dev.kindred.benchmarks;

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

  /** A class of the benchmarks in a JVM of its own, which shares this one's error stream. */
  public static ProcessBuilder java(List<String> options, Class<?> main, String argument) {
    ProcessBuilder java = java(options).redirectError(ProcessBuilder.Redirect.INHERIT);
    java.command()
        .addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName(), argument));
    return java;
  }
}
