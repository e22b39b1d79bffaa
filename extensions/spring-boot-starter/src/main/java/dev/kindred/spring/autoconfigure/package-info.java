/** The beans that the starter adds, and their properties. */
@NullMarked
package dev.kindred.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
