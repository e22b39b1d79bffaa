package dev.kindred.spring.internal.repository;

import dev.kindred.Filter;
import dev.kindred.Filter.Operator;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.MappingProfile;
import dev.kindred.MappingProfile.Role;
import dev.kindred.Query;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.query.parser.Part;

/** One part of a method's name, such as {@code CreatedAfter}. */
record Condition(StoredField field, Part.Type keyword) {
  static final String MERGE =
      "Write a default method that lists Query.union(...) or query().unionOver(...), which merge one query for each alternative";

  /** Refuses a part that is not one range of one index. */
  static Condition of(Part part, MappingProfile profile) {
    StoredField field = StoredField.of(part.getProperty(), profile);
    Part.Type keyword = part.getType();
    if (part.shouldIgnoreCase() != Part.IgnoreCaseType.NEVER && field.type() == String.class) {
      field.requireIgnoresCase();
    }
    String wayOut =
        switch (keyword) {
          case SIMPLE_PROPERTY,
              IS_NULL,
              TRUE,
              FALSE,
              BETWEEN,
              LESS_THAN,
              LESS_THAN_EQUAL,
              GREATER_THAN,
              GREATER_THAN_EQUAL,
              BEFORE,
              AFTER ->
              null;
          case STARTING_WITH -> field.type() == String.class ? null : "It needs a String field";
          case CONTAINING ->
              field.holdsSeveral()
                  ? null
                  : "It finds an element of a collection. For text, use StartingWith or KeywordSearch";
          case IN, NEGATING_SIMPLE_PROPERTY, NOT_IN -> MERGE;
          case LIKE, NOT_LIKE, ENDING_WITH, REGEX -> "Use StartingWith, or KeywordSearch for words";
          default ->
              "Store the answer in a field of its own, or write a default method that lists query().filter(...)";
        };
    if (wayOut != null) {
      String word =
          keyword.getKeywords().stream().min(Comparator.comparingInt(String::length)).orElseThrow();
      throw new InvalidQueryException(
          "No index can serve " + word + " on " + field.name() + ". " + wayOut);
    } else if (field.role() == Role.PARENT && keyword != Part.Type.SIMPLE_PROPERTY) {
      throw new InvalidQueryException(
          "The parent " + field.name() + " can only be compared for equality");
    }
    return new Condition(field, keyword);
  }

  private List<Operator> operators() {
    return switch (keyword) {
      case BETWEEN -> List.of(Operator.GE, Operator.LE);
      case LESS_THAN, BEFORE -> List.of(Operator.LT);
      case LESS_THAN_EQUAL -> List.of(Operator.LE);
      case GREATER_THAN, AFTER -> List.of(Operator.GT);
      case GREATER_THAN_EQUAL -> List.of(Operator.GE);
      case STARTING_WITH -> List.of(Operator.PREFIX);
      default -> List.of(Operator.EQ);
    };
  }

  /** Narrows a repository's query by this condition, taking its arguments. */
  Query bind(Query query, Iterator<@Nullable Object> arguments, Loader<?> loader) {
    if (field.role() == Role.PARENT) {
      Key parent = loader.parent(arguments.next());
      int depth = parent.path().size() + 1;
      return query.ancestor(parent).filter(entity -> entity.key().path().size() == depth);
    }
    for (Operator operator : operators()) {
      Object operand =
          switch (keyword) {
            case IS_NULL -> null;
            case TRUE -> true;
            case FALSE -> false;
            default -> arguments.next();
          };
      query =
          query.where(
              new Filter(
                  field.name(), operator, field.role() == Role.ID ? loader.key(operand) : operand));
    }
    return query;
  }

  /** Narrows a query that is only planned, once the mapper has checked the field. */
  Query sketch(Query query, Mapper<?> mapper) {
    Key any = Key.of(mapper.kind(), "any");
    if (field.role() == Role.PARENT) {
      return query.ancestor(any);
    } else if (field.role() == Role.ID) {
      return query.where(new Filter(Query.KEY, operators().get(0), any));
    }
    Operator operator = operators().get(0);
    String indexed =
        operator == Operator.EQ || operator == Operator.PREFIX
            ? mapper
                .convert(Query.of(mapper.kind()).eq(field.name(), field.delicateValue()))
                .filters()
                .get(0)
                .property()
            : field.sortable(mapper);
    return query.where(new Filter(indexed, operator, "any"));
  }
}
