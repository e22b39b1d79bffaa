package dev.kindred.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Query;
import dev.kindred.spi.support.EntityLayout;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values as text for people. Only JSON Lines keeps every type. */
final class Cells {
  private static final class Json {
    static final JsonFactory FACTORY = new JsonFactory();
  }

  private Cells() {}

  static String text(@Nullable Object value) {
    if (value instanceof Blob blob) {
      return Base64.getEncoder().encodeToString(blob.toByteArray());
    } else if (value instanceof Double number
        && Math.abs(number) >= 1e7
        && Math.abs(number) < 1e15) {
      String plain = BigDecimal.valueOf(number).toPlainString();
      return plain.contains(".") ? plain : plain + ".0";
    }
    return value instanceof List || value instanceof Entity || value instanceof GeoPoint
        ? json(value)
        : String.valueOf(value);
  }

  static String json(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = Json.FACTORY.createGenerator(text)) {
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof List<?> list) {
      out.writeStartArray();
      for (Object element : list) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (value instanceof Entity entity) {
      out.writeStartObject();
      if (entity.hasKey()) {
        out.writeStringField(Query.KEY, entity.key().toString());
      }
      for (int i = 0; i < entity.size(); i++) {
        out.writeFieldName(EntityLayout.nameAt(entity, i));
        write(EntityLayout.valueAt(entity, i), out);
      }
      out.writeEndObject();
    } else if (value instanceof GeoPoint point) {
      write(List.of(point.latitude(), point.longitude()), out);
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else {
      out.writeString(text(value));
    }
  }
}
