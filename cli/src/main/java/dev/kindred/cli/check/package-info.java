/** The probes of {@code kindred check} that serve every backend, and their run. */
@NullMarked
package dev.kindred.cli.check;

import org.jspecify.annotations.NullMarked;
