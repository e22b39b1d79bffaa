package dev.kindred.jobs;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.ConflictException;
import dev.kindred.Progress;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.RangeRunner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on a store, in this process. Immutable and thread-safe.
 *
 * <p>A job keeps a checkpoint in the store under its name until it is complete. Running it again
 * after a crash, an error, a cancellation or failed entities resumes it; once it is complete, or if
 * its query or target has changed, it starts from the beginning. A changed function or predicate
 * cannot be seen: {@link #discard} the checkpoint, or use another name.
 */
public final class Jobs {
  private final Store store;
  private final BulkOptions options;
  private final @Nullable Usage usage;

  private Jobs(Store store, BulkOptions options, @Nullable Usage usage) {
    this.store = store;
    this.options = options;
    this.usage = usage;
  }

  /** Jobs on a store, with the default options. */
  public static Jobs on(Store store) {
    return new Jobs(store, BulkOptions.defaults(), null);
  }

  /** These jobs with another rate, number of workers, progress listener and so on. */
  public Jobs with(BulkOptions options) {
    return new Jobs(store, options, usage);
  }

  /** These jobs, adding what {@link #run} and {@link #start} cost to {@code usage}. */
  public Jobs metered(Usage usage) {
    return new Jobs(store, options, usage);
  }

  /**
   * Runs or resumes a job, and returns when it ends or is cancelled. Check {@link
   * BulkResult#isComplete()}: entities that fail by themselves are recorded, and raise nothing.
   *
   * <p>Each entity is written atomically, and the job as a whole is not. Reads are strongly
   * consistent, except through an eventual index, and are not a snapshot. After any error it is
   * safe to call this again.
   *
   * @throws ConflictException if a job of this name is running elsewhere
   */
  public BulkResult run(Job job) {
    Usage cost = usage == null ? new Usage() : usage;
    JobPlan plan = job.planOn(store, cost);
    String name = checkpoint(job.name());
    try (RangeRunner runner = lock(name, plan, plan.action().begin(name), cost)) {
      BulkResult result =
          runner.resumes() && plan.action() instanceof Action.Copy
              ? new ResumedCopy(job.name(), plan, runner).run()
              : runner.step(job.name(), plan.source(), plan.work());
      if (!result.isComplete()) {
        return result;
      } else if (!plan.complete(options, name)) {
        return new BulkResult(false, result.processed(), result.counts(), 0, List.of());
      }
      runner.finish();
      plan.action().end(name);
      return result;
    }
  }

  /** As {@link #run}, in the background. */
  public RunningJob start(Job job) {
    return RunningJob.start(options, watched -> with(watched).run(job));
  }

  /**
   * Reads all that the job would, at its rate, and says what it would do. It calls a rewrite's
   * function, but not the consumer of {@link Job#forEach}. It writes only a checkpoint of its own,
   * which it removes, and is safe to repeat.
   */
  public DryRun dryRun(Job job) {
    Usage cost = new Usage();
    JobPlan plan = job.planOn(store, cost);
    String name = "dry-run:" + UUID.randomUUID();
    BulkResult seen;
    try (RangeRunner runner = lock(name, plan, "", cost)) {
      seen = runner.step("dry run of " + job.name(), plan.wholeEntities(), new Rehearsal(plan));
    } finally {
      checkpoints().discard(name, definition -> true);
    }
    Map<String, Long> counts = new HashMap<>(seen.counts());
    counts.remove(Rehearsal.UNITS);
    long count = seen.count(plan.action().counted());
    return new DryRun(
        new BulkResult(seen.finished(), seen.processed(), counts, seen.failed(), seen.failures()),
        count,
        cost.reads(),
        plan.action() instanceof Action.Visit ? 0 : count,
        seen.count(Rehearsal.UNITS),
        plan.traits().rate(options).timeFor(seen.processed()));
  }

  /**
   * The last checkpoint of a job that is running, in any process, or is incomplete. A strongly
   * consistent read.
   */
  public Optional<Progress> status(String name) {
    return Optional.ofNullable(checkpoints().unfinished().get(checkpoint(name)));
  }

  /**
   * Every entity that a job has recorded as failed, read as the stream is consumed: strongly
   * consistent, but not a snapshot.
   */
  public Stream<BulkResult.Failure> failures(String name) {
    return checkpoints().failures(checkpoint(name));
  }

  /**
   * Forgets a job's checkpoint and failures. If it is running, in any process, it stops at its next
   * checkpoint with a {@link ConflictException}. Not atomic, and safe to repeat.
   */
  public void discard(String name) {
    checkpoints().discard(checkpoint(name), definition -> true);
  }

  private RangeRunner lock(String name, JobPlan plan, String tie, Usage cost) {
    BulkOptions paced =
        options.rate(plan.traits().rate(options)).workers(plan.traits().workers(options));
    return checkpoints().lock(name, plan.definition() + tie, paced, cost);
  }

  private Checkpoints checkpoints() {
    return store.admin().toolkit().checkpoints();
  }

  /** Tenants may use the same names. */
  private String checkpoint(String name) {
    return SystemKeys.tenantPrefix(store.namespace().orElse("")) + "job:" + name;
  }
}
