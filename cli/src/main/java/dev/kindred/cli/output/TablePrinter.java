package dev.kindred.cli.output;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.spi.support.EntityLayout;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Aligned columns. A long result is printed as several tables, each as soon as it is full. */
final class TablePrinter {
  private static final int ROWS = 500;
  private static final int CELL = 80;

  private TablePrinter() {}

  static long print(Iterator<Entity> entities, List<String> leading, Writer out)
      throws IOException {
    long count = 0;
    while (entities.hasNext()) {
      List<Map<String, String>> rows = new ArrayList<>();
      SortedSet<String> names = new TreeSet<>();
      while (rows.size() < ROWS && entities.hasNext()) {
        Entity entity = entities.next();
        names.addAll(entity.names());
        rows.add(cells(entity));
      }
      out.write(count > 0 ? "\n" : "");
      print(Printer.columns(leading, names), rows, out);
      count += rows.size();
    }
    return count;
  }

  private static Map<String, String> cells(Entity entity) {
    Map<String, String> cells = new HashMap<>();
    if (entity.hasKey()) {
      cells.put(Query.KEY, Printer.harmless(KeyNames.show(entity.key())));
    }
    for (int i = 0; i < entity.size(); i++) {
      Object value = EntityLayout.valueAt(entity, i);
      String text = value instanceof Key key ? KeyNames.show(key) : Cells.text(value);
      boolean fits = text.codePointCount(0, text.length()) <= CELL;
      cells.put(
          EntityLayout.nameAt(entity, i),
          Printer.harmless(
              fits ? text : text.substring(0, text.offsetByCodePoints(0, CELL - 3)) + "..."));
    }
    return cells;
  }

  private static void print(List<String> columns, List<Map<String, String>> rows, Writer out)
      throws IOException {
    String[][] lines = new String[rows.size() + 2][columns.size()];
    int[] widths = new int[columns.size()];
    for (int c = 0; c < widths.length; c++) {
      lines[0][c] = Printer.harmless(columns.get(c));
      widths[c] = width(lines[0][c]);
      for (int r = 0; r < rows.size(); r++) {
        lines[r + 2][c] = rows.get(r).getOrDefault(columns.get(c), "");
        widths[c] = Math.max(widths[c], width(lines[r + 2][c]));
      }
      lines[1][c] = "-".repeat(widths[c]);
    }
    for (String[] cells : lines) {
      StringBuilder line = new StringBuilder();
      for (int c = 0; c < widths.length; c++) {
        line.append(cells[c]).append(" ".repeat(widths[c] - width(cells[c]) + 2));
      }
      out.write(line.toString().stripTrailing());
      out.write('\n');
    }
  }

  /** The terminal columns that the text takes: none for an accent, two for CJK and emoji. */
  private static int width(String text) {
    int width = 0;
    for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
      int c = text.codePointAt(i);
      boolean wide = (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF00 && c <= 0xFF60) || c >= 0x1F300;
      width += Character.getType(c) == Character.NON_SPACING_MARK ? 0 : wide ? 2 : 1;
    }
    return width;
  }
}
