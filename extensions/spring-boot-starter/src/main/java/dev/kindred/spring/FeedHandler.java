package dev.kindred.spring;

import dev.kindred.patterns.Change;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a change feed, and marks a bean's method as its worker. It takes a {@link Change}, and
 * runs in the namespace of the changed key. If it throws, it gets the key again.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface FeedHandler {
  /** The name of the feed. */
  String name();

  /** The classes whose objects it follows. */
  Class<?>[] of();

  /** How many changes are handled at once. */
  int threads() default 8;
}
