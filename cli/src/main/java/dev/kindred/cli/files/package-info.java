/** Text files, temporary files, and the archive that backups and exports are written in. */
@NullMarked
package dev.kindred.cli.files;

import org.jspecify.annotations.NullMarked;
