/**
 * Helpers for backends and extensions. Unlike the rest of the SPI they may change in any release.
 */
@NullMarked
package dev.kindred.spi.support;

import org.jspecify.annotations.NullMarked;
