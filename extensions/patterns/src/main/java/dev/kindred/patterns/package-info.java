/**
 * Task queues, change feeds, sharded counters, lookup by unique value and keyword search, on any
 * store.
 */
@NullMarked
package dev.kindred.patterns;

import org.jspecify.annotations.NullMarked;
