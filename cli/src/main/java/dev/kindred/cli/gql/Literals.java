package dev.kindred.cli.gql;

import dev.kindred.Blob;
import dev.kindred.CompositeName;
import dev.kindred.Key;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the values of a query. */
final class Literals {
  private final Tokens in;
  private final String namespace;

  Literals(Tokens in, String namespace) {
    this.in = in;
    this.namespace = namespace;
  }

  /** Whether a value comes next, as opposed to the name of a property. */
  boolean isNext() {
    Token token = in.peek();
    return switch (token.type()) {
      case STRING, INTEGER, DOUBLE -> true;
      case WORD -> token.is("TRUE") || token.is("FALSE") || token.is("NULL") || in.peek(1).is("(");
      case QUOTED_NAME, SYMBOL, END -> false;
    };
  }

  @Nullable Object value() {
    Token token = in.peek();
    if (token.type() == Token.Type.STRING) {
      return in.take().text();
    } else if (token.type() == Token.Type.INTEGER) {
      return integer();
    } else if (token.type() == Token.Type.DOUBLE) {
      double value = Double.parseDouble(in.take().text());
      if (Double.isInfinite(value)) {
        throw in.error(token.offset(), "The number is too large for a double");
      }
      return value;
    } else if (in.accept("TRUE") || in.accept("FALSE")) {
      return token.is("TRUE");
    } else if (in.accept("NULL")) {
      return null;
    } else if (in.acceptCall("KEY")) {
      return restOfKey();
    } else if (in.acceptCall("DATETIME")) {
      return argument(
          "a time such as '2024-03-01T09:30:00Z'", text -> OffsetDateTime.parse(text).toInstant());
    } else if (in.acceptCall("BLOB")) {
      return argument(
          "Base64 in quotes",
          text -> Blob.of(Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'))));
    }
    throw in.expected(
        "a value: 'text' in quotes, a number, TRUE, FALSE, NULL, KEY(...), DATETIME(...) or BLOB(...)");
  }

  long integer() {
    Token token = in.peek();
    try {
      return Long.parseLong(in.expect(Token.Type.INTEGER, "a whole number"));
    } catch (NumberFormatException e) {
      throw in.error(
          token.offset(),
          "The number does not fit in 64 bits. Put it in quotes if it is stored as text");
    }
  }

  private <T> T argument(String what, Function<String, T> parse) {
    Token token = in.peek();
    try {
      T value = parse.apply(in.expect(Token.Type.STRING, what));
      in.expect(")");
      return value;
    } catch (IllegalArgumentException | DateTimeException e) {
      throw in.error(token.offset(), "Expected " + what);
    }
  }

  private Key restOfKey() {
    Token start = in.peek();
    if (in.acceptCall("PROJECT")) {
      throw in.error(start.offset(), "A key has no project here: --store chooses it");
    }
    boolean named = in.acceptCall("NAMESPACE");
    String space = named ? argument("a namespace in quotes", text -> text) : namespace;
    if (named) {
      in.expect(",");
    }
    Key key = element(null);
    while (in.accept(",")) {
      key = element(key);
    }
    in.expect(")");
    Key path = key;
    return in.at(start, () -> path.inNamespace(space));
  }

  private Key element(@Nullable Key parent) {
    Token start = in.peek();
    String kind = start.type() == Token.Type.STRING ? in.take().text() : in.name("a kind");
    Key key =
        in.at(start, () -> parent == null ? Key.incomplete(kind) : parent.incompleteChild(kind));
    in.expect(",");
    Token id = in.peek();
    if (id.type() == Token.Type.INTEGER) {
      long number = integer();
      return in.at(id, () -> key.withId(number));
    }
    if (in.accept("(")) {
      List<Object> parts = new ArrayList<>();
      do {
        parts.add(
            in.peek().type() == Token.Type.INTEGER
                ? (Object) integer()
                : in.expect(Token.Type.STRING, "a whole number, or text in quotes"));
      } while (in.accept(","));
      in.expect(")");
      return in.at(id, () -> key.withName(CompositeName.of(parts.toArray()).toString()));
    }
    String name = in.expect(Token.Type.STRING, "an id, or a name in quotes");
    return in.at(id, () -> key.withName(name));
  }
}
