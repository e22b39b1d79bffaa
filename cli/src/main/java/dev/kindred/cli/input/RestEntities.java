package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Recognises the JSON of Datastore's and Firestore's REST APIs, which would import as junk. */
final class RestEntities {
  private static final List<String> WRAPPERS =
      List.of(
          "entity",
          "batch",
          "entityResults",
          "found",
          "mutations",
          "upsert",
          "insert",
          "update",
          "document",
          "documents");

  private RestEntities() {}

  static void refuse(Map<?, ?> row) {
    if (isEntity(row)) {
      throw new InvalidInputException(
          "this is JSON of Datastore's or Firestore's REST API, which import does not read. Import a managed export, or run kindred copy with --store datastore://PROJECT.");
    }
  }

  private static boolean isEntity(@Nullable Object tree) {
    if (tree instanceof List<?> list) {
      return !list.isEmpty() && isEntity(list.get(0));
    } else if (!(tree instanceof Map<?, ?> row)) {
      return false;
    } else if (row.get("key") instanceof Map<?, ?> key
        && key.get("path") instanceof List<?> path
        && !path.isEmpty()
        && path.get(0) instanceof Map<?, ?> first
        && first.containsKey("kind")) {
      return true;
    } else if (row.get("fields") instanceof Map
        && row.get("name") instanceof String name
        && name.matches("projects/[^/]+/databases/[^/]+/documents/.+")) {
      return true;
    } else {
      for (String wrapper : WRAPPERS) {
        if (isEntity(row.get(wrapper))) {
          return true;
        }
      }
      return false;
    }
  }
}
