package dev.kindred.cli.input;

import static java.util.Objects.requireNonNull;

import dev.kindred.InvalidInputException;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.Table.Line;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the table lies in a CSV file, as its first rows show.
 *
 * @param types dsio's row of types, if the file has one
 * @param firstLine where the data starts
 */
record Layout(Table table, Line header, @Nullable Line types, long firstLine) {
  private static final int SAMPLE_ROWS = 200;
  private static final int SAMPLE_CHARACTERS = 1_000_000;
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=([^\"\\r\\n])\"?");

  /** The first rows under one delimiter, and how many have the commonest number of cells. */
  private record Sample(Table table, List<Line> lines, int width, long agreeing) {}

  static Layout find(TextFile file, ImportOptions options, boolean tabs, Sink sink)
      throws IOException {
    String stated = statedDelimiter(file);
    long from = Math.max(options.headerLine, stated == null ? 1 : 2);
    String given =
        options.delimiter == null
            ? stated
            : options.delimiter.replaceAll("(?i)^(\\\\t|tab)$", "\t");
    if (given != null && !given.matches("[^\"\\r\\n]")) {
      throw new InvalidInputException(
          "--delimiter takes one character other than a quote, or the word tab");
    }
    Sample best = null;
    for (String delimiter :
        given != null
            ? List.of(given)
            : tabs ? List.of("\t", ",", ";", "|") : List.of(",", ";", "\t", "|")) {
      Sample sample = sample(new Table(file, delimiter, !delimiter.equals("\t")), from);
      if (best == null || beats(sample, best)) {
        best = sample;
      }
    }
    return options.columns.isEmpty()
        ? of(requireNonNull(best), from, options.headerLine > 0, sink)
        : named(requireNonNull(best), from, options);
  }

  /** The layout of a file whose columns the user names, in place of its header if it has one. */
  private static Layout named(Sample sample, long from, ImportOptions options) throws IOException {
    return new Layout(
        unpadded(sample.table, from),
        new Line(from, options.columns),
        null,
        options.headerLine > 0 ? from + 1 : from);
  }

  /** Spaces belong to a cell, unless a line shows that the file is written "a, b, c". */
  private static Table unpadded(Table table, long line) throws IOException {
    Table exact = new Table(table.file(), table.delimiter(), false);
    boolean padded =
        sample(exact, line).lines.stream()
            .limit(1)
            .allMatch(first -> first.cells().size() > 1 && first.cell(1).startsWith(" "));
    return padded ? table : exact;
  }

  private static boolean beats(Sample sample, Sample best) {
    // A delimiter must split most rows, or it is just a character in a file of one column.
    long rows = sample.lines.stream().filter(line -> line.extent() > 0).count();
    return sample.width > 1
        && (best.width < 2
            ? 2 * sample.agreeing >= rows
            : sample.agreeing > best.agreeing
                || (sample.agreeing == best.agreeing && sample.width > best.width));
  }

  private static @Nullable String statedDelimiter(TextFile file) throws IOException {
    try (BufferedReader text = new BufferedReader(file.read())) {
      Matcher line = SEPARATOR_LINE.matcher(String.valueOf(text.readLine()));
      return line.matches() ? line.group(1) : null;
    }
  }

  private static Sample sample(Table table, long from) throws IOException {
    List<Line> lines = new ArrayList<>();
    long[] characters = {0};
    try {
      table.read(
          from,
          line -> {
            lines.add(line);
            line.cells().forEach(cell -> characters[0] += cell.length() + 1);
            return lines.size() < SAMPLE_ROWS && characters[0] < SAMPLE_CHARACTERS;
          });
    } catch (InvalidInputException ignored) {
      // Quotes break under a wrong delimiter. Under the right one, reading the data reports it.
    }
    List<Line> rows = lines.stream().filter(line -> line.extent() > 0).toList();
    int width = commonest(rows.stream().map(line -> line.cells().size()).toList());
    return new Sample(
        table, lines, width, rows.stream().filter(line -> line.cells().size() == width).count());
  }

  /** The largest of the commonest numbers, or 0 if there are none. */
  private static int commonest(List<Integer> numbers) {
    return numbers.stream()
        .max(
            Comparator.<Integer>comparingInt(n -> Collections.frequency(numbers, n))
                .thenComparingInt(n -> n))
        .orElse(0);
  }

  private static Layout of(Sample sample, long from, boolean given, Sink sink) throws IOException {
    TextFile file = sample.table.file();
    List<Line> rows = sample.lines.stream().filter(line -> line.extent() > 0).toList();
    if (rows.isEmpty()) {
      sample.table.read(from, line -> line.extent() == 0);
      throw new InvalidInputException(
          file.name() + " is empty: it has no line that names the columns");
    }
    int at = given ? 0 : headerAmong(rows, sample.lines, file);
    Line header = rows.get(at);
    if (at > 0) {
      sink.note("The header is on line " + header.number() + "; the lines above it are skipped.");
    }
    Line next = at + 1 < rows.size() ? rows.get(at + 1) : null;
    Line types = next != null && isTypeRow(next) ? next : null;
    return new Layout(
        unpadded(sample.table, header.number()),
        header,
        types,
        (types == null ? header : types).number() + 1);
  }

  /** Mostly types, so that one misspelt type is reported and does not turn the row into data. */
  private static boolean isTypeRow(Line line) {
    long types =
        line.filled().stream()
            .filter(cell -> Declared.tryParse(cell) != null && !cell.equalsIgnoreCase("null"))
            .count();
    return 2 * types
        > line.filled().stream().filter(cell -> !cell.equalsIgnoreCase("null")).count();
  }

  /** The first row that is as wide as the table, below any title and notes. */
  private static int headerAmong(List<Line> rows, List<Line> lines, TextFile file) {
    int width = commonest(rows.stream().map(Line::extent).toList());
    int at = 0;
    while (at + 1 < rows.size() && (rows.get(at).extent() < width || isRemark(rows, at))) {
      at++;
    }
    Line header = rows.get(at);
    long lastBlank =
        lines.stream()
            .filter(line -> line.extent() == 0 && line.number() < header.number())
            .mapToLong(Line::number)
            .max()
            .orElse(0);
    for (Line above : rows.subList(0, at)) {
      if (above.number() > lastBlank
          && above.filled().size() > 1
          && !above.cell(0).startsWith("# ")) {
        throw file.error(
            above.number(),
            "this line has "
                + above.extent()
                + " cells, but line "
                + header.number()
                + " has "
                + header.extent()
                + ". Name every column, or say which line is the header with --header-line.");
      }
    }
    long values = header.filled().stream().filter(Column::isValue).count();
    boolean gaps = header.filled().size() < header.extent();
    if (values > 0 || (at > 0 && gaps)) {
      throw file.error(
          header.number(),
          "this looks like data, not like the names of columns. Name them with --columns a,b,c, or say which line is the header with --header-line.");
    }
    return at;
  }

  /** A comment, or a title in one cell above a wider row. */
  private static boolean isRemark(List<Line> rows, int at) {
    Line line = rows.get(at);
    return line.cell(0).startsWith("# ") && line.extent() != rows.get(at + 1).extent();
  }
}
