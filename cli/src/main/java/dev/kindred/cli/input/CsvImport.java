package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.Table.Line;
import dev.kindred.cli.output.Spreadsheets;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Plain CSV and TSV, and dsio's, whose second row gives the types. */
final class CsvImport implements Reading {
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?");

  private final TextFile file;
  private final ImportOptions options;
  private final Layout layout;
  private final Keys keys;
  private final Conversion conversion;
  private final Survey survey;
  private final @Nullable MappedRows mapped;
  private @Nullable String kind;

  /** By position; null where the header names none. */
  private final List<@Nullable Column> columns = new ArrayList<>();

  private final List<String> keyColumns = new ArrayList<>();

  /** Whether the keys are spelled out in full, which marks a file that Kindred exported. */
  private boolean exported;

  private @Nullable Line last;

  CsvImport(
      TextFile file,
      ImportOptions options,
      String namespace,
      Layout layout,
      Survey survey,
      @Nullable MappedRows mapped) {
    ZoneId zone = options.zone == null ? ZoneOffset.UTC : options.zone;
    this.file = file;
    this.options = options;
    this.layout = layout;
    this.survey = survey;
    this.mapped = mapped;
    this.kind = options.kind != null ? options.kind : file.stem();
    this.keys = new Keys(file.stem(), options.kind, namespace);
    this.conversion = new Conversion(new NumberSurvey(), zone, options.dates, namespace);
    List<String> names = names();
    List<String> named = names.stream().filter(name -> !name.isEmpty()).toList();
    Map<String, Declared> stated =
        mapped == null ? options.statedTypes(named) : mapped.columnTypes();
    Set<String> typed = new HashSet<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      String type = layout.types() == null ? "" : Table.trim(layout.types().cell(i));
      Declared declared =
          stated.containsKey(name) || type.isEmpty()
              ? stated.get(name)
              : Declared.parse(type, name);
      if (declared != null) {
        typed.add(name);
      }
      columns.add(
          name.isEmpty()
              ? null
              : new Column(name, declared, options, layout.table().delimiter(), zone));
    }
    options.key.forEach(name -> keyColumns.add(Names.require("--key", name, named)));
    if (keyColumns.isEmpty() && named.contains(Query.KEY)) {
      keyColumns.add(Query.KEY);
      exported = layout.types() == null;
    }
    survey.seeNames(named);
    survey.seeKey(keyColumns, typed);
  }

  private List<String> names() {
    List<String> names = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (String cell : layout.header().cells()) {
      String text =
          Table.trim(layout.header().cell(0).equals(Query.KEY) ? Spreadsheets.unguard(cell) : cell);
      String name = text.equalsIgnoreCase(Query.KEY) ? Query.KEY : text;
      if (!name.isEmpty() && !seen.add(name)) {
        throw file.error(layout.header().number(), "two columns are named " + name);
      }
      names.add(name);
    }
    return names;
  }

  @Override
  public void survey(Sink sink) throws IOException {
    eachRow(
        line -> {
          see(line);
          sink.surveyed();
        });
    refuseTotal();
    columns.stream().filter(Objects::nonNull).forEach(column -> column.propose(numbers()));
  }

  /** Under a mapping a column may feed several kinds, and has one type in all of them. */
  private NumberSurvey numbers() {
    return survey.of(mapped == null ? kind : null);
  }

  @Override
  public void read(Sink sink) throws IOException {
    StringJoiner summary = new StringJoiner(", ", "Columns: ", "");
    for (Column column : columns) {
      if (column != null) {
        column.decide(file, numbers(), sink);
        summary.add(column.name + " " + column.type());
      }
    }
    sink.note(summary.toString());
    sink.from(file.origin());
    eachRow(line -> sink.row(line.number(), line.cells(), () -> entity(line)));
  }

  private void eachRow(Consumer<Line> action) throws IOException {
    layout
        .table()
        .read(
            layout.firstLine(),
            line -> {
              if (line.extent() > 0) {
                action.accept(line);
              }
              return true;
            });
  }

  private void see(Line line) {
    last = line;
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (column != null && !isEmpty(line.cell(i))) {
        column.see(line.number(), line.cell(i));
        if (exported && column.name.equals(Query.KEY)) {
          Key key = Keys.spelledOut(line.cell(i));
          exported = key != null;
          kind = key != null ? key.kind() : kind;
        }
      }
    }
  }

  private void refuseTotal() {
    Column first = columns.get(0);
    if (last != null
        && first != null
        && first.declared == null
        && TOTAL.matcher(Table.trim(last.cell(0))).matches()
        && last.filled().stream().skip(1).allMatch(Column::isValue)) {
      throw file.error(
          last.number(),
          "this looks like a row of totals. Delete it, or keep it with --type '"
              + first.name
              + "=string'.");
    }
  }

  private boolean isEmpty(String cell) {
    String text = Table.trim(cell);
    return text.isEmpty() || options.missing.contains(text);
  }

  private @Nullable Entity entity(Line line) {
    int width = layout.header().extent();
    if (line.cells().size() < width || line.extent() > columns.size()) {
      throw new InvalidInputException(
          "the row has "
              + (line.cells().size() < width ? line.cells().size() : line.extent())
              + " cells, but the header has "
              + width
              + ". A cell that holds the delimiter needs quotes.");
    }
    Entity.Builder entity = Entity.embedded();
    Map<String, @Nullable Object> members = new HashMap<>();
    List<@Nullable Object> key = Arrays.asList(new Object[keyColumns.size()]);
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      String cell = exported ? Spreadsheets.unguard(line.cell(i)) : line.cell(i);
      if (column == null) {
        if (!isEmpty(cell)) {
          throw new InvalidInputException(
              "column " + (i + 1) + " has a value, but no name in the header");
        }
      } else if (!isEmpty(cell) || keepsEmpty(column, cell)) {
        Object value = column.value(cell, conversion);
        int part = keyColumns.indexOf(column.name);
        if (part >= 0) {
          key.set(part, value);
        }
        if (mapped != null) {
          members.put(column.name, value);
        } else if (!column.name.equals(Query.KEY)) {
          Conversion.set(
              entity, column.name, value, column.declared != null && column.declared.unindexed());
        }
      }
    }
    return mapped != null ? mapped.entityOf(members) : entity.build().withKey(key(key));
  }

  /** An empty cell is an absent property, but for dsio's strings and nulls, and spaces in text. */
  private boolean keepsEmpty(Column column, String cell) {
    return !options.missing.contains(Table.trim(cell))
        && (column.type() == Type.NULL
            || (column.type() == Type.STRING && (layout.types() != null || !cell.isEmpty())));
  }

  private Key key(List<@Nullable Object> values) {
    if (keyColumns.isEmpty()) {
      return keys.generated();
    } else if (values.get(0) instanceof Key whole && values.size() == 1) {
      return keys.whole(whole);
    }
    return exported && values.get(0) instanceof String text
        ? keys.whole(Key.parse(text))
        : keys.of(keyColumns, values);
  }
}
