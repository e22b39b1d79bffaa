package dev.kindred;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets a renamed field, enum constant or sealed subtype also load from the names that it had
 * before. Saving moves the value to the current name. Queries on the field are refused until {@code
 * Job.resave} has rewritten the entities that may hold a former name.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.TYPE})
public @interface FormerNames {
  String[] value();
}
