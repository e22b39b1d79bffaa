/** Kindred on PostgreSQL, beside hand-written JDBC, Hibernate and ScalarDB. */
@NullMarked
package dev.kindred.benchmarks.postgresql;

import org.jspecify.annotations.NullMarked;
