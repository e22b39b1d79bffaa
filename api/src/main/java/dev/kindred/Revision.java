package dev.kindred;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A {@code String} field that names the stored state from which the object was loaded. A repository
 * writes the object only while that state is still stored, and otherwise raises {@link
 * ConflictException}. An object whose revision is null is inserted. A change by any writer counts,
 * whether or not it knows the class.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Revision {}
