package dev.kindred.cache;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This process's copy of the {@link ControlRecord}. Four rules, all in monotonic time, keep the
 * cache right when Redis cannot:
 *
 * <ol>
 *   <li>A reader uses Redis only within a lease of reading a record that is not suspended.
 *   <li>A writer either locks on the record's server or suspends the record, and its commit ends
 *       within a permit of that reading or suspension.
 *   <li>A writer that sees a suspension first waits until the readers' leases have ended.
 *   <li>The server changes only by a suspension, which ends, with a new epoch, only after it has
 *       stood unchanged for longer than a permit.
 * </ol>
 */
final class Control {
  private static final System.Logger LOG = System.getLogger(CachingBackend.class.getName());

  /**
   * A record, with times from {@link System#nanoTime()}.
   *
   * @param readAt from before it was read or written
   * @param sameSince from after this very record was first seen
   * @param stateSince from after this epoch was first seen in this state, suspended or not
   */
  record Held(ControlRecord record, long readAt, long sameSince, long stateSince) {
    long permitEnd() {
      return readAt + record.permit().toNanos();
    }

    boolean isYoungerThan(long nanos) {
      return Leases.holds(readAt, nanos);
    }

    boolean leavesTimeToCommit() {
      return isYoungerThan(record.permit().toNanos() / 2);
    }
  }

  private final SystemRecords records;
  private final Supplier<String> identify;
  private final Duration firstLease;
  private final Duration firstPermit;

  /** Orders this process's reads and writes of the record. */
  private final ReentrantLock turn = new ReentrantLock();

  private volatile @Nullable Held held;
  private volatile @Nullable Held ownSuspension;

  Control(Backend store, Supplier<String> identify, Duration firstLease, Duration firstPermit) {
    this.records = new SystemRecords(store);
    this.identify = identify;
    this.firstLease = firstLease;
    this.firstPermit = firstPermit;
  }

  /** The record under which to use Redis now, if any. One reader renews it, and none waits. */
  @Nullable ControlRecord forReading(Call call) {
    Held known = held;
    if ((known == null || !known.isYoungerThan(known.record.lease().toNanos() / 2))
        && turn.tryLock()) {
      try {
        String server = identify.get();
        known =
            update(
                current -> tended(current, server),
                call.endingBy(System.nanoTime() + call.remaining().toNanos() / 2));
      } finally {
        turn.unlock();
      }
    }
    return known != null
            && !known.record.suspended()
            && known.isYoungerThan(known.record.lease().toNanos())
        ? known.record
        : null;
  }

  /** The change, if any, that brings the cache closer to running on the server that answers. */
  private static @Nullable ControlRecord tended(Held current, String server) {
    ControlRecord record = current.record;
    if (!record.server().equals(server)) {
      return record.suspend(server);
    }
    return record.suspended() && current.readAt - current.sameSince > record.settling().toNanos()
        ? record.resume()
        : null;
  }

  /**
   * The record under which to lock. It is read again if it is too old, or if it is the one that the
   * caller doubts because another server has answered.
   */
  Held forWriting(@Nullable Held doubted, Call call) {
    Held known = held;
    if (known == null || known.equals(doubted) || !known.leavesTimeToCommit()) {
      known =
          inTurn(
              call,
              () -> {
                Held latest = held;
                return latest == null || latest.equals(doubted) || !latest.leavesTimeToCommit()
                    ? update(current -> null, call)
                    : latest;
              });
    }
    awaitReaders(known, call);
    return known;
  }

  /** Whether this process may write without locks for some time yet. */
  boolean holdsPermit() {
    Held own = ownSuspension;
    return own != null && own.leavesTimeToCommit();
  }

  /**
   * Returns once no process reads the cache. None will before the {@link Held#permitEnd}, and then
   * only under a new epoch.
   */
  Held suspend(Redis.@Nullable Failure reason, Call call) {
    Held own = ownSuspension;
    if (own == null || !own.leavesTimeToCommit()) {
      own = inTurn(call, () -> renewSuspension(reason, call));
    }
    awaitReaders(own, call);
    return own;
  }

  private Held renewSuspension(Redis.@Nullable Failure reason, Call call) {
    Held own = ownSuspension;
    if (own != null && own.leavesTimeToCommit()) {
      return own;
    }
    String other = reason == null ? null : reason.otherServer;
    Held renewed =
        update(
            current -> current.record.suspend(other == null ? current.record.server() : other),
            call);
    ownSuspension = renewed;
    if (reason != null && (own == null || !own.record.epoch().equals(renewed.record.epoch()))) {
      LOG.log(System.Logger.Level.WARNING, "A write suspends the cache: {0}", reason.getMessage());
    }
    return renewed;
  }

  private static void awaitReaders(Held known, Call call) {
    long lease = known.record.lease().toNanos();
    long nanos = known.stateSince + lease + lease / 16 - System.nanoTime();
    if (!known.record.suspended() || nanos <= 0) {
      return;
    }
    try {
      if (nanos < call.remaining().toNanos()) {
        TimeUnit.NANOSECONDS.sleep(nanos);
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw Backoff.timedOut(new StoreException("The cache is being suspended"));
  }

  private Held inTurn(Call call, Supplier<Held> work) {
    try {
      if (turn.tryLock(call.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        try {
          return work.get();
        } finally {
          turn.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw Backoff.timedOut(null);
  }

  /**
   * Reads the record, creating it if need be, and stores the change, if any, by compare-and-set.
   */
  private Held update(Function<Held, @Nullable ControlRecord> change, Call call) {
    // A time from before the next request, which is a write or the read that follows its failure.
    AtomicLong since = new AtomicLong(Leases.start());
    Entity stored =
        records.update(
            ControlRecord.KEY,
            read -> {
              ControlRecord next =
                  read == null
                      ? first(change)
                      : change.apply(hold(ControlRecord.of(read), since.get()));
              if (next == null) {
                return read;
              }
              since.set(System.nanoTime());
              return next.toEntity();
            },
            call);
    return hold(ControlRecord.of(requireNonNull(stored)), since.get());
  }

  /** The record for a store that has none, with the change already made. */
  private ControlRecord first(Function<Held, @Nullable ControlRecord> change) {
    long now = System.nanoTime();
    ControlRecord first = first();
    return Objects.requireNonNullElse(change.apply(new Held(first, now, now, now)), first);
  }

  private ControlRecord first() {
    try {
      return ControlRecord.first(identify.get(), firstLease, firstPermit);
    } catch (Redis.Failure e) {
      return ControlRecord.first(ControlRecord.NO_SERVER, firstLease, firstPermit);
    }
  }

  private Held hold(ControlRecord record, long readAt) {
    long now = System.nanoTime();
    Held last = held;
    Held next =
        last == null
                || !last.record.epoch().equals(record.epoch())
                || last.record.suspended() != record.suspended()
            ? new Held(record, readAt, now, now)
            : new Held(
                record,
                readAt,
                last.record.nonce().equals(record.nonce()) ? last.sameSince : now,
                last.stateSince);
    held = next;
    return next;
  }
}
