/** The import of a DynamoDB table that is in use. */
@NullMarked
package dev.kindred.cli.live;

import org.jspecify.annotations.NullMarked;
