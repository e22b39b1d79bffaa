package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Transaction;
import dev.kindred.spi.SystemKeys;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Enqueues a task at the times of a cron expression, once across all processes that have the same
 * schedule. Times that passed while none was running fold into one task. Thread-safe.
 */
public final class CronSchedule {
  static final String KIND = "CronSchedule";

  private static final System.Logger LOG = System.getLogger(CronSchedule.class.getName());

  /** A run noted further ahead than this comes from a wrong clock, and not from skew. */
  private static final Duration SKEW = Duration.ofHours(1);

  /** When this process last asked the store, and when it must ask next. */
  private record Seen(Instant at, Instant quietUntil, boolean fired) {}

  private final String name;
  private final CronTimes times;
  private final NewTask task;
  private final Map<TaskQueue, Seen> seen = Collections.synchronizedMap(new WeakHashMap<>());

  private CronSchedule(String name, CronTimes times, NewTask task) {
    this.name = name;
    this.times = times;
    this.task = task;
  }

  /**
   * A schedule that first fires at the next time after any process has seen it, also when its
   * expression or zone has changed.
   *
   * @param name identifies it within its queue, also when the expression changes
   * @param expression the five fields of Unix cron, such as {@code 0 3 * * MON-FRI}; {@code L} is
   *     the last day of the month
   */
  public static CronSchedule of(String name, String expression, ZoneId zone, NewTask task) {
    try {
      return new CronSchedule(name, new CronTimes(expression, zone), task);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new InvalidInputException(
          "The schedule " + name + " has a malformed cron expression: " + e.getMessage(), e);
    }
  }

  /**
   * Enqueues the task if a time has come, atomically with noting that it has, and says whether this
   * call did. A {@link TaskWorker} calls it; it is safe to call from anywhere, at any time.
   */
  public boolean fire(TaskQueue queue) {
    Instant now = queue.store().clock().instant();
    Seen before = seen.get(queue);
    boolean watching = before != null && !now.isBefore(before.at);
    if (before != null && watching && now.isBefore(before.quietUntil)) {
      return false;
    }
    Instant since = before != null && watching ? before.at : now;
    Seen after = queue.store().system().transactAndGet(tx -> fire(tx, queue, since, now));
    seen.put(queue, after);
    return after.fired;
  }

  private Seen fire(Transaction tx, TaskQueue queue, Instant watchedSince, Instant now) {
    Key key = SystemKeys.of(Tenants.of(queue.store()), KIND, queue.name() + "/" + name);
    Entity stored = tx.get(key).map(StoredFormat::readable).orElse(null);
    Instant last = stored == null ? now : servedUntil(stored, watchedSince, now);
    boolean due = !now.isBefore(times.after(last));
    if (due) {
      queue.enqueue(tx, task);
      last = now;
    }
    Instant next = times.after(last);
    Entity record =
        StoredFormat.newRecord(key)
            .setUnindexed("last", last)
            .setUnindexed("next", next)
            .setUnindexed("times", times.toString())
            .build();
    if (!record.equals(stored)) {
      tx.put(record);
    }
    return new Seen(now, next, due);
  }

  /** The time after which the next run is looked for. */
  private Instant servedUntil(Entity stored, Instant watchedSince, Instant now) {
    Instant last = stored.getInstant("last");
    if (last.isAfter(now.plus(SKEW))) {
      LOG.log(
          System.Logger.Level.WARNING,
          "The schedule "
              + name
              + " last ran at "
              + last
              + ", by a clock far ahead of this one. It goes on from "
              + watchedSince
              + ". Check the clocks.");
      return watchedSince;
    }
    // A new expression owes nothing for the time before it was seen, unless the old one does too.
    boolean changed = stored.has("times") && !stored.getString("times").equals(times.toString());
    return changed && now.isBefore(stored.getInstant("next")) && last.isBefore(watchedSince)
        ? watchedSince
        : last;
  }
}
