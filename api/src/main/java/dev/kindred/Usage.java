package dev.kindred;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Adds up what calls cost; see {@link Store#metered}. Reads and writes are in the unit that the
 * backend bills: entity operations on Datastore, capacity units on DynamoDB, rows elsewhere.
 * Thread-safe.
 */
public final class Usage {
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong writes = new AtomicLong();
  private final AtomicLong retries = new AtomicLong();

  /** Requests sent to the backend's server. */
  public long requests() {
    return requests.get();
  }

  public long reads() {
    return reads.get();
  }

  public long writes() {
    return writes.get();
  }

  /** How often a call backed off because the backend throttled it or did not answer. */
  public long retries() {
    return retries.get();
  }

  void add(long requests, long reads, long writes, long retries) {
    this.requests.addAndGet(requests);
    this.reads.addAndGet(reads);
    this.writes.addAndGet(writes);
    this.retries.addAndGet(retries);
  }

  @Override
  public String toString() {
    return requests
        + " requests, "
        + reads
        + " reads, "
        + writes
        + " writes, "
        + retries
        + " retries";
  }
}
