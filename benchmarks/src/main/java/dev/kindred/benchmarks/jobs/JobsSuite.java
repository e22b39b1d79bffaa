package dev.kindred.benchmarks.jobs;

import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;

/**
 * The requests of copy and delete jobs, beside a cursor-and-batch loop on the vendor's client. They
 * are not timed, as the emulators' processor time would be the result.
 */
public final class JobsSuite implements Suite {
  private static final String PEER = "cursor and batch loop";
  private static final int COUNT = 10_000;
  private static final double LEVEL = 0.9;

  @Override
  public void run(Results results) throws Exception {
    if (Selection.wants("datastore")) {
      compare(results, "Datastore", "datastore", TestServers.datastore(), DatastoreLoop::new);
    }
    if (Selection.wants("dynamodb")) {
      compare(results, "DynamoDB", "dynamodb", TestServers.dynalite(), DynamoDbLoop::new);
    }
    if (Selection.wants("heap")) {
      results.lowerIsBetter(
          "SQLite, heap for 1,000,000",
          "the limit",
          FlatMemory.peakMegabytes(),
          FlatMemory.HEAP_MEGABYTES,
          "MB",
          1);
    }
  }

  private static void compare(
      Results results, String name, String scheme, TestServer server, IntFunction<Mover> loop) {
    String endpoint = "?endpoint=" + server.hostAndPort();
    try (Mover ours =
            new KindredMover(
                scheme + "://jobs-source" + endpoint, scheme + "://jobs-target" + endpoint);
        Mover theirs = loop.apply(server.endpoint().getPort())) {
      ours.fill(COUNT);
      theirs.fill(COUNT);
      results.lowerIsBetter(
          name + ", copy 1,000",
          PEER,
          requests(ours, Mover::copy),
          requests(theirs, Mover::copy),
          "requests",
          LEVEL);
      results.lowerIsBetter(
          name + ", delete 1,000",
          PEER,
          requests(ours, Mover::delete),
          requests(theirs, Mover::delete),
          "requests",
          LEVEL);
    } finally {
      server.stop();
    }
  }

  /** The requests that a job takes for each 1,000 entities. */
  private static double requests(Mover mover, ToLongFunction<Mover> job) {
    long before = mover.requests();
    expect(COUNT, job.applyAsLong(mover));
    return (mover.requests() - before) * 1_000.0 / COUNT;
  }

  static void expect(long wanted, long done) {
    if (done != wanted) {
      throw new IllegalStateException("Handled " + done + " entities, not " + wanted);
    }
  }
}
