package dev.kindred.migration;

import dev.kindred.BulkOptions;
import dev.kindred.InvalidInputException;
import java.time.Duration;

/** The settings of a {@link Migration}. Immutable. */
public final class MigrationOptions {
  private final BulkOptions bulk;
  private final Duration timeout;
  private final Duration readLease;
  private final Duration freezeLimit;
  private final boolean verifiesAtFinish;

  private MigrationOptions(
      BulkOptions bulk,
      Duration timeout,
      Duration readLease,
      Duration freezeLimit,
      boolean verifiesAtFinish) {
    if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.toDays() > 365) {
      throw new InvalidInputException(
          "The timeout must lie between a millisecond and a year, not " + timeout);
    } else if (readLease.isNegative()
        || freezeLimit.toDays() > 365
        || readLease.compareTo(freezeLimit.dividedBy(2)) >= 0) {
      throw new InvalidInputException(
          "The read lease must lie between zero and half the freeze limit, which is at most a year; they are "
              + readLease
              + " and "
              + freezeLimit);
    }
    this.bulk = bulk;
    this.timeout = timeout;
    this.readLease = readLease;
    this.freezeLimit = freezeLimit;
    this.verifiesAtFinish = verifiesAtFinish;
  }

  public static MigrationOptions defaults() {
    return new MigrationOptions(
        BulkOptions.defaults(),
        Duration.ofSeconds(30),
        Duration.ofMillis(500),
        Duration.ofSeconds(10),
        true);
  }

  /** The workers, rate, progress reports and cancellation of the steps that read a whole group. */
  public MigrationOptions bulk(BulkOptions options) {
    return new MigrationOptions(options, timeout, readLease, freezeLimit, verifiesAtFinish);
  }

  /**
   * The time allowed for each small part of a step, retries included. The default is 30 seconds.
   */
  public MigrationOptions timeout(Duration timeout) {
    return new MigrationOptions(bulk, timeout, readLease, freezeLimit, verifiesAtFinish);
  }

  /**
   * How long a process may read from the primary without asking whether it still is one. A cutover
   * holds writes for at least this long. With zero, every read costs a second request and relies on
   * no clock. The default is 500 ms. It is stored when a group starts.
   */
  public MigrationOptions readLease(Duration lease) {
    return new MigrationOptions(bulk, timeout, lease, freezeLimit, verifiesAtFinish);
  }

  /**
   * How long writers wait for a cutover before they abort it, as they must when its coordinator has
   * died. The default is 10 seconds. It is stored when a group starts.
   */
  public MigrationOptions freezeLimit(Duration limit) {
    return new MigrationOptions(bulk, timeout, readLease, limit, verifiesAtFinish);
  }

  /**
   * Whether a finish first compares the sides once more, to find what clients other than Kindred
   * have written to the source. It does by default.
   */
  public MigrationOptions verifiesAtFinish(boolean verifies) {
    return new MigrationOptions(bulk, timeout, readLease, freezeLimit, verifies);
  }

  public boolean verifiesAtFinish() {
    return verifiesAtFinish;
  }

  public BulkOptions bulk() {
    return bulk;
  }

  public Duration timeout() {
    return timeout;
  }

  public Duration readLease() {
    return readLease;
  }

  public Duration freezeLimit() {
    return freezeLimit;
  }
}
