/**
 * Plans and runs queries. Not public API.
 *
 * <p>A position is the bytes by which a result sorts: its sort values, and then its key. A query
 * has one branch, or in a union several. A page passes through these classes, from the top:
 *
 * <ol>
 *   <li>{@code QueryRun} has {@code PlanFinder} make a {@code Plan}: for each {@code Branch}, the
 *       ranges of the indexes to read. A {@code Reading} adds the direction, and how much of each
 *       entity is wanted.
 *   <li>{@code Pages} has {@code Cursors} open the cursor into a position. It takes one result more
 *       than the page holds, to learn whether another page follows.
 *   <li>{@code Results} merges the branches by position, and drops duplicates.
 *   <li>{@code BranchRows} reads one branch in batches, whose sizes {@code BatchSizes} decides.
 *       {@code RowFilter} drops the rows that are no results.
 *   <li>{@code BackendRows} sends each batch as one scan. In a transaction, a {@code RowSource}
 *       over it adds the transaction's own writes.
 * </ol>
 */
@NullMarked
package dev.kindred.internal.query;

import org.jspecify.annotations.NullMarked;
