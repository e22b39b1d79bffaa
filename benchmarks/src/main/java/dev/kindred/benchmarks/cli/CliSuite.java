package dev.kindred.benchmarks.cli;

import dev.kindred.benchmarks.Processes;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.sqlite.JDBC;

/**
 * Times whole processes of kindred.jar beside bare JDBC, in heaps of 256 MB. The variable {@code
 * ROWS} sets the size of the file, by default 300,000 rows.
 */
public class CliSuite implements Suite {
  private static final int ROWS = Integer.parseInt(System.getenv().getOrDefault("ROWS", "300000"));
  private static final String PEER = "bare JDBC";
  private static final double THIRD = 1 / 3.0;

  private Path folder;

  /** Each import goes into a new file. */
  private int ourFiles;

  private int theirFiles;

  @Override
  public void run(Results results) throws Exception {
    try (TempFolder temporary = new TempFolder()) {
      folder = temporary.path();
      writeOrders();
      WallClock clock = new WallClock(0, 3);
      results.add(
          "import " + ROWS + " CSV rows",
          PEER,
          clock.compare(
              () -> kindred(++ourFiles, "import", "Order.csv", "--key", "id"),
              () -> jdbc(++theirFiles, "import", "Order.csv")),
          THIRD);
      results.add(
          "export " + ROWS + " CSV rows",
          PEER,
          clock.compare(
              () -> kindred(1, "export", "-o", "ours" + ++ourFiles + ".csv"),
              () -> jdbc(1, "export", "theirs.csv")),
          THIRD);
      for (String file : List.of("ours" + ourFiles + ".csv", "theirs.csv")) {
        if (Files.readAllLines(folder.resolve(file)).size() != ROWS + 1) {
          throw new IllegalStateException(file + " lacks some rows");
        }
      }
      results.add(
          "start and query 10 rows",
          PEER,
          new WallClock(1, 7)
              .compare(
                  () -> kindred(1, "query", "SELECT * FROM Order LIMIT 10"),
                  () -> jdbc(1, "query")),
          THIRD);
    }
  }

  /** The ids are in no order, which is the harder case. */
  private void writeOrders() throws IOException {
    Random random = new Random(1);
    try (Writer out = Files.newBufferedWriter(folder.resolve("Order.csv"))) {
      out.write("id,customer,status,total,placedAt\n");
      for (long i = 0; i < ROWS; i++) {
        out.write(
            String.join(
                ",",
                Long.toString(i * 7_654_321 % ROWS + 1),
                "customer " + random.nextInt(50_000),
                random.nextBoolean() ? "open" : "paid",
                Double.toString(random.nextInt(100_000) / 100.0),
                Instant.ofEpochSecond(1_700_000_000L + random.nextInt(30_000_000)) + "\n"));
      }
    }
  }

  private void kindred(int file, String... command) throws Exception {
    java(List.of("-jar", Processes.cliJar(), "--store=sqlite:ours" + file + ".db"), command);
  }

  private void jdbc(int file, String... command) throws Exception {
    String classPath =
        Processes.location(BareJdbc.class) + File.pathSeparator + Processes.location(JDBC.class);
    java(List.of("-cp", classPath, BareJdbc.class.getName(), "theirs" + file + ".db"), command);
  }

  private void java(List<String> program, String... command) throws Exception {
    ProcessBuilder process = Processes.java(List.of("-Xmx256m")).directory(folder.toFile());
    process.command().addAll(program);
    process.command().addAll(List.of(command));
    Processes.output(process);
  }
}
