/** Kindred for Spring Boot: what an application calls, implements and annotates with. */
@NullMarked
package dev.kindred.spring;

import org.jspecify.annotations.NullMarked;
