package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;

/**
 * The items of one table in memory, with the expressions that the backend uses. Not thread-safe.
 */
final class FakeTable {
  private static final Pattern CLAUSE =
      Pattern.compile(
          "attribute_not_exists\\((#\\w+)\\)|begins_with\\((#\\w+), (:\\w+)\\)|(#\\w+) = (:\\w+)|(#\\w+) BETWEEN (:\\w+) AND (:\\w+)|NOT contains\\((#\\w+), (:\\w+)\\)");
  private static final Pattern UPDATE =
      Pattern.compile("ADD (#\\w+) (:\\w+)|SET (#\\w+) = if_not_exists\\(\\3, (:\\w+)\\)");

  private final NavigableMap<String, Item> items = new TreeMap<>();
  private final List<Item> history = new ArrayList<>();

  private boolean changed;

  /** The tokens of the transactions that were applied. */
  final Set<String> tokens = new HashSet<>();

  private static String id(Map<String, AttributeValue> key) {
    return key.get(Item.PARTITION).s() + "\0" + key.get(Item.SORT).s();
  }

  Item get(Map<String, AttributeValue> key) {
    return items.getOrDefault(id(key), Item.NONE);
  }

  void put(Map<String, AttributeValue> attributes) {
    Item item = new Item(attributes);
    if (!item.equals(items.put(id(attributes), item))) {
      changed = true;
      history.add(item);
    }
  }

  void delete(Map<String, AttributeValue> key) {
    items.remove(id(key));
    changed = true;
  }

  Item update(UpdateItemRequest request) {
    Matcher update = UPDATE.matcher(request.updateExpression());
    if (!update.matches() || request.conditionExpression() != null) {
      throw new AssertionError("Unknown update " + request.updateExpression());
    }
    Item item = items.getOrDefault(id(request.key()), new Item(request.key()));
    boolean add = update.group(1) != null;
    String name = request.expressionAttributeNames().get(update.group(add ? 1 : 3));
    AttributeValue value = request.expressionAttributeValues().get(update.group(add ? 2 : 4));
    item =
        item.with(
            name,
            add
                ? createN(Long.toString(item.number(name) + Long.parseLong(value.n())))
                : item.attributes().getOrDefault(name, value));
    items.put(id(request.key()), item);
    return item;
  }

  /** All items in key order, from past the given key if there is one. */
  Collection<Item> after(Map<String, AttributeValue> key) {
    return key.isEmpty() ? items.values() : items.tailMap(id(key), false).values();
  }

  Collection<Item> all() {
    return items.values();
  }

  /** Whether an item was put or deleted since this was last asked. */
  boolean changed() {
    boolean answer = changed;
    changed = false;
    return answer;
  }

  /** Every item that was ever put, other than over itself. */
  List<Item> history() {
    return history;
  }

  /** The test for a condition whose clauses are joined by AND. */
  static Predicate<Item> condition(
      String text, Map<String, String> names, Map<String, AttributeValue> values) {
    Predicate<Item> all = item -> true;
    Matcher clause = CLAUSE.matcher(text == null ? "" : text);
    for (int at = 0; text != null && at < text.length(); at = clause.end() + " AND ".length()) {
      if (!clause.region(at, text.length()).lookingAt()) {
        throw new AssertionError("Unknown condition " + text);
      }
      all = all.and(clause(clause.toMatchResult()::group, names, values));
    }
    return all;
  }

  private static Predicate<Item> clause(
      IntFunction<String> group, Map<String, String> names, Map<String, AttributeValue> values) {
    if (group.apply(1) != null) {
      return item -> !item.has(names.get(group.apply(1)));
    } else if (group.apply(2) != null) {
      return item ->
          item.text(names.get(group.apply(2))).startsWith(values.get(group.apply(3)).s());
    } else if (group.apply(4) != null) {
      return item ->
          values.get(group.apply(5)).equals(item.attributes().get(names.get(group.apply(4))));
    } else if (group.apply(9) != null) {
      return item ->
          !String.valueOf(item.text(names.get(group.apply(9))))
              .contains(values.get(group.apply(10)).s());
    }
    return item -> {
      String text = item.text(names.get(group.apply(6)));
      return text.compareTo(values.get(group.apply(7)).s()) >= 0
          && text.compareTo(values.get(group.apply(8)).s()) <= 0;
    };
  }
}
