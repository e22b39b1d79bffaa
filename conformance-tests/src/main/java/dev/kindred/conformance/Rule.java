package dev.kindred.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a method of a {@link Topic} as a test. Its name is a sentence of the contract. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Rule {
  /**
   * Whether it writes or waits too much for every run on an emulator; see {@link
   * Conformance#runsHeavyRules}.
   */
  boolean heavy() default false;
}
