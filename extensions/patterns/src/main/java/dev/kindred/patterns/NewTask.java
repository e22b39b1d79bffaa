package dev.kindred.patterns;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A task to enqueue. Immutable. */
public final class NewTask {
  /** An entity, or an object to map to one. */
  final Object payload;

  final @Nullable String tag;
  final Duration delay;
  final @Nullable Cursor cursor;

  private NewTask(Object payload, @Nullable String tag, Duration delay, @Nullable Cursor cursor) {
    this.payload = payload;
    this.tag = tag;
    this.delay = delay;
    this.cursor = cursor;
  }

  /** A task that is due at once. The payload is stored unindexed, so it may fill an entity. */
  public static NewTask of(Entity payload) {
    return new NewTask(payload, null, Duration.ZERO, null);
  }

  /**
   * A task whose payload is a record, which needs no id. It is stored as the store's mapping
   * profile embeds it, and {@link Task#payload(Class)} reads it.
   */
  public static NewTask of(Record payload) {
    return new NewTask(payload, null, Duration.ZERO, null);
  }

  /** A task with no payload. */
  public static NewTask empty() {
    return of(Entity.embedded().build());
  }

  /** Groups the task with others for {@link TaskQueue#leaseByTag}. At most 300 characters. */
  public NewTask tag(String tag) {
    if (tag.isEmpty() || tag.length() > 300) {
      throw new InvalidInputException(
          "A task's tag takes 1 to 300 characters, not " + tag.length());
    }
    return new NewTask(payload, tag, delay, cursor);
  }

  /** Makes the task due this long after it is enqueued. */
  public NewTask delay(Duration delay) {
    return new NewTask(payload, tag, TaskRecords.checked("delay", delay), cursor);
  }

  /** Carries a query's position, so that one task can hand the rest of its work to the next. */
  public NewTask cursor(Cursor cursor) {
    return new NewTask(payload, tag, delay, cursor);
  }
}
