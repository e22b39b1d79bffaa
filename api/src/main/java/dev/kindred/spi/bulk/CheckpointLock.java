package dev.kindred.spi.bulk;

import static java.util.Objects.requireNonNull;

import dev.kindred.BulkOptions;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The right to write one checkpoint. Each save changes the record, so a process that sees it stand
 * still for five intervals may take over; no clocks are compared. A holder that was only stalled
 * finds that out at its next save.
 */
final class CheckpointLock {
  static final String DEFINITION = "definition";
  private static final String OWNER = "owner";
  private static final String INTERVAL = "intervalMillis";
  private static final int MISSED_SAVES = 5;

  private final Records records;
  private final Key key;
  private final String definition;
  private final BulkOptions options;
  private final String owner = UUID.randomUUID().toString();
  private long saves;

  CheckpointLock(Records records, Key key, String definition, BulkOptions options) {
    this.records = records;
    this.key = key;
    this.definition = definition;
    this.options = options;
  }

  /** Takes the lock, and returns the checkpoint from which to go on. */
  Checkpoint take() {
    Entity stored = takeUnlessHeld(null);
    if (!isMine(stored)) {
      stored = takeUnlessHeld(watch(stored));
    }
    if (!isMine(stored)) {
      throw runningElsewhere();
    }
    return Checkpoint.fromEntity(stored);
  }

  /** Returns the record as it then is. One that equals {@code abandoned} does not count as held. */
  private Entity takeUnlessHeld(@Nullable Entity abandoned) {
    return requireNonNull(
        records.update(
            key,
            stored -> {
              if (isHeld(stored) && !requireNonNull(stored).equals(abandoned)) {
                return stored;
              }
              boolean resumes = stored != null && stored.getString(DEFINITION).equals(definition);
              if (stored != null && !resumes) {
                new FailureLog(records, key).clear();
              }
              return record(
                  resumes ? Checkpoint.fromEntity(requireNonNull(stored)) : Checkpoint.START,
                  owner);
            }));
  }

  /** The record once it has changed, or has stood still for long enough. */
  private @Nullable Entity watch(Entity held) {
    Duration poll = Duration.ofMillis(held.getLong(INTERVAL)).dividedBy(4);
    for (int i = 0; i < 4 * MISSED_SAVES; i++) {
      if (!Pauses.sleep(poll, options::isCancelled)) {
        throw new UnavailableException(
            "Cancelled while waiting for the earlier run of " + Text.quote(key.name()), null);
      }
      Entity now = records.get(key);
      if (!isHeld(now)) {
        return now;
      } else if (!held.equals(now)) {
        throw runningElsewhere();
      }
    }
    return held;
  }

  /** Stores the checkpoint; a {@link ConflictException} says that the lock is lost. */
  synchronized void save(Checkpoint checkpoint) {
    saves++;
    Entity next = record(checkpoint, owner);
    records.update(
        key,
        stored -> {
          if (!isMine(stored)) {
            throw new ConflictException(
                Text.quote(key.name()) + " was taken over or discarded by another process");
          }
          return next;
        });
  }

  /** Gives up the lock, if it is still held, leaving the checkpoint or, with null, none. */
  synchronized void release(@Nullable Checkpoint checkpoint) {
    Entity next = checkpoint == null ? null : record(checkpoint, "");
    records.update(key, stored -> isMine(stored) ? next : stored);
  }

  private Entity record(Checkpoint checkpoint, String holder) {
    return checkpoint
        .toEntity(key)
        .setUnindexed(DEFINITION, definition)
        .setUnindexed(OWNER, holder)
        .setUnindexed("saves", saves)
        .setUnindexed(INTERVAL, options.checkpointInterval().toMillis())
        .build();
  }

  private boolean isMine(@Nullable Entity stored) {
    return stored != null && stored.getString(OWNER).equals(owner);
  }

  private static boolean isHeld(@Nullable Entity stored) {
    return stored != null && !stored.getString(OWNER).isEmpty();
  }

  private ConflictException runningElsewhere() {
    return new ConflictException(
        Text.quote(key.name()) + " is running already. Wait for it, or cancel it.");
  }
}
