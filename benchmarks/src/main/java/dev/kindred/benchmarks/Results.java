package dev.kindred.benchmarks;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The rows of one suite. A ratio above 1 means that Kindred is better, and a target is the least
 * ratio wanted: "at most 3x their time" is a target of 1/3.
 */
public final class Results {

  private static final MathContext DIGITS = new MathContext(4);
  private static final String LINE = "%-44s %-26s %11s %11s %-9s %8s %7s %s";
  private static final CsvMapper CSV =
      CsvMapper.builder().enable(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING).build();
  private static final CsvSchema COLUMNS = CSV.schemaFor(Row.class).withHeader();

  private final String suite;
  private final List<Row> rows = new ArrayList<>();

  Results(String suite) {
    this.suite = suite;
  }

  /** Adds a cost, such as a time, a size or a number of requests. */
  public void lowerIsBetter(
      String name, String peer, double ours, double theirs, String unit, double target) {
    add(name, peer, ours, theirs, unit, theirs / ours, target);
  }

  /** Adds a rate, such as operations per second. */
  public void higherIsBetter(
      String name, String peer, double ours, double theirs, String unit, double target) {
    add(name, peer, ours, theirs, unit, ours / theirs, target);
  }

  /** Adds a figure that has no peer, and so no ratio. */
  public void figure(String name, double ours, String unit) {
    rows.add(new Row(suite, name, "", text(ours), "", unit, "", ""));
  }

  /** Adds the times that {@link WallClock} measured. */
  public void add(String name, String peer, WallClock.Medians times, double target) {
    lowerIsBetter(name, peer, times.oursMillis(), times.theirsMillis(), "ms", target);
  }

  private void add(
      String name,
      String peer,
      double ours,
      double theirs,
      String unit,
      double ratio,
      double target) {
    if (!Double.isFinite(ratio) || ratio <= 0) {
      throw new IllegalArgumentException(name + " has no ratio: " + ours + " against " + theirs);
    }

    rows.add(new Row(suite, name, peer, text(ours), text(theirs), unit, text(ratio), text(target)));
  }

  String table() {
    List<String> lines = new ArrayList<>();
    lines.add(LINE.formatted(suite, "peer", "ours", "theirs", "unit", "ratio", "target", ""));
    for (Row row : rows) {
      lines.add(
          LINE.formatted(
              row.name(),
              row.peer(),
              row.ours(),
              row.theirs(),
              row.unit(),
              row.ratio(),
              row.target(),
              verdict(row)));
    }
    return String.join(System.lineSeparator(), lines);
  }

  /** Replaces this suite's rows in the file and keeps the others, and those of parts not run. */
  void writeTo(Path file) throws IOException {
    List<Row> all = new ArrayList<>();
    if (Files.exists(file)) {
      try (MappingIterator<Row> old =
          CSV.readerFor(Row.class).with(COLUMNS).readValues(file.toFile())) {
        all.addAll(old.readAll());
      }
    }
    all.removeIf(row -> row.suite().equals(suite) && (Selection.all() || measuredAgain(row)));
    all.addAll(rows);
    all.sort(Comparator.comparing(Row::suite));
    Path draft = file.resolveSibling(suite + ".csv.tmp");
    CSV.writer(COLUMNS).writeValue(draft.toFile(), all);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private boolean measuredAgain(Row old) {
    return rows.stream()
        .anyMatch(row -> row.name().equals(old.name()) && row.peer().equals(old.peer()));
  }

  private static String verdict(Row row) {
    if (row.target().isEmpty()) {
      return "";
    }
    return Double.parseDouble(row.ratio()) >= Double.parseDouble(row.target()) ? "met" : "MISSED";
  }

  /** Four significant digits, but whole numbers such as request counts stay exact. */
  private static String text(double number) {
    return number >= 1000
        ? Long.toString(Math.round(number))
        : BigDecimal.valueOf(number).round(DIGITS).stripTrailingZeros().toPlainString();
  }
}
