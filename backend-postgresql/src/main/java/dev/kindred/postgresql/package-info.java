/** The backend that keeps its entities in one schema of a PostgreSQL database. */
@NullMarked
package dev.kindred.postgresql;

import org.jspecify.annotations.NullMarked;
