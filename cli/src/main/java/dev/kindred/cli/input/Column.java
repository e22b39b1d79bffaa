package dev.kindred.cli.input;

import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.ImportOptions.Dates;
import dev.kindred.cli.input.ImportOptions.Decimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides the type of one CSV column. Each cell strikes out the readings that it does not fit; text
 * is what remains, and two readings that both fit but disagree are for the user to choose from.
 */
final class Column {
  private enum Reading {
    BOOLEAN(Type.BOOL),
    POINT(Type.FLOAT),
    COMMA(Type.FLOAT),
    DAY_FIRST(Type.DATETIME),
    MONTH_FIRST(Type.DATETIME);

    final Type type;

    Reading(Type type) {
      this.type = type;
    }
  }

  private record Cell(long line, String text) {}

  private static final int SAMPLE = 1_000;

  /**
   * Numbers and dates in spellings that are too doubtful to read unasked: (12), 12-, 1 200, 1/2/24.
   */
  private static final Pattern NEARLY =
      Pattern.compile(
          "\\([\\d.,]+\\)|[\\d.,]+-|-?\\d{1,3}( \\d{3}){1,6}([.,]\\d+)?|\\d\\d?[/-]\\w{1,3}[/-]\\d\\d");

  final String name;
  final @Nullable Declared declared;
  private final ZoneId zone;
  private final boolean commaNeedsConsent;
  private final boolean pointWins;
  private final Set<Reading> readings = EnumSet.allOf(Reading.class);
  private long cells;
  private long sampledAsValues;
  private final Set<Reading> withFractions = EnumSet.noneOf(Reading.class);
  private boolean beyondDouble;
  private @Nullable Cell ambiguous;
  private @Nullable Cell misfit;
  private Type type = Type.STRING;
  private Reading reading = Reading.POINT;

  Column(
      String name,
      @Nullable Declared declared,
      ImportOptions options,
      String delimiter,
      ZoneId zone) {
    this.name = name;
    this.declared = declared;
    this.zone = zone;
    this.commaNeedsConsent = delimiter.equals(",") && options.decimal == null && declared == null;
    this.pointWins = !delimiter.equals(";");
    if (options.decimal != null) {
      readings.remove(options.decimal == Decimal.POINT ? Reading.COMMA : Reading.POINT);
    }
    if (options.dates != null) {
      readings.remove(options.dates == Dates.DMY ? Reading.MONTH_FIRST : Reading.DAY_FIRST);
    }
    if (declared != null) {
      Type family = declared.type() == Type.INT ? Type.FLOAT : declared.type();
      readings.removeIf(other -> other.type != family);
    }
  }

  /** Whether the text alone reads as a number, a date or a boolean. */
  static boolean isValue(String text) {
    return Stream.of(Reading.values()).anyMatch(way -> read(way, text, ZoneOffset.UTC) != null);
  }

  private static @Nullable Object read(Reading way, String text, ZoneId zone) {
    return switch (way) {
      case BOOLEAN -> Conversion.bool(text);
      case POINT, COMMA -> Numbers.parse(text, way == Reading.COMMA);
      case DAY_FIRST, MONTH_FIRST -> Times.parse(text, way == Reading.DAY_FIRST, zone);
    };
  }

  /** A column that is declared as numbers also takes spellings that would not show it to be one. */
  private String text(String cell) {
    String text = Table.trim(cell);
    boolean numbers =
        declared != null && (declared.type() == Type.INT || declared.type() == Type.FLOAT);
    return numbers
            && read(Reading.POINT, text, zone) == null
            && read(Reading.COMMA, text, zone) == null
        ? Numbers.usual(text)
        : text;
  }

