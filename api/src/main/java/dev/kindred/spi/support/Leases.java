package dev.kindred.spi.support;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether something that was read may still be trusted. A lease is timed by {@link
 * System#nanoTime()}, which may stand still while a machine is suspended or a process is a
 * snapshot, as in Lambda's SnapStart. So every lease also ends when the wall clock jumps ahead.
 *
 * <p>A jump only ever shortens a lease. Whoever waits for others' leases to end must not use this.
 */
public final class Leases {
  /** Well above the wall clock's resolution, and below the time that any restore takes. */
  private static final long JUMP_MILLIS = 500;

  private static final Leases SYSTEM = new Leases(System::nanoTime, System::currentTimeMillis);

  /**
   * How the clocks stood when they last moved apart.
   *
   * @param lead by how many milliseconds the wall clock was ahead
   * @param jumpedAt when the last jump ahead was noticed; null if there has been none
   */
  private record Reading(long lead, @Nullable Long jumpedAt) {}

  private final LongSupplier nanoTime;
  private final LongSupplier wallMillis;
  private volatile Reading last;

  Leases(LongSupplier nanoTime, LongSupplier wallMillis) {
    this.nanoTime = nanoTime;
    this.wallMillis = wallMillis;
    this.last = new Reading(leadAt(nanoTime.getAsLong()), null);
  }

  /** The {@link System#nanoTime()} for a lease that starts now. Take it before the read. */
  public static long start() {
    return SYSTEM.now();
  }

  /** Whether a lease of this many nanoseconds from that {@link #start} still holds. */
  public static boolean holds(long start, long nanos) {
    return SYSTEM.age(start) < nanos;
  }

  /** The nanoseconds since that {@link #start}, or the most that a long holds after a jump. */
  public static long ageOf(long start) {
    return SYSTEM.age(start);
  }

  /** Whether time has passed since that {@link #start} which the monotonic clock did not count. */
  public static boolean jumpedSince(long start) {
    return ageOf(start) == Long.MAX_VALUE;
  }

  long age(long start) {
    long age = now() - start;
    Long jumpedAt = last.jumpedAt;
    return jumpedAt != null && start - jumpedAt < 0 ? Long.MAX_VALUE : age;
  }

  long now() {
    long now = nanoTime.getAsLong();
    return Math.abs(leadAt(now) - last.lead) < JUMP_MILLIS ? now : compareAgain();
  }

  /** A thread that was held up between its two readings saw no jump. */
  private synchronized long compareAgain() {
    long now = nanoTime.getAsLong();
    long lead = leadAt(now);
    if (Math.abs(lead - last.lead) >= JUMP_MILLIS) {
      last = new Reading(lead, lead > last.lead ? Long.valueOf(now) : last.jumpedAt);
    }
    return now;
  }

  private long leadAt(long nanos) {
    return wallMillis.getAsLong() - nanos / 1_000_000;
  }
}
