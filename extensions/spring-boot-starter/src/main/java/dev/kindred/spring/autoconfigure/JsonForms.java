package dev.kindred.spring.autoconfigure;

import dev.kindred.Cursor;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Page;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.StdSerializer;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** Keys and cursors as strings, and a page as its items and cursors. */
final class JsonForms {
  private JsonForms() {}

  /** A page that was read from JSON. */
  record ReadPage<T>(List<T> items, Optional<Cursor> next, Optional<Cursor> previous)
      implements Page<T> {}

  static JacksonModule module() {
    return new SimpleModule("kindred")
        .addSerializer(Key.class, ToStringSerializer.instance)
        .addDeserializer(Key.class, new Parser<>(Key.class, Key::parse))
        .addSerializer(Cursor.class, ToStringSerializer.instance)
        .addDeserializer(Cursor.class, new Parser<>(Cursor.class, Cursor::parse))
        .addSerializer(new PageWriter())
        .addAbstractTypeMapping(Page.class, ReadPage.class);
  }

  private static final class Parser<T> extends StdScalarDeserializer<T> {
    private final Class<T> type;
    private final Function<String, T> parse;

    Parser(Class<T> type, Function<String, T> parse) {
      super(type);
      this.type = type;
      this.parse = parse;
    }

    @Override
    public T deserialize(JsonParser json, DeserializationContext context) {
      if (!json.hasToken(JsonToken.VALUE_STRING)) {
        return type.cast(context.handleUnexpectedToken(type, json));
      }
      try {
        return parse.apply(json.getString());
      } catch (InvalidInputException e) {
        throw context.weirdStringException(json.getString(), type, e.getMessage());
      }
    }
  }

  private static final class PageWriter extends StdSerializer<Page<?>> {
    PageWriter() {
      super(Page.class);
    }

    @Override
    public void serialize(Page<?> page, JsonGenerator json, SerializationContext context) {
      json.writeStartObject();
      context.defaultSerializeProperty("items", page.items(), json);
      context.defaultSerializeProperty("next", page.next().orElse(null), json);
      context.defaultSerializeProperty("previous", previous(page), json);
      json.writeEndObject();
    }

    private static @Nullable Cursor previous(Page<?> page) {
      try {
        return page.previous().orElse(null);
      } catch (InvalidQueryException notReversible) {
        return null;
      }
    }
  }
}
