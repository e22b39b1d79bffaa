package dev.kindred;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@code String} field for optimistic locking. A repository sets it when it loads or saves
 * the object. If the stored entity has changed since then, a write of the object raises {@link
 * ConflictException}. An object whose revision is null is inserted. A change by any writer counts,
 * whether or not it knows the class.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Revision {}
