package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * Collects the names and values of one request's expressions, so that no data enters their text.
 */
final class Expression {
  private final Map<String, String> names = new HashMap<>();
  private final Map<String, AttributeValue> values = new HashMap<>();
  private final List<String> conditions = new ArrayList<>();

  /** The placeholder of an attribute. It is a number, as the name may be a user's. */
  String name(String attribute) {
    return names.computeIfAbsent(attribute, unused -> "#n" + names.size());
  }

  /** The placeholders of several attributes, as a list. */
  String nameAll(List<String> attributes) {
    return attributes.stream().map(this::name).collect(Collectors.joining(", "));
  }

  String value(AttributeValue value) {
    String placeholder = ":v" + values.size();
    values.put(placeholder, value);
    return placeholder;
  }

  /** Adds the condition that the attribute has the value, or for null that it is absent. */
  Expression is(String attribute, @Nullable AttributeValue value) {
    return and(
        value == null
            ? "attribute_not_exists(" + name(attribute) + ")"
            : name(attribute) + " = " + value(value));
  }

  Expression isAbsent(String attribute) {
    return is(attribute, null);
  }

  Expression startsWith(String attribute, String prefix) {
    return and("begins_with(" + name(attribute) + ", " + value(createS(prefix)) + ")");
  }

  Expression between(String attribute, String lower, String upper) {
    return and(
        name(attribute) + " BETWEEN " + value(createS(lower)) + " AND " + value(createS(upper)));
  }

  /** Adds the condition that a string lacks a part, or a set an element. An absent one does. */
  Expression lacks(String attribute, String part) {
    return and("NOT contains(" + name(attribute) + ", " + value(createS(part)) + ")");
  }

  /** The text of an update that gives the attribute a value unless it has one. */
  String setIfAbsent(String attribute, AttributeValue value) {
    String name = name(attribute);
    return "SET " + name + " = if_not_exists(" + name + ", " + value(value) + ")";
  }

  /** Adds a condition that is made of this expression's placeholders. */
  Expression and(String condition) {
    conditions.add(condition);
    return this;
  }

  /**
   * Gives a request the condition, the names and the values, through its three setters: the SDK's
   * builders share no interface. DynamoDB refuses any that is empty, so those are left out.
   */
  void addTo(
      Consumer<String> setCondition,
      Consumer<Map<String, String>> setNames,
      Consumer<Map<String, AttributeValue>> setValues) {
    if (!conditions.isEmpty()) {
      setCondition.accept(String.join(" AND ", conditions));
    }
    if (!names.isEmpty()) {
      setNames.accept(names.keySet().stream().collect(Collectors.toMap(names::get, name -> name)));
    }
    if (!values.isEmpty()) {
      setValues.accept(values);
    }
  }
}
