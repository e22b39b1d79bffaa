package dev.kindred.jobs;

import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Tally;
import java.lang.System.Logger.Level;
import java.util.List;

/**
 * The steps of a copy that an earlier run began. What that run copied may be long out of date, so
 * this compares the stores, and then counts what only the target holds. It cannot delete those, as
 * it cannot tell its own copies from what others put there.
 */
record ResumedCopy(String name, JobPlan plan, RangeRunner runner) {
  private static final System.Logger LOG = System.getLogger(Jobs.class.getName());
  private static final String ONLY_IN_TARGET = "only in target";

  /**
   * A comparison is repeated unless one run made it whole, but once only, so short runs end too.
   */
  private static final int COMPARISONS = 2;

  BulkResult run() {
    BulkResult result = runner.step(name, plan.source(), plan.work());
    boolean stale = true;
    for (int i = 0; i < COMPARISONS && result.isComplete(); i++) {
      // A checkpoint knows steps by their numbers, so a needless one runs over nothing.
      RangeSource source = stale ? plan.source() : plan.nothing();
      stale &= runner.resumes();
      result = runner.step(name + ", comparing", source, new JobWork(plan)::compare);
    }
    if (result.isComplete()) {
      result = runner.step(name + ", reading the target", plan.inTarget(), this::countExtra);
    }
    if (result.isComplete() && stale) {
      LOG.log(
          Level.WARNING,
          "The copy {0} was stopped while it compared, so it may lack changes that were made between its last runs",
          name);
    }
    if (result.isComplete() && result.count(ONLY_IN_TARGET) > 0) {
      LOG.log(
          Level.WARNING,
          "The target of the copy {0} holds {1} results of its query that the source lacks. They may have been deleted between its runs; a copy deletes nothing.",
          name,
          result.count(ONLY_IN_TARGET));
    }
    return result;
  }

  private void countExtra(List<Versioned<Entity>> rows, Tally tally) {
    List<Key> keys =
        rows.stream().map(Versioned::value).filter(plan::selects).map(Entity::key).toList();
    long inBoth =
        plan.source().reread(keys).stream().map(Versioned::value).filter(plan::selects).count();
    tally.add(ONLY_IN_TARGET, keys.size() - inBoth);
  }
}
