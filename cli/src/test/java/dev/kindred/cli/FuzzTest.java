package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A short, seeded run of Jazzer. For a long one, pass -Dfuzz.runs=N and -Dfuzz.seed=N. */
class FuzzTest {
  @Test
  void theParsersThrowOnlyTypedErrors(@TempDir Path folder) throws Exception {
    for (int i = 0; i < ParserFuzzer.SEEDS.size(); i++) {
      Files.writeString(folder.resolve("seed" + i), ParserFuzzer.SEEDS.get(i), ISO_8859_1);
    }
    int runs = Integer.getInteger("fuzz.runs", 20_000);
    Path log = Path.of("target", "fuzz.log");
    Process jazzer =
        new ProcessBuilder(
                Cli.java(
                    "-cp",
                    System.getProperty("java.class.path"),
                    "com.code_intelligence.jazzer.Jazzer",
                    "--target_class=" + ParserFuzzer.class.getName(),
                    "--instrumentation_includes=dev.kindred.**",
                    "--custom_hook_includes=dev.kindred.**",
                    "--reproducer_path=target",
                    "-artifact_prefix=target/",
                    "-seed=" + Integer.getInteger("fuzz.seed", 1),
                    "-runs=" + runs,
                    "-max_len=1000",
                    "-timeout=120",
                    folder.toString()))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int code = jazzer.waitFor();
      String output = Files.readString(log, ISO_8859_1);
      String end = output.substring(Math.max(0, output.length() - 4_000));
      assertThat(code).as(end).isZero();
      assertThat(end).contains("Done " + runs + " runs");
    } finally {
      jazzer.destroyForcibly();
    }
  }
}
