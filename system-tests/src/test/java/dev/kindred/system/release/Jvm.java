package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Runs programs in processes of their own, on the class path of one release. */
record Jvm(String classPath, Path folder) {
  static Jvm today(Path folder) {
    return new Jvm(System.getProperty("java.class.path"), folder);
  }

  /**
   * The release that {@code system-tests/side-by-side} built, with the steps compiled against it.
   */
  static Jvm released(Path folder) throws IOException {
    String jars = Files.readString(Path.of(System.getProperty("release.classpath"))).strip();
    return new Jvm(jars, folder)
        .compiling(
            Stream.of("Steps", "Sample", "Invoice", "Contest", "PublicApi")
                .map(name -> Path.of("src/test/java/dev/kindred/system/release", name + ".java"))
                .toList());
  }

  /** Compiles sources against this class path, and puts the result in front of it. */
  Jvm compiling(List<Path> sources) throws IOException {
    Path classes = Files.createTempDirectory(folder, "classes");
    javac(sources, "-cp", classPath, "-d", classes.toString());
    return new Jvm(classes + File.pathSeparator + classPath, folder);
  }

  static void javac(List<Path> sources, String... options) {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8"));
    arguments.addAll(List.of(options));
    sources.forEach(source -> arguments.add(source.toString()));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(status).withFailMessage("%s", errors).isZero();
  }

  /** A process, and the file that takes its output. */
  record Running(Process process, Path log) implements AutoCloseable {
    String output() throws IOException {
      return Files.readString(log);
    }

    int exitCode() throws InterruptedException {
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).as("the process ends").isTrue();
      return process.exitValue();
    }

    void succeeds() throws IOException, InterruptedException {
      assertThat(exitCode()).withFailMessage("%s", output()).isZero();
    }

    @Override
    public void close() {
      process.destroyForcibly();
    }
  }

  Running start(String mainClass, Object... arguments) throws IOException {
    return launch(List.of("-cp", classPath, mainClass), arguments);
  }

  private Running launch(List<String> options, Object... arguments) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(List.of(java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(options);
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    Path log = Files.createTempFile(folder, "process", ".log");
    return new Running(
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start(),
        log);
  }

  /** Runs one of the {@link Steps}. */
  void step(Object... arguments) throws IOException, InterruptedException {
    run(Steps.class.getName(), arguments);
  }

  /** Runs the command line. */
  void kindred(Object... arguments) throws IOException, InterruptedException {
    run("dev.kindred.cli.Main", arguments);
  }

  /** Runs a program that must succeed, and returns its output. */
  String run(String mainClass, Object... arguments) throws IOException, InterruptedException {
    return outputOf(start(mainClass, arguments));
  }

  /** As {@link #run}, with the class path as the module path. */
  String runModule(String main) throws IOException, InterruptedException {
    return outputOf(launch(List.of("-p", classPath, "-m", main)));
  }

  private static String outputOf(Running running) throws IOException, InterruptedException {
    try (running) {
      running.succeeds();
      return running.output();
    }
  }
}
