/** What each interface adds to the cost of each feature. */
package dev.kindred.benchmarks.features;
