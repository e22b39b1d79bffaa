package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.patterns.Polls.Shard;
import dev.kindred.spi.support.DueRecords;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a worker where to look next, and when. Only its poller may ask; any thread may report a
 * record.
 *
 * <p>A record that this process stored needs no poll. After finding work the worker asks all shards
 * a few times more. Then it is idle, and asks one shard at a time: mostly the home shard, where the
 * first records after a quiet spell go.
 */
final class PollTimes {
  private static final Duration IDLE_PAUSE = Duration.ofMillis(1_200);
  private static final List<Duration> COOLING =
      List.of(Duration.ofMillis(250), Duration.ofSeconds(1), IDLE_PAUSE);

  /** How many reported records, and how many times of records not due yet, are remembered. */
  private static final int REMEMBERED = 256;

  private final Polls polls;
  private final Clock clock;
  private final @Nullable Duration fixedPause;
  private final Deque<Key> reported = new ArrayDeque<>();
  private final NavigableSet<Instant> alarms = new TreeSet<>();
  private final LongSupplier nanoTime;
  private long nextPoll;

  /** The polls since one found work. A new worker asks all shards once, and is then idle. */
  private long emptyPolls = COOLING.size() - 1L;

  /** With a fixed pause, all shards are asked after each. */
  PollTimes(Polls polls, Clock clock, @Nullable Duration fixedPause, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.nextPoll = nanoTime.getAsLong();
    this.polls = polls;
    this.clock = clock;
    this.fixedPause = fixedPause;
  }

  /** Notes a record that this process has just stored. */
  synchronized void report(Entity record) {
    Instant due = DueRecords.due(record);
    if (!due.isAfter(clock.instant()) && reported.size() < REMEMBERED) {
      reported.add(record.key());
    } else if (alarms.add(due) && alarms.size() > REMEMBERED) {
      alarms.pollLast();
    }
  }

  /** Up to so many reported records that were due. With a backlog they wait their turn instead. */
  synchronized List<Key> reported(int most) {
    if (polls.leftSome()) {
      reported.clear();
    }
    return Stream.generate(reported::poll)
        .limit(Math.min(most, reported.size()))
        .distinct()
        .toList();
  }

  /** The shards to ask now, if it is time. */
  synchronized List<Shard> shardsToAsk() {
    Set<Instant> rung = alarms.headSet(clock.instant(), true);
    if (!rung.isEmpty()) {
      rung.clear();
      return polls.shards();
    } else if (nanosToWait() > 0) {
      return List.of();
    } else if (fixedPause != null || emptyPolls < COOLING.size()) {
      return polls.shards();
    }
    // Twice the home shard, then one of the seven others in turn.
    int home = polls.shards().stream().filter(Shard::home).findFirst().orElseThrow().number();
    long number =
        emptyPolls % 3 == 2
            ? (home + 1 + emptyPolls / 3 % (DueRecords.SHARDS - 1)) % DueRecords.SHARDS
            : home;
    return polls.shards().stream().filter(shard -> shard.number() == number).toList();
  }

  /** Notes how a poll of some shards ended. */
  synchronized void polled(List<Shard> asked, boolean foundWork, boolean failed) {
    emptyPolls = foundWork ? 0 : emptyPolls + 1;
    Duration pause;
    if (!failed && (polls.leftSome() || (foundWork && asked.size() < polls.shards().size()))) {
      emptyPolls = 0;
      pause = Duration.ZERO;
    } else {
      pause = COOLING.get((int) Math.min(emptyPolls, COOLING.size() - 1L));
      pause =
          fixedPause != null && (!foundWork || fixedPause.compareTo(pause) < 0)
              ? fixedPause
              : pause;
    }
    nextPoll = nanoTime.getAsLong() + pause.toNanos();
  }

  /** How long there is nothing to do, unless a record is reported or its time comes. */
  synchronized long nanosToWait() {
    return nextPoll - nanoTime.getAsLong();
  }

  synchronized boolean hasReports() {
    return !reported.isEmpty();
  }
}
