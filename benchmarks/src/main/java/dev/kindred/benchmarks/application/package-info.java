/** An issue tracker, written with Kindred and with each store's own mapper. */
@NullMarked
package dev.kindred.benchmarks.application;

import org.jspecify.annotations.NullMarked;
