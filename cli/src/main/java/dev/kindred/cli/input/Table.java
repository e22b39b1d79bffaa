package dev.kindred.cli.input;

import dev.kindred.cli.files.RowReader;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The cells of a CSV file under one delimiter, with the line on which each row starts. */
record Table(TextFile file, String delimiter, boolean padded) {
  /** One record of the file. */
  record Line(long number, List<String> cells) {
    /** The number of cells up to the last that is not blank. */
    int extent() {
      int extent = cells.size();
      while (extent > 0 && trim(cells.get(extent - 1)).isEmpty()) {
        extent--;
      }
      return extent;
    }

    List<String> filled() {
      return cells.stream().map(Table::trim).filter(cell -> !cell.isEmpty()).toList();
    }

    String cell(int column) {
      return column < cells.size() ? cells.get(column) : "";
    }
  }

  /** Without the spaces around it, non-breaking ones included. */
  static String trim(String cell) {
    return cell.indexOf('\u00A0') < 0
        ? cell.strip()
        : cell.replaceAll("^[\\h\\v]++|(?<![\\h\\v])[\\h\\v]++$", "");
  }

  /** Passes on each record from a line on, blank ones included, while the reader wants more. */
  void read(long fromLine, Predicate<Line> reader) throws IOException {
    CSVFormat format =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreSurroundingSpaces(padded)
            .get();
    long line = 1;
    try (RowReader text = file.read();
        CSVParser parser = format.parse(text)) {
      for (CSVRecord record : parser) {
        if (line >= fromLine && !reader.test(new Line(line, Arrays.asList(record.values())))) {
          return;
        }
        text.passed(parser.getCurrentLineNumber());
        line = parser.getCurrentLineNumber() + 1;
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw file.error(
            line,
            "a quote is not closed where its cell ends. Inside a quoted cell, write a quote twice.");
      }
      throw e.getCause();
    }
  }
}
