package dev.kindred.beam;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Rate;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sample;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/**
 * See {@link KindredIO#run}. Its output is the key and the reason of each entity that failed. If
 * there is any, the pipeline fails once all others are done, unless {@link #allowingFailures()}.
 * The job's counts are Beam counters in the namespace {@code kindred}. Immutable.
 */
public final class RunJob extends PTransform<PBegin, PCollection<KV<Key, String>>> {
  private static final long serialVersionUID = 1;

  private final Lanes lanes;
  private final KindredIO.JobFactory job;
  private final boolean allowsFailures;

  RunJob(Lanes lanes, KindredIO.JobFactory job, boolean allowsFailures) {
    this.lanes = lanes;
    this.job = job;
    this.allowsFailures = allowsFailures;
  }

  /** Runs in so many lanes, which is the most threads that can take part. */
  public RunJob withLanes(int count) {
    return new RunJob(lanes.withCount(count), job, allowsFailures);
  }

  /** Runs at a rate, all lanes together. */
  public RunJob withRate(Rate rate) {
    return new RunJob(lanes.withRate(rate), job, allowsFailures);
  }

  /** Leaves it to the consumer of the output to deal with entities that failed. */
  public RunJob allowingFailures() {
    return new RunJob(lanes, job, true);
  }

  @Override
  public PCollection<KV<Key, String>> expand(PBegin begin) {
    return runLanes(begin.apply(new PlanLanes(lanes, job)));
  }

  PCollection<KV<Key, String>> runLanes(PCollection<Entity> planned) {
    PCollection<KV<Key, String>> failures =
        planned
            .apply("Run", ParDo.of(new RunFn(lanes, job)))
            .setCoder(KvCoder.of(KindredCoders.KEY, StringUtf8Coder.of()));
    if (!allowsFailures) {
      failures
          .apply(Combine.globally(Sample.<KV<Key, String>>anyCombineFn(10)).withoutDefaults())
          .apply("RequireComplete", ParDo.of(new FailFn()));
    }
    failures
        .apply("CountFailures", Count.globally())
        .apply("Complete", ParDo.of(new CompleteFn(lanes, job)));
    return failures;
  }

  private static final class CompleteFn extends StoreFn<Long, Void> {
    private static final long serialVersionUID = 1;

    private final KindredIO.JobFactory job;

    CompleteFn(Lanes lanes, KindredIO.JobFactory job) {
      super(lanes);
      this.job = job;
    }

    @ProcessElement
    public void complete(@Element Long failures) {
      if (failures == 0) {
        job.create(stores()::open)
            .planOn(stores().open(lanes.url()), new Usage())
            .complete(BulkOptions.defaults());
      }
    }
  }

  private static final class RunFn extends StoreFn<Entity, KV<Key, String>> {
    private static final long serialVersionUID = 1;

    private final KindredIO.JobFactory job;

    RunFn(Lanes lanes, KindredIO.JobFactory job) {
      super(lanes);
      this.job = job;
    }

    @ProcessElement
    public void run(@Element Entity lane, OutputReceiver<KV<dev.kindred.Key, String>> out) {
      Lane.fromEntity(lane)
          .run(
              job.create(stores()::open),
              lanes,
              stores(),
              tally -> {
                tally
                    .counts()
                    .forEach((name, count) -> Metrics.counter("kindred", name).inc(count));
                Metrics.counter("kindred", "failed").inc(tally.failures().size());
                tally.failures().forEach((key, reason) -> out.output(KV.of(key, reason)));
              });
    }
  }

  private static final class FailFn extends DoFn<Iterable<KV<Key, String>>, Void> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void fail(@Element Iterable<KV<dev.kindred.Key, String>> failures) {
      StringBuilder some = new StringBuilder();
      failures.forEach(
          each -> some.append('\n').append(each.getKey()).append(": ").append(each.getValue()));
      if (!some.isEmpty()) {
        throw new StoreException("The job is incomplete. Among the entities that failed:" + some);
      }
    }
  }
}
