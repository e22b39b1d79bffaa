/** The store, the tenant and the transaction of each thread, and what runs on them. */
@NullMarked
package dev.kindred.spring.internal;

import org.jspecify.annotations.NullMarked;
