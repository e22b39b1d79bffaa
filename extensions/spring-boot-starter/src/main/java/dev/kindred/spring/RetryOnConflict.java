package dev.kindred.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.resilience.annotation.Retryable;

/**
 * Runs a method again, up to ten times and after a growing pause, while it loses to other writers.
 * Put it on the outermost {@code @Transactional} method, which must then have no effects outside
 * its transaction. For other limits use {@link Retryable} itself.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Retryable(
    includes = OptimisticLockingFailureException.class,
    maxRetries = 10,
    delay = 10,
    jitter = 10,
    multiplier = 2,
    maxDelay = 1_000)
public @interface RetryOnConflict {}
