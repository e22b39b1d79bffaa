/** SQLite beside two durable embedded stores: ScalarDB on SQLite, and Xodus. */
@NullMarked
package dev.kindred.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
