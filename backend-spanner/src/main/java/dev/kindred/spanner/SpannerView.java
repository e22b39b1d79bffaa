package dev.kindred.spanner;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.ValueType;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.ViewColumns;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;

/**
 * A SQL view that gives the entities of one kind typed columns. Immutable.
 *
 * <p>Every view has {@code EntityKey}, {@code EntityId}, {@code EntityName}, {@code
 * EntityNamespace} and {@code EntityUpdated}. A property's column is null where the property is
 * absent, null or of another type. It has the property's name, with underscores for dots, if SQL
 * allows that and no earlier column has it, case aside; otherwise a plain form of the name,
 * followed by a hash.
 */
public final class SpannerView {
  private static final int LONGEST_NAME = 128;

  /** In a key's text, the name of the last element: what the last pair of quotes holds. */
  private static final String LAST_NAME =
      "(?s)^(?:[^\"]|\"(?:[^\"\\\\]|\\\\.)*\")*\"((?:[^\"\\\\]|\\\\.)*)\"$";

  private final String kind;
  private final String name;
  private final ViewColumns columns;

  private SpannerView(String kind, String name, ViewColumns columns) {
    this.kind = kind;
    this.name = name;
    this.columns = columns;
  }

  /** A view of a kind with no property yet. That of {@code Order} is named {@code OrderView}. */
  public static SpannerView of(String kind) {
    return of(Key.incomplete(kind).kind(), ViewColumns.NONE);
  }

  private static SpannerView of(String kind, ViewColumns columns) {
    String name = ViewColumns.identifier(kind + "View", LONGEST_NAME, new HashSet<>());
    return new SpannerView(kind, name, columns);
  }

  /** A view of the sample's kind, with a column for each property whose value shows a type. */
  public static SpannerView like(Entity sample) {
    return of(sample.key().kind(), ViewColumns.like(sample));
  }

  /** This view under another name: a letter, then up to 127 letters, digits or underscores. */
  public SpannerView named(String name) {
    return new SpannerView(kind, ViewColumns.checkName(name, LONGEST_NAME), columns);
  }

  /**
   * Adds or replaces the column of a property or a dotted path. A key or a geo point becomes a
   * {@code STRING}, and an embedded entity or a mixed {@link ValueType#LIST} stays {@code JSON}.
   */
  public SpannerView column(String property, ValueType type) {
    return new SpannerView(kind, name, columns.with(property, type, false));
  }

  /** Adds or replaces an {@code ARRAY} column for a list of the given type. */
  public SpannerView listColumn(String property, ValueType elementType) {
    return new SpannerView(kind, name, columns.with(property, elementType, true));
  }

  /** The view's name in SQL. */
  public String name() {
    return name;
  }

  /** The statement that creates or replaces the view. No name can change what it does. */
  public String ddl() {
    String key = "STRING(" + member("e.Body", EntityJson.KEY) + ")";
    Map<String, String> select = new LinkedHashMap<>();
    select.put("EntityKey", key);
    select.put("EntityId", "CAST(REGEXP_EXTRACT(" + key + ", ':(-?[0-9]+)$') AS INT64)");
    select.put(
        "EntityName",
        "REGEXP_REPLACE(REGEXP_EXTRACT(%s, r'%s'), r'\\\\(.)', r'\\1')".formatted(key, LAST_NAME));
    select.put("EntityNamespace", "e.Namespace");
    select.put("EntityUpdated", "e.Version");
    Set<String> taken = new HashSet<>();
    StringJoiner list = new StringJoiner(",\n  ");
    BiConsumer<String, String> add =
        (wanted, value) ->
            list.add(value + " AS `" + ViewColumns.identifier(wanted, LONGEST_NAME, taken) + "`");
    select.forEach(add);
    columns
        .byProperty()
        .forEach(
            (property, column) ->
                add.accept(property.replace('.', '_'), typed(at(property), column)));
    return "CREATE OR REPLACE VIEW `%s` SQL SECURITY INVOKER AS SELECT\n  %s\nFROM Entities AS e WHERE e.Kind = %s AND e.Namespace != %s"
        .formatted(name, list, literal(Layout.kind(kind)), literal(SystemKeys.NAMESPACE));
  }

  /** The JSON under a name, or else at the path that its dots spell. */
  private static String at(String property) {
    String direct = member("e.Body", property);
    if (property.indexOf('.') < 0) {
      return direct;
    }
    String nested = "e.Body";
    for (String part : property.split("\\.", -1)) {
      nested = member(nested, part);
    }
    return "COALESCE(" + direct + ", " + nested + ")";
  }

  private static String typed(String json, ViewColumns.Column column) {
    if (!column.list()) {
      return scalar(json, column.type());
    }
    return "IF(JSON_TYPE(%s) = 'array', ARRAY(SELECT %s FROM UNNEST(JSON_QUERY_ARRAY(%s)) AS v WITH OFFSET AS o ORDER BY o), NULL)"
        .formatted(json, scalar("v", column.type()), json);
  }

  private static String scalar(String json, ValueType type) {
    String tag = EntityJson.tag(type);
    String text = "SAFE.STRING(" + (tag == null ? json : member(json, tag)) + ")";
    return switch (type) {
      case BOOLEAN -> "SAFE.BOOL(" + json + ")";
      case LONG -> "SAFE.INT64(" + json + ")";
      case DOUBLE -> "SAFE_CAST(" + text + " AS FLOAT64)";
      case TIMESTAMP -> "SAFE_CAST(" + text + " AS TIMESTAMP)";
      case BYTES -> "FROM_BASE64(" + text + ")";
      case STRING, KEY, GEO_POINT -> text;
      case NULL, LIST, ENTITY -> "IF(JSON_TYPE(%s) = 'null', NULL, %s)".formatted(json, json);
    };
  }

  private static String member(String json, String name) {
    return json + "[" + literal(name) + "]";
  }

  /** A string literal in which all but letters, digits and underscores are escaped. */
  private static String literal(String text) {
    StringBuilder out = new StringBuilder("'");
    text.codePoints()
        .forEach(
            c ->
                out.append(
                    c < 128 && (Character.isLetterOrDigit(c) || c == '_')
                        ? Character.toString(c)
                        : String.format(Locale.ROOT, c > 0xFFFF ? "\\U%08X" : "\\u%04X", c)));
    return out.append('\'').toString();
  }
}
