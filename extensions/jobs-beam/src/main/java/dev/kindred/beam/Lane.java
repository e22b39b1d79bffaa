package dev.kindred.beam;

import dev.kindred.Entity;
import dev.kindred.Usage;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.JobPlan;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.BatchSize;
import dev.kindred.spi.support.RateLimiter;
import java.util.List;
import java.util.function.Consumer;

/**
 * The ranges that one thread works through.
 *
 * @param busy the number of lanes that share the rate
 */
record Lane(List<KeyRange> ranges, int busy) {
  static Lane fromEntity(Entity lane) {
    return new Lane(
        lane.getList("ranges", Entity.class).stream().map(KeyRange::fromEntity).toList(),
        (int) lane.getLong("busy"));
  }

  Entity toEntity() {
    return Entity.embedded()
        .set("ranges", ranges.stream().map(KeyRange::toEntity).toList())
        .set("busy", busy)
        .build();
  }

  /** Runs a job over the ranges, and reports each batch. */
  void run(Job job, Lanes lanes, Stores stores, Consumer<Tally> afterBatch) {
    Usage usage = new Usage();
    JobPlan plan = job.planOn(stores.open(lanes.url()), usage);
    RangeWork work = plan.work();
    RateLimiter limiter = lanes.limiter(busy, plan.traits(), usage);
    for (KeyRange range : ranges) {
      BatchSize size = new BatchSize(Lanes.BATCH);
      for (KeyRange rest = range; rest != null; ) {
        int limit = limiter.batchSize(size.get());
        limiter.acquire(limit, () -> false);
        if (Thread.currentThread().isInterrupted()) {
          throw Backoff.timedOut(null);
        }
        RangeSource.Batch batch = plan.source().read(rest, limit);
        limiter.refund(limit - batch.rows().size());
        size.observe(batch.rows());
        Tally tally = new Tally();
        work.process(batch.rows(), tally);
        afterBatch.accept(tally);
        rest = batch.rest();
      }
    }
  }
}
