/** Spring Data repositories over those of Kindred. */
@NullMarked
package dev.kindred.spring.internal.repository;

import org.jspecify.annotations.NullMarked;
