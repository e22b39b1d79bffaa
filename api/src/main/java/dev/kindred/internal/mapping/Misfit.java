package dev.kindred.internal.mapping;

import dev.kindred.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * A value does not fit its field. Whoever knows the field's name turns this into a public error.
 */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The rest of a sentence that starts with the field's name. It holds no value. */
  final String problem;

  Misfit(String problem) {
    this(problem, null);
  }

  Misfit(String problem, @Nullable Throwable cause) {
    super(problem, cause, false, false);
    this.problem = problem;
  }

  static Misfit type(Object stored, ValueType wanted) {
    return new Misfit("is stored as " + ValueType.of(stored) + ", but its field takes " + wanted);
  }

  static Misfit operand(Class<?> field, Object operand) {
    return new Misfit(
        "is a "
            + field.getSimpleName()
            + ", to which the "
            + operand.getClass().getSimpleName()
            + " given cannot be converted without loss");
  }
}
