package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs commands in this JVM, against a store and files in one folder. */
record Cli(Path folder, String url) {
  record Result(int code, String out, String err) {
    Result succeeded() {
      assertThat(code).as(err).isZero();
      return this;
    }

    /** Asserts the exit code, and a message without a stack trace. */
    Result failed(int expected, String... said) {
      assertThat(err).contains(said).doesNotContain("\tat ", "unexpectedly", "Exception");
      assertThat(code).as(err).isEqualTo(expected);
      return this;
    }
  }

  Cli(Path folder) {
    this(folder, "sqlite:" + folder.resolve("store.db"));
  }

  /** The command that starts another JVM, quickly, with these arguments. */
  static List<String> java(String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(arguments));
    return command;
  }

  Cli other(String name) {
    return new Cli(folder, "sqlite:" + folder.resolve(name));
  }

  Result run(String... args) {
    return run("", false, args);
  }

  Result run(String input, boolean interactive, String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            out,
            new PrintWriter(err),
            interactive);
    int code =
        Main.run(
            terminal,
            Stream.concat(Stream.of("--store", url), Stream.of(args)).toArray(String[]::new));
    return new Result(code, out.toString(), err.toString());
  }

  /** The output of a command that must succeed. */
  String out(String... args) {
    return run(args).succeeded().out();
  }

  String file(String name, String text) {
    return file(name, text.getBytes(UTF_8));
  }

  String file(String name, byte[] bytes) {
    try {
      return Files.write(folder.resolve(name), bytes).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Result load(String name, String text, String... options) {
    return run(
        Stream.concat(Stream.of("import", file(name, text)), Stream.of(options))
            .toArray(String[]::new));
  }

  Store open() {
    return Store.open(url, Schema.of());
  }

  List<Entity> all(String kind) {
    try (Store store = open()) {
      return store.list(Query.of(kind));
    }
  }

  /** One property of every entity of a kind, in key order. */
  List<Object> column(String kind, String property) {
    return all(kind).stream().map(entity -> entity.get(property)).toList();
  }
}
