/** Bulk jobs beside cursor loops. */
@NullMarked
package dev.kindred.benchmarks.jobs;

import org.jspecify.annotations.NullMarked;
