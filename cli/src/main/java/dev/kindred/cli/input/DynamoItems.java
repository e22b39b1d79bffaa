package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DynamoDB's JSON, in which each value is an object such as {@code {"N": "12"}}. */
final class DynamoItems {
  private static final Set<String> TYPES =
      Set.of("S", "N", "B", "BOOL", "NULL", "M", "L", "SS", "NS", "BS");

  /** The members by which a page of a scan says that another follows. */
  static final Set<String> MORE_PAGES = Set.of("LastEvaluatedKey", "NextToken");

  private static final Set<String> PAGE =
      Set.of(
          "Items",
          "Count",
          "ScannedCount",
          "LastEvaluatedKey",
          "NextToken",
          "ConsumedCapacity",
          "ResponseMetadata",
          "$metadata");
  private static final Set<String> CHANGE = Set.of("Metadata", "Keys", "NewImage", "OldImage");
  private static final Pattern NUMBER =
      Pattern.compile("-?(\\d+(\\.\\d+)?|\\.\\d+)([eE][+-]?\\d{1,3})?");

  /** A row of an incremental export. The item is null if it was deleted. */
  record Change(Map<?, ?> keys, @Nullable Map<?, ?> item) {}

  private DynamoItems() {}

  /** Whether an object with these members is the answer to a scan or a query. */
  static boolean isPage(Set<?> names) {
    return names.contains("Items")
        && names.contains("Count")
        && (PAGE.containsAll(names) || names.contains("ScannedCount"));
  }

  /** Whether the row is an entry of a batch-write file. */
  static boolean isRequest(Map<?, ?> row) {
    return row.size() == 1
        && (row.get("PutRequest") instanceof Map || row.get("DeleteRequest") instanceof Map);
  }

  /**
   * The plain tree of an export line, a put request or a bare item, or else a {@link Change}. Any
   * other row is unchanged.
   */
  static @Nullable Object unwrap(@Nullable Object tree) {
    if (!(tree instanceof Map<?, ?> row)) {
      return tree;
    } else if (isRequest(row)) {
      if (row.get("PutRequest") instanceof Map<?, ?> put
          && put.get("Item") instanceof Map<?, ?> item) {
        return members(item, "");
      }
      throw new InvalidInputException(
          "only a PutRequest with an Item can be imported; import never deletes");
    } else if (row.get("Item") instanceof Map<?, ?> item
        && item.values().stream().anyMatch(DynamoItems::isAttribute)) {
      if (row.size() > 1) {
        throw new InvalidInputException(
            "a line of a DynamoDB export has only an Item, but this one has " + row.keySet());
      }
      return members(item, "");
    } else if (row.get("Keys") instanceof Map<?, ?> keys && isItem(keys)) {
      if (!row.containsKey("Metadata") || !CHANGE.containsAll(row.keySet())) {
        throw new InvalidInputException(
            "this is a record of a DynamoDB stream. To follow one, import dynamodb://TABLE --follow.");
      }
      return new Change(
          members(keys, ""),
          row.get("NewImage") instanceof Map<?, ?> item ? members(item, "") : null);
    } else if (isPage(row.keySet()) && row.get("Items") instanceof List && !isItem(row)) {
      throw new InvalidInputException(
          "this is a page of a DynamoDB scan. Put pages one after another, with no array around them and no other rows between them.");
    }
    RestEntities.refuse(row);
    return isItem(row) ? members(row, "") : row;
  }

  private static boolean isItem(Map<?, ?> row) {
    return !row.isEmpty() && row.values().stream().allMatch(DynamoItems::isAttribute);
  }

  private static boolean isAttribute(@Nullable Object tree) {
    return tree instanceof Map<?, ?> map
        && map.size() == 1
        && TYPES.containsAll(map.keySet())
        && !(map.values().iterator().next() instanceof Bare && !map.containsKey("N"));
  }

  static Map<Object, @Nullable Object> members(Map<?, ?> item, String prefix) {
    Map<Object, @Nullable Object> plain = new LinkedHashMap<>();
    item.forEach(
        (name, value) ->
            plain.put(name, attribute(value, prefix.isEmpty() ? name.toString() : prefix + name)));
    return plain;
  }

  private static @Nullable Object attribute(@Nullable Object tree, String path) {
    if (!(tree instanceof Map<?, ?> map) || map.size() != 1) {
      throw malformed(path);
    }
    String type = map.keySet().iterator().next().toString();
    return type.equals("NULL") ? null : value(type, map.get(type), path);
  }

  /** A list cannot lie directly in a list, so it becomes the one property of an embedded entity. */
  private static @Nullable Object element(@Nullable Object tree, String path) {
    Object value = attribute(tree, path);
    return value instanceof List ? Map.of("values", value) : value;
  }

  private static Object value(String type, @Nullable Object held, String path) {
    Object value =
        switch (type) {
          case "S" -> held instanceof String ? held : null;
          case "N" -> number(String.valueOf(held).strip());
          case "B" -> held instanceof String text ? Conversion.blob(text) : null;
          case "BOOL" -> Conversion.bool(String.valueOf(held));
          case "M" -> held instanceof Map<?, ?> map ? members(map, path + ".") : null;
          case "L" ->
              held instanceof List<?> list
                  ? list.stream().map(element -> element(element, path)).toList()
                  : null;
          case "SS", "NS", "BS" ->
              held instanceof List<?> list
                  ? list.stream()
                      .map(element -> value(type.substring(0, 1), element, path))
                      .toList()
                  : null;
          default -> null;
        };
    if (value == null) {
      throw malformed(path);
    }
    return value;
  }

  private static @Nullable Bare number(String text) {
    return text.length() < 200 && NUMBER.matcher(text).matches() ? new Bare(text, true) : null;
  }

  private static InvalidInputException malformed(String path) {
    return new InvalidInputException(
        path + " is not a DynamoDB value such as {\"S\": \"text\"} or {\"N\": \"12\"}");
  }
}
