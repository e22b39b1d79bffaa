package dev.kindred.patterns;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Limits;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The tasks of one queue as {@link DueRecords} under random keys: stored format 1.
 *
 * <p>A task waits in the line of its queue and tenant. A tenant's also waits in a line that all
 * tenants share, and that the first release does not know. Each line has one beside it for each
 * tag, and one for dead letters.
 */
final class TaskRecords {
  static final String KIND = "QueuedTask";
  static final Index INDEX = DueRecords.index(KIND);
  static final String DEAD = "/dead";

  /** The bytes that a large task keeps free for its lease and an error. */
  private static final int ROOM = 1_100;

  private final String queue;

  TaskRecords(String queue) {
    this.queue = DueRecords.checkName("queue", queue);
  }

  static Duration checked(String what, Duration duration) {
    if (duration.isNegative() || duration.toDays() > 36_500) {
      throw new InvalidInputException(
          "The " + what + " must lie between zero and a hundred years, not " + duration);
    }
    return duration;
  }

  String line(String tenant) {
    return tenant.isEmpty() ? queue : queue + "/in/" + tenant;
  }

  String line(String tenant, String tag) {
    return line(tenant) + "/tag/" + tag;
  }

  String lineOfAllTenants() {
    return queue + "/tenants";
  }

  Entity create(String tenant, NewTask task, Entity payload, Instant now) {
    Entity unplaced =
        StoredFormat.newRecord(SystemKeys.of(tenant, KIND, UUID.randomUUID().toString()))
            .setUnindexed("queue", queue)
            .setUnindexed("payload", payload)
            .setUnindexed("tag", task.tag)
            .setUnindexed("cursor", task.cursor == null ? null : task.cursor.toString())
            .setUnindexed("attempts", 0)
            .build();
    Entity.Builder placed = dueAt(unplaced, now.plus(task.delay));
    // A large task holds the room that an error will need, so that one which fits now can always
    // fail.
    boolean large = Catalog.EMPTY.put(unplaced).bytes() > Limits.ENTITY_BYTES / 2;
    return (large ? placed.setUnindexed("room", new byte[ROOM]) : placed).build();
  }

  /** The task due at a time, and no longer under any lease given so far. */
  Entity.Builder dueAt(Entity task, Instant time) {
    String tenant = SystemKeys.tenantOf(task.key());
    List<String> lines = new ArrayList<>(lines(tenant));
    if (task.get("tag") instanceof String tag) {
      lines.add(line(tenant, tag));
    }
    return DueRecords.place(
        task.toBuilder(),
        lines,
        task.has("shard") ? DueRecords.shard(task) : DueRecords.nextShard(queue, queue),
        time);
  }

  /** The task under a new lease, which counts as an attempt. */
  static Entity leased(Entity task, Instant until) {
    return DueRecords.lease(task, until)
        .remove("room")
        .set("attempts", task.getLong("attempts") + 1)
        .build();
  }

  /** The task as a dead letter. */
  Entity.Builder dead(Entity task, Instant now) {
    return DueRecords.place(
        task.toBuilder(),
        lines(SystemKeys.tenantOf(task.key())).stream().map(line -> line + DEAD).toList(),
        DueRecords.shard(task),
        now);
  }

  private List<String> lines(String tenant) {
    return tenant.isEmpty() ? List.of(queue) : List.of(line(tenant), lineOfAllTenants());
  }

  /** The task with an error that fits the room kept for it. */
  static Entity failed(Entity.Builder task, String error) {
    String text =
        new String(error.substring(0, Math.min(error.length(), 300)).getBytes(UTF_8), UTF_8);
    return task.remove("room").setUnindexed("error", text).build();
  }
}
