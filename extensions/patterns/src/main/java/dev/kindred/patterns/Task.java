package dev.kindred.patterns;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A task as it was leased or listed. Immutable. */
public final class Task {
  final Entity stored;

  private final MappingProfile mapping;

  Task(Entity stored, MappingProfile mapping) {
    this.mapping = mapping;
    this.stored = StoredFormat.readable(stored);
  }

  /** The same on every delivery, so it can serve as an idempotency key. */
  public String id() {
    return stored.key().name().substring(SystemKeys.tenantPrefix(namespace()).length());
  }

  /** The tenant that the task belongs to; empty for the default namespace. */
  public String namespace() {
    return SystemKeys.tenantOf(stored.key());
  }

  public Entity payload() {
    return stored.getEntity("payload");
  }

  /**
   * The payload as a record.
   *
   * @throws MappingException if it does not fit the class
   */
  public <T extends Record> T payload(Class<T> type) {
    return mapping.fromEmbedded(payload(), type);
  }

  public Optional<String> tag() {
    return text("tag");
  }

  public Optional<Cursor> cursor() {
    return text("cursor").map(Cursor::parse);
  }

  /** How often the task has been leased, this time included. */
  public int attempts() {
    return (int) stored.getLong("attempts");
  }

  /** Why the latest failed attempt failed. */
  public Optional<String> lastError() {
    return text("error");
  }

  private Optional<String> text(String property) {
    return Optional.ofNullable((String) stored.get(property));
  }

  /** Whether the stored task is still under the lease that this one was given. */
  boolean holds(@Nullable Entity current) {
    return DueRecords.sameLease(stored, current);
  }

  @Override
  public String toString() {
    return "Task " + id();
  }
}
