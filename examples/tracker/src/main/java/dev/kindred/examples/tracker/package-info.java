/** An issue tracker for many tenants. */
@NullMarked
package dev.kindred.examples.tracker;

import org.jspecify.annotations.NullMarked;
