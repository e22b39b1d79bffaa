package dev.kindred.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the properties that a {@code Sort} or {@code Pageable} argument may sort by, one at a time
 * and in either direction. Each gets one index. On a repository it is for {@code findAll}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface SortableBy {
  String[] value();
}
