package dev.kindred.spring;

import dev.kindred.patterns.Task;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean's method as the worker of a queue, for all tenants. It takes the payload's record or
 * the {@link Task}, and runs in the task's namespace. If it throws, the task comes back after a
 * backoff. If it is {@code @Transactional}, its writes commit exactly once.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TaskHandler {
  /** The name of the queue. */
  String value();

  /** How many tasks run at once. */
  int threads() default 8;

  /** After so many attempts a task becomes a dead letter. */
  int maxAttempts() default 20;
}
