/** Keeps a second store in step with a first, through a change feed. */
@NullMarked
package dev.kindred.examples.sync;

import org.jspecify.annotations.NullMarked;
