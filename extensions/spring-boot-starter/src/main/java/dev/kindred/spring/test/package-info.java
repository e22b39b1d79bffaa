/** A test slice on memory. */
@NullMarked
package dev.kindred.spring.test;

import org.jspecify.annotations.NullMarked;
