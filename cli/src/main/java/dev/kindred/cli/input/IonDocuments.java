package dev.kindred.cli.input;

import com.amazon.ion.IonException;
import com.amazon.ion.IonReader;
import com.amazon.ion.system.IonReaderBuilder;
import dev.kindred.InvalidInputException;
import dev.kindred.cli.files.Origin;
import dev.kindred.cli.files.RowReader;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.io.Reader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Ion text, as DynamoDB exports it. Each row is given in DynamoDB's JSON. An export has one on each
 * line, so a row's number stands for its line.
 */
public final class IonDocuments implements Documents {
  private static final int MAX_DEPTH = 100;

  private final TextFile file;

  IonDocuments(TextFile file) {
    this.file = file;
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    try (RowReader text = file.read()) {
      long[] line = {0};
      read(
          text,
          file.origin(),
          row -> {
            text.passed(++line[0]);
            visitor.row(line[0], null, row);
          });
    } catch (InvalidInputException e) {
      throw e.getCause() != null && e.getCause().getCause() instanceof IOException unread
          ? file.unreadable(unread)
          : e;
    }
  }

  /** Passes on each row of a text. */
  public static void read(Reader text, Origin origin, Consumer<Object> rows) throws IOException {
    try (IonReader in = IonReaderBuilder.standard().build(text)) {
      for (long line = 1; ; line++) {
        Object row;
        try {
          if (in.next() == null) {
            return;
          }
          row = row(value(in));
        } catch (RuntimeException e) {
          // The library reports some bad text by the standard exceptions, beside its own.
          throw new InvalidInputException(
              origin.at(line) + ": not valid Ion of DynamoDB: " + e.getMessage(), e);
        }
        rows.accept(row);
      }
    }
  }

  /** An item or a change, whose outer members name parts of the row and are no attributes. */
  private static Object row(Map<String, ?> value) {
    if (!(value.get("M") instanceof Map<?, ?> row)) {
      throw new IonException("a row must be a struct");
    }
    Map<?, ?> outer =
        row.size() == 1 && struct(row.get("Record")) instanceof Map<?, ?> change ? change : row;
    if (outer == row && !(row.size() == 1 && struct(row.get("Item")) != null)) {
      return row;
    }
    Map<Object, @Nullable Object> parts = new LinkedHashMap<>();
    outer.forEach((name, part) -> parts.put(name, struct(part)));
    return parts;
  }

  private static @Nullable Object struct(@Nullable Object value) {
    return value instanceof Map<?, ?> typed ? typed.get("M") : null;
  }

  private static Map<String, ?> value(IonReader in) {
    if (in.getDepth() > MAX_DEPTH) {
      throw new IonException("a value is more deeply nested than any entity can be");
    } else if (in.isNullValue()) {
      return Map.of("NULL", true);
    }
    return switch (in.getType()) {
      case STRING -> Map.of("S", in.stringValue());
      case BOOL -> Map.of("BOOL", in.booleanValue());
      case INT -> Map.of("N", in.bigIntegerValue().toString());
      case DECIMAL -> Map.of("N", decimal(in.bigDecimalValue()));
      case BLOB -> Map.of("B", Base64.getEncoder().encodeToString(in.newBytes()));
      // A set is a list with an annotation, and becomes a list too.
      case LIST -> {
        List<Object> elements = new ArrayList<>();
        for (in.stepIn(); in.next() != null; ) {
          elements.add(value(in));
        }
        in.stepOut();
        yield Map.of("L", elements);
      }
      case STRUCT -> {
        Map<String, Object> members = new LinkedHashMap<>();
        for (in.stepIn(); in.next() != null; ) {
          String name = in.getFieldName();
          if (members.put(name, value(in)) != null) {
            throw new IonException(name + " appears twice");
          }
        }
        in.stepOut();
        yield Map.of("M", members);
      }
      default -> throw new IonException("DynamoDB has no values of the type " + in.getType());
    };
  }

  /** The number as DynamoDB's JSON has it. */
  private static String decimal(BigDecimal number) {
    if (Math.abs((long) number.scale()) > 200 || number.precision() > 200) {
      throw new IonException("a number is out of range");
    }
    return number.stripTrailingZeros().toPlainString();
  }
}