  /** Takes in a cell that is not empty. */
  void see(long line, String cell) {
    String text = text(cell);
    if (++cells <= SAMPLE && (isValue(text) || NEARLY.matcher(text).matches())) {
      sampledAsValues++;
    }
    if (readings.isEmpty()) {
      return;
    }
    Object first = null;
    Set<Reading> unfit = EnumSet.noneOf(Reading.class);
    for (Reading way : readings) {
      Object value = read(way, text, zone);
      if (value instanceof Double) {
        withFractions.add(way);
      }
      if (value == null) {
        unfit.add(way);
      } else if (first == null) {
        first = value;
      } else if (ambiguous == null && !first.equals(value)) {
        ambiguous = new Cell(line, text);
      }
    }
    // A cell that does not fit a declared type is reported with its row.
    if (first != null || declared == null) {
      readings.removeAll(unfit);
    }
    if (first == null) {
      misfit = new Cell(line, text);
    } else if (ambiguous == null && readings.equals(EnumSet.of(Reading.COMMA))) {
      ambiguous = new Cell(line, text);
    }
    beyondDouble |= first instanceof Long whole && !Numbers.fitsDouble(whole);
  }

  /** Finds the type that this file's cells have, once all have been seen. */
  void propose(NumberSurvey others) {
    reading = readings.isEmpty() ? Reading.POINT : readings.iterator().next();
    boolean fractions = withFractions.contains(reading);
    if (declared != null) {
      type = declared.type();
    } else if (cells > 0 && !readings.isEmpty() && !(fractions && beyondDouble)) {
      type = reading.type == Type.FLOAT && !fractions ? Type.INT : reading.type;
    }
    if (cells > 0) {
      others.seeColumn(name, type, beyondDouble);
    }
  }

  /** Chooses the type, once every file has proposed one. */
  void decide(TextFile file, NumberSurvey others, Sink sink) {
    Type own = type;
    type = declared == null ? others.agreed(name, own) : own;
    if (type == Type.STRING && own != Type.STRING) {
      sink.note(
          "Column "
              + name
              + " of "
              + file.name()
              + " stays text, as the files disagree on its type. If that is not meant, see --missing and --type.");
    } else if (ambiguous != null) {
      refuseDoubt(file, ambiguous);
    } else if (declared == null
        && misfit != null
        && 2 * sampledAsValues >= Math.min(cells, SAMPLE)) {
      sink.note(
          "Column "
              + name
              + " stays text because of line "
              + misfit.line
              + ", "
              + excerpt(misfit)
              + ". If that is not meant, correct it, or see --missing and --type.");
    }
  }

  private void refuseDoubt(TextFile file, Cell cell) {
    String options = null;
    if (readings.containsAll(EnumSet.of(Reading.DAY_FIRST, Reading.MONTH_FIRST))) {
      options = "could have the day or the month first. Pass --dates dmy or --dates mdy";
    } else if (readings.contains(Reading.COMMA)
        && (readings.contains(Reading.POINT)
            ? !pointWins || cell.text.contains(",")
            : commaNeedsConsent)) {
      options = "depends on the decimal mark. Pass --decimal point or --decimal comma";
    }
    if (options != null) {
      throw file.error(
          cell.line,
          excerpt(cell)
              + " in column "
              + name
              + " "
              + options
              + ", or keep it as text with --type '"
              + name
              + "=string'.");
    }
  }

  private static String excerpt(Cell cell) {
    return "\"" + cell.text.substring(0, Math.min(40, cell.text.length())) + "\"";
  }

  Type type() {
    return type;
  }

  /** The value of a cell that is not empty. */
  @Nullable Object value(String cell, Conversion conversion) {
    if (type == Type.STRING) {
      return cell;
    }
    String text = text(cell);
    Object read = readings.isEmpty() ? null : read(reading, text, zone);
    boolean json =
        type == Type.GEO
            || type == Type.ARRAY
            || type == Type.EMBED
            || (type == Type.KEY && text.startsWith("["));
    return conversion.as(
        type, read != null ? read : json ? JsonTree.parse(text, name) : new Bare(text), name);
  }
}
