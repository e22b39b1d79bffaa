package dev.kindred;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the field that holds the id or the name of the object's key. It may be of any type that is
 * stored as a long or a string, or be the whole {@link Key}. A number that is null, or a primitive
 * 0, gets a generated id. In a nested class it is an ordinary property that tells the elements of a
 * list apart.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Id {}
