/** The start-up, import and export of the command line, beside bare JDBC. */
package dev.kindred.benchmarks.cli;
