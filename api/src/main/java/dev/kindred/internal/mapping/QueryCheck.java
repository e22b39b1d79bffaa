package dev.kindred.internal.mapping;

import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.InvalidQueryException;
import dev.kindred.MappingException;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.ValueType;
import dev.kindred.internal.mapping.Codec.Target;
import dev.kindred.spi.support.Access;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Holds queries and indexes against the fields of a class, and converts operands. */
final class QueryCheck {
  private static final int MAX_PATHS = 1_000;

  private static final String DECIMAL_TEXT =
      "is stored as text, in which 2.0 and 2.00 differ. Mark it @Decimal";

  private final Class<?> type;
  private final ObjectCodec codec;
  private final Map<String, List<Target>> paths = new ConcurrentHashMap<>();

  QueryCheck(Class<?> type, ObjectCodec codec) {
    this.type = type;
    this.codec = codec;
  }

  private List<Target> resolve(String path) {
    List<Target> targets = paths.get(path);
    if (targets == null) {
      targets = new ArrayList<>();
      codec.resolve(path, true, targets);
      if (paths.size() < MAX_PATHS) {
        paths.put(path, targets);
      }
    }
    return targets;
  }

  boolean has(String path) {
    return !resolve(path).isEmpty();
  }

  List<Target> existing(String path) {
    List<Target> targets = resolve(path);
    if (targets.isEmpty()) {
      throw new InvalidQueryException(
          type.getSimpleName()
              + " has no field stored as "
              + path
              + ". Its properties are "
              + codec.shapes().stream()
                  .flatMap(shape -> Arrays.stream(shape.properties.slots))
                  .filter(slot -> !slot.isTwin())
                  .map(slot -> slot.name)
                  .distinct()
                  .toList()
              + "; for the id or the parent, use Query.KEY or ancestor.");
    }
    return targets;
  }

  private List<Target> queryable(String path, boolean byOrder) {
    List<Target> targets = existing(path);
    for (Target target : targets) {
      if (!target.indexed()) {
        throw invalid(path, "is unindexed, so it cannot be queried");
      } else if (byOrder && !target.codec().ordered()) {
        throw invalid(
            path,
            "is stored as text that does not sort by value. For a range or a sort, use a long, a double, an Instant or a @Decimal, or give it a Converter");
      }
    }
    return targets;
  }

  /** The path that is indexed in place of a field's: that of its twin, if it ignores case. */
  private static String indexedPath(String path, List<Target> targets) {
    return targets.get(0).ignoresCase() && !targets.get(0).isTwin() ? path + Slot.FOLDED : path;
  }

  Sort convert(Sort sort, boolean typed) {
    String path = sort.property();
    if (path.equals(Query.KEY)) {
      return sort;
    }
    List<Target> targets = queryable(path, true);
    if (typed) {
      targets.forEach(target -> checkEnumOrder(path, target, "name the field by a string"));
    }
    return new Sort(indexedPath(path, targets), sort.descending());
  }

  private void checkEnumOrder(String path, Target target, String byName) {
    if (target.codec() instanceof EnumCodec constants && !constants.sortsAsDeclared()) {
      throw invalid(
          path,
          "is an enum, whose stored names do not sort as its constants do. Ask for each constant with a union,"
              + " or store its rank with a Converter. To compare the names, "
              + byName);
    }
  }

  /** Whether equal amounts, such as 2.0 and 2.00, are stored as different texts. */
  private static boolean isDecimalText(Target target) {
    return target.codec() == ScalarCodec.find(BigDecimal.class);
  }

  Filter convert(Filter filter) {
    String path = filter.property();
    if (path.equals(Query.KEY)) {
      return filter;
    }
    boolean prefix = filter.operator() == Filter.Operator.PREFIX;
    boolean range = !prefix && filter.operator() != Filter.Operator.EQ;
    List<Target> targets = queryable(path, range);
    Object operand = filter.operand();
    Object converted = operand == null ? null : operand(path, targets, operand, range);
    String indexed = indexedPath(path, targets);
    return indexed.equals(path) && Objects.equals(converted, operand)
        ? filter
        : new Filter(indexed, filter.operator(), converted);
  }

  private @Nullable Object operand(
      String path, List<Target> targets, Object operand, boolean range) {
    Object converted = null;
    String problem = "";
    for (Target target : targets) { // subtypes may each have a field of this name
      if (range && operand instanceof Enum) {
        checkEnumOrder(path, target, "give a string as the bound");
      } else if (operand instanceof BigDecimal && isDecimalText(target)) {
        throw invalid(path, DECIMAL_TEXT + ", or give the exact text as a string");
      }
      try {
        Object candidate = target.codec().operand(operand);
        if (converted != null && !converted.equals(candidate)) {
          throw invalid(path, "is stored differently by several subtypes");
        }
        converted = candidate;
      } catch (Misfit e) {
        problem = e.problem;
      }
    }
    if (converted == null) {
      throw invalid(path, problem);
    }
    return targets.get(0).ignoresCase() ? Slot.fold(converted) : converted;
  }

  /**
   * Refuses a field that cannot be added up. The result turns stored units into amounts, if any.
   */
  @Nullable DecimalCodec numeric(String path) {
    if (existing(path).stream()
        .map(target -> target.codec().storedType())
        .noneMatch(held -> held == null || held == ValueType.LONG || held == ValueType.DOUBLE)) {
      throw invalid(path, "is not stored as a number, so it cannot be added up");
    }
    return existing(path).get(0).codec() instanceof DecimalCodec decimal ? decimal : null;
  }

  /** An index may name a property that this class lacks, since another version may have it. */
  void check(Index index) {
    index.properties().forEach(path -> check(index, path));
  }

  /** An index that is declared on this class must name only what the class stores. */
  void checkDeclaredOnClass(Index index, String kind) {
    String lacking =
        index.properties().stream()
            .filter(path -> !path.equals(Query.KEY) && !has(path))
            .findFirst()
            .orElse(null);
    if (!index.kind().equals(kind)) {
      throw new MappingException(
          index
              + " is declared on "
              + type.getSimpleName()
              + ", which this store maps to kind "
              + kind
              + ". Give Index.on the store's profile too.");
    } else if (lacking != null) {
      throw new MappingException(
          type.getSimpleName()
              + " has no field stored as "
              + lacking
              + ", which "
              + index
              + " needs. For the id, use Query.KEY.");
    }
  }

  private void check(Index index, String path) {
    ValueType declared = index.types().get(path);
    for (Target target : resolve(path)) {
      ValueType held = target.codec().storedType();
      if (!target.indexed()) {
        throw new MappingException(field(path) + " is unindexed, but " + index + " needs it");
      } else if (declared != null && held != null && declared != held) {
        throw new MappingException(field(path) + " is stored as " + held + ", unlike in " + index);
      } else if (index.isUnique() && isDecimalText(target)) {
        throw new MappingException(field(path) + " " + DECIMAL_TEXT + " for " + index);
      } else if (target.ignoresCase()
          && !target.isTwin()
          && (index.isUnique() || Access.MODEL.classOf(index) != null)) {
        throw new MappingException(
            field(path)
                + " ignores case, but "
                + index
                + " does not. Name the field by its getter, or as "
                + path
                + Slot.FOLDED);
      }
    }
  }

  private String field(String path) {
    return "Field " + type.getSimpleName() + "." + path;
  }

  private InvalidQueryException invalid(String path, String problem) {
    return new InvalidQueryException(field(path) + " " + problem);
  }
}
