package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * What one queue holds, for one tenant; see {@link TaskQueue#list}.
 *
 * @param namespace the tenant, or empty for the default namespace
 * @param due the tasks that a worker could take now
 * @param later those that are delayed, leased or waiting for a retry
 * @param lag how long the longest-waiting task has been due
 */
public record QueueStatus(
    String namespace, String name, long due, long later, long deadLetters, Duration lag) {
  /** The status of a queue that holds just this task. */
  static QueueStatus of(Entity task, Instant now) {
    boolean dead =
        task.getList("lanes", String.class)
            .get(0)
            .equals(
                DueRecords.shard(task)
                    + "/"
                    + new TaskRecords(task.getString("queue")).line(SystemKeys.tenantOf(task.key()))
                    + TaskRecords.DEAD);
    Duration waited = Duration.between(DueRecords.due(task), now);
    boolean due = !dead && !waited.isNegative();
    return new QueueStatus(
        SystemKeys.tenantOf(task.key()),
        task.getString("queue"),
        due ? 1 : 0,
        due || dead ? 0 : 1,
        dead ? 1 : 0,
        due ? waited : Duration.ZERO);
  }

  QueueStatus plus(QueueStatus other) {
    return new QueueStatus(
        namespace,
        name,
        due + other.due,
        later + other.later,
        deadLetters + other.deadLetters,
        Collections.max(List.of(lag, other.lag)));
  }
}
