package dev.kindred.system.release;

import static dev.kindred.system.release.ReleasedDataTest.SAMPLES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A program that follows the docs of the first release keeps working. */
class ReleasedProgramsTest {
  private static final Path API = SAMPLES.resolve("api.txt");
  private static final Path BREAKS = Path.of("api-breaks.txt");

  @TempDir Path folder;

  @Test
  void theApiKeepsAllButTheListedBreaks() throws IOException {
    List<String> lost = new ArrayList<>(Files.readAllLines(API));
    Set<String> today =
        lost.stream()
            .map(line -> line.substring(0, line.indexOf(':')))
            .distinct()
            .flatMap(ReleasedProgramsTest::promises)
            .collect(Collectors.toSet());
    lost.removeAll(today);
    assertThat(lost)
        .as("What the API has lost. Bring it back, or list it in %s and the changelog", BREAKS)
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(BREAKS).stream().filter(line -> line.startsWith("dev.")).toList());
  }

  @Test
  void theExamplesCompileAndRun() throws Exception {
    List<Path> sources = new ArrayList<>();
    try (FileSystem zip = FileSystems.newFileSystem(SAMPLES.resolve("examples.zip"));
        Stream<Path> files = Files.walk(zip.getPath("/"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        sources.add(Files.copy(file, folder.resolve(file.getFileName().toString())));
      }
    }
    sources.add(Files.copy(SAMPLES.resolve("Docs.java.txt"), folder.resolve("Docs.java")));
    Jvm programs = Jvm.today(folder).compiling(sources);
    assertThat(programs.run("Docs", folder)).contains("{status=\"open\", total=1300}");
    assertThat(programs.run("dev.kindred.examples.hotel.Main")).contains("second store");
  }

  @Test
  @EnabledIfSystemProperty(named = "release.record", matches = "true")
  void recordApi() throws Exception {
    Jvm.released(folder).run(PublicApi.class.getName(), API);
  }

  private static Stream<String> promises(String type) {
    try {
      return PublicApi.of(Class.forName(type, false, PublicApi.class.getClassLoader()), true);
    } catch (ClassNotFoundException gone) {
      return Stream.empty();
    }
  }
}
