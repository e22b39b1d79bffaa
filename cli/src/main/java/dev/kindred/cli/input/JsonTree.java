package dev.kindred.cli.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.spi.EntityJson;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads JSON into trees, keeping each number as it was written. */
public final class JsonTree {
  static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(100).build())
          .build();

  private JsonTree() {}

  /** The one value in a text, which errors call by the given name. */
  public static @Nullable Object parse(String text, String what) {
    try (JsonParser in = JSON.createParser(text)) {
      Object tree = in.nextToken() == null ? null : read(in);
      if (in.nextToken() != null) {
        throw new InvalidInputException(what + " has more than one JSON value");
      }
      return tree;
    } catch (JsonProcessingException e) {
      throw new InvalidInputException(what + " is " + problem(e), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A tree as JSON. Bytes are written in Base64. */
  public static String text(@Nullable Object tree) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      write(tree, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(@Nullable Object tree, JsonGenerator out) throws IOException {
    if (tree instanceof Map<?, ?> members) {
      out.writeStartObject();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        out.writeFieldName(member.getKey().toString());
        write(member.getValue(), out);
      }
      out.writeEndObject();
    } else if (tree instanceof List<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (tree instanceof Entity entity) {
      out.writeRawValue(EntityJson.write(entity));
    } else if (!(tree instanceof Bare bare)) {
      out.writeObject(tree);
    } else if (bare.text().matches("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?")) {
      out.writeRawValue(bare.text());
    } else {
      out.writeString(bare.text());
    }
  }

  /** The parser's complaint, without its advice to programmers. */
  static String problem(JsonProcessingException e) {
    return "not valid JSON: "
        + e.getOriginalMessage()
            .replaceAll("(?s)( \\((start marker|for \\w+ starting) at|: enable `|, from `).*", "");
  }

  /** The value that starts at the current token. */
  static @Nullable Object read(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
          in.nextToken();
          members.put(name, read(in));
        }
        yield members;
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          elements.add(read(in));
        }
        yield elements;
      }
      case VALUE_NUMBER_INT -> new Bare(in.getText());
      case VALUE_NUMBER_FLOAT ->
          in.isNaN() ? Double.valueOf(in.getDoubleValue()) : new Bare(in.getText());
      case VALUE_STRING -> in.getText();
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      default -> null;
    };
  }
}
