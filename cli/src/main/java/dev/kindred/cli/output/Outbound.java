package dev.kindred.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Query;
import java.io.IOException;
import java.io.Writer;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Formats that other systems load, one entity on each line. Neither keeps every type. */
public final class Outbound {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private Outbound() {}

  /** JSON Lines with no marks of types, for warehouses. */
  public static void plain(Iterator<Entity> entities, Writer out) throws IOException {
    while (entities.hasNext()) {
      out.append(Cells.json(entities.next())).append('\n');
    }
  }

  /** The lines of a DynamoDB export, which DynamoDB imports from S3. */
  public static void dynamoDb(Iterator<Entity> entities, Writer out) throws IOException {
    while (entities.hasNext()) {
      try (JsonGenerator json = JSON.createGenerator(out)) {
        json.writeStartObject();
        item("Item", entities.next(), json);
        json.writeEndObject();
      }
      out.append('\n');
    }
  }

  private static void item(String member, Entity entity, JsonGenerator json) throws IOException {
    json.writeObjectFieldStart(member);
    if (entity.hasKey()) {
      json.writeFieldName(Query.KEY);
      attribute(entity.key(), json);
    }
    for (String name : entity.names()) {
      json.writeFieldName(name);
      attribute(entity.get(name), json);
    }
    json.writeEndObject();
  }

  private static void attribute(@Nullable Object given, JsonGenerator json) throws IOException {
    Object value =
        given instanceof GeoPoint point ? List.of(point.latitude(), point.longitude()) : given;
    json.writeStartObject();
    if (value == null) {
      json.writeBooleanField("NULL", true);
    } else if (value instanceof Boolean truth) {
      json.writeBooleanField("BOOL", truth);
    } else if (value instanceof Entity entity) {
      item("M", entity, json);
    } else if (value instanceof List<?> list) {
      json.writeArrayFieldStart("L");
      for (Object element : list) {
        attribute(element, json);
      }
      json.writeEndArray();
    } else {
      json.writeStringField(
          value instanceof Blob ? "B" : isNumber(value) ? "N" : "S", Cells.text(value));
    }
    json.writeEndObject();
  }

  /** DynamoDB's numbers have no infinity or NaN, and a narrower range than doubles. */
  private static boolean isNumber(Object value) {
    return value instanceof Long
        || (value instanceof Double real
            && (real == 0 || (Math.abs(real) >= 1e-130 && Math.abs(real) < 1e126)));
  }
}
