/** What {@code kindred-api} finds here as a service. It is not exported. */
@NullMarked
package dev.kindred.patterns.internal;

import org.jspecify.annotations.NullMarked;
