package dev.kindred.spring.autoconfigure;

import dev.kindred.Cursor;
import dev.kindred.InvalidCursorException;
import dev.kindred.Key;
import dev.kindred.spring.BadArgumentException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.convert.converter.Converter;
import org.springframework.http.HttpStatus;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.JacksonModule;

/** Makes keys, cursors and pages work as JSON and as request parameters. */
@AutoConfiguration
public final class KindredWebAutoConfiguration {
  /** Reads a request parameter; an empty one is absent. A subclass tells Spring the type. */
  private abstract static class Parameter<T> implements Converter<String, T> {
    private final Function<String, T> parse;

    Parameter(Function<String, T> parse) {
      this.parse = parse;
    }

    @Override
    @SuppressWarnings("NullAway") // A converter may return null.
    public @Nullable T convert(String text) {
      return text.isEmpty() ? null : parse.apply(text);
    }
  }

  @Bean
  Converter<String, Key> kindredKeyConverter() {
    return new Parameter<>(Key::parse) {};
  }

  @Bean
  Converter<String, Cursor> kindredCursorConverter() {
    return new Parameter<>(Cursor::parse) {};
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(JacksonModule.class)
  static class Json {
    @Bean
    JacksonModule kindredJacksonModule() {
      return JsonForms.module();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HandlerExceptionResolver.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Mvc {
    /** It comes after the application's own handlers of exceptions. */
    @Bean
    HandlerExceptionResolver kindredBadArguments() {
      return (request, response, handler, failure) -> {
        if (!(failure instanceof BadArgumentException
            || failure instanceof InvalidCursorException)) {
          return null;
        }
        try {
          response.sendError(HttpStatus.BAD_REQUEST.value(), failure.getMessage());
          return new ModelAndView();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      };
    }
  }
}
