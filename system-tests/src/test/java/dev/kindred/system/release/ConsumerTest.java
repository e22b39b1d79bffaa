package dev.kindred.system.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The packaging script runs outside CI. This keeps its project in step with the API and the SPI.
 */
class ConsumerTest {
  @Test
  void compiles(@TempDir Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("packaging/consumer"))) {
      Jvm.today(folder).compiling(files.filter(file -> file.toString().endsWith(".java")).toList());
    }
  }
}
