package dev.kindred.inmemory;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.inmemory.Timeline.Cell;
import dev.kindred.inmemory.Timeline.Revision;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.support.Values;
import java.util.List;

/** One state of an entity. */
final class Stored extends Revision {
  final Cell<Stored> cell;
  final Key key;
  final Entity entity;
  final Version version;
  final List<IndexEntry> entries;

  /** How many of the entries are not {@link IndexEntry#sole()}. */
  final int shared;

  /** Zero until a scan asks. Threads that race work out the same number. */
  private int bytes;

  Stored(Cell<Stored> cell, Entity entity, Version version, List<IndexEntry> entries, int shared) {
    this.cell = cell;
    this.key = entity.key();
    this.entity = entity;
    this.version = version;
    this.entries = entries;
    this.shared = shared;
  }

  Versioned<Entity> versioned() {
    return new Versioned<>(entity, version);
  }

  int bytes() {
    if (bytes == 0) {
      bytes = Values.weight(entity);
    }
    return bytes;
  }
}
