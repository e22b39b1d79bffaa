/** Finds and runs the methods that handle tasks and changes. */
@NullMarked
package dev.kindred.spring.internal.worker;

import org.jspecify.annotations.NullMarked;
