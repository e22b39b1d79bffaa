package dev.kindred.spring.internal.repository;

import dev.kindred.IgnoreCase;
import dev.kindred.InvalidQueryException;
import dev.kindred.Mapper;
import dev.kindred.MappingProfile;
import dev.kindred.MappingProfile.Role;
import dev.kindred.Query;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.core.PropertyPath;
import org.springframework.util.ReflectionUtils;

/**
 * The field that a method's name or a sort means.
 *
 * @param name the stored path, or {@link Query#KEY} for the id
 * @param type of its value, or of an element if it holds several
 */
record StoredField(
    String name, Role role, Class<?> type, boolean holdsSeveral, boolean ignoresCase) {
  static StoredField of(PropertyPath path, MappingProfile profile) {
    List<Field> fields = path.stream().map(StoredField::fieldOf).toList();
    Field leaf = fields.get(fields.size() - 1);
    Role role = fields.size() == 1 ? profile.role(leaf) : Role.PROPERTY;
    return new StoredField(
        role == Role.ID
            ? Query.KEY
            : fields.stream().map(profile::propertyName).collect(Collectors.joining(".")),
        role,
        path.getLeafType(),
        path.getLeafProperty().isCollection(),
        leaf.isAnnotationPresent(IgnoreCase.class));
  }

  private static Field fieldOf(PropertyPath step) {
    Class<?> owner = step.getOwningType().getType();
    Field field = ReflectionUtils.findField(owner, step.getSegment());
    if (field == null) {
      throw new InvalidQueryException(
          owner.getSimpleName()
              + "."
              + step.getSegment()
              + " is no field, so nothing is stored for it");
    }
    return field;
  }

  /** Refuses to ignore the case of a field that is not stored for that. */
  void requireIgnoresCase() {
    if (!ignoresCase) {
      throw new InvalidQueryException(
          "To ignore the case of " + name + ", mark the field @IgnoreCase");
    }
  }

  /**
   * A sample value if the field is an enum or a {@code BigDecimal}, and else null. Their stored
   * forms may compare differently from the values, which the mapper notices only from an operand.
   */
  @Nullable Object delicateValue() {
    if (type.isEnum()) {
      return Stream.of(type.getEnumConstants()).findFirst().orElse(null);
    }
    return type == BigDecimal.class ? BigDecimal.ZERO : null;
  }

  /** Refuses a field that cannot be sorted by, and gives the name that its indexes have. */
  String sortable(Mapper<?> mapper) {
    Query all = mapper.convert(Query.of(mapper.kind()));
    Object value = delicateValue();
    if (value != null && role == Role.PROPERTY) {
      all = all.ge(name, value);
    }
    return all.orderBy(name).sorts().get(0).property();
  }
}
