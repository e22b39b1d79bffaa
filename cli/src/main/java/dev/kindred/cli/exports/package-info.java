/** The folders that Datastore and DynamoDB export to, with their checksums and counts. */
@NullMarked
package dev.kindred.cli.exports;

import org.jspecify.annotations.NullMarked;
