package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.support.SystemRecords;

/** The format number that tasks, schedules and counters carry. */
final class StoredFormat {
  private static final long NUMBER = 1;

  private StoredFormat() {}

  static Entity.Builder newRecord(Key key) {
    return SystemRecords.builder(key, NUMBER);
  }

  /** The record, unless a later release wrote it. */
  static Entity readable(Entity stored) {
    return SystemRecords.readable(stored, NUMBER);
  }
}
