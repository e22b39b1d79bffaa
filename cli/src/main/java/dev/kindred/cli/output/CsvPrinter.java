package dev.kindred.cli.output;

import dev.kindred.Entity;
import dev.kindred.Query;
import dev.kindred.cli.files.Scratch;
import dev.kindred.spi.EntityCodec;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** CSV. The header needs every property's name, so the rows first wait in a temporary file. */
final class CsvPrinter {
  private CsvPrinter() {}

  static long print(Iterator<Entity> entities, List<String> leading, Writer out)
      throws IOException {
    Path held = Scratch.file();
    try {
      SortedSet<String> names = new TreeSet<>();
      long count = hold(entities, names, held);
      List<String> columns = Printer.columns(leading, names);
      row(columns.stream().map(Spreadsheets::guard).toList(), out);
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(held), 1 << 16))) {
        for (long i = 0; i < count; i++) {
          Entity entity = EntityCodec.decode(in.readNBytes(in.readInt()));
          List<String> cells = new ArrayList<>(columns.size());
          for (String column : columns) {
            cells.add(cell(column.equals(Query.KEY) ? entity.key() : entity.get(column)));
          }
          row(cells, out);
        }
      }
      return count;
    } finally {
      Files.deleteIfExists(held);
    }
  }

  private static long hold(Iterator<Entity> entities, Set<String> names, Path held)
      throws IOException {
    long count = 0;
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(held), 1 << 16))) {
      for (; entities.hasNext(); count++) {
        Entity entity = entities.next();
        names.addAll(entity.names());
        byte[] bytes = EntityCodec.encode(entity);
        out.writeInt(bytes.length);
        out.write(bytes);
      }
    }
    return count;
  }

  private static String cell(@Nullable Object value) {
    boolean number =
        value instanceof Long || (value instanceof Double real && Double.isFinite(real));
    return value == null ? "" : number ? Cells.text(value) : Spreadsheets.guard(Cells.text(value));
  }

  /** Quotes semicolons and tabs too, at which a spreadsheet in some countries splits cells. */
  private static void row(List<String> cells, Writer out) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      boolean split = cell.indexOf(';') >= 0 || cell.indexOf('\t') >= 0;
      (split ? Formats.QUOTED : Formats.MINIMAL).print(cell.isEmpty() ? null : cell, line, i == 0);
    }
    out.append(line).append('\n');
  }

  private static final class Formats {
    static final CSVFormat MINIMAL = CSVFormat.RFC4180;
    static final CSVFormat QUOTED = MINIMAL.builder().setQuoteMode(QuoteMode.ALL).get();
  }
}
