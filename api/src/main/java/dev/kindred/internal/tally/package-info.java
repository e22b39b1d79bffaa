/** The records of tallies, and their states in the catalog. */
@NullMarked
package dev.kindred.internal.tally;

import org.jspecify.annotations.NullMarked;
