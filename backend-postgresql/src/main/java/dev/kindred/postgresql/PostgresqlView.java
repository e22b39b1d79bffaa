package dev.kindred.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.ValueType;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.ViewColumns;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An SQL view that gives the entities of one kind typed columns. Immutable.
 *
 * <p>Every view has {@code EntityKey}, {@code EntityId}, {@code EntityName} and {@code
 * EntityNamespace}. A property's column is null where the property is absent, null or of another
 * type. It has the property's name, with underscores for dots, if SQL allows that and no earlier
 * column has it; otherwise a plain form of the name, followed by a hash. All names are in lower
 * case, so SQL can spell them in any case, without quotes.
 */
public final class PostgresqlView {
  private static final int LONGEST_NAME = 63;

  /** In a key's text, the name of the last element: what the last pair of quotes holds. */
  private static final String LAST_NAME =
      "^(?:[^\"]|\"(?:[^\"\\\\]|\\\\.)*\")*\"((?:[^\"\\\\]|\\\\.)*)\"$";

  private final String kind;
  private final String name;
  private final ViewColumns columns;

  private PostgresqlView(String kind, String name, ViewColumns columns) {
    this.kind = kind;
    this.name = name.toLowerCase(Locale.ROOT);
    this.columns = columns;
  }

  /** A view of a kind with no property yet. That of {@code Order} is named {@code orderview}. */
  public static PostgresqlView of(String kind) {
    return of(Key.incomplete(kind).kind(), ViewColumns.NONE);
  }

  private static PostgresqlView of(String kind, ViewColumns columns) {
    String name = ViewColumns.identifier(kind + "View", LONGEST_NAME, new HashSet<>());
    return new PostgresqlView(kind, name, columns);
  }

  /** A view of the sample's kind, with a column for each property whose value shows a type. */
  public static PostgresqlView like(Entity sample) {
    return of(sample.key().kind(), ViewColumns.like(sample));
  }

  /** This view under another name: a letter, then up to 62 letters, digits or underscores. */
  public PostgresqlView named(String name) {
    return new PostgresqlView(kind, ViewColumns.checkName(name, LONGEST_NAME), columns);
  }

  /**
   * Adds or replaces the column of a property or a dotted path. A key or a geo point becomes {@code
   * text}, and an embedded entity or a mixed {@link ValueType#LIST} stays {@code jsonb}.
   */
  public PostgresqlView column(String property, ValueType type) {
    return new PostgresqlView(kind, name, columns.with(property, type, false));
  }

  /** Adds or replaces an array column for a list of the given type. */
  public PostgresqlView listColumn(String property, ValueType elementType) {
    return new PostgresqlView(kind, name, columns.with(property, elementType, true));
  }

  /** The view's name in SQL. */
  public String name() {
    return name;
  }

  /**
   * The statement that creates or replaces the view in a store's SQL schema. No name can change
   * what it does.
   */
  public String ddl(String schema) {
    Set<String> taken = new HashSet<>();
    StringJoiner list = new StringJoiner(",\n  ");
    BiConsumer<String, String> add =
        (wanted, value) -> {
          String column = ViewColumns.identifier(wanted, LONGEST_NAME, taken);
          list.add(value + " AS \"" + column.toLowerCase(Locale.ROOT) + '"');
        };
    String key = "e.body ->> " + literal(EntityJson.KEY);
    add.accept("EntityKey", key);
    add.accept("EntityId", "substring(" + key + " FROM ':(-?[0-9]+)$')::bigint");
    add.accept(
        "EntityName",
        "regexp_replace(substring(%s FROM %s), %s, %s, 'g')"
            .formatted(key, literal(LAST_NAME), literal("\\\\(.)"), literal("\\1")));
    add.accept("EntityNamespace", "e.namespace");
    columns
        .byProperty()
        .forEach(
            (property, column) ->
                add.accept(property.replace('.', '_'), typed(at(property), column)));
    // A kind's ids start with its name and a zero, so the view reads only that stretch of the
    // table.
    String start = HexFormat.of().formatHex(Layout.kind(kind).getBytes(UTF_8));
    String quoted = Tables.quoted(schema);
    return "CREATE OR REPLACE VIEW %s.\"%s\" AS SELECT\n  %s\nFROM %s.entities e\nWHERE e.id > E'\\\\x%s00' AND e.id < E'\\\\x%s01' AND e.namespace <> %s"
        .formatted(quoted, name, list, quoted, start, start, literal(SystemKeys.NAMESPACE));
  }

  /** The JSON under a name, or else at the path that its dots spell. */
  private static String at(String property) {
    String direct = "(e.body -> " + literal(property) + ")";
    return property.indexOf('.') < 0
        ? direct
        : Stream.of(property.split("\\.", -1))
            .map(PostgresqlView::literal)
            .collect(Collectors.joining(" -> ", "coalesce(" + direct + ", e.body -> ", ")"));
  }

  private static String typed(String json, ViewColumns.Column column) {
    if (!column.list()) {
      return scalar(json, column.type());
    }
    return when(
        json,
        "array",
        "ARRAY(SELECT %s FROM jsonb_array_elements(%s) WITH ORDINALITY AS t(v, o) ORDER BY o)"
            .formatted(scalar("v", column.type()), json));
  }

  private static String scalar(String json, ValueType type) {
    String tagged = "(" + json + " ->> '" + EntityJson.tag(type) + "')";
    return switch (type) {
      case BOOLEAN -> when(json, "boolean", json + "::boolean");
      case LONG -> when(json, "number", json + "::bigint");
      case STRING -> when(json, "string", json + " #>> '{}'");
      case DOUBLE -> tagged + "::float8";
      case TIMESTAMP -> tagged + "::timestamptz";
      case BYTES -> "decode(" + tagged + ", 'base64')";
      case KEY, GEO_POINT -> tagged;
      case NULL, LIST, ENTITY -> "nullif(" + json + ", 'null')";
    };
  }

  private static String when(String json, String type, String value) {
    return "CASE jsonb_typeof(%s) WHEN '%s' THEN %s END".formatted(json, type, value);
  }

  /** A string literal in which all but letters, digits and underscores are escaped. */
  private static String literal(String text) {
    return text.matches("\\w*")
        ? "'" + text + "'"
        : text.replace('\0', '\uFFFD')
            .codePoints()
            .mapToObj(
                c ->
                    c < 128 && Character.isLetterOrDigit(c)
                        ? Character.toString(c)
                        : Text.format(c > 0xFFFF ? "\\U%08X" : "\\u%04X", c))
            .collect(Collectors.joining("", "E'", "'"));
  }
}
