/** The time from the start of a JVM to its first get. */
package dev.kindred.benchmarks.start;
